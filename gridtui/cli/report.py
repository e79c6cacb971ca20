"""What `train` prints for a person: a table, the curves and the learned arrows."""

from collections.abc import Sequence

import numpy as np

from gridtui.cli.printer import Printer
from gridtui.draw.canvas import Canvas
from gridtui.draw.chart import Mark, Series, draw_chart
from gridtui.draw.scene import learner_scene
from gridtui.experiments.result import FINAL, Curve, Result, mean_and_ci95
from gridtui.text import count, number

MAX_SHOWN = 6
"""Curves and boards. The table has every result."""


def print_results(results: Sequence[Result], measure: str, ascii: bool) -> None:
    out, first = Printer(ascii), results[0]
    length = (
        count(first.marks[-1], "step") if len(first.marks) else count(max(each.episodes for each in results), "episode")
    )
    shared = {name: value for each in results for name, value in each.params.items() if name not in first.swept}
    usual = {"alpha_decay": 1, "epsilon_decay": 1, "initial_q": 0, "max_steps": first.level.max_steps}
    settings = ", ".join(f"{name} {number(value, 15)}" for name, value in shared.items() if usual.get(name) != value)
    out.say(
        (first.level.title, out.bold),
        f"  {count(first.runs, 'run')} of {'up to ' * (first.stable is not None)}{length}",
    )
    out.say((settings, out.muted))
    out.say()
    rows = _rows(results, measure)
    out.table([*rows, ["best possible", number(first.best_possible), *[""] * (len(rows[0]) - 2)]])
    if first.runs == 1:
        out.say(("One seed can mislead. Add --runs 100 for intervals.", out.muted))
    for result in results:
        if result.stable is not None:
            out.say(f"{result.label}: {_stability(result)}")

    out.say()
    chart = Canvas(min(out.width, 100), 14, out.look)
    curves = [result.measured(measure) for result in results[:MAX_SHOWN]]
    series = [
        Series(result.label, curve.x, curve.mean, index)
        for index, (result, curve) in enumerate(zip(results, curves, strict=False))
    ]
    marks = (
        [Mark("best possible", first.best_possible)] if measure == "return" else [Mark("", 0.0)] * (measure == "steps")
    )
    draw_chart(
        chart,
        Result.MEASURES[measure][0],
        series,
        marks,
        waiting="No episode finished.",
        log=False,
        falling=measure == "steps",
    )
    out.show(chart)
    out.say()
    out.say(("Learned arrows", out.bold), (f"  first run{', empty-handed' * bool(first.level.items)}", out.muted))
    _print_boards(out, results[:MAX_SHOWN])
    steps, seconds = sum(each.steps for each in results), sum(each.seconds for each in results)
    out.say((f"{count(steps, 'step')} in {number(seconds, 2)} s", out.muted))


def _rows(results: Sequence[Result], measure: str) -> list[list[str]]:
    """A heading, and a row for each result. A column that would be empty is left out."""
    last = f"last {count(min(max(each.episodes for each in results), FINAL), 'episode')}"
    rows = [["", last, "their steps", "greedy policy", "never ends", "total reward", "best Q at the start"]]
    for result in results:
        looping = 100 * float(np.isnan(result.greedy_return).mean())
        rows.append(
            [
                result.label + f" ({count(result.runs, 'run')})" * (result.runs != results[0].runs),
                _interval(result.final_return, result.ci95),
                number(result.mean_steps[-FINAL:].mean()) if measure == "steps" and result.episodes else "",
                _interval(*mean_and_ci95(result.greedy_return)),
                f"{number(looping, 3)}% of runs" if looping else "",
                _end_of(result.curve("reward")),
                _end_of(result.curve("value")) if measure == "value" else "",
            ]
        )
    kept = [index for index in range(len(rows[0])) if any(row[index] for row in rows[1:])]
    return [[row[index] for index in kept] for row in rows]


def _end_of(curve: Curve) -> str:
    return _interval(curve.mean[-1], None if np.isnan(curve.ci95[-1]) else curve.ci95[-1]) if len(curve.x) else ""


def _interval(mean: float | None, ci95: float | None) -> str:
    if mean is None:
        return "none"
    return number(mean) + ("" if ci95 is None else f" ± {number(round(ci95, 9), 2)}")


def _stability(result: Result) -> str:
    assert result.stable is not None
    stable, unstable = result.run_episodes[result.stable], int((~result.stable).sum())
    parts = (
        [f"stable after {count(round(stable.mean()), 'episode')}{' on average' * (len(stable) > 1)}"]
        if len(stable)
        else []
    )
    if unstable:
        which = f" in {unstable:,} of {count(result.runs, 'run')}" if result.runs > 1 else ""
        parts.append(f"not stable after {count(result.episodes, 'episode')}{which}. Raise --episodes, alpha or epsilon")
    return "; ".join(parts) + "."


def _print_boards(out: Printer, results: Sequence[Result]) -> None:
    if results[0].level.shape[0] > 120 or results[0].level.shape[1] > out.width:
        out.say(("The map is too big to print. --plot draws it.", out.muted))
        return
    boards = [
        out.board(learner_scene(result.first_run.snapshot(), "value", 0), out.width, small=True) for result in results
    ]
    pitch = max(boards[0].width, *(len(result.label) for result in results)) + 3
    across = max((out.width + 3) // pitch, 1)
    for first in range(0, len(boards), across):
        row = Canvas(out.width, boards[0].height + 1, out.look)
        for index, (board, result) in enumerate(zip(boards[first : first + across], results[first:], strict=False)):
            color = out.look.series(first + index)
            row.write(index * pitch, 0, [(result.label, out.look.style(color, bold=True))])
            row.paste(index * pitch, 1, board)
        out.show(row)
