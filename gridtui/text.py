"""Small pieces of wording that every layer shares."""

import difflib
import math
import re
import shlex
import sys
from collections.abc import Iterable
from typing import Any, SupportsFloat

from gridtui.quantity import hedge

# Control characters, line separators, direction overrides, and the halves of surrogate pairs
# that stand for undecodable bytes in file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Gives a user's text as one line, with nothing in it that a terminal would obey."""
    return _UNPRINTABLE.sub("", re.sub(r"\s*[\t\n]\s*", " ", text) if "\n" in text or "\t" in text else text)


def quoted(value: object) -> str:
    """Quotes a user's value, cut short enough to sit in a message."""
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def suggest(word: str, choices: Iterable[str]) -> str:
    """Words the fix for a misspelt name: the near choice if there is one, else all of them."""
    names = list(choices)
    near = difflib.get_close_matches(word[:50].lower(), names, n=1)
    return f"Did you mean '{near[0]}'?" if near else f"Use one of: {', '.join(names)}."


def number(value: float, digits: int = 4) -> str:
    """Writes a number to about `digits` significant figures, with whole parts kept whole."""
    if not math.isfinite(value):
        return "none"
    if 10**digits <= abs(value) + 0.5 < 1e12:
        return f"{hedge(value)}{float(value):.0f}"
    return f"{hedge(value)}{value + 0.0:.{digits}g}"


def bracketed(value: float) -> str:
    """Writes a number so that it can follow a sign."""
    return f"({number(value)})" if value < 0 else number(value)


def setting(value: Any) -> str:
    """Writes an option as it was typed. A computed one, such as a decayed rate, is rounded, but never up to 1."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str | tuple):  # a whole policy is too long to write
        is_word = isinstance(value, str) and re.fullmatch(r"[a-z-]{2,}", value)
        return str(getattr(value, "name", value if is_word else "as given"))
    typed = repr(value).removesuffix(".0")
    return typed if isinstance(value, int) or float(f"{value:.14g}") == value else _short_of(1, value, 3)


def percent(chance: float, digits: int = 4) -> str:
    """Writes a chance as a percentage, which reads 100% only if it is a certainty."""
    return f"{hedge(chance)}{_short_of(100, 100 * chance, digits)}%"


def _short_of(limit: int, value: float, digits: int) -> str:
    """The number, with as many more digits as it takes to tell it from `limit`."""
    while digits < 12 and number(value, digits) == str(limit):
        digits += 1
    return number(value, digits)


def reads_larger(value: float, other: float | None) -> bool:
    """Says whether a number is larger than another by enough to show. Any number is larger than None."""
    return other is None or (value > other and number(float(value)) != number(float(other)))


def interval(mean: float, half_width: float | None) -> str:
    """Writes a mean and its interval. The mean is given at least as finely as the interval's first digit."""
    if half_width is None or math.isnan(half_width):
        return number(mean)
    finer = math.floor(math.log10(abs(mean))) - math.floor(math.log10(half_width)) if mean and half_width else 0
    return f"{number(mean, min(max(finer + 1, 4), 15))} ± {number(half_width, 2)}"


def count(amount: SupportsFloat, noun: str) -> str:
    """Writes an amount with its noun: '1 step', '2,000 steps', '7.7 steps'."""
    shown = f"{float(amount):,.1f}".removesuffix(".0")
    ending = "" if shown == "1" else "es" if noun.endswith(("s", "x", "ch", "sh")) else "s"
    return f"{hedge(amount)}{shown} {noun}{ending}"


def shell_command(words: Iterable[str]) -> str:
    """Writes a command so that it can be pasted into this platform's shell."""
    if sys.platform == "win32":  # neither cmd.exe nor PowerShell takes POSIX quotes
        return plain(" ".join(word if re.fullmatch(r"[\w.:/\\-]+", word) else f'"{word}"' for word in words))
    return plain(shlex.join(words))


def path_argument(path: object) -> str:
    """Writes a file's name so that a command cannot take it for a flag."""
    return f"./{path}" if str(path).startswith("-") else str(path)
