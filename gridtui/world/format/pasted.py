"""Maps pasted from Python: a list of strings, a list of lists, or a printed array. Nothing is run."""

import re
from typing import NamedTuple

from gridtui.world.format.presets import NUMBER
from gridtui.world.format.settings import SETTINGS

PUNCTUATION = "[]()\"'"

_OPENING = re.compile(r"""\s*(?:(?:(?P<name>[\w.]+)\s*=|["']\w+["']\s*:)?\s*(?:[\w.]*array)?(?=[\[(])|(?=["']))""")
_TOKEN = re.compile(
    rf"""[\s,]+|\#.*|dtype=[\w.'"<|]+|(?P<bracket>[\[\]()])"""
    rf"""|b?(?P<quote>["'])(?P<text>.*?)(?P=quote)|(?P<number>{NUMBER.pattern}|[SG]\b)"""
)


class Piece(NamedTuple):
    """A piece is a string or a number in the pasted text, with the line and column where its content begins."""

    line: int
    column: int
    text: str
    is_string: bool


def pasted_rows(lines: list[tuple[int, str]]) -> list[list[Piece]]:
    """Gives the cells of each row, or no rows if the lines are not a map pasted from Python."""
    lines = [(line, text) for line, text in lines if text.strip()]
    opening = _OPENING.match(lines[0][1]) if lines else None
    if not opening or opening["name"] in SETTINGS:
        return []
    groups: list[list[Piece]] = [[]]
    for line, text in lines:
        at = opening.end() if line == lines[0][0] else 0
        while at < len(text):
            if not (token := _TOKEN.match(text, at)):
                return []
            if token["bracket"]:
                groups.append([])
            elif token["quote"] or token["number"]:
                kind = "text" if token["quote"] else "number"
                groups[-1].append(Piece(line, token.start(kind) + 1, token[kind], kind == "text"))
            at = token.end()
    if len(groups) == 1 and _is_spreadsheet(groups[0]):
        return []
    groups = [group for group in groups if group]
    pieces = [piece for group in groups for piece in group]
    flat = len(groups) in (1, len(pieces))
    if flat and all(piece.is_string for piece in pieces) and any(len(piece.text) > 1 for piece in pieces):
        return [_characters(piece) for piece in pieces if piece.text]
    return groups


def _is_spreadsheet(pieces: list[Piece]) -> bool:
    """With no brackets, quotes may be a spreadsheet's, which go round each cell and not each row."""
    side_by_side = len({piece.line for piece in pieces}) < len(pieces)
    return side_by_side and any(len(piece.text) < 2 or not piece.is_string for piece in pieces)


def _characters(row: Piece) -> list[Piece]:
    return [Piece(row.line, row.column + at, char, True) for at, char in enumerate(row.text)]
