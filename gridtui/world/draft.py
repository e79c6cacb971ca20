"""A level being edited. Each edit gives a new draft that shares its unchanged rows, which makes undo cheap."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from gridtui.errors import InputError, Problem
from gridtui.world.format.parser import read_draft
from gridtui.world.format.sections import MAX_MAPS
from gridtui.world.format.settings import SETTINGS
from gridtui.world.format.writer import write
from gridtui.world.header_edits import Changes, changed_header, typed_value
from gridtui.world.level import Cell, Level, Map

STEPS_A_MAP = 1000
"""How long a map lasts before one that is added, until the author says otherwise."""


class Draft(NamedTuple):
    """A draft is one version of a level that is being edited."""

    header: str
    """The settings as the author typed them."""
    level: Level
    """It may not be playable yet."""

    @property
    def text(self) -> str:
        return write(self.level, self.header)

    def painted(self, phase: int, cells: Iterable[Cell], char: str) -> Draft:
        """Gives the draft with the tile `char` in those cells of one map."""
        return self.placed(phase, dict.fromkeys(cells, char))

    def placed(self, phase: int, chars: Mapping[Cell, str]) -> Draft:
        """Gives the draft with a tile in each of some cells. Boxes and guards come and go on all maps together."""
        level = self.level
        pieces = {char: level.beneath(tile).char for char, tile in level.tiles.items() if tile.is_piece}

        def elsewhere(rows: Map) -> dict[Cell, str]:
            return {
                (row, column): char if char in pieces else pieces[rows[row][column]]
                for (row, column), char in chars.items()
                if char in pieces or rows[row][column] in pieces
            }

        maps = tuple(_with(rows, chars if at == phase else elsewhere(rows)) for at, rows in enumerate(level.maps))
        return self if maps == level.maps else self._with_maps(maps)

    def resized(self, rows: int, columns: int) -> Draft:
        """Gives the draft with its maps cut, or filled with floor, at the bottom and the right."""
        floor = (self.level.floor,) * columns
        return self._with_maps(
            tuple((row + floor)[:columns] for row in (*each, *[floor] * rows)[:rows]) for each in self.level.maps
        )

    def with_map_added(self, phase: int) -> Draft:
        """Gives the draft with a copy of one map after that map."""
        maps, steps = self.level.maps, self.level.changes_at
        longer = self._with_maps(maps[: phase + 1] + maps[phase:])
        return longer.changed({("changes_at",): [*steps, max(steps, default=0) + STEPS_A_MAP]})

    def with_map_removed(self, phase: int) -> Draft:
        """Gives the draft without one map, and without the step count at which that map took over."""
        maps, steps = list(self.level.maps), list(self.level.changes_at)
        if not steps:
            raise InputError("This is the only map, and a level needs one.")
        del maps[phase], steps[max(phase - 1, 0)]
        return self._with_maps(maps).changed({("changes_at",): steps or None})

    def with_setting(self, key: str, typed: str) -> Draft:
        """Gives the draft with a setting changed to what a person typed. Text needs no quotes."""
        value, draft = typed_value(typed, SETTINGS[key]), self
        if key == "changes_at":  # there is one more map than step counts
            wanted, maps = 1 + (len(value) if isinstance(value, list) else value is not None), self.level.maps
            draft = self._with_maps((maps + maps[-1:] * wanted)[:wanted])
        under_agent = key in tomllib.loads(self.header + "\n").get("agent", {})  # where gamma may also be written
        return draft.changed({("agent", key) if under_agent else (key,): value})

    def changed(self, changes: Changes) -> Draft:
        """Gives the draft with changes to its header, or raises `InputError` if the parser refuses them."""
        level, header = self.level, changed_header(self.header, changes)
        if len(level.maps) > MAX_MAPS:
            raise InputError(f"A level can have at most {MAX_MAPS} maps.")
        # One cell of each kind stands in for the maps, which may be huge, or not yet playable.
        chars = sorted(set(chain.from_iterable(chain.from_iterable(level.maps))))
        column = tuple((char,) for char in chars)
        stand_in = replace(
            level, maps=(column,) * len(level.maps), rules=None if ("rules",) in changes else level.rules
        )
        document, problems = read_draft(write(stand_in, header), name=level.name)
        if not document:
            raise InputError(describe(problems[0]))
        maps, meaning = level.maps, dict(zip(chars, chain(*document.level.maps[0]), strict=False))
        if list(meaning.values()) != chars:  # a letter now stands for the tile of its other case
            maps = tuple(tuple(tuple(map(meaning.get, row, row, strict=True)) for row in rows) for rows in maps)
        return Draft(header, replace(document.level, maps=maps))

    def _with_maps(self, maps: Iterable[Map]) -> Draft:
        return self._replace(level=replace(self.level, maps=tuple(maps)))


def _with(rows: Map, chars: Mapping[Cell, str]) -> Map:
    touched = {row: list(rows[row]) for row in {row for row, _ in chars}}
    for (row, column), char in chars.items():
        touched[row][column] = char
    return tuple(tuple(touched[index]) if index in touched else row for index, row in enumerate(rows))


def losses(before: Level, after: Level) -> list[str]:
    """Names what a smaller level no longer has: maps, and the starts and goals that were cut off the others."""
    (height, width), cut = after.shape, set[str]()
    for rows in before.maps[: len(after.maps)]:
        cut.update(*rows[height:], *(row[width:] for row in rows))
    tiles = [before.tiles[char] for char in cut]
    lost = {
        "a start": any(tile.role == "start" for tile in tiles),
        "a goal": any(tile.is_goal(before.step_reward) or before.beneath(tile).finish is not None for tile in tiles),
    }
    maps = [f"map {phase + 1}" for phase in range(len(after.maps), len(before.maps))]
    return [name for name in lost if lost[name]] + maps


def describe(problem: Problem) -> str:
    """Writes a problem's cause and fix on one line, without its place."""
    return f"{problem.cause} {problem.fix}"
