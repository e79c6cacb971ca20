"""The editor's own state: the cursor, the brush, and the answer for the map as it stands."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gridtui.planning.route import Route, find_route, first_choices
from gridtui.session.background import Background, Post
from gridtui.world.draft import Draft, describe
from gridtui.world.format.parser import read_draft
from gridtui.world.level import Cell, Level
from gridtui.world.level_file import LevelFile
from gridtui.world.tiles import Tile

if TYPE_CHECKING:
    from gridtui.planning.solution import Solution


QUICK, MOMENT = 3000, 0.04
"""A map of that many cells is usually solved within that many seconds."""


class SolvedDraft(NamedTuple):
    """This is the answer for a draft, or what keeps it from having one."""

    trouble: str
    solution: "Solution | None" = None
    route: Route | None = None
    phase: int = 0


def solve_draft(draft: Draft, phase: int) -> SolvedDraft:
    """Solves one map of a draft, and finds its best route."""
    from gridtui.planning.solution import solve

    document, problems = read_draft(draft.text, name=draft.level.name)
    if problems or not document:
        return SolvedDraft(describe(problems[0]))
    solution = solve(document.level, phase=phase)
    route = find_route(solution.mdp, first_choices(solution.state_policy), int(solution.mdp.starts[0]))
    cause, fix = solution.why_no_value, "" if solution.trapped[solution.mdp.starts].any() else " Set gamma below 1."
    trouble = cause and f"{cause[0].upper()}{cause[1:]}.{fix}"
    return SolvedDraft(trouble, solution, route, phase)


def _warm_up(solution: "Solution") -> None:
    from gridtui.planning.graph import as_graph
    from gridtui.planning.linear import DENSE
    from gridtui.planning.values import warm_up

    if len(solution.state_values) > DENSE:
        warm_up(as_graph(solution.mdp))


class Editing:
    """The editor's state outlives its screen, so that a test play comes back to the same place."""

    def __init__(self, file: LevelFile, post: Post) -> None:
        self.file = file
        self.redraw: Callable[[], object] = lambda: None
        self.cursor: Cell = (0, 0)
        self.phase, self.brush, self.pen_down = 0, "#", False
        self.solver: Background[SolvedDraft] = Background(post, self._solved)
        self._warming: Background[None] = Background(post, lambda: None)

    @property
    def level(self) -> Level:
        return self.file.level

    @property
    def palette(self) -> list[Tile]:
        return [tile for tile in self.level.tiles.values() if tile.name != "unknown"]

    def refresh(self) -> None:
        """Take in a change: keep the cursor and brush valid, solve the map again, and draw."""
        rows, columns = self.level.shape
        self.cursor = min(max(self.cursor[0], 0), rows - 1), min(max(self.cursor[1], 0), columns - 1)
        self.phase %= len(self.level.maps)
        self.brush = self.brush if self.brush in self.level.tiles else "#"
        self.solver.ask((self.file.draft, self.phase), partial(solve_draft, self.file.draft, self.phase))
        if self.solver.is_current or rows * columns > QUICK:
            self.redraw()
        else:  # the answer should be here in a moment, and then one drawing does for both
            asyncio.get_running_loop().call_later(MOMENT, lambda: self.solver.is_current or self.redraw())

    def _solved(self) -> None:
        self.redraw()
        if self.solver.answer and (solution := self.solver.answer.solution):
            self._warming.ask((solution.level.shape, solution.level.actions), partial(_warm_up, solution))
