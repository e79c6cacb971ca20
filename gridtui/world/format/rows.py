"""Lines of text to rows of cells, however they were typed or saved."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from gridtui.errors import Problem
from gridtui.world.format.presets import NUMBER
from gridtui.world.level import MAX_SIDE
from gridtui.world.tiles import FLOOR

Line = tuple[int, str]
"""A line's number in the file, and its text."""

_TOO_BIG = f"The map is past the limit of {MAX_SIDE:,} x {MAX_SIDE:,} cells.", "Make it smaller."


class Row(NamedTuple):
    """A row is one line of a map, split into cells."""

    line: int
    cells: Sequence[str]
    text: str
    indent: int
    separator: str
    """Empty where each character is a cell."""

    def place(self, index: int) -> tuple[int, int]:
        """Gives the line and column of a cell in the file."""
        if index >= len(self.cells):
            return self.line, len(self.text) + 1
        if self.separator == " ":
            return self.line, list(re.finditer(r"\S+", self.text))[index].start() + 1
        if self.separator:
            fields = self.text[self.indent :].split(self.separator)
            padding = len(fields[index]) - len(fields[index].lstrip())
            return self.line, self.indent + sum(len(field) + 1 for field in fields[:index]) + padding + 1
        return self.line, self.indent + index + 1


def split_rows(lines: list[Line], chars: Collection[str], problems: list[Problem]) -> list[Row]:
    """Splits the lines of one map into rows. A character in `chars` is a tile, so it never separates cells."""
    separators = [mark for mark in ",;\t" if mark not in chars]
    blank = " " + "".join(separators)
    lines = [(line, kept) for line, text in lines if (kept := text.rstrip(blank))]
    if len(lines) > MAX_SIDE:
        problems.append(Problem(lines[MAX_SIDE][0], 1, *_TOO_BIG))
        return []
    margins = [text[: len(text) - len(text.lstrip(blank))] for _, text in lines]
    indent = next(
        (at for at, chars in enumerate(zip(*margins, strict=False)) if len(set(chars)) > 1),
        min(map(len, margins), default=0),
    )
    separator = next((mark for mark in separators if any(mark in text[indent:] for _, text in lines)), "")
    if not separator and _spaces_separate(lines):
        separator = " "
    rows = []
    for line, text in lines:
        rows.append(Row(line, _split(text[indent:], separator), text, indent, separator))
        if len(rows[-1].cells) > MAX_SIDE:
            problems.append(Problem(line, MAX_SIDE + 1, *_TOO_BIG))
            return []
    return _with_floor(rows, problems)


def _spaces_separate(lines: list[Line]) -> bool:
    widths = set()
    for _, text in lines:
        cells = text.split(None, MAX_SIDE)
        widths.add(len(cells))
        if len(widths) > 1 or not all(len(cell) == 1 or NUMBER.fullmatch(cell) for cell in set(cells[:MAX_SIDE])):
            return False
    return widths != {1}


def _split(text: str, separator: str) -> Sequence[str]:
    if not separator:
        return text
    cells = text.split(None if separator == " " else separator, MAX_SIDE)
    meant = {cell: _unquoted(cell.strip()) or " " for cell in set(cells)}  # a spreadsheet's empty cell is a space
    return [meant[cell] for cell in cells]


def _unquoted(cell: str) -> str:
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _with_floor(rows: list[Row], problems: list[Problem]) -> list[Row]:
    """Spaces that are left are floor. A blank line among them could be a row of floor, or nothing."""
    if not any(" " in row.cells for row in rows):
        return rows
    for above, below in pairwise(rows):
        if below.line > above.line + 1:
            cause = "A blank line inside a map that uses spaces as floor could be a row of floor, or nothing."
            problems.append(Problem(above.line + 1, 1, cause, "Delete the line, or fill it with '.'."))
    return [row._replace(cells=[FLOOR if cell == " " else cell for cell in row.cells]) for row in rows]
