"""Canvases that stand alone, each with its own title: a level, a solution, or some runs at one moment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridtui.draw.board import draw_board, most_detail
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.chart import Mark, Series, draw_chart
from gridtui.draw.layout import Detail, fit
from gridtui.draw.look import Look
from gridtui.draw.panels import heat_legend, tile_legend
from gridtui.draw.prose import at_most
from gridtui.draw.scene import Scene, View, learner_scene, level_scene, map_scene, solution_scene, with_walker
from gridtui.draw.sheet import draw_sheet, lay_out, rows_wanted
from gridtui.draw.sheet_columns import Sheet
from gridtui.draw.solution_words import about_arrows, settings_of
from gridtui.experiments.result import smooth
from gridtui.runtime.snapshot import Snapshot
from gridtui.text import number
from gridtui.world.level import Level
from gridtui.world.world import World
lazy from gridtui.planning.solution import Solution

WIDTH, BOARD_ROWS, CHART_ROWS = 124, 30, 10
LARGEST = 240, 120
"""The most columns and rows that a board is given. Of a map that needs more, the top left corner is shown."""


def board(scene: Scene, look: Look, width: int = WIDTH, height: int = BOARD_ROWS) -> Canvas:
    """Draws a scene on a canvas that just holds it. A big map gets more than that room."""
    shape = scene.level.shape
    layout = fit(scene.level, shape, width - 1, height - 1, most_detail(scene))
    if layout.detail == Detail.PIXELS:
        layout = fit(scene.level, shape, LARGEST[0] - 1, LARGEST[1] - 1, Detail.VALUES)
        layout = layout._replace(detail=Detail.ARROWS, width=2, height=1, gap=False) if layout.detail else layout
    columns, rows = layout.size(shape)
    canvas = Canvas(min(columns, LARGEST[0]), min(rows, LARGEST[1]), look)
    draw_board(canvas, scene, layout=layout)
    return canvas


def _titled(picture: Canvas, above: Sequence[Sequence[Span]], below: Sequence[Sequence[Span]] = ()) -> Canvas:
    look, lines = picture.look, [*above, *below]
    width = max(picture.width, min(max(map(picture.measure, lines)) + 2, WIDTH))
    above, below = ([part for line in each for part in at_most(3, line, width - 2, look)] for each in (above, below))
    canvas = Canvas(width, len(above) + picture.height + len(below), look)
    canvas.paste(0, len(above), picture)
    for y, line in (*enumerate(above), *enumerate(below, len(above) + picture.height)):
        canvas.write(1, y, line)
    return canvas


def _corner(level: Level | None) -> str:
    return ", top left corner" * bool(level and (level.shape[1] > LARGEST[0] or level.shape[0] > 2 * LARGEST[1]))


def level_still(level: Level, look: Look) -> Canvas:
    """Draws a level's first map, with its description and its tiles."""
    muted = look.style(look.palette.muted)
    title = [(level.title, look.style(bold=True)), ("  {} x {}".format(*level.shape) + _corner(level), muted)]
    picture = board(level_scene(level), look, 96, 22)
    return _titled(picture, [title, [(level.about, muted)]], tile_legend(level, look))


def state_still(world: World, phase: int, state: int, look: Look, width: int, height: int) -> Canvas:
    """Draws the map with the agent on it, and nothing else. Every state of a world has the same size."""
    scene = map_scene(world, phase, world.space.configuration(state))
    return board(replace(scene, agent=world.space.cell(state)), look, width, height)


def solution_still(solution: Solution, look: Look, view: View = "value") -> Canvas:
    """Draws a solution's values and arrows."""
    muted, scene = look.style(look.palette.muted), solution_scene(solution, solution.phase, view=view)
    facts = [*settings_of(solution), *solution.world.space.describe()]
    title = [(solution.level.title, look.style(bold=True)), (f"  {', '.join(facts)}{_corner(solution.level)}", muted)]
    value = "none" if solution.start_value is None else number(solution.start_value, 6)
    foot = [("Value at the start ", muted), (f"{value}   ", look.style(bold=True)), *heat_legend(scene.scale, look)]
    below = [foot, *([(note, muted)] for note in [about_arrows(solution)] if note)]
    # Cells no bigger than their numbers need, so that those can be read from the back of a room.
    (rows, columns), (width, height) = solution.level.shape, (16, 4 + solution.level.stay) if view == "q" else (8, 3)
    picture = board(scene, look, min(width * columns + 1, LARGEST[0]), min(height * rows + 1, LARGEST[1]))
    return _titled(picture, [title], below)


