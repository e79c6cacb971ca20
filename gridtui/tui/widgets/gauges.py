"""What stands below or beside the boards, and how much room each part gets."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from textual import events
from textual.geometry import Region
from textual.message import Message

from gridtui.draw.canvas import Canvas, RenderCache
from gridtui.draw.chart import Axis, Mark, Series, draw_chart
from gridtui.draw.panels import MOST_INSPECTED, draw_compass, draw_inspector, table_facts, tile_legend
from gridtui.experiments.result import smooth
from gridtui.runtime.history import EXACT
from gridtui.session.analysis import errors, has_values
from gridtui.session.slot import SAMPLE
from gridtui.session.state import PlayState
from gridtui.text import number
from gridtui.tui.widgets.form import draw_form, draw_what_if
from gridtui.tui.widgets.marks import exploring_marks, optimal_marks
from gridtui.tui.widgets.picture import Picture

Gauge = Callable[[Canvas, PlayState], Axis | None]
"""It draws, and gives its axis of episodes if it has one."""
Timelines = list[tuple[Region, Axis]]
COMPASS = 25, 5
"""Its width beside a chart, and its height above one."""
CHART_RATE = 5
"""Redrawings a second at high speeds, when they would take time from the boards."""


class Gauges(Picture):
    """This shows the charts and panels. A click or a drag on a chart of episodes chooses one."""

    @dataclass
    class EpisodeClicked(Message):
        """This says that an episode was chosen on a chart."""

        episode: int

    subject: tuple[PlayState, bool]
    """What to draw, and whether to stack it."""

    def __init__(self) -> None:
        super().__init__()
        self.timelines: Timelines = []
        """Where each chart of episodes was last drawn."""
        self._charts = RenderCache()

    def draw(self, canvas: Canvas) -> None:
        (state, upright), inner = self.subject, Canvas(canvas.width - 2, canvas.height, canvas.look)
        drawn = draw_gauges(inner, state, self._charts, upright=upright)
        self.timelines = [(region.translate((1, 0)), axis) for region, axis in drawn]
        canvas.paste(1, 0, inner)

    def on_mouse_down(self, event: events.MouseEvent) -> None:
        for region, axis in self.timelines if event.button == 1 else ():
            if region.contains(event.x, event.y):
                self.post_message(self.EpisodeClicked(round(axis.value_at(event.x - region.x))))

    on_mouse_move = on_mouse_down


def has_compass(state: PlayState) -> bool:
    """Says whether the values of the agent's own cell are shown however little room there is."""
    return bool(state.world.drawn) and not (state.shows_key or state.predicts) and len(state.frame.sides) == 1


def rows_needed(state: PlayState) -> int | None:
    """Gives the rows for a panel that must have the whole width, or None if there is no such panel."""
    if state.panel == "inspector":
        return min(len(state.world.actions), MOST_INSPECTED) + 2
    return {"options": 9, "policy": 1}.get(state.panel or "")


def draw_gauges(canvas: Canvas, state: PlayState, cache: RenderCache, *, upright: bool) -> Timelines:
    """Draw the charts and panels. `upright` stacks them, and is never asked for when `rows_needed` has an answer."""
    gauges: list[tuple[Gauge, int]]
    if state.panel == "inspector":
        rows, upright = rows_needed(state) or 0, True
        gauges = (
            [(_inspector, rows), (_returns, 0)] if canvas.height > rows + 6 and state.has_curve else [(_inspector, 0)]
        )
    elif state.panel == "policy":
        gauges = [(_policy_keys, 0)]
    elif state.panel == "options":
        gauges = [(draw_form, 34), (draw_what_if, 0)]
    else:
        measured = state.shows_key and any(has_values(side.snapshot) for side in state.frame.sides)
        gauges = [(_errors, 0)] if state.predicts else [(_returns, 0), *[(_errors, 0)] * measured]
        if not state.has_curve:
            gauges = [(_legend if state.world.drawn else _facts, 0)]
        roomy = canvas.height >= 24 if upright else canvas.width >= 110
        if (roomy and state.world.drawn and not state.predicts) or has_compass(state):
            gauges.insert(0, (_compass, COMPASS[upright]))
    return _share(canvas, state, cache, gauges, upright=upright)


def _share(
    canvas: Canvas, state: PlayState, cache: RenderCache, gauges: Sequence[tuple[Gauge, int]], *, upright: bool
) -> Timelines:
    """Side by side, or one above another. Those of size 0 share what the others leave."""
    sizes, room = [size for _, size in gauges], canvas.height if upright else canvas.width
    spare, at = (room - sum(sizes) - len(sizes) + 1) // sizes.count(0), 0
    timelines: Timelines = []
    for gauge, size in gauges:
        size = size or spare
        part = Canvas(canvas.width, min(size, 20), canvas.look) if upright else Canvas(size, canvas.height, canvas.look)
        if gauge in (_returns, _errors) and state.frame.running and (state.frame.speed or 1000) >= 1000:
            tick = int(time.monotonic() * CHART_RATE + 0.5 * (gauge is _errors))  # they take turns
            part, axis = cache.drawn(gauge, tick, part, partial(_redraw, gauge, state))
        else:
            axis = gauge(part, state)
        x, y = (0, at) if upright else (at, 0)
        canvas.paste(x, y, part)
        timelines += [(Region(x, y, part.width, part.height), axis)] if axis else []
        at += (part.height if upright else part.width) + 1
    return timelines


