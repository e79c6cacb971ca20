"""Pasted text to edits. It is read as a level's file would be."""

from itertools import chain

from gridtui.errors import InputError, Problem
from gridtui.text import count, quoted
from gridtui.world.brushes import with_brushes
from gridtui.world.draft import Draft, describe
from gridtui.world.format.parser import MAX_TILES, TOO_LARGE, read_draft
from gridtui.world.format.presets import NO_PRESET
from gridtui.world.format.rows import split_rows
from gridtui.world.level import MAX_BYTES, MAX_SIDE, Cell, Map


def pasted_level(text: str, name: str) -> Draft | None:
    """Gives the level that the text describes, or None for a bare map that has no rules of its own."""
    document, problems = read_draft(text, name=name)
    if "---" not in map(str.strip, text.splitlines()):
        is_puzzle = document and any(tile.finish is not None for tile in document.level.used)  # Sokoban or Pac-Man
        if not is_puzzle:
            return None
    if not document:
        raise InputError(describe(problems[0]))
    return Draft(document.header, document.level)


def pasted_rows(text: str, draft: Draft) -> Map:
    """Splits a bare map into cells, or raises `InputError` if it is no map."""
    if len(text) > MAX_BYTES:
        raise InputError(describe(TOO_LARGE))
    lines = enumerate(text.replace("\xa0", " ").splitlines(), 1)
    problems: list[Problem] = []
    drawn = [each for each in lines if not each[1].strip().startswith("```")]
    rows = split_rows(drawn, draft.level.tiles, NO_PRESET, problems)
    if problems or not rows:
        raise InputError(describe(problems[0]) if problems else "There is no map in it.")
    width = max(len(row.cells) for row in rows)
    for row in rows:
        if len(row.cells) < width:
            cause = f"Line {row.line} has {count(len(row.cells), 'cell')}, but the map is {width} wide."
            raise InputError(f"{cause} Fill it out; floor at an edge is written '.'.")
    floor = {} if " " in draft.level.tiles else {" ": draft.level.floor}
    return tuple(tuple(map(floor.get, row.cells, row.cells, strict=True)) for row in rows)


def with_rows(draft: Draft, phase: int, rows: Map, corner: Cell | None = None) -> Draft:
    """Gives the draft with rows in place of one map, or from a corner on. The map grows to hold them."""
    top, left = corner or (0, 0)
    size = top + len(rows), left + len(rows[0])
    if max(size) > MAX_SIDE:
        raise InputError(f"The map would be past the limit of {MAX_SIDE:,} x {MAX_SIDE:,} cells.")
    cells = set(chain(*rows))
    draft = with_brushes(draft, {cell for cell in cells if cell.swapcase() not in draft.level.tiles})
    tiles = draft.level.tiles
    meaning = {cell: char for cell in cells for char in (cell.swapcase(), cell) if char in tiles}
    chars = {(y, x): meaning.get(cell, cell) for y, row in enumerate(rows, top) for x, cell in enumerate(row, left)}
    draft = draft.resized(*(map(max, size, draft.level.shape, strict=True) if corner else size)).placed(phase, chars)
    if all(cell.isprintable() for cell in cells) and len(cells) < MAX_TILES and max(map(len, cells)) < 20:
        tiles = (draft := draft.changed({})).level.tiles  # the parser may know the others, as another tool's tiles
    unknown = sorted(cell for cell in set(chars.values()) if cell not in tiles or tiles[cell].name == "unknown")
    if unknown:
        named = ", ".join(map(quoted, unknown[:8])) + " and more" * (len(unknown) > 8)
        raise InputError(f"This level has no tile for {named}. Make a new tile for each, and paste again.")
    return draft
