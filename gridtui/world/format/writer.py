"""`Level` to text, keeping whatever the author wrote above the map."""

from collections.abc import MutableMapping
from dataclasses import replace
from typing import Any

import tomlkit

from gridtui.world.format.presets import NUMBER, PRESETS
from gridtui.world.format.settings import SETTINGS, TILE_SETTINGS
from gridtui.world.level import Level, Map
from gridtui.world.tiles import BUILT_IN, Tile, starting_point


def write(level: Level, header: str | None = None) -> str:
    """Gives text that parses to this level. `header`, if given, is its settings as typed, and is kept as it is."""
    header = write_header(level) if header is None else header
    # The preset may have come from a flag, or from a guess that would fail after an edit.
    if level.rules and str(tomlkit.parse(header).get("rules")).lower() != level.rules:
        header = with_setting(header, "rules", level.rules)
    maps = level.maps
    spaced = level.rules == "berkeley" or any(("-", "-", "-") in rows for rows in maps)
    drawn = "---\n".join(_spaced(rows) if spaced else "".join("".join(row) + "\n" for row in rows) for rows in maps)
    if not header.strip() and len(maps) == 1:
        return drawn
    return f"{header.rstrip()}\n---\n{drawn}"


def with_setting(header: str, key: str, value: object) -> str:
    """Gives the header with one setting changed, and its comments and layout left alone."""
    document = tomlkit.parse(header + "\n")
    document[key] = value
    return tomlkit.dumps(document).strip("\n")


def _spaced(rows: Map) -> str:
    width = max(len(cell) for row in rows for cell in set(row))
    return "".join(" ".join(cell.ljust(width) for cell in row).rstrip() + "\n" for row in rows)


def write_header(level: Level) -> str:
    """Gives the settings that a level needs, written afresh."""
    preset = PRESETS.get(level.rules or "")
    usual = replace(Level(level.maps), **(preset.settings if preset else {}))
    document: MutableMapping[str, Any] = _differences(level, usual, SETTINGS)
    if agent := {**level.agent, **({"show": list(level.show)} if level.show else {})}:
        document["agent"] = agent
    known = BUILT_IN | {tile.char: tile for tile in (preset.tiles if preset else ())}
    tiles = {
        char: ({"effect": tile.effect} if tile.effect != known.get(char, Tile(char, "")).effect else {})
        | _differences(tile, starting_point(char, tile.effect, known), TILE_SETTINGS)
        for char, tile in level.tiles.items()
        if tile != known.get(char)
        and not (level.rules == "berkeley" and NUMBER.fullmatch(char) and tile.name == "exit")
    }
    if any("X" in row for rows in level.maps for row in (rows[0], rows[-1])):
        tiles.setdefault("X", {})  # says that a border of them really is pits
    if tiles:
        document["tiles"] = tiles
    return tomlkit.dumps(document)


def _differences(thing: object, usual: object, keys: dict[str, Any]) -> dict[str, Any]:
    values = {key: getattr(thing, key) for key in keys if getattr(thing, key) not in (getattr(usual, key), None)}
    return {key: _as_toml(key, value) for key, value in values.items()}


def _as_toml(key: str, value: object) -> object:
    if isinstance(value, tuple):
        values = [_as_toml(key, each) for each in value]
        return values[0] if key.endswith("reward") and len(values) == 1 else values
    return int(value) if isinstance(value, float) and value.is_integer() else value
