"""Text to `Level`. Where a file could mean two things, it says so and never guesses."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

from gridtui.errors import InputError, LevelError, Problem
from gridtui.text import count, plain, quoted
from gridtui.world.format.presets import PRESETS, Preset, fitting_preset
from gridtui.world.format.rows import Line, Row, split_rows
from gridtui.world.format.settings import Header
from gridtui.world.level import MAX_BYTES, MAX_ITEMS, MAX_PIECES, MAX_STATES, Level, Map
from gridtui.world.tiles import BUILT_IN, Tile

MAX_MAPS = 100
MAX_TILES = 1000
MAX_FILE_LINES = 200_000
TOO_LARGE = Problem(1, 1, "The file is past the limit of 8 MB.", "Make the map smaller.")


@dataclass(frozen=True)
class Document:
    """A document is a level together with how it was written."""

    level: Level
    header: str
    """The settings as typed, comments and all."""
    rows: list[list[Row]]

    def place(self, cell: tuple[int, ...], phase: int = 0) -> tuple[int, int]:
        """Gives the line and column of a cell in the file."""
        return self.rows[phase][cell[0]].place(cell[1])


def parse(text: str, *, name: str = "level", rules: str | None = None) -> Level:
    """Reads a level from its text.

    `name` is used where the text gives none, and `rules` does what the `rules` setting does.
    Raises `LevelError`, which lists every problem with its line, column and fix.
    """
    if not isinstance(text, str) or not isinstance(name, str):
        raise InputError("parse takes a level's text and its name as strings. To open a file, use gridtui.load.")
    return parse_document(text, name=name, rules=rules).level


def parse_document(text: str, *, name: str = "level", rules: str | None = None, source: str = "<text>") -> Document:
    """Reads a document from its text, or raises a `LevelError` that names the file as `source`."""
    document, problems = read_draft(text, name=name, rules=rules)
    if problems or not document:
        raise LevelError(source, problems)
    return document


def read_draft(text: str, *, name: str, rules: str | None = None) -> tuple[Document | None, list[Problem]]:
    """Gives a document and its problems. It is None unless its settings are right and its map can be drawn."""
    if len(text) > MAX_BYTES:
        return None, [TOO_LARGE]
    problems: list[Problem] = []
    top, *sections = _sections(text, problems)
    if problems:
        return None, problems
    header = Header(top, problems)
    if rules is not None and rules not in tuple(PRESETS):
        problems.append(Problem(1, 1, f"Unknown rules {quoted(rules)}.", f"Use one of: {', '.join(PRESETS)}."))
        return None, problems
    marks = [mark for mark in ",;" if header.defines(mark)]
    found = len(problems)
    rows = [split_rows(section, marks, problems) for section in sections]
    if not all(rows):
        return None, problems if len(problems) > found else [*problems, _no_map(top)]

    cells = set(chain.from_iterable(row.cells for row in chain(*rows)))
    rules = rules or header.settings.get("rules") or (fitting_preset(cells) if header.is_empty else None)
    preset = PRESETS[rules] if rules else Preset("", ())
    tiles = header.tiles(BUILT_IN | {tile.char: tile for tile in preset.tiles})
    if len(cells) > MAX_TILES:
        cause = f"The map is past the limit of {MAX_TILES:,} kinds of tile."
        return None, [*problems, Problem(*rows[0][0].place(0), cause, "Use fewer.")]
    if all(row.separator or len(row.cells) == 1 for row in chain(*rows)):  # side by side, 1 and 0 could be 10
        tiles |= {cell: tile for cell in sorted(cells - set(tiles)) if (tile := preset.exit(cell))}
    meaning = {cell: char for cell in cells for char in (cell.swapcase(), cell) if char in tiles}

    if not top and (title := _title(rows[0], meaning)):
        return None, [title]
    unknown = cells - set(meaning)
    problems += _uneven_rows(rows)
    tiles |= {cell: Tile(cell, "unknown") for cell in sorted(unknown)}
    maps = tuple(tuple(tuple(map(meaning.get, row.cells, row.cells)) for row in each) for each in rows)
    settings: dict[str, Any] = {"name": plain(name)} | preset.settings | header.settings | {"rules": rules}
    # gamma and max_steps belong to the world, wherever they are written, so that `solve` and `train` agree.
    settings |= {key: header.agent.pop(key) for key in ("gamma", "max_steps") if key in header.agent}
    level = Level(maps, tiles, agent=header.agent, **settings)
    document = Document(level, "\n".join(text for _, text in top).strip("\n"), rows)
    if len(level.changes_at) != len(maps) - 1:
        cause = f"There {'is' if len(maps) == 1 else 'are'} {count(len(maps), 'map')}, but changes_at gives "
        fix = "Give one step count for each map after the first, such as changes_at = [1000]."
        header.fault(("changes_at",), f"{cause}{count(len(level.changes_at), 'step count')}.", fix)
    problems = problems or list(_past_limits(document))
    on_the_map = [*_unknown_tiles(rows, unknown, cells), *([] if header.defines("X") else _pit_border(document))]
    return (None if problems else document), [*problems, *on_the_map, *unplayable(document)]


def _sections(text: str, problems: list[Problem]) -> list[list[Line]]:
    """The settings, which may be empty, then each map."""
    lines = re.split(
        r"\r*\n|\r", text.lstrip("\ufeff").replace("\xa0", " ").replace("\u202f", " "), maxsplit=MAX_FILE_LINES
    )
    typed_at = [index for index, content in enumerate(lines) if content.strip()]
    if len(typed_at) > 2 and lines[typed_at[0]].strip().startswith("```") and lines[typed_at[-1]].strip() == "```":
        lines[typed_at[0]] = lines[typed_at[-1]] = ""  # pasted from a page, fence and all
    sections: list[list[Line]] = [[]]
    for line, content in enumerate(lines, 1):
        if content.strip(" \t,;") == "---":
            sections.append([])
        else:
            sections[-1].append((line, content))
    if len(lines) > MAX_FILE_LINES:
        problems.append(
            Problem(len(lines), 1, f"The file is past the limit of {MAX_FILE_LINES:,} lines.", "Shorten it.")
        )
    filled = [section for section in sections if any(content.strip() for _, content in section)]
    if len(filled) > MAX_MAPS + 1:
        problems.append(Problem(filled[-1][0][0], 1, f"The file is past the limit of {MAX_MAPS} maps.", "Use fewer."))
    if len(filled) > 1:
        return filled
    if not filled:
        return [[], []]
    typed = [(line, content) for line, content in filled[0] if content.strip()]
    if not any(re.match(r"\s*(\[\w|[a-z_]{2,}\s*=)", content) for _, content in typed):
        return [[], filled[0]]
    if len(sections) == 1:
        line = next((line for line, content in typed if not re.match(r"\s*(\[|# |\w+\s*=)", content)), typed[-1][0])
        problems.append(Problem(line, 1, "Nothing separates the settings from a map.", "Put a line --- above the map."))
    return [filled[0], []]


def _no_map(top: list[Line]) -> Problem:
    return Problem(top[-1][0] + 1 if top else 1, 1, "There is no map.", "Draw one, such as S..G")


def _title(rows: list[Row], meaning: Mapping[str, str]) -> Problem | None:
    """A first line that is words, and no row of the map below it."""
    first, rest = rows[0], rows[1:]
    unknown = {cell for cell in first.cells if cell not in meaning}
    if not rest or not re.search(r"[^\W\d_]{2}", first.text):
        return None
    own = unknown - set(chain.from_iterable(row.cells for row in rest))
    if len(own) >= 2 or (own and len(first.cells) != len(rest[0].cells)):
        fix = f'Delete it, or write name = "{first.text.strip("# ")[:40]}" with a line --- below.'
        return Problem(*first.place(0), "This line looks like a title, not a row of the map.", fix)
    return None


def _unknown_tiles(maps: list[list[Row]], unknown: set[str], cells: set[str]) -> Iterator[Problem]:
    preset = fitting_preset(cells)
    reported = 0
    for row in chain(*maps):
        for cell in sorted(unknown.intersection(row.cells), key=row.cells.index):
            unknown.remove(cell)
            if preset and PRESETS[preset].exit(cell) and not row.separator:
                fix = "Put spaces between the cells, so that numbers can be told apart."
            elif preset:
                fix = f'This looks like a {preset} map: add rules = "{preset}" to the settings.'
            elif len(cell) > 1:
                fix = "Write one character in each cell, with the same separator between all."
            else:
                key = cell if cell.isascii() and cell.isalnum() else f'"{cell}"'
                fix = f"Use one of {' '.join(BUILT_IN)}, or define it under [tiles.{key}] above a line ---."
            yield Problem(*row.place(row.cells.index(cell)), f"Unknown tile {quoted(cell)}.", fix)
            if (reported := reported + 1) == 20:
                return


def _uneven_rows(maps: list[list[Row]]) -> Iterator[Problem]:
    widths = Counter(len(row.cells) for row in chain(*maps))
    width = max(widths, key=lambda each: (widths[each], each))
    for row in [row for row in chain(*maps) if len(row.cells) != width][:20]:
        cause = f"This row has {count(len(row.cells), 'cell')}, but the map is {width} wide."
        short = len(row.cells) < width
        fix = "Fill it out; floor at an edge is written '.'." if short else "Shorten it, or fill the others with '.'."
        yield Problem(*row.place(min(width, len(row.cells))), cause, fix)
    for rows in maps[1:]:
        if len(rows) != len(maps[0]):
            cause = f"This map has {count(len(rows), 'row')}, but the first has {len(maps[0])}."
            yield Problem(*rows[0].place(0), cause, "Make all maps the same size.")


def _pit_border(document: Document) -> Iterator[Problem]:
    for phase, rows in enumerate(document.level.maps):
        if len(rows) < 3 or len(rows[0]) < 3:
            continue
        border = [*rows[0], *rows[-1], *(row[side] for row in rows[1:-1] for side in (0, -1))]
        corners = {row[side] for row in (rows[0], rows[-1]) for side in (0, -1)}
        if corners == {"X"} and len(border) - border.count("X") <= 2:  # a maze may have a way in and a way out
            fix = "For walls, write #. For pits, add [tiles.X] above a line ---."
            yield Problem(*document.place((0, 0), phase), "A border of X could be snake pits or walls.", fix)


def _past_limits(document: Document) -> Iterator[Problem]:
    """The limits that can be seen without working out which states can be reached."""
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
            start = "A" if level.rules == "maze" else "S"
            yield Problem(*document.place((0, 0), phase), "The map has no start.", f"Put an {start} on it.")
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
