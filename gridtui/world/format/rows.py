"""Lines of text to rows of cells, however they were typed or saved."""

import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from gridtui.errors import Problem
from gridtui.world.format.pasted import PUNCTUATION, Piece, pasted_rows
from gridtui.world.format.presets import NUMBER, Preset
from gridtui.world.level import MAX_SIDE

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
    places: Sequence[Piece] = ()
    """Where each cell is, in a row that was pasted from Python."""

    def place(self, index: int) -> tuple[int, int]:
        """Gives the line and column of a cell in the file."""
        if self.places:
            return self.places[min(index, len(self.places) - 1)][:2]
        if index >= len(self.cells):
            return self.line, len(self.text) + 1
        if self.separator == " ":
            return self.line, list(re.finditer(r"\S+", self.text))[index].start() + 1
        if self.separator:
            fields = self.text[self.indent :].split(self.separator)
            padding = len(fields[index]) - len(fields[index].lstrip())
            return self.line, self.indent + sum(len(field) + 1 for field in fields[:index]) + padding + 1
        return self.line, self.indent + index + 1


def cells_of(maps: list[list[Row]]) -> set[str]:
    """Gives every kind of cell on the maps."""
    return set(chain.from_iterable(row.cells for row in chain(*maps)))


def split_rows(lines: list[Line], chars: Collection[str], preset: Preset, problems: list[Problem]) -> list[Row]:
    """Splits the lines of one map into rows. Whatever is in `chars` is a cell, so it never separates cells."""
    if not any(mark in chars for mark in PUNCTUATION) and (pasted := pasted_rows(lines)):
        return _from_python(pasted, problems)
    if preset.comment and ";" not in chars:
        drawn = [(line, text) for line, text in lines if not re.match(preset.comment, text)]
        # Where semicolons separate cells, a line that starts with one starts with an empty cell.
        lines = lines if any(";" in text for _, text in drawn) else drawn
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
    if not separator and " " not in chars and _spaces_separate(lines, chars):
        separator = " "
    rows = []
    for line, text in lines:
        rows.append(Row(line, _split(text[indent:], separator), text, indent, separator))
        if len(rows[-1].cells) > MAX_SIDE:
            problems.append(Problem(line, MAX_SIDE + 1, *_TOO_BIG))
            return []
    return rows


def _from_python(pasted: list[list[Piece]], problems: list[Problem]) -> list[Row]:
    if len(pasted) > MAX_SIDE or max(map(len, pasted)) > MAX_SIDE:
        problems.append(Problem(pasted[0][0].line, 1, *_TOO_BIG))
        return []
    rows = []
    for pieces in pasted:
        in_one_string = len(pieces) > 1 and pieces[1][:2] == (pieces[0].line, pieces[0].column + 1)
        cells = [piece.text.strip() or " " for piece in pieces]
        rows.append(Row(pieces[0].line, cells, "", 0, "" if in_one_string else ",", pieces))
    return rows


def _spaces_separate(lines: list[Line], chars: Collection[str]) -> bool:
    widths = set()
    found: set[str] = set()
    for _, text in lines:
        cells = text.split(None, MAX_SIDE)
        widths.add(len(cells))
        kinds = set(cells[:MAX_SIDE]) - found
        if len(widths) > 1 or not all(len(cell) == 1 or cell in chars or NUMBER.fullmatch(cell) for cell in kinds):
            return False
        found |= kinds
    # With nothing side by side, 10 could be two cells. It is one if another row has only one, or a legend says so.
    long = {cell for cell in found if len(cell) > 1}
    return widths != {1} or (bool(long) and (long != found or any(cell in chars for cell in long)))


def _split(text: str, separator: str) -> Sequence[str]:
    if not separator:
        return text
    cells = text.split(None if separator == " " else separator, MAX_SIDE)
    meant = {cell: _unquoted(cell.strip()) or " " for cell in set(cells)}  # a spreadsheet's empty cell is a space
    return [meant[cell] for cell in cells]


def _unquoted(cell: str) -> str:
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
