"""Where a map could mean two things: one message that names the cause, and a fix for each reading."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, pairwise

from gridtui.errors import Problem
from gridtui.text import count, plain, quoted
from gridtui.world.format.document import Document
from gridtui.world.format.legend import legend_flag, named_tiles
from gridtui.world.format.presets import NUMBER, PRESETS, Preset
from gridtui.world.format.rows import Row, cells_of

MAX_LISTED = 20


def is_title(rows: list[Row], meaning: Mapping[str, str]) -> bool:
    """Says whether the first line is words, and no row of the map below it."""
    first, rest = rows[0], rows[1:]
    if not rest or not re.search(r"[^\W\d_]{2}", first.text):
        return False
    own = {cell for cell in first.cells if cell not in meaning} - cells_of([rest])
    reads_as_words = len(own) >= 2 and re.search(r"[a-z]{2}|\w{2} \w", first.text)
    return bool(reads_as_words or (own and len(first.cells) != len(rest[0].cells)))


def title_problem(title: Row, rules: str | None) -> Problem:
    """Words the problem of a title. `rules` is the preset that the map would get without it."""
    settings = f"name = {_in_toml(plain(title.text).strip('# ')[:40])}" + f' and rules = "{rules}"' * bool(rules)
    fix = f"Delete it, or write {settings}{', a line each,' * bool(rules)} with a line --- below."
    return Problem(*title.place(0), "This line looks like a title, not a row of the map.", fix)


def unknown_tiles(document: Document, rules: str | None) -> Problem:
    """Words one problem for all the cells that have no meaning. `rules` is a preset that would give them one."""
    unseen = set(document.unknown)
    places: dict[str, tuple[int, int]] = {}
    for row in chain(*document.rows):
        for cell in sorted(unseen.intersection(row.cells), key=row.cells.index)[: MAX_LISTED - len(places)]:
            places[cell] = row.place(row.cells.index(cell))
            unseen.remove(cell)
    cells, more = list(places), f" and {len(unseen):,} more" * bool(unseen)
    cause = f"Unknown tile{'s' * (len(cells) > 1)} {', '.join(map(quoted, cells))}{more}."
    return Problem(*places[cells[0]], cause, _give_meanings(document, cells, rules))


def _give_meanings(document: Document, cells: list[str], rules: str | None) -> str:
    level, unknown = document.level, document.unknown
    side_by_side = not all(row.separator for row in chain(*document.rows))
    if hidden := [cell for cell in cells if not cell.isprintable()]:
        return f"Delete {quoted(hidden[0])}, which cannot be seen."
    if any(len(cell) > 1 and re.search(r"[\s,=]", cell) for cell in cells):
        return "Write one character in each cell, with the same separator between all."
    if side_by_side and "berkeley" in (rules, level.rules) and any(map(NUMBER.fullmatch, unknown)):
        return "Put spaces between the cells, so that numbers can be told apart."
    names = named_tiles({char: tile for char, tile in level.tiles.items() if char not in unknown})
    flag = legend_flag({**document.legend, **dict.fromkeys(cells, "NAME")})
    add_legend = f"{flag}, with each NAME one of: {', '.join(names)}."
    if rules:
        how = f"--rules {rules}" if document.is_bare else f'rules = "{rules}" as the first line of the settings'
        return f"If this is a {rules} map, add {how}. Or add {add_legend}"
    if {"0", "1"} <= unknown and not side_by_side:
        example = f'For a maze of 0 and 1 that may be "0=floor,1=wall{",2=goal" * ("2" in unknown)}".'
        exits = not level.rules and all(map(PRESETS["berkeley"].exit, unknown))
        return (
            f"Add {add_legend} {example}"
            + " If each number is an exit that pays that much, add --rules berkeley." * exits
        )
    if not level.rules and not side_by_side and all(map(PRESETS["berkeley"].exit, unknown)):
        return f"If each number is an exit that pays that much, add --rules berkeley. Or add {add_legend}"
    if any(len(cell) > 1 for cell in cells):
        return f"Add {add_legend}"
    key = cells[0] if cells[0].isascii() and cells[0].isalnum() else _in_toml(cells[0])
    section = document.as_settings(f"[tiles.{key}]")
    return f"Add {add_legend} Or define {'each, starting with' if cells[1:] else 'it, with'} {section}."


def _in_toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def gaps(document: Document, preset: Preset) -> Iterator[Problem]:
    """Yields a problem for each blank line that may mean something."""
    for rows in document.rows:
        if rows[0].places:
            continue  # quotes and brackets leave no doubt about what is a row
        lines = [above.line + 1 for above, below in pairwise(rows) if below.line > above.line + 1]
        if preset.ragged and 0 < len(lines) < len(rows) - 1:
            cause = "The map breaks off here, so the file may hold several puzzles."
            yield Problem(lines[0], 1, cause, "Keep one puzzle in a file, with no other lines between its rows.")
        elif lines and any(" " in row.cells for row in rows):
            cause = "A blank line inside a map that uses spaces as floor could be a row of floor, or nothing."
            fix = f"Delete the line, or fill it with '{_floor(document)}'."
            yield from (Problem(line, 1, cause, fix) for line in lines)


def _floor(document: Document) -> str:
    level = document.level
    return document.spelling(lambda tile: tile.char == level.floor) or level.floor


def uneven_rows(document: Document, preset: Preset) -> Iterator[Problem]:
    """Yields a problem for each row, and each map, that is not the size of the others."""
    maps, floor = document.rows, _floor(document)
    widths = Counter(len(row.cells) for row in chain(*maps))
    width = max(widths, key=lambda each: (widths[each], each))
    for row in [row for row in chain(*maps) if len(row.cells) != width and not preset.ragged][:MAX_LISTED]:
        cause = f"This row has {count(len(row.cells), 'cell')}, but the map is {width} wide."
        fix = f"Fill it out; floor at an edge is written '{floor}'."
        if len(row.cells) > width:
            fix = f"Shorten it, or fill the others with '{floor}'."
        yield Problem(*row.place(min(width, len(row.cells))), cause, fix)
    for rows in maps[1:]:
        if len(rows) != len(maps[0]):
            cause = f"This map has {count(len(rows), 'row')}, but the first has {len(maps[0])}."
            yield Problem(*rows[0].place(0), cause, "Make all maps the same size.")


def is_spaced_out(rows: list[Row]) -> bool:
    """Says whether every second column is blank, as when spaces both separate cells and stand for floor."""
    blank = all(not row.separator and set(row.cells[1::2]) <= {" "} for row in rows)
    return blank and any(len(row.cells) > 2 for row in rows)


def pit_border(document: Document, pits: Collection[str]) -> Iterator[Problem]:
    """Yields a problem for each map with a border of X, which most other tools draw for walls."""
    for phase, rows in enumerate(document.rows):
        spaced = is_spaced_out(rows)
        if _has_border([row.cells[::2] if spaced else row.cells for row in rows], pits):
            fix = "Write each floor cell as '.', since spaces also separate the cells. " * spaced
            fix += f"For walls, write #. For pits, add {document.as_settings('[tiles.X]')}."
            yield Problem(*document.place((0, 0), phase), "A border of X could be snake pits or walls.", fix)


def _has_border(rows: list[Sequence[str]], chars: Collection[str]) -> bool:
    if len(rows) < 3 or len(rows[0]) < 3:
        return False
    border = [*rows[0], *rows[-1], *(row[side] for row in rows[1:-1] for side in (0, -1))]
    corners = {row[side] for row in (rows[0], rows[-1]) for side in (0, -1)}
    ways_in = len(border) - sum(map(border.count, chars))
    return corners <= set(chars) and ways_in <= 2  # a maze may have a way in and a way out
