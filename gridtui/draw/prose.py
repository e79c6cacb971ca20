"""Prose for a canvas: stressing words, and fitting them to a width without cutting one in two."""

import re
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells
from rich.style import Style

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look

_STRESSED = re.compile(r"(?<![\w*])\*([^\s*](?:[^*]*[^\s*])?)\*(?![\w*])")


def stressed(text: str, plain: Style, strong: Style) -> list[Span]:
    """Splits text into its plain parts and those between asterisks. Nothing else in it has a meaning."""
    return [(part, strong if index % 2 else plain) for index, part in enumerate(_STRESSED.split(text)) if part]


def wrap(spans: Sequence[Span], width: int, look: Look) -> list[list[Span]]:
    """Breaks styled text into lines at its spaces. Only a word that is longer than a line is split."""
    lines: list[list[Span]] = [[]]
    used, width = 0, max(width, 2)
    for text, style in spans:
        for word in re.findall(r" +|[^ ]+", look.words(text)):
            for part in [word] if word.isspace() else chop_cells(word, width):
                if used + cell_len(part) > width:
                    if part.isspace():
                        used = width
                        continue
                    used, lines = 0, [*lines, []]
                lines[-1].append((part, style))
                used += cell_len(part)
    return lines if lines[0] else []


def at_most(rows: int, spans: Sequence[Span], width: int, look: Look) -> list[list[Span]]:
    """Wraps text into no more than so many lines. An ellipsis after the last whole word stands for the rest."""
    if len(lines := wrap(spans, width, look)) <= rows:
        return lines
    if rows < 1:
        return []
    last = wrap(lines[rows - 1], width - 1, look)[0]
    while len(last) > 1 and last[-1][0].isspace():
        last.pop()
    return [*lines[: rows - 1], [*last, ("…", last[-1][1])]]
