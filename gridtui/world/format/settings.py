"""The TOML above a level's map: which keys there are, and what each may hold."""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

lazy from rich.cells import cell_len
lazy from rich.color import Color, ColorParseError

from gridtui.errors import Problem
from gridtui.options import AGENTS, LARGEST_REWARD, OPTIONS, Option
from gridtui.text import quoted, suggest
from gridtui.world.format.presets import PRESETS
from gridtui.world.format.readers import (
    Expected,
    Reader,
    as_list,
    choice_reader,
    number_reader,
    read_character,
    read_flag,
    read_words,
)
from gridtui.world.level import DIRECTIONS
from gridtui.world.mechanics.catalogue import MECHANICS
from gridtui.world.tiles import EFFECTS, Reward, Tile, starting_point

MAX_LINES = 2000
MAX_LINE_LENGTH = 2000
MAX_LENGTH = 64_000
MAX_REWARD_VALUES = 100
MAX_WIND = 20


def _reward(value: object) -> Reward:
    if not 1 <= len(values := as_list(value)) <= MAX_REWARD_VALUES:
        raise Expected(f"a number, or a list of 1 to {MAX_REWARD_VALUES} equally likely numbers")
    read = number_reader(Option("reward", 0, -LARGEST_REWARD, LARGEST_REWARD, ""), ", or a list of such numbers")
    return tuple(read(each) + 0.0 for each in values)


def _step_counts(value: object) -> tuple[int, ...]:
    steps = tuple(map(number_reader(Option("step", 1, 1, 10**15, "", whole=True)), as_list(value)))
    if list(steps) != sorted(set(steps)):
        raise Expected("step counts in rising order, such as [1000, 3000]")
    return steps


def _wind(value: object) -> tuple[int, ...]:
    if not isinstance(value, list) or len(value) != 2:
        raise Expected("[rows, columns], such as [-1, 0] for one cell up")
    return tuple(map(number_reader(Option("wind", 0, -MAX_WIND, MAX_WIND, "", whole=True), " for each axis"), value))


def _glyph(value: object) -> str:
    if cell_len(glyph := read_character(value)) != 1:
        raise Expected("a character one column wide; emoji are two")
    return glyph


def _color(value: object) -> str:
    name = read_words(value).lower()
    try:
        # Terminals have no plain orange or grey, but authors expect them.
        Color.parse(name := {"orange": "orange1", "pink": "pink1", "gold": "gold1", "grey": "grey50"}.get(name, name))
    except ColorParseError, ValueError:
        raise Expected('a colour such as "red" or "#ff8800"') from None
    return name


def _agents(value: object) -> tuple[str, ...]:
    names = [each.strip() for each in value.lower().split(",")] if isinstance(value, str) else as_list(value)
    if not 1 <= len(names) <= 2 or not all(name in AGENTS for name in names):
        raise Expected(f'a list such as ["q-learning", "sarsa"], with one or two of: {", ".join(AGENTS)}')
    return tuple(names)


_chance = number_reader(Option("chance", 0, 0, 1, ""))

SETTINGS: dict[str, Reader] = {
    "name": read_words,
    "about": read_words,
    "group": read_words,
    "difficulty": choice_reader(1, 2, 3),
    "rules": choice_reader(*PRESETS),
    "gamma": number_reader(OPTIONS["gamma"]),
    "step_reward": _reward,
    "bump_reward": _reward,
    "moves": choice_reader(2, 4, 8),
    "stay": read_flag,
    "blocked": choice_reader("bump", "illegal"),
    "slip": _chance,
    "slip_to": choice_reader("sides", "others", "stay"),
    "gusts": read_flag,
    "start": choice_reader("marked", "anywhere"),
    "max_steps": number_reader(OPTIONS["max_steps"]),
    "changes_at": _step_counts,
}
TILE_SETTINGS: dict[str, Reader] = {
    "name": read_words,
    "reward": _reward,
    "effect": lambda value: choice_reader(*EFFECTS, *(mechanic.effect for mechanic in MECHANICS))(value),
    "when": choice_reader("enter", "leave"),
    "to": read_character,
    "opens": read_character,
    "wind": _wind,
    "slip": _chance,
    "walks": choice_reader(*list(DIRECTIONS)[:4], "chase", "random"),
    "under": read_character,
    "finish": number_reader(Option("finish", 0, -LARGEST_REWARD, LARGEST_REWARD, "")),
    "one_way": choice_reader(*list(DIRECTIONS)[:8]),
    "reverse": read_flag,
    "true_reward": _reward,
    "glyph": _glyph,
    "color": _color,
}
AGENT_SETTINGS = {name: number_reader(option) for name, option in OPTIONS.items()} | {"show": _agents}

