"""The editor's own state: the cursor, the brush, the tool, and the answer for the map as it stands."""

import asyncio
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.planning.route import Route, find_route, first_choices
from gridtui.session.background import Background, Post
from gridtui.world.brushes import offered_kits, paint, place_in_palette
from gridtui.world.build import build
from gridtui.world.draft import Draft, describe
from gridtui.world.format.parser import read_draft
from gridtui.world.level import Cell, Level
from gridtui.world.level_file import LevelFile
from gridtui.world.shapes import line, rectangle, region
from gridtui.world.tiles import Tile
from gridtui.world.world import World
lazy from gridtui.planning.graph import as_graph
lazy from gridtui.planning.linear import DENSE
lazy from gridtui.planning.obstacles import can_win
lazy from gridtui.planning.solution import Solution, solve
lazy from gridtui.planning.values import warm_up

QUICK, MOMENT = 3000, 0.04
"""A map of that many cells is usually solved within that many seconds."""

_building = threading.Lock()


def build_once(level: Level) -> World:
    """Builds a level's world. A second thread that wants it waits, and then finds it in the cache."""
    with _building:
        return build(level)


class SolvedDraft(NamedTuple):
    """This is the answer for a draft, or what keeps it from having one."""

    trouble: str
    solution: Solution | None = None
    route: Route | None = None
    phase: int = 0


def solve_draft(draft: Draft, phase: int, give_way: Callable[[], object] = lambda: None) -> SolvedDraft:
    """Solves one map of a draft, and finds its best route. It calls `give_way` before each long stage."""
    document, problems = read_draft(draft.text, name=draft.level.name)
    if problems or not document:
        return SolvedDraft(describe(problems[0]))
    give_way()
    world = build_once(document.level)
    give_way()
    solution = solve(world, phase=phase)
    route = find_route(solution.mdp, first_choices(solution.state_policy), int(solution.mdp.starts[0]))
    cause, fix = solution.why_no_value, "" if solution.trapped[solution.mdp.starts].any() else " Set gamma below 1."
    trouble = cause and f"{cause[0].upper()}{cause[1:]}.{fix}"
    if route.outcome != "goal" and document.level.has_goal and not can_win(solution.mdp):
        trouble = "The level cannot be won. Once it is saved, `gridtui check` says what is in the way."
    return SolvedDraft(trouble, solution, route, phase)


def _warm_up(solution: Solution) -> None:
    if len(solution.state_values) > DENSE:
        warm_up(as_graph(solution.mdp))


class Editing:
    """The editor's state outlives its screen, so that a test play comes back to the same place."""

    def __init__(self, file: LevelFile, post: Post) -> None:
        self.file, self.post = file, post
        self.redraw: Callable[[], object] = lambda: None
        self.cursor: Cell = (0, 0)
        self.phase, self.brush, self.shows_solution = 0, "#", True
        self.tool: str | None = None
        self.anchor: Cell | None = None
        """Where the line or the rectangle that is being drawn began."""
        self.solver: Background[SolvedDraft] = Background(post, self._solved)
        self._warming: Background[None] = Background(post, lambda: None)
        self._offered: tuple[object, Level] = None, file.level

    @property
    def level(self) -> Level:
        return self.file.level

    @property
    def offered(self) -> Level:
        """A level of one cell that has every brush: this level's tiles, and the ready-made ones."""
        if self._offered[0] is not (tiles := self.level.tiles):
            ready = {tile.char: tile for tile in chain(*offered_kits(self.level))}
            self._offered = tiles, replace(self.level, maps=(((self.level.floor,),),), tiles={**tiles, **ready})
        return self._offered[1]

    @property
    def palette(self) -> list[Tile]:
        return sorted((tile for tile in self.offered.tiles.values() if tile.name != "unknown"), key=place_in_palette)

    @property
    def is_quick(self) -> bool:
        """Whether the level has so few states that building its world would not hold up a key."""
        level = self.level
        return level.shape[0] * level.shape[1] <= QUICK and len(level.items) <= 3 and not level.pieces()

    def covered(self) -> list[Cell]:
        """Lists the cells that the tool would paint now."""
        if self.tool == "fill":
            return region(self.level.maps[self.phase], self.cursor)
        if self.anchor:
            return (line if self.tool == "line" else rectangle)(self.anchor, self.cursor)
        return [self.cursor]

    def painted(self, cells: Collection[Cell], char: str) -> Draft:
        """Gives the draft with those cells painted. Raises `InputError` if the header has no room for a new tile."""
        return paint(self.file.draft, self.phase, cells, char)

    def preview(self) -> Level:
        """Gives the level with the shape that is being drawn. Filling a huge map is too slow to show at every move."""
        rows, columns = self.level.shape
        if self.anchor or (self.tool == "fill" and rows * columns <= 10 * QUICK):
            with suppress(InputError):  # painting will say why
                return self.painted(self.covered(), self.brush).level
        return self.level

    def refresh(self) -> None:
        """Take in a change: keep the cursor and brush valid, solve the map again, and draw."""
        draft, (rows, columns) = self.file.draft, self.level.shape
        self.cursor = min(max(self.cursor[0], 0), rows - 1), min(max(self.cursor[1], 0), columns - 1)
        self.anchor = self.anchor and (min(self.anchor[0], rows - 1), min(self.anchor[1], columns - 1))
        self.phase %= len(self.level.maps)
        self.brush = self.brush if self.brush in self.offered.tiles else "#"
        question = draft, self.phase
        self.solver.ask(question, partial(solve_draft, *question, self.solver.give_way))
        if self.solver.is_current or not self.is_quick:
            self.redraw()
        else:  # the answer should be here in a moment, and then one drawing does for both
            asyncio.get_running_loop().call_later(MOMENT, lambda: self.solver.is_current or self.redraw())

    def _solved(self) -> None:
        self.redraw()
        if self.solver.answer and (solution := self.solver.answer.solution):
            self._warming.ask((solution.level.shape, solution.level.actions), partial(_warm_up, solution))
