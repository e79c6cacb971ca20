"""Tiles that the editor offers before a level has them, and what painting one tile on another gives."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, count

from gridtui.world.draft import Draft
from gridtui.world.format.settings import TILE_SETTINGS
from gridtui.world.header_edits import Key, toml_value
from gridtui.world.level import Cell, Level
from gridtui.world.tiles import BUILT_IN, READY_MADE, Tile, starting_point

Kit = tuple[Tile, ...]
"""Tiles that name each other, and so enter a level together."""


def _ready(char: str, effect: str) -> Tile:
    return replace(READY_MADE[effect], char=char)


def _lock(name: str, color: str, key: str, door: str) -> Kit:
    return (
        Tile(key, f"{name} key", effect="collect", opens=door, color=color),
        Tile(door, f"{name} door", effect="wall", color=color),
    )


KITS: tuple[Kit, ...] = (
    (_ready("I", "slide"),),
    (_ready("B", "box"),),
    (replace(_ready("O", "target"), finish=10.0),),
    (replace(_ready("=", "plate"), opens="|"), Tile("|", "gate", effect="wall")),
    (replace(_ready("E", "guard"), walks="right"),),
    (replace(_ready("!", "guard"), name="chaser", walks="chase"),),
    (Tile("A", "portal", effect="jump", to="Z"), Tile("Z", "twin portal", effect="jump", to="A")),
    _lock("red", "#e5484d", "R", "Q"),
    _lock("blue", "#3e8bff", "U", "W"),
    _lock("green", "#30a46c", "N", "M"),
)
"""Each tile has the character that it takes if that is free. None of those is a key of the editor's."""

_SPARE = "*%&JYF~23456789"
_GROUNDS = "slide", "plate", "target"
"""The effects of tiles that stay where they are when a box, a guard or a start is painted on them."""


def free_character(taken: Collection[str], wanted: str = "") -> str:
    """Gives a character that is not taken: the one that is wanted, if it can."""
    letters = (char for char in map(chr, count(ord("À"))) if char.isalpha())
    return next(char for char in chain(wanted, _SPARE, letters) if char not in taken)


def offered_kits(level: Level) -> list[Kit]:
    """Lists the kits that a level does not have yet, each with characters that are free in it."""
    known, taken, kits = {(tile.name, tile.effect) for tile in level.tiles.values()}, set(level.tiles), []
    for kit in KITS:
        if (kit[0].name, kit[0].effect) not in known:
            chars: dict[str | None, str] = {}
            for tile in kit:
                chars[tile.char] = free_character(taken, tile.char)
                taken.add(chars[tile.char])
            kits.append(
                tuple(replace(t, char=chars[t.char], to=chars.get(t.to), opens=chars.get(t.opens)) for t in kit)
            )
    return kits


def place_in_palette(tile: Tile) -> int:
    """Gives a key for sorting, so that a ready-made tile keeps its place when it enters the level."""
    kinds = [(each.name, each.effect) for each in chain(*KITS)]
    if tile.char in BUILT_IN:
        return -1
    return kinds.index(kind) if (kind := (tile.name, tile.effect)) in kinds else len(kinds)


def with_brushes(draft: Draft, chars: Collection[str]) -> Draft:
    """Gives the draft with the offered kits that those characters belong to."""
    kits = [kit for kit in offered_kits(draft.level) if any(tile.char in chars for tile in kit)]
    return _with_tiles(draft, chain(*kits)) if kits else draft


def paint(draft: Draft, phase: int, cells: Collection[Cell], char: str) -> Draft:
    """Paints as a person means it: a box and a target share a cell, and a portal moves, since there is only one."""
    draft = with_brushes(draft, [char])
    level, rows = draft.level, draft.level.maps[phase]
    brush, chars, results = level.tiles[char], {}, {}
    if len(cells) == 1 and any(tile.to == char for tile in level.tiles.values()):
        chars = {(y, row.index(char)): level.floor for y, row in enumerate(rows) if char in row}
    for old in sorted({rows[row][column] for row, column in cells}):
        draft, results[old] = _combined(draft, brush, level.tiles[old])
    return draft.placed(phase, chars | {cell: results[rows[cell[0]][cell[1]]] for cell in cells})


def _stands(tile: Tile) -> bool:
    return tile.is_piece or (tile.role == "start" and tile.effect in ("none", "start"))


def _combined(draft: Draft, brush: Tile, old: Tile) -> tuple[Draft, str]:
    """Gives the character for a cell that held `old`, in a draft that has a tile for it."""
    level = draft.level
    top, ground = (brush, level.beneath(old)) if _stands(brush) else (old, brush)
    if brush.under or not _stands(top) or ground.effect not in _GROUNDS:
        return draft, brush.char
    effect, name = top.effect if top.is_piece else "start", top.name.partition(" on ")[0]
    both = replace(top, name=f"{name} on {ground.name}", effect=effect, under=ground.char)
    for tile in level.tiles.values():
        if replace(both, char=tile.char, name=tile.name) == tile:
            return draft, tile.char
    char = free_character({*level.tiles, *(tile.char for tile in chain(*offered_kits(level)))})
    return _with_tiles(draft, [replace(both, char=char)]), char


def _with_tiles(draft: Draft, tiles: Iterable[Tile]) -> Draft:
    changes: dict[Key, object] = {}
    for tile in tiles:
        usual = starting_point(tile.char, tile.effect, {})
        keys = [key for key in TILE_SETTINGS if key == "effect" or getattr(tile, key) != getattr(usual, key)]
        changes["tiles", tile.char] = {key: toml_value(getattr(tile, key)) for key in keys}
    return draft.changed(changes)