_LESSON_KEYS = "kind", "text", "goal", "closing", "hints", "shows", "solution"
_TOML_FIX = (
    'Write each setting once, as name = value, such as slip = 0.2 or name = "My level". '
    'Use straight quotes, also round a tile that is no letter: [tiles."*"].'
)


def _without_quotes(value: object, read: Reader) -> str:
    """Words the fix for a number that would do, but is in quotes."""
    with suppress(Expected, ValueError):
        if isinstance(value, str):
            read(float(value))
            return ", without quotes"
    return ""


class Header:
    """A header is the settings of one file. Faults go to `problems`, so that all are found in one reading."""

    def __init__(self, lines: list[tuple[int, str]], problems: list[Problem]) -> None:
        self._lines, self._problems = lines, problems
        table = self._toml()
        self.is_empty = not table
        agent, tiles = self._table(table, "agent"), self._table(table, "tiles")
        own = {key: value for key, value in table.items() if key not in ("agent", "tiles", "lesson")}
        self.lesson = self._table(table, "lesson")
        """As it was typed. A lesson's file is also a level, and `lessons` reads this part of it."""
        self.settings = self.read(own, SETTINGS)
        self.agent = self.read(agent, AGENT_SETTINGS, "agent")
        self._tiles = {
            char: self.read(self._table(tiles, "tiles", char), TILE_SETTINGS, "tiles", char) for char in tiles
        }

    @property
    def defined(self) -> set[str]:
        """The characters that the file has a section for."""
        return set(self._tiles)

    def tiles(self, base: Mapping[str, Tile]) -> dict[str, Tile]:
        """Gives the tiles in `base`, with the file's changes and additions."""
        tiles = dict(base)
        for char, changes in self._tiles.items():
            try:
                tile = starting_point(read_character(char), changes.get("effect"), base)
            except Expected:
                self.fault(("tiles", char), f"{quoted(char)} cannot be a tile.", "Use one character: [tiles.L].")
                continue
            tiles[char] = replace(tile, **changes)
            self._check(tiles[char])
        for tile in list(tiles.values()):  # naming a landing or a door is enough to make it a tile
            for key, named, name in (("to", tile.to, "landing"), ("opens", tile.opens, "door")):
                if named is None or named in tiles:
                    continue
                if named.swapcase() in tiles and named.swapcase() != tile.char:
                    meant: dict[str, Any] = {key: named.swapcase()}
                    tiles[tile.char] = replace(tiles[tile.char], **meant)
                else:
                    tiles[named] = Tile(named, name, effect="wall" if key == "opens" else "none")
        for tile in [tile for tile in tiles.values() if tile.under]:
            tiles[tile.char] = replace(tile, under=self._beneath(tile, tiles))
        return tiles

    def _beneath(self, tile: Tile, tiles: Mapping[str, Tile]) -> str | None:
        named, path = tile.under or "", ("tiles", tile.char, "under")
        ground = tiles.get(named) or tiles.get(named.swapcase())
        if not ground:
            self.fault(path, f"There is no tile {quoted(named)} to stand on.", "Define it, or name another.")
        elif ground.under or ground.is_piece or ground.effect == "wall":
            self.fault(path, f"Nothing can stand on the {ground.name}.", "Name floor, a plate, a target or the like.")
        elif not tile.is_piece and ground.effect in ("end", "restart", "jump", "collect"):
            self.fault(path, f"An episode cannot begin on the {ground.name}.", "Name floor, ice, a plate or a target.")
        else:
            return ground.char
        return None

    def fault(self, path: tuple[str, ...], cause: str, fix: str) -> None:
        """Records a problem at the line of the key with that path, unless there are 50 already."""
        if len(self._problems) < 50:
            self._problems.append(Problem(*self.locate(path), cause, fix))

    def _check(self, tile: Tile) -> None:
        path = ("tiles", tile.char)
        if tile.effect == "jump" and not tile.to:
            self.fault(path, f"The jump {tile.char} has nowhere to land.", 'Add to = "a", and put an a on the map.')
        if tile.to and tile.effect != "jump":
            self.fault((*path, "to"), "Only a jump can have 'to'.", 'Add effect = "jump".')
        if tile.opens and tile.effect not in ("collect", "plate"):
            self.fault((*path, "opens"), "Only an item or a plate can open a door.", 'Add effect = "collect".')
        if tile.effect == "plate" and not tile.opens:
            self.fault(path, f"The plate {tile.char} opens nothing.", 'Add opens = "D", and put a D on the map.')
        if tile.effect == "guard" and not tile.walks:
            fix = 'Add walks = "chase" or "random", or a direction such as "up" for a patrol.'
            self.fault(path, f"The guard {tile.char} has no way of walking.", fix)
        if tile.walks and tile.effect != "guard":
            self.fault((*path, "walks"), "Only a guard can walk.", 'Add effect = "guard".')
        if tile.under and not (tile.is_piece or tile.role == "start"):
            self.fault((*path, "under"), "Only a box, a guard or a start stands on another tile.", "Delete this line.")
        if tile.finish is not None and tile.effect not in ("target", "collect"):
            fix = 'Add effect = "target" or "collect".'
            self.fault((*path, "finish"), "Only a target or an item can finish an episode.", fix)
        if (tile.is_piece or tile.under) and (any(tile.wind) or tile.one_way or tile.reverse):
            fix = "Give that setting to another tile, and name that tile with 'under'."
            self.fault(path, f"Wind, one_way and reverse belong to the ground, not to the {tile.name}.", fix)
        if tile.when == "leave" and tile.effect not in ("end", "restart", "jump"):
            self.fault((*path, "when"), "This tile has no effect to put off.", 'Use effect "end", "restart" or "jump".')

    def _toml(self) -> dict[str, Any]:
        texts = [text for _, text in self._lines]
        if len(texts) > MAX_LINES or sum(map(len, texts)) > MAX_LENGTH or any(len(t) > MAX_LINE_LENGTH for t in texts):
            limits = f"{MAX_LINES:,} lines, {MAX_LINE_LENGTH:,} characters a line and {MAX_LENGTH:,} in all"
            self._lines = self._lines[:1]
            self.fault((), f"The settings are past the limit of {limits}.", "Shorten them.")
            return {}
        for _ in range(5):  # a broken line is set aside, so that the others are still read
            try:
                return tomllib.loads("\n".join(texts) + "\n")
            except RecursionError:
                self.fault((), "The settings are nested too deeply.", "No setting needs a list inside a list.")
                break
            except tomllib.TOMLDecodeError as error:
                cause, _at, place = str(error).rpartition(" (at ")
                line, column = map(int, re.findall(r"\d+", place) or (len(texts), 1))
                line = min(line, len(texts))
                cause = "The text in quotes is not closed" if cause == r"Illegal character '\n'" else cause
                self._problems.append(Problem(self._lines[line - 1][0], column, f"{cause[:100]}.", _TOML_FIX))
                if not texts[line - 1].strip() or "document" in place:
                    break
                texts[line - 1] = ""
        return {}

    def _table(self, parent: dict[str, Any], *path: str) -> dict[str, Any]:
        table = parent.get(path[-1], {})
        if isinstance(table, dict):
            return table
        examples = {"agent": "[agent], then alpha = 0.3", "lesson": '[lesson], then kind = "walk"'}
        example = examples.get(path[0], "[tiles.L], then reward = -50")
        self.fault(path, f"{quoted(path[-1])} must be a section.", f"Write, on lines of their own, {example}.")
        return {}

    def read(self, table: dict[str, Any], readers: Mapping[str, Reader], *path: str) -> dict[str, Any]:
        """Reads the section at a path, and records a problem for each key that is unknown or wrong."""
        values = {}
        for key, value in table.items():
            if key not in readers:
                if path and key in SETTINGS:
                    fix = "Move it above the first [section]."
                elif key in _LESSON_KEYS and path[:1] != ("lesson",):
                    fix = "Put it under a line that reads [lesson]."
                elif key in AGENT_SETTINGS:
                    fix = "Put it under a line that reads [agent]."
                else:
                    fix = suggest(key, readers if path else [*readers, "agent", "tiles", "lesson"])
                self.fault((*path, key), f"Unknown setting {quoted(key)}.", fix)
                continue
            try:
                values[key] = readers[key](value)
            except Expected as expected:
                shown = "a section" if isinstance(value, dict) else quoted(value)
                self.fault(
                    (*path, key),
                    f"{key} cannot be {shown}.",
                    f"Set it to {expected}{_without_quotes(value, readers[key])}.",
                )
        return values

    def locate(self, path: tuple[str, ...]) -> tuple[int, int]:
        """Gives the line that names most of a key's path. tomllib keeps no places."""
        best, place = 0, (self._lines[0][0] if self._lines else 1, 1)
        section: list[str] = []
        for line, text in self._lines:
            if named := re.match(r"""\s*(\[?)((?:"[^"]*"|'[^']*'|[\w\s.-])+)""", text):
                parts = ["".join(part) for part in re.findall(r""""([^"]*)"|'([^']*)'|([\w-]+)""", named[2])]
                section, keys = (parts, parts) if named[1] else (section, section + parts)
                depth = min(len(keys), len(path))
                if depth > best and tuple(keys[:depth]) == path[:depth]:
                    best, place = depth, (line, named.start(1) + 1)
        return place
