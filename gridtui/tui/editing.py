"""The editor's own state and picture: the cursor, the brush, and the answer for the map as it stands."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridtui.draw.board import Placement, draw_board
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.panels import tile_sample
from gridtui.draw.scene import Scene, solution_scene
from gridtui.planning.route import Route, find_route, first_choices
from gridtui.session.background import Background, Post
from gridtui.text import count, number, plain, setting
from gridtui.world.bundled import is_bundled
from gridtui.world.draft import Draft, describe
from gridtui.world.format.parser import read_draft
from gridtui.world.level import Cell, Level, Map
from gridtui.world.level_file import LevelFile
from gridtui.world.tiles import Tile

if TYPE_CHECKING:
    from gridtui.planning.solution import Solution


QUICK, MOMENT = 3000, 0.04
"""A map of that many cells is usually solved within that many seconds."""


class SolvedDraft(NamedTuple):
    trouble: str
    solution: "Solution | None" = None
    route: Route | None = None
    phase: int = 0


def solve_draft(draft: Draft, phase: int) -> SolvedDraft:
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
    def __init__(self, file: LevelFile, post: Post) -> None:
        self.file = file
        self.redraw: Callable[[], object] = lambda: None
        self.cursor: Cell = (0, 0)
        self.phase, self.brush, self.pen_down = 0, "#", False
        self.placement: Placement | None = None
        self.swatches: list[tuple[int, range, str]] = []
        """Where each brush is on the screen: row, columns, character."""
        self.solver: Background[SolvedDraft] = Background(post, self._solved)
        self._warming: Background[None] = Background(post, lambda: None)
        self._grid: tuple[object, Map, np.ndarray] | None = None

    @property
    def level(self) -> Level:
        return self.file.level

    @property
    def palette(self) -> list[Tile]:
        return [tile for tile in self.level.tiles.values() if tile.name != "unknown"]

    def refresh(self) -> None:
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

    def draw(self, canvas: Canvas) -> None:
        """The canvas's last row is left for the footer."""
        look, level = canvas.look, self.level
        muted, bold = look.style(look.palette.muted), look.style(bold=True)
        self._draw_status(canvas)
        bottom = canvas.height - 2 - self._draw_palette(canvas)
        tile = level.tiles[self.brush]
        canvas.write(
            1,
            canvas.height - 2,
            [("Brush  ", muted), (f"{tile.char} {tile.name}", bold), (f"  {tile.describe()}", muted)],
        )
        canvas.write(1, 1, self._verdict(canvas))
        board = Canvas(canvas.width, bottom - 2, look)
        self.placement = draw_board(board, self._scene(), self.placement).moved(0, 2)
        canvas.paste(0, 2, board)

    def _scene(self) -> Scene:
        """The tiles are always the latest. Values and route may be a stroke behind, while they are solved again."""
        level, answer, rows = self.level, self.solver.answer, self.level.maps[self.phase]
        place = {char: index for index, char in enumerate(level.tiles)}
        if not self._grid or self._grid[0] is not level.tiles or self._grid[2].shape != level.shape:
            self._grid = level.tiles, ((),) * len(rows), np.zeros(level.shape, np.uint16)
        _, drawn, grid = self._grid
        for index, row in enumerate(rows):
            if row is not drawn[index]:
                grid[index] = [place[char] for char in row]
        self._grid = level.tiles, rows, grid
        scene = Scene(
            level, list(level.tiles.values()), grid, cursor=self.cursor[0] * level.shape[1] + self.cursor[1], empty=""
        )
        solution = answer.solution if answer else None
        if answer and solution and (solution.level.shape, solution.actions) == (level.shape, level.actions):
            scene = replace(scene, read=solution_scene(solution, answer.phase).read)
            return scene.with_route(answer.route, solution.world, answer.phase)
        return scene

    def _verdict(self, canvas: Canvas) -> list[Span]:
        look, answer = canvas.look, self.solver.answer
        waiting: Span = ("" if self.solver.is_current else "  solving…", look.style(look.palette.faint))
        if trouble := str(self.solver.error or "") or (answer and answer.trouble):
            return [("!", look.chip(look.palette.alarm)), (f" {trouble}", look.style(look.palette.alarm)), waiting]
        if not answer or not answer.solution or not answer.route:
            return [waiting]
        solution, steps = answer.solution, count(len(answer.route.legs), "step")
        outcomes = {
            "goal": f"reaches a goal in {steps}",
            "loss": "gives up: it is cheaper to lose",
            "loop": "never ends",
        }
        route = outcomes.get(answer.route.outcome, "is too long to draw")
        which = "the route shown" if solution.mdp.varies else "the best route"
        start = "Mean value of the starts" if len(solution.mdp.starts) > 1 else "Value at the start"
        gamma = f" at γ {setting(solution.gamma)}" * (solution.gamma < 1)
        return [
            (f"{start} ", look.style()),
            (number(solution.start_value or 0, 6), look.style(bold=True)),
            (f"{gamma}   {which} {route}", look.style(look.palette.muted)),
            waiting,
        ]

    def _draw_status(self, canvas: Canvas) -> None:
        look, level, path = canvas.look, self.level, self.file.path
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        facts = ["{} x {}".format(*level.shape), "[{},{}]".format(*self.cursor)]
        facts += [f"{level.rules} rules"] if level.rules else []
        facts += [f"map {self.phase + 1} of {len(level.maps)}"] if len(level.maps) > 1 else []
        facts += ["pen down"] if self.pen_down else []
        facts += ["bundled: saves as a copy"] if path and is_bundled(path) else []
        name = (f" {plain(path.name) if path else level.name}  ", look.style(None, look.palette.panel, bold=True))
        canvas.write(0, 0, [(" Edit ", look.chip(look.palette.accent)), name, ("  ".join(facts), bar)])
        if self.file.is_edited:
            canvas.write(max(canvas.width - 9, 0), 0, [(" unsaved ", look.chip(look.palette.route))])

    def _draw_palette(self, canvas: Canvas) -> int:
        """Above the brush's line, with names if there is room. Gives the rows that it took."""
        look, named = canvas.look, canvas.height >= 30
        rows: list[list[tuple[int, Tile, list[Span]]]] = [[]]
        x = 1
        for tile in self.palette:
            chosen = tile.char == self.brush
            style = look.style(look.palette.accent if chosen else look.palette.muted, bold=chosen)
            swatch = f" {tile.char} ", tile_sample(tile, self.level, look)[1]
            spans = [(" ["[chosen], style), swatch, (f" {tile.name[:12]}" * named + " ]"[chosen], style)]
            if x + canvas.measure(spans) > canvas.width and rows[-1]:
                x, rows = 1, [*rows, []]
            rows[-1].append((x, tile, spans))
            x += canvas.measure(spans)
        current = next(
            (index for index, row in enumerate(rows) if any(tile.char == self.brush for _, tile, _ in row)), 0
        )
        rows, self.swatches = rows[current // 3 * 3 :][:3], []
        for y, row in enumerate(rows, canvas.height - 2 - len(rows)):
            self.swatches += [(y, range(x, canvas.write(x, y, spans)), tile.char) for x, tile, spans in row]
        return len(rows)
