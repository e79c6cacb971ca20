"""A level being edited. Each edit gives a new draft that shares its unchanged rows, which makes undo cheap."""

import tomllib
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from gridtui.errors import InputError, Problem
from gridtui.world.format.parser import read_draft
from gridtui.world.format.writer import with_setting, write
from gridtui.world.level import Cell, Level
from gridtui.world.tiles import FLOOR


class Draft(NamedTuple):
    """A draft is one version of a level that is being edited."""

    header: str
    """The settings as the author typed them."""
    level: Level
    """It may not be playable yet."""

    @property
    def text(self) -> str:
        return write(self.level, self.header)

    def painted(self, phase: int, cells: Iterable[Cell], char: str) -> "Draft":
        """Gives the draft with the tile `char` in those cells of one map."""
        maps = list(self.level.maps)
        rows = list(maps[phase])
        for row, column in cells:
            if rows[row][column] != char:
                rows[row] = (*rows[row][:column], char, *rows[row][column + 1 :])
        if tuple(rows) == maps[phase]:
            return self
        maps[phase] = tuple(rows)
        return self._replace(level=replace(self.level, maps=tuple(maps)))

    def resized(self, rows: int, columns: int) -> "Draft":
        """Gives the draft with its maps cut, or filled with floor, at the bottom and the right."""
        floor = (FLOOR,) * columns
        maps = tuple(
            tuple((row + floor)[:columns] for row in (*each, *[floor] * rows)[:rows]) for each in self.level.maps
        )
        return self._replace(level=replace(self.level, maps=maps))

    def with_setting(self, key: str, typed: str) -> "Draft":
        """Gives the draft with a setting changed to what a person typed. Text needs no quotes."""
        try:
            value = typed if key in ("name", "about") else tomllib.loads(f"value = {typed}")["value"]
        except (tomllib.TOMLDecodeError, RecursionError):
            value = typed.strip()
        header = with_setting(self.header, key, value)
        stand_in = replace(self.level, maps=tuple((("S",),) for _ in self.level.maps))
        document, problems = read_draft(write(stand_in, header), name=self.level.name)
        if not document:
            raise InputError(describe(problems[0]))
        return Draft(header, replace(document.level, maps=self.level.maps, tiles=self.level.tiles))


def describe(problem: Problem) -> str:
    """Writes a problem's cause and fix on one line, without its place."""
    return f"{problem.cause} {problem.fix}"