class Side(NamedTuple):
    """A side is one run at one moment, with its name."""

    label: str
    snapshot: Snapshot


def run_still(sides: Sequence[Side], look: Look, view: View, marks: Sequence[Mark], episodes: int) -> Canvas:
    """Draws one or two runs, with a chart of their episodes so far. For one level, every moment has the same size."""
    muted, bold, first = look.style(look.palette.muted), look.style(bold=True), sides[0].snapshot
    pitch = WIDTH // len(sides)
    boards = [_learner(side.snapshot, view, look, look.series(i), pitch) for i, side in enumerate(sides)]
    pitch = max(pitch, boards[0].width)
    canvas = Canvas(pitch * len(sides), 2 + boards[0].height + 1 + CHART_ROWS, look)
    which = f"  one run{' each' * (len(sides) > 1)}, seed {first.options['seed']}{_corner(first.world.drawn)}"
    canvas.write(1, 0, [(first.world.title, bold), (which, muted)])
    for index, ((label, snapshot), drawn) in enumerate(zip(sides, boards, strict=True)):
        x = index * pitch + (pitch - drawn.width) // 2
        facts = f"Sweep {snapshot.history.episodes}"
        if not snapshot.algorithm.plans:
            facts = f"Episode {snapshot.episode}  Step {snapshot.time}  Return {number(snapshot.earned)}"
        caption = [(label, look.style(look.series(index), bold=True)), (f"  {facts}", muted)]
        canvas.write(min(x + 1, index * pitch + max(pitch - 60, 1)), 1, caption, (index + 1) * pitch)
        canvas.paste(x, 2, drawn)
    chart = Canvas(canvas.width - 2, CHART_ROWS, look)
    _draw_returns(chart, sides, marks, episodes)
    canvas.paste(1, canvas.height - CHART_ROWS, chart)
    return canvas


def _learner(snapshot: Snapshot, view: View, look: Look, color: str, width: int) -> Canvas:
    step, world = snapshot.step, snapshot.world
    state = int(step.next_state) if step and step.is_last else snapshot.state
    if not world.drawn:
        agent = None if snapshot.algorithm.plans else state
        return _sheet(Sheet(snapshot, "value" if view == "route" else view, agent), look, width)
    scene = learner_scene(snapshot, view, world.space.configuration(state))
    if view == "route" and not snapshot.algorithm.predicts and (route := snapshot.greedy_route()).outcome == "goal":
        scene = replace(scene, route_color=color).with_route(route, world, snapshot.phase)
    scene = scene if snapshot.algorithm.plans else with_walker(scene, world, snapshot.steps, state, snapshot.trail)
    return board(scene, look, width, 24)


def _sheet(sheet: Sheet, look: Look, width: int) -> Canvas:
    canvas = Canvas(width, min(rows_wanted(sheet.snapshot.world), 20), look)
    draw_sheet(canvas, sheet, lay_out(sheet, width, canvas.height, look))
    return canvas


def _draw_returns(canvas: Canvas, sides: Sequence[Side], marks: Sequence[Mark], episodes: int) -> None:
    first, series, width = sides[0].snapshot, [], episodes // 25
    by_steps = first.world.pays_alike
    width = 0 if first.algorithm.plans else width
    for index, (label, snapshot) in enumerate(sides):
        x, returns, steps = snapshot.history.curves()
        series.append(Series(label, np.asarray(x), smooth(steps if by_steps else returns, min(width, 100)), index))
    title = f"{'Steps' if by_steps else 'Return'} per {first.algorithm.unit}{', smoothed' * (width >= 2)}"
    draw_chart(
        canvas, title, series, marks, waiting=f"no {first.algorithm.unit}s yet", named=len(sides) > 1, falling=by_steps
    )
