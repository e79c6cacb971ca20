"""Legends: a user's own word on which tile each character of a map stands for."""

import re
from collections.abc import Collection, Mapping

from gridtui.errors import InputError
from gridtui.text import quoted, shell_command, suggest
from gridtui.world.format.presets import NUMBER
from gridtui.world.tiles import BUILT_IN, Tile

Legend = Mapping[str, str]
"""The name of a tile for each cell, as that cell is typed."""

_ENTRY = re.compile(r"\s*?(\S[^\s,=]*| )\s*=([^,=]+)(?:,\s*\Z|,|\Z)")
_WORDS = {"space": " ", "comma": ","}
_WINDS = {"wind up": "^", "wind down": "v", "wind left": "<", "wind right": ">"}
_HOW = 'Write CELL=NAME with commas between, such as "1=wall,0=floor,P=start,2=goal".'


def read_legend(given: str | Legend | None) -> Legend:
    """Reads a legend from text such as "1=wall,0=floor" or from a dict, or raises `InputError`."""
    if given is None:
        return {}
    if not isinstance(given, str | Mapping):
        raise InputError(f"A legend is text or a dict, not {quoted(given)}. {_HOW}")
    legend: dict[str, str] = {}
    for typed, name in _entries(given) if isinstance(given, str) else given.items():
        cell = _WORDS.get(str(typed).lower(), str(typed))
        if legend.setdefault(cell, str(name).strip()) != str(name).strip():
            raise InputError(f"The legend gives {quoted(cell)} two meanings. Keep one of them.")
    return legend


def _entries(text: str) -> list[tuple[str, str]]:
    entries, at = [], 0
    while at < len(text):
        if not (entry := _ENTRY.match(text, at)):
            raise InputError(f"The legend cannot be read from {quoted(text[at:])} on. {_HOW}")
        entries.append((entry[1], entry[2]))
        at = entry.end()
    return entries


def write_legend(legend: Legend) -> str:
    """Gives the text that `read_legend` reads as this legend."""
    words = {cell: word for word, cell in _WORDS.items()}
    return ",".join(f"{words.get(cell, cell)}={name}" for cell, name in legend.items())


def legend_flag(legend: Legend) -> str:
    """Writes the `--legend` flag for a message, so that it can be pasted into a shell."""
    text = write_legend(legend)
    return shell_command(["--legend", text]) if set(text) & set('"`\\$!') else f'--legend "{text}"'


def named_tiles(tiles: Mapping[str, Tile]) -> dict[str, str]:
    """Gives the character for each name that a legend may use, in a level with those tiles."""
    # A built-in tile keeps its name through a change of looks or reward, but not once it is another kind of thing.
    kept = [tile for char, tile in BUILT_IN.items() if tiles[char].effect == tile.effect]
    names: dict[str, str] = {}
    for tile in (*kept, *tiles.values()):
        names.setdefault(_spelt(tile.name), tile.char)
    return {name: char for name, char in names.items() if name != "wind"} | _WINDS


def meanings(cells: Collection[str], tiles: Mapping[str, Tile], legend: Legend) -> dict[str, str]:
    """Gives the character of the tile that each cell stands for, and leaves out the cells that stand for none."""
    given = {cell: _char_named(name, tiles) for cell, name in legend.items()}
    numbers = {float(cell): char for cell, char in given.items() if NUMBER.fullmatch(cell)}
    given = {cell: numbers[float(cell)] for cell in cells if NUMBER.fullmatch(cell) and float(cell) in numbers} | given
    known = {char: char for char in tiles} | given
    return {cell: known[typed] for cell in cells for typed in (cell.swapcase(), cell) if typed in known}


def _char_named(name: str, tiles: Mapping[str, Tile]) -> str:
    names, spelt = named_tiles(tiles), _spelt(name)
    if spelt == "pit" and spelt not in names:
        spelt = "snake pit"
    if spelt not in names:
        raise InputError(f"The legend names {quoted(name)}, which is no tile of this level. {suggest(spelt, names)}")
    return names[spelt]


def _spelt(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.lower())
