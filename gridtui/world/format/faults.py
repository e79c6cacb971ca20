"""What keeps a map that has been read from being built: limits, a missing start, and tiles that do not add up."""

from collections.abc import Iterator
from itertools import chain

from gridtui.errors import Problem
from gridtui.text import count
from gridtui.world.format.document import Document, a_cell
from gridtui.world.level import MAX_ITEMS, MAX_PIECES, MAX_STATES, Map
from gridtui.world.tiles import Tile

NO_START = "The map has no start."


def past_limits(document: Document) -> Iterator[Problem]:
    """Yields a problem for each of the limits that can be seen without working out which states can be reached."""
    level, corner = document.level, document.place((0, 0))
    cells, maps = level.shape[0] * level.shape[1], len(level.maps)
    if cells * maps > MAX_STATES:
        cause = f"{count(cells, 'cell')} x {maps} maps is past the limit of {MAX_STATES:,} states."
        yield Problem(*corner, cause, "Use fewer maps, or smaller ones.")
        return
    collectable = [tile for tile in level.used if level.beneath(tile).effect == "collect"]
    items = max(sum(_tally(rows, tile) for tile in collectable) for rows in level.maps)
    if items > MAX_ITEMS or (items and (items := len(level.items)) > MAX_ITEMS):
        yield Problem(*corner, f"{items:,} keys and coins is past the limit of {MAX_ITEMS}.", "Use fewer.")
    pieces = max(sum(_tally(rows, tile) for tile in level.used if tile.is_piece) for rows in level.maps)
    if pieces > MAX_PIECES:
        yield Problem(*corner, f"{pieces:,} boxes and guards is past the limit of {MAX_PIECES}.", "Use fewer.")


def unplayable(document: Document) -> Iterator[Problem]:
    """Yields the problems that keep a level from being built, such as no start, or a jump with no proper landing."""
    level = document.level
    yield from _unlike_pieces(document)
    finishing = [tile for tile in level.used if tile.effect == "target" and tile.finish is not None]
    if len({tile.finish for tile in finishing}) > 1:
        cause = f"The targets {' and '.join(tile.char for tile in finishing)} finish with different rewards."
        yield Problem(*document.place((0, 0)), cause, "Give them the same finish, which is paid once for all targets.")
    for phase, rows in enumerate(level.maps):
        tiles = [level.tiles[char] for char in sorted(set(chain(*rows))) if char in level.tiles]
        if not any(map(level.is_start, tiles)):
            start = document.spelling(lambda tile: tile.role == "start" and level.is_start(tile) and not tile.under)
            fix = f"Put {a_cell(start)} on it." if start else 'Say which character is the start: --legend "P=start".'
            yield Problem(*document.place((0, 0), phase), NO_START, fix)
        for drawn in tiles:
            if (tile := level.beneath(drawn)).effect != "jump" or not tile.to:
                continue
            landings = _tally(rows, level.tiles[tile.to])
            if landings != 1:
                cause = f"{tile.char} jumps to {tile.to}, which is on the map {count(landings, 'time')}."
                fix = f"Put exactly one {tile.to} on the map."
            elif (landing := level.tiles[tile.to]).effect == "wall" or landing.is_piece:
                cause = f"{tile.char} jumps into a {landing.effect}."
                fix = "Set 'to' to a tile that the agent can stand on."
            else:
                continue
            row = next(index for index, cells in enumerate(rows) if drawn.char in cells)
            yield Problem(*document.place((row, rows[row].index(drawn.char)), phase), cause, fix)


def _unlike_pieces(document: Document) -> Iterator[Problem]:
    level = document.level
    for phase in range(1, len(level.maps) if any(tile.is_piece for tile in level.used) else 0):
        if len({(len(rows), len(row)) for rows in level.maps for row in rows}) > 1:
            return  # that has its own message
        if unlike := set(level.pieces(0)) ^ set(level.pieces(phase)):
            place = document.place(divmod(min(cell for cell, _ in unlike), level.shape[1]), phase)
            cause = "This map's boxes and guards are not where the first map has them."
            yield Problem(*place, cause, "Draw them in the same cells on every map.")


def _tally(rows: Map, tile: Tile) -> int:
    return sum(row.count(tile.char) for row in rows)
