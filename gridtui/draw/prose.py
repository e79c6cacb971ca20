"""Paragraphs on a canvas. Words between asterisks are stressed, and nothing else in them has a meaning."""

import re
from collections.abc import Sequence

from rich.console import Console
from rich.style import Style
from rich.text import Text

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look

_STRESSED = re.compile(r"(?<![\w*])\*([^\s*](?:[^*]*[^\s*])?)\*(?![\w*])")
_CONSOLE = Console(color_system=None)


def stressed(text: str, plain: Style, strong: Style) -> list[Span]:
    """Splits text into its plain and its stressed parts."""
    return [(part, strong if index % 2 else plain) for index, part in enumerate(_STRESSED.split(text)) if part]


def wrapped(spans: Sequence[Span], width: int, look: Look) -> list[list[Span]]:
    """Breaks spans into lines, between words."""
    text = Text.assemble(*((look.words(words), style) for words, style in spans))
    lines = list(text.wrap(_CONSOLE, max(width, 1))) if text else []
    return [[(each.text, each.style or look.style()) for each in line.render(_CONSOLE)] for line in lines]
