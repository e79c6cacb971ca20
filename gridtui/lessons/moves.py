"""Moves as a lesson writes them: "RRU" is right, right, up, and a ? marks the move before it."""

import re
from typing import NamedTuple

DIRECTIONS = {"U": "up", "R": "right", "D": "down", "L": "left"}
MAX_MOVES = 1000
PATTERN = re.compile(r"\s*(?:[URDL]\s*(?:\?\s*)?)+", re.IGNORECASE)


class Move(NamedTuple):
    """A move is a direction, and whether the lesson asks about it."""

    direction: str
    is_asked: bool


def read_moves(text: str) -> list[Move]:
    """Lists the moves of text that matches `PATTERN`."""
    return [Move(DIRECTIONS[letter], bool(mark)) for letter, mark in re.findall(r"([URDL])\s*(\??)", text.upper())]
