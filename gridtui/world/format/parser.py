"""Text to `Level`. Where a file could mean two things, it says so and never guesses."""

from collections.abc import Collection, Mapping
from itertools import chain
from typing import Any

from gridtui.errors import InputError, LevelError, Problem
from gridtui.text import count, plain, quoted
from gridtui.world.format import doubts
from gridtui.world.format.document import Document
from gridtui.world.format.faults import NO_START, past_limits, unplayable
from gridtui.world.format.legend import Legend, meanings, read_legend
from gridtui.world.format.presets import NO_PRESET, PRESETS, Preset
from gridtui.world.format.rows import Line, Row, cells_of, split_rows
from gridtui.world.format.sections import split_sections
from gridtui.world.format.settings import Header
from gridtui.world.level import MAX_BYTES, Level, Map
from gridtui.world.tiles import BUILT_IN, Tile

MAX_TILES = 1000
TOO_LARGE = Problem(1, 1, "The file is past the limit of 8 MB.", "Make the map smaller.")


def parse(text: str, *, name: str = "level", rules: str | None = None, legend: str | Legend | None = None) -> Level:
    """Reads a level from its text.

    `name` is used where the text gives none, and `rules` does what the `rules` setting does.
    `legend` says which tile each character stands for, as "1=wall,0=floor" or as a dict.
    Raises `LevelError`, which lists every problem with its line, column and fix.
    """
    if not isinstance(text, str) or not isinstance(name, str):
        raise InputError("parse takes a level's text and its name as strings. To open a file, use gridtui.load.")
    return parse_document(text, name=name, rules=rules, legend=read_legend(legend)).level


def parse_document(
    text: str, *, name: str = "level", rules: str | None = None, legend: Legend | None = None, source: str = "<text>"
) -> Document:
    """Reads a document from its text, or raises a `LevelError` that names the file as `source`."""
    document, problems = read_draft(text, name=name, rules=rules, legend=legend)
    if problems or not document:
        raise LevelError(source, problems)
    return document


def read_draft(
    text: str, *, name: str, rules: str | None = None, legend: Legend | None = None
) -> tuple[Document | None, list[Problem]]:
    """Gives a document and its problems. It is None unless its settings are right and its map can be drawn.

    Raises `InputError` if the legend names a tile that the level does not have.
    """
    if len(text) > MAX_BYTES:
        return None, [TOO_LARGE]
    problems: list[Problem] = []
    top, *sections = split_sections(text, problems)
    if problems:
        return None, problems
    header, legend = Header(top, problems), legend or {}
    if rules is not None and rules not in tuple(PRESETS):
        problems.append(Problem(1, 1, f"Unknown rules {quoted(rules)}.", f"Use one of: {', '.join(PRESETS)}."))
        return None, problems
    if legend and problems:
        return None, problems  # the legend may name a tile whose settings could not be read
    chars = {*header.defined, *legend}
    rules = rules or header.settings.get("rules")
    if not rules and header.is_empty and not legend:
        rules = _likely_rules(sections, chars)
    preset, found = PRESETS[rules] if rules else NO_PRESET, len(problems)
    rows = [split_rows(section, chars, preset, problems) for section in sections]
    if not all(rows):
        return None, problems if len(problems) > found else [*problems, _no_map(top)]

    cells, tiles = cells_of(rows), header.tiles(BUILT_IN | {tile.char: tile for tile in preset.tiles})
    if len(cells) > MAX_TILES:
        cause = f"The map is past the limit of {MAX_TILES:,} kinds of tile."
        return None, [*problems, Problem(*rows[0][0].place(0), cause, "Use fewer.")]
    meaning = {" ": Level((), tiles).floor} | meanings(cells | {" "}, tiles, legend)
    if all(row.separator or len(row.cells) == 1 for row in chain(*rows)):  # side by side, 1 and 0 could be 10
        exits = {cell: tile for cell in sorted(cells - set(meaning)) if (tile := preset.exit(cell))}
        tiles, meaning = tiles | exits, meaning | {cell: cell for cell in exits}
    if not top and doubts.is_title(rows[0], meaning):
        below = [line for line in sections[0] if line[0] > rows[0][0].line]
        return None, [doubts.title_problem(rows[0][0], None if legend or rules else _likely_rules([below], chars))]
    unknown = frozenset(cells - set(meaning))
    tiles |= {cell: Tile(cell, "unknown") for cell in sorted(unknown)}

    settings: dict[str, Any] = {"name": plain(name)} | preset.settings | header.settings | {"rules": rules}
    # gamma and max_steps belong to the world, wherever they are written, so that `solve` and `train` agree.
    settings |= {key: header.agent.pop(key) for key in ("gamma", "max_steps", "show") if key in header.agent}
    level = Level(_maps(rows, meaning, preset), tiles, agent=header.agent, **settings)
    typed = "\n".join(text for _, text in top).strip("\n")
    document = Document(level, typed, rows, legend, header.is_empty, unknown)
    problems += [*doubts.gaps(document, preset), *doubts.uneven_rows(document, preset)]
    if len(level.changes_at) != len(rows) - 1:
        cause = f"There {'is' if len(rows) == 1 else 'are'} {count(len(rows), 'map')}, but changes_at gives "
        fix = "Give one step count for each map after the first, such as changes_at = [1000]."
        header.fault(("changes_at",), f"{cause}{count(len(level.changes_at), 'step count')}.", fix)
    problems = problems or list(past_limits(document))
    on_the_map = [] if "X" in chars else list(doubts.pit_border(document, {"X", "x"} - chars))
    if unknown:
        on_the_map.append(doubts.unknown_tiles(document, None if rules else _likely_rules(sections, chars)))
    # An unknown character may be meant as the start, and its own message covers that.
    on_the_map += [each for each in unplayable(document) if not (unknown and each.cause == NO_START)]
    return (None if problems else document), [*problems, *on_the_map]


def _likely_rules(sections: list[list[Line]], chars: Collection[str]) -> str | None:
    """Names the preset that explains a map which the built-in tiles do not, if exactly one does."""

    def cells(preset: Preset) -> set[str]:
        return cells_of([split_rows(section, chars, preset, []) for section in sections]) - set(chars)

    usual = cells(NO_PRESET)
    if all(cell in BUILT_IN or cell.swapcase() in BUILT_IN for cell in usual - {" "}):
        return None
    fitting = [
        name for name, preset in PRESETS.items() if preset.is_evident(cells(preset) if preset.comment else usual)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _maps(maps: list[list[Row]], meaning: Mapping[str, str], preset: Preset) -> tuple[Map, ...]:
    """The maps in the characters of their tiles, whatever was typed, so that a saved level needs no legend."""
    width = max(len(row.cells) for row in chain(*maps)) if preset.ragged else 0
    return tuple(
        tuple(
            (*map(meaning.get, row.cells, row.cells, strict=True), *[meaning[" "]] * (width - len(row.cells)))
            for row in rows
        )
        for rows in maps
    )


def _no_map(top: list[Line]) -> Problem:
    return Problem(top[-1][0] + 1 if top else 1, 1, "There is no map.", "Draw one, such as S..G")
