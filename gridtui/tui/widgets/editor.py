"""The editor's picture: the map with its answer, and the brushes."""

import textwrap
from dataclasses import replace

import numpy as np

from gridtui.draw.board import Placement, draw_board
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.panels import tile_sample
from gridtui.draw.scene import Scene, solution_scene
from gridtui.text import count, number, plain, setting
from gridtui.tui.editing import Editing
from gridtui.tui.widgets.picture import Picture
from gridtui.world.bundled import is_bundled
from gridtui.world.level import Map
from gridtui.world.tiles import Tile

_HOW = {
    "pen": "Arrows paint as they move.",
    "line": "Move to the other end, and press space.",
    "rectangle": "Move to the far corner, and press space.",
    "fill": "Press space, or click, to fill.",
}


class EditorPage(Picture):
    """This widget draws an `Editing`, and remembers where, so that a click can be understood."""

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.placement: Placement | None = None
        self.swatches: list[tuple[int, range, str]] = []
        """Each brush's row, columns and character."""
        self._grid: tuple[object, Map, np.ndarray] | None = None

    def draw(self, canvas: Canvas) -> None:
        self._draw_status(canvas)
        self._draw_verdict(canvas)
        bottom = canvas.height - 1 - self._draw_palette(canvas)
        self._draw_brush(canvas)
        board = Canvas(canvas.width, bottom - 3, canvas.look)
        self.placement = draw_board(board, self._scene(), self.placement).moved(0, 3)
        canvas.paste(0, 3, board)

    def _draw_brush(self, canvas: Canvas) -> None:
        editing, look = self._editing, canvas.look
        tile, muted = editing.offered.tiles[editing.brush], look.style(look.palette.muted)
        label, words = ("Brush", muted), tile.describe()
        if editing.tool:
            begun = editing.anchor or editing.tool in ("pen", "fill")
            label = f" {editing.tool.title()} ", look.chip(look.palette.accent)
            words = _HOW[editing.tool] if begun else "Press space where the next begins, or drag."
        x = canvas.write(1, canvas.height - 1, [label, (f"  {tile.char} {tile.name}  ", look.style(bold=True))])
        canvas.write(x, canvas.height - 1, [(text, muted) for text in _wrapped(words, canvas.width - x, 1)])

    def _scene(self) -> Scene:
        """The tiles are always the latest. Values and route may be a stroke behind, while they are solved again."""
        level, answer = self._editing.preview(), self._editing.solver.answer
        rows = level.maps[self._editing.phase]
        place = {char: index for index, char in enumerate(level.tiles)}
        if not self._grid or self._grid[0] is not level.tiles or self._grid[2].shape != level.shape:
            self._grid = level.tiles, ((),) * len(rows), np.zeros(level.shape, np.uint16)
        _, drawn, grid = self._grid
        for index, row in enumerate(rows):
            if row is not drawn[index]:
                grid[index] = [place[char] for char in row]
        self._grid = level.tiles, rows, grid
        scene = Scene(
            level,
            list(level.tiles.values()),
            grid,
            cursor=self._editing.cursor[0] * level.shape[1] + self._editing.cursor[1],
            empty="",
        )
        solution = answer.solution if answer and self._editing.shows_solution else None
        if answer and solution and (solution.level.shape, solution.actions) == (level.shape, level.actions):
            scene = replace(scene, read=solution_scene(solution, answer.phase).read)
            return scene.with_route(answer.route, solution.world, answer.phase)
        return scene

    def _draw_verdict(self, canvas: Canvas) -> None:
        """It always has two rows, so that the map does not move under the mouse when a long message comes."""
        look, solver = canvas.look, self._editing.solver
        waiting: Span = ("" if solver.is_current else "  solving…", look.style(look.palette.faint))
        if trouble := str(solver.error or "") or (solver.answer and solver.answer.trouble):
            x = canvas.write(1, 1, [("!", look.chip(look.palette.alarm))])
            lines = _wrapped(trouble, canvas.width - 4 - canvas.measure([waiting]), 2)
            for y, text in enumerate(lines, 1):
                canvas.write(x + 1, y, [(text, look.style(look.palette.alarm)), *[waiting] * (y == len(lines))])
        elif not self._editing.shows_solution:
            canvas.write(1, 1, [("The solution is hidden.", look.style(look.palette.muted))])
        elif 1 + canvas.measure(spans := [*self._value(canvas), waiting]) <= canvas.width:
            canvas.write(1, 1, spans)
            if solver.answer and solver.answer.solution and len(solver.answer.solution.world.space.parts) > 1:
                remark = "Numbers are from before anything changes. Orange arrows are the route's moves."
                canvas.write(1, 2, [(remark, look.style(look.palette.muted))])
        else:
            canvas.write(1, 1, spans[:2])
            canvas.write(1, 2, [(text.lstrip(), style) for text, style in spans[2:3]] + spans[3:])

    def _value(self, canvas: Canvas) -> list[Span]:
        look, answer = canvas.look, self._editing.solver.answer
        if not answer or not answer.solution or not answer.route:
            return []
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
        ]

    def _draw_status(self, canvas: Canvas) -> None:
        look, level, path = canvas.look, self._editing.level, self._editing.file.path
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        phase = self._editing.phase
        facts = ["{} x {}".format(*level.shape), "[{},{}]".format(*self._editing.cursor)]
        facts += [f"{level.rules} rules"] if level.rules else []
        facts += [f"map {phase + 1} of {len(level.maps)}"] if len(level.maps) > 1 else []
        facts += [f"from step {level.changes_at[phase - 1]:,}"] if phase else []
        facts += ["bundled: saves as a copy"] if path and is_bundled(path) else []
        name = (f" {plain(path.name) if path else level.name}  ", look.style(None, look.palette.panel, bold=True))
        canvas.write(0, 0, [(" Edit ", look.chip(look.palette.accent)), name, ("  ".join(facts), bar)])
        if self._editing.file.is_edited:
            canvas.write(max(canvas.width - 9, 0), 0, [(" unsaved ", look.chip(look.palette.route))])

    def _draw_palette(self, canvas: Canvas) -> int:
        """Above the brush's line, with names if there is room. Gives the rows that it took."""
        look, named = canvas.look, canvas.height >= 29 and canvas.width >= 100
        rows: list[list[tuple[int, Tile, list[Span]]]] = [[]]
        x, most = 1, 5 if named else 3
        for tile in self._editing.palette:
            chosen = tile.char == self._editing.brush
            style = look.style(look.palette.accent if chosen else look.palette.muted, bold=chosen)
            swatch = f" {tile.char} ", tile_sample(tile, self._editing.offered, look)[1]
            name = "".join(f" {words}" for words in _wrapped(tile.name, 18, 1))
            spans = [(" ["[chosen], style), swatch, (name * named + " ]"[chosen], style)]
            if x + canvas.measure(spans) > canvas.width and rows[-1]:
                x, rows = 1, [*rows, []]
            rows[-1].append((x, tile, spans))
            x += canvas.measure(spans)
        current = next(
            (index for index, row in enumerate(rows) if any(tile.char == self._editing.brush for _, tile, _ in row)), 0
        )
        rows, self.swatches = rows[current // most * most :][:most], []
        for y, row in enumerate(rows, canvas.height - 1 - len(rows)):
            self.swatches += [(y, range(x, canvas.write(x, y, spans)), tile.char) for x, tile, spans in row]
        return len(rows)


def _wrapped(text: str, width: int, lines: int) -> list[str]:
    """What does not fit is left off at the end of a word."""
    return textwrap.wrap(text, max(width, 2), max_lines=lines, placeholder="…")
