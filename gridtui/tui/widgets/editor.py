"""The editor's picture: the map with its answer, and the brushes."""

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
        look, level = canvas.look, self._editing.level
        muted, bold = look.style(look.palette.muted), look.style(bold=True)
        self._draw_status(canvas)
        bottom = canvas.height - 1 - self._draw_palette(canvas)
        tile = level.tiles[self._editing.brush]
        canvas.write(
            1,
            canvas.height - 1,
            [("Brush  ", muted), (f"{tile.char} {tile.name}", bold), (f"  {tile.describe()}", muted)],
        )
        canvas.write(1, 1, self._verdict(canvas))
        board = Canvas(canvas.width, bottom - 2, look)
        self.placement = draw_board(board, self._scene(), self.placement).moved(0, 2)
        canvas.paste(0, 2, board)

    def _scene(self) -> Scene:
        """The tiles are always the latest. Values and route may be a stroke behind, while they are solved again."""
        level, answer, rows = (
            self._editing.level,
            self._editing.solver.answer,
            self._editing.level.maps[self._editing.phase],
        )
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
        solution = answer.solution if answer else None
        if answer and solution and (solution.level.shape, solution.actions) == (level.shape, level.actions):
            scene = replace(scene, read=solution_scene(solution, answer.phase).read)
            return scene.with_route(answer.route, solution.world, answer.phase)
        return scene

    def _verdict(self, canvas: Canvas) -> list[Span]:
        look, answer = canvas.look, self._editing.solver.answer
        waiting: Span = ("" if self._editing.solver.is_current else "  solving…", look.style(look.palette.faint))
        if trouble := str(self._editing.solver.error or "") or (answer and answer.trouble):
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
        look, level, path = canvas.look, self._editing.level, self._editing.file.path
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        facts = ["{} x {}".format(*level.shape), "[{},{}]".format(*self._editing.cursor)]
        facts += [f"{level.rules} rules"] if level.rules else []
        facts += [f"map {self._editing.phase + 1} of {len(level.maps)}"] if len(level.maps) > 1 else []
        facts += ["pen down"] if self._editing.pen_down else []
        facts += ["bundled: saves as a copy"] if path and is_bundled(path) else []
        name = (f" {plain(path.name) if path else level.name}  ", look.style(None, look.palette.panel, bold=True))
        canvas.write(0, 0, [(" Edit ", look.chip(look.palette.accent)), name, ("  ".join(facts), bar)])
        if self._editing.file.is_edited:
            canvas.write(max(canvas.width - 9, 0), 0, [(" unsaved ", look.chip(look.palette.route))])

    def _draw_palette(self, canvas: Canvas) -> int:
        """Above the brush's line, with names if there is room. Gives the rows that it took."""
        look, named = canvas.look, canvas.height >= 29
        rows: list[list[tuple[int, Tile, list[Span]]]] = [[]]
        x = 1
        for tile in self._editing.palette:
            chosen = tile.char == self._editing.brush
            style = look.style(look.palette.accent if chosen else look.palette.muted, bold=chosen)
            swatch = f" {tile.char} ", tile_sample(tile, self._editing.level, look)[1]
            spans = [(" ["[chosen], style), swatch, (f" {tile.name[:12]}" * named + " ]"[chosen], style)]
            if x + canvas.measure(spans) > canvas.width and rows[-1]:
                x, rows = 1, [*rows, []]
            rows[-1].append((x, tile, spans))
            x += canvas.measure(spans)
        current = next(
            (index for index, row in enumerate(rows) if any(tile.char == self._editing.brush for _, tile, _ in row)), 0
        )
        rows, self.swatches = rows[current // 3 * 3 :][:3], []
        for y, row in enumerate(rows, canvas.height - 1 - len(rows)):
            self.swatches += [(y, range(x, canvas.write(x, y, spans)), tile.char) for x, tile, spans in row]
        return len(rows)
