"""The parameters panel: the options that can change in mid-run, and what fresh runs would make of them."""

from bisect import bisect_left
from statistics import fmean
from typing import Any

import numpy as np

from gridtui.agents.algorithm import Options
from gridtui.compiling import is_compiling
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.chart import Mark, Series, draw_chart
from gridtui.experiments.result import FINAL
from gridtui.options import Choice, Option
from gridtui.quantity import Quantity
from gridtui.session.state import PlayState
from gridtui.text import number, setting
from gridtui.tui.widgets.marks import optimal_marks
from gridtui.world.level import Level

_SHARES = (0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_NEAR_ONE = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 0.9999, 1)
_POWERS = (0, *(float(f"{digit}e{power}") for power in range(-6, 7) for digit in (1, 2, 5)))
_SIZES = 0.01, 0.04, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50, 100
_SIGNED = (*(-size for size in reversed(_SIZES)), 0, *_SIZES)
_RUNGS = (
    dict.fromkeys(("alpha", "epsilon", "epsilon_min", "slip"), _SHARES)
    | dict.fromkeys(("step_reward", "initial_q"), _SIGNED)
    | dict.fromkeys(("gamma", "lambda", "alpha_decay", "epsilon_decay"), _NEAR_ONE)
)


def value_of(option: Option, options: Options, level: Level | None) -> Any:
    """Gives an option's present value. That of a step reward that varies is its mean."""
    own = {"slip": level.slip, "step_reward": fmean(level.step_reward)} if level else {}
    return {**own, **options}.get(option.name)


def rungs(option: Option) -> list[Any]:
    """Lists the values that the arrow keys step through."""
    if isinstance(option, Choice):
        return list(option.choices)
    name = option.name
    return [
        rung
        for rung in _RUNGS.get(name, _POWERS)
        if option.low <= rung <= option.high and not (option.whole and rung % 1)
    ]


def next_rung(option: Option, value: Any, direction: int) -> Any:
    """Gives the value that an arrow key goes to."""
    if isinstance(option, Choice):
        return option.choices[(option.choices.index(value) + direction) % len(option.choices)]
    beyond = [rung for rung in rungs(option) if (rung - value) * direction > 0]
    return option.check(beyond[0 if direction > 0 else -1] if beyond else value)


def draw_form(canvas: Canvas, state: PlayState) -> None:
    """Draw a slider for each option."""
    look, frame = canvas.look, state.frame
    names, muted = state.options, look.style(look.palette.muted)
    whose = (
        "" if len(frame.sides) == 1 else "  both sides" if state.both else f"  {frame.snapshot.algorithm.title} only"
    )
    seed = f"  seed {frame.snapshot.options['seed']}", muted
    canvas.write(0, 0, [("Parameters", look.style(bold=True)), (whose, look.style(look.palette.accent)), seed])
    chosen, room = state.row % len(names), max(canvas.height - 2, 1)
    for y, option in enumerate(names[max(chosen - room + 1, 0) :][:room], 1):
        name = option.name
        value, ladder, active = (
            value_of(option, frame.snapshot.options, state.world.drawn),
            rungs(option),
            option == names[chosen],
        )
        if isinstance(option, Choice):
            label = f" {name:<14}", look.chip(look.palette.accent) if active else look.style()
            canvas.write(0, y, [label, (f" {setting(value)}", look.style(bold=active))])
            continue
        notch = min(bisect_left(ladder, value), len(ladder) - 1) * 9 // (len(ladder) - 1)
        shown = state.typed + "_" if active and state.typed else setting(value)
        color = look.palette.accent if active else look.palette.faint
        spans: list[Span] = [
            (f" {name:<14}", look.chip(color) if active else look.style()),
            (f"{shown[-7:] if active and state.typed else shown:>8} ", look.style(bold=active)),
        ]
        canvas.write(
            0, y, [*spans, ("━" * notch + "●", look.style(color)), ("─" * (9 - notch), look.style(look.palette.faint))]
        )
    canvas.write(0, min(len(names), room) + 1, [(names[chosen].help.partition(":")[0], muted)])
    if max(chosen + 1, room) < len(names):  # there are more below
        canvas.write(0, room, [("↓", muted)])


def draw_what_if(canvas: Canvas, state: PlayState) -> None:
    """Draw the mean curve of fresh runs with the options as they now are."""
    results, series = state.findings.what_if.answer or [], []
    measure = "steps" if state.world.pays_alike else "return"
    if all(each.final_errors is not None for each in results) if results else state.predicts:
        measure = "error"
    for side, result in zip(state.frame.sides, results, strict=False):
        curve = result.measured(measure)
        band = np.nan_to_num(curve.ci95)
        finals = result.final_steps if measure == "steps" else result.final_returns
        last = f"last {min(result.episodes, FINAL)}: " * (side is state.frame.sides[0])
        final = f"{last}{number(finals.mean(), 3)}{' steps' * (measure == 'steps')}"
        final = f"RMS error {number(curve.mean[-1], 3)}" if measure == "error" else final
        end = len(curve.x)
        if side.snapshot.algorithm.plans and measure != "error" and not curve.smoothed:
            # It settles within a few sweeps, and the rest would be a flat line.
            end = 2 * int(np.flatnonzero(np.diff(curve.mean)).max(initial=5))
            score = Quantity(curve.mean[-1], not side.snapshot.is_sampled)
            final = f"ends at {number(score, 3)}{' steps' * (measure == 'steps')}"
        series.append(Series(f"{side.label} {final}", curve.x[:end], curve.mean[:end], side.color, band[:end]))
    runs = " and ".join(dict.fromkeys(str(each.runs) for each in results))
    title = f"What if: {runs} fresh run{'s' * (runs != '1')}" if results else "What if"
    title += ", smoothed" * any(result.measured(measure).smoothed for result in results[:1])
    waiting = str(state.findings.what_if.error or ("compiling, this once…" if is_compiling() else "running…"))
    marks = optimal_marks(state, by_steps=measure == "steps", phase=results[0].phase if results else None)
    marks = [Mark("", 0.0)] if measure == "error" else marks
    title += "…" * (not state.findings.what_if.is_current)
    draw_chart(canvas, title, series, marks, waiting=waiting, log=False, falling=measure != "return")