def _redraw(gauge: Gauge, state: PlayState, canvas: Canvas) -> Axis | None:
    return gauge(canvas, state)


def _compass(canvas: Canvas, state: PlayState) -> None:
    frame = state.frame
    trail = frame.snapshot.trail
    here = frame.state_of(frame.side)
    # While the sentence is about a move's value, that value must be on show.
    shown = int(trail[-1].state) if trail and (trail[-1].terminated or frame.topic in ("update", "fall")) else here
    draw_compass(canvas, frame.snapshot, shown, left=shown != here)


def _inspector(canvas: Canvas, state: PlayState) -> None:
    frame = state.frame
    truth, space = state.truth(frame.side), frame.snapshot.world.space
    here = int(space.state(space.configuration(frame.state_of(frame.side)), space.cell_at(state.cursor)))
    draw_inspector(canvas, frame.snapshot, here, truth.solution if truth else None)


def _policy_keys(canvas: Canvas, state: PlayState) -> None:
    look = canvas.look
    words = "Arrows choose a cell, and w a s d draw in it. Esc, then space, to watch it."
    canvas.write(max((canvas.width - len(words)) // 2, 0), 0, [(words, look.style(look.palette.muted))])


def _legend(canvas: Canvas, state: PlayState) -> None:
    level, look = state.level, canvas.look
    canvas.write(0, 0, [("Tiles", look.style(bold=True))])
    for y, line in enumerate(tile_legend(level, look)[1 - canvas.height :], 1):  # the plainest tiles come first
        canvas.write(0, y, line)


def _facts(canvas: Canvas, state: PlayState) -> None:
    look = canvas.look
    for y, fact in enumerate(table_facts(state.world), 1):
        canvas.write(0, y, [(fact, look.style(look.palette.muted))])


def _returns(canvas: Canvas, state: PlayState) -> Axis | None:
    frame, series = state.frame, []
    by_steps = state.world.pays_alike
    units = " or ".join(sorted({curve.unit for curve in frame.curves}))
    smoothed = False
    present: list[int] = []
    for label, color, history, unit, finished in frame.curves:
        episodes, returns, steps = history.curves()
        width = min(len(episodes) // 5, 100) if unit == "episode" else 0
        smoothed |= width >= 2 or history.episodes > EXACT
        true, named = history.true_returns(), f"{label}, " * (len(frame.curves) > 1)
        label = label if true is None else f"{named}paid"
        series.append(Series(label, episodes, smooth(steps if by_steps else returns, width), color))
        if true is not None:
            series.append(Series(f"{named}true", episodes, smooth(true, width), color + len(frame.curves)))
        present += [finished] * (len(series) - len(present))
    marks = ([] if by_steps else exploring_marks(state)) + optimal_marks(state, by_steps=by_steps)
    crowded = canvas.width <= 62 and sum(len(each.x) > 0 for each in series) + len(marks) >= 3
    title = "Steps" if by_steps else "Return"
    title = f"Greedy {title.lower()}" if units == "sweep" else title
    discounting = not by_steps and any(side.snapshot.options["gamma"] < 1 for side in frame.sides)
    title = f"Undiscounted {title.lower()}" if discounting and canvas.width > 32 else title
    title += (
        f" per {units}" * (not crowded and not (discounting and canvas.width <= 62) and canvas.width > 28)
        + ", smoothed" * smoothed
    )
    waiting = f"no {units}s yet" if frame.snapshot.scored else "compiling the scores…"
    snapshot, keyed = frame.snapshot, len(series) > 1 or canvas.width > 62
    curve = next(each for each in frame.curves if each.color == frame.side.color)
    here = snapshot.history.episodes if snapshot.algorithm.plans else snapshot.episode
    cursor = here if curve.episodes < curve.history.episodes else None
    return draw_chart(
        canvas, title, series, marks, waiting=waiting, named=keyed, falling=by_steps, cursor=cursor, present=present
    )


def _errors(canvas: Canvas, state: PlayState) -> Axis | None:
    series = [
        Series(side.label, *errors(side, truth), side.color)
        for side in state.frame.sides
        if (truth := state.truth(side))
    ]
    now = " and ".join(number(each.y[-1], 3) for each in series if len(each.y))
    sampled = int(np.count_nonzero(state.frame.snapshot.mdp.live)) >= SAMPLE
    title, waiting = (
        f"RMS error {'about ' * (sampled and bool(now))}{now}",
        "no true values" if state.truth(state.frame.side) else "solving…",
    )
    return draw_chart(canvas, title, series, [Mark("", 0.0)], waiting=waiting, named=canvas.width > 50, falling=True)
