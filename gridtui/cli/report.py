"""What `train` prints for a person: a table, the curves and the learned arrows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gridtui.cli.printer import Printer
from gridtui.cli.yardstick import remarks
from gridtui.draw.canvas import Canvas
from gridtui.draw.chart import Mark, draw_chart
from gridtui.draw.comparison import (
    board_caption,
    chart_of,
    final_episodes,
    final_mean,
    measure_title,
    unit_of,
    yardsticks,
)
from gridtui.draw.scene import learner_scene
from gridtui.draw.states import learned, state_list
from gridtui.experiments.moments import mean_and_ci95
from gridtui.experiments.result import Curve, Result
from gridtui.quantity import Quantity
from gridtui.text import count, interval, number, setting
from gridtui.world.mdp import Floats

MAX_SHOWN = 6
"""Curves and boards. The table has every result."""
MAX_LISTED = 128
"""States of a world with no map. A longer list would push the results off the screen."""


def print_results(results: Sequence[Result], measure: str, ascii: bool) -> None:
    """Prints the results' table, their curves of one measure, and their greedy arrows."""
    out, first, shown = Printer(ascii), results[0], results[:MAX_SHOWN]
    shared = {name: value for each in results for name, value in each.params.items() if name not in first.swept}
    usual: dict[str, object] = {
        "alpha_decay": 1,
        "epsilon_decay": 1,
        "initial_q": 0,
        "max_steps": first.world.max_steps,
    }
    usual |= {"epsilon_min": 0, "in_place": False, "explore": "epsilon-greedy"}
    settings = ", ".join(f"{name} {setting(value)}" for name, value in shared.items() if usual.get(name) != value)
    out.say((first.world.title, out.bold), f"  {count(first.runs, 'run')} of {_length(results)}")
    out.say((settings, out.muted))
    out.say()
    predicting = all(each.frozen.algorithm.predicts for each in results) and first.final_errors is not None
    out.table(_prediction_rows(results) if predicting else _rows(results, measure))
    out.say()
    for note in () if predicting else _notes(results):
        out.paragraph(note, out.plain)
    out.paragraph(_key(results, predicting=predicting), out.muted)

    out.say()
    title, series, marks = chart_of(shown, measure)
    marks += [Mark("", 0.0)] * (measure in ("steps", "error"))
    chart, waiting = Canvas(min(out.width, 100), 14, out.look), "Not every run finished an episode."
    draw_chart(chart, title, series, marks, waiting=waiting, log=False, falling=measure in ("steps", "error"))
    out.show(chart)
    out.say()
    which = f", {MAX_SHOWN} of the {len(results)} rows, as in the chart" * (len(results) > MAX_SHOWN)
    out.say(
        ("Estimated values" if predicting else "Greedy arrows" if first.world.drawn else "Greedy actions", out.bold),
        (f"  {board_caption(first)}{which}", out.muted),
    )
    if first.world.drawn:
        _print_boards(out, shown, small=not predicting)
    else:
        _print_states(out, shown)
    steps, seconds = sum(each.steps for each in results), sum(each.seconds for each in results)
    out.say(
        (f"{count(steps, 'sweep' if unit_of(results) == 'sweep' else 'step')} in {number(seconds, 2)} s", out.muted)
    )


def _length(results: Sequence[Result]) -> str:
    first, lengths = results[0], np.concatenate([each.run_episodes for each in results])
    if len(first.marks):
        return count(first.marks[-1], "step")
    length = f"{'up to ' * bool(lengths.min() < lengths.max())}{_plural(int(lengths.max()), unit_of(results))}"
    return length + f", after the first {first.first_episode - 1:,}" * (first.first_episode > 1)


def _plural(amount: int, unit: str) -> str:
    return count(amount, unit.replace(" or", "s or") if amount != 1 else unit)


def _rows(results: Sequence[Result], measure: str) -> list[list[str]]:
    """A heading, a row for each result, and the optimal policy's. A column that would be empty is left out."""
    lengths, several = np.concatenate([each.run_episodes for each in results]), len(yardsticks(results)) > 1
    last = final_episodes(results)
    last_heading = f"last {'≤' * bool(lengths.min() < last)}{_plural(last, unit_of(results))}"
    measures = [
        "their steps",
        "total reward",
        measure_title(results, "value").replace("Best", "best").replace("Value", "value"),
    ]
    rows = [
        ["", last_heading, *measures, "greedy policy", "never ends", "its true return", "RMS error", "optimal policy"]
    ]
    true = results[0].world.has_true_reward
    for result in results:
        scores, ends = result.greedy_within_limit, result.greedy_ends
        exact, mixed = bool(result.greedy["exact"].all()), ends.any() and not ends.all()
        greedy = _mean(scores[ends] if mixed else scores, exact) + f" in {count(ends.sum(), 'run')}" * bool(mixed)
        endless = "" if ends.all() else "all runs" if result.runs > 1 else "yes"
        if mixed:
            endless = f"{number(Quantity(scores[~ends].mean(), exact))} in {count((~ends).sum(), 'run')}"
        rows.append(
            [
                result.label + f" ({count(result.runs, 'run')})" * (result.runs != results[0].runs),
                _mean(result.final_returns, not result.is_sampled),
                _mean(result.final_steps, not result.is_sampled) if measure == "steps" else "",
                _end_of(result.curve("reward")),
                _end_of(result.curve("value")) if measure == "value" else "",
                greedy,
                endless,
                _mean(result.greedy_true_return, exact) if true else "",
                _end_of(result.curve("error")) if measure == "error" else "",
                _optimal(result) if several else "",
            ]
        )
    kept = [index for index in range(len(rows[0])) if any(row[index] for row in rows[1:])]
    if not several:
        (apart,), stats = yardsticks(results), results[0].optimum.stats
        label, figure = ", ".join(filter(None, ["optimal policy", apart])), _optimal(results[0])
        steps, endless = number(stats.steps) if stats else "", "yes" if stats and not stats.ends else ""
        rows.append([label, figure, steps, "", "", figure, endless, number(stats.true_total) if stats else "", "", ""])
    return [[row[index] for index in kept] for row in rows]


def _prediction_rows(results: Sequence[Result]) -> list[list[str]]:
    rows = [["", "RMS error at the end", final_mean(results)]]
    for result in results:
        assert result.final_errors is not None
        rows.append([result.label, _end_of(result.curve("error")), _mean(result.final_errors, exact=True)])
    return rows


def _optimal(result: Result) -> str:
    return "none" if result.optimal_return is None else number(result.optimal_return)


def _mean(values: Floats, exact: bool) -> str:
    """Empty unless every run has a value."""
    mean, ci95 = mean_and_ci95(values)
    return "" if mean is None else interval(Quantity(mean, exact), ci95)


def _end_of(curve: Curve) -> str:
    return interval(curve.mean[-1], curve.ci95[-1]) if len(curve.x) else ""


def _notes(results: Sequence[Result]) -> Iterator[str]:
    needed = yardsticks(results)
    for apart, result in needed.items():
        if sentences := remarks(result):
            yield f"With {apart}: " * (len(needed) > 1) + " ".join(sentences)
    if any(each.params.get("tile", 1) > each.params.get("tilings", 1) for each in results):
        yield (
            "With fewer tilings than cells along a tile, some cells look the same to the agent. "
            "The optimal policy tells them apart, so it may be out of the agent's reach."
        )
    for result in results:
        if unfinished := int((result.run_episodes == 0).sum()):
            yield f"{result.label} finished no episode in {unfinished:,} of {count(result.runs, 'run')}."
        if result.stable is not None:
            yield f"{result.label}: {_stability(result)}"


def _key(results: Sequence[Result], *, predicting: bool) -> str:
    """What the table's figures are."""
    sentences = [] if predicting else list(_about_returns(results))
    if results[0].final_errors is not None:
        sentences.append(
            "The error is the root mean square, over the states that can be reached, of the agent's value less the "
            "exact one that it converges to."
        )
    many = results[0].runs > 1
    sentences.append(
        "± gives a 95% interval over runs." if many else "One seed can mislead. Add --runs 100 for intervals."
    )
    return " ".join(sentences)


def _about_returns(results: Sequence[Result]) -> Iterator[str]:
    yield "A return is the sum of an episode's rewards, with no discount."
    if any(each.unit == "sweep" for each in results):
        how = "one episode of" if any(each.is_sampled for each in results) else "the exact return of"
        yield f"A planner's sweep is scored by {how} its greedy policy."
        yield from ["It counts as one step."] * bool(len(results[0].marks))
    yield '"Greedy policy" is what the final table can expect to earn within max_steps, without exploring.'
    if any(each.frozen.algorithm.scores_are_chances for each in results):
        yield "Where an agent keeps chances, that is the policy of taking the likeliest action."
    if results[0].world.has_true_reward:
        yield "The true return adds up what the level's author really wants, which no agent sees."


def _stability(result: Result) -> str:
    assert result.stable is not None
    stable, unstable = result.run_episodes[result.stable], int((~result.stable).sum())
    parts = []
    if len(stable):
        parts.append(f"stable after {count(round(stable.mean()), result.unit)}{' on average' * (len(stable) > 1)}")
    if unstable:
        which = f" in {unstable:,} of {count(result.runs, 'run')}" if result.runs > 1 else ""
        longest = count(result.run_episodes.max(), result.unit)
        parts.append(
            f"not stable after {longest}{which}. Raise --episodes{', alpha or epsilon' * ('alpha' in result.params)}"
        )
    return "; ".join(parts) + "."


def _print_states(out: Printer, results: Sequence[Result]) -> None:
    world = results[0].world
    if len(world.space) > MAX_LISTED:
        out.say((f"{len(world.space):,} states are too many to print. --plot draws them.", out.muted))
        return
    for index, result in enumerate(results):
        out.say((result.label, out.look.style(out.look.series(index), bold=True)))
        values, greedy = learned(result.first_run.snapshot(), np.arange(len(world.space)))
        out.lines(state_list(world, values, greedy, out.look, out.width, missing="untried"))


def _print_boards(out: Printer, results: Sequence[Result], *, small: bool) -> None:
    if not out.holds(results[0].level.shape):
        out.say(("The map is too big to print. --plot draws it.", out.muted))
        return
    boards = [
        out.board(learner_scene(replace(result.first_run.snapshot(), glow=None), "value", 0), out.width, small=small)
        for result in results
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
