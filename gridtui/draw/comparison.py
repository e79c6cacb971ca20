"""What the printed chart and the plots share: their curves, titles and lines for the optimal policy."""

from collections.abc import Sequence
from itertools import compress

from gridtui.draw.chart import Mark, Series
from gridtui.experiments.result import FINAL, Result
from gridtui.options import OVERRIDES
from gridtui.text import count, setting


def unit_of(results: Sequence[Result]) -> str:
    """Gives what the results' progress is counted in: "episode", "sweep" or "episode or sweep"."""
    return " or ".join(sorted({result.unit for result in results}))


def score_name_of(results: Sequence[Result]) -> str:
    """Gives the letter of the results' tables, such as "Q", or "H or Q" where they differ."""
    return " or ".join(sorted({result.score_name for result in results}))


def measure_title(results: Sequence[Result], measure: str) -> str:
    """Gives a measure's title in the results' own terms."""
    title = Result.MEASURES[measure][0].replace("episode", unit_of(results))
    return title.replace("Q", score_name_of(results)).replace("Best π", "Value")


def final_episodes(results: Sequence[Result]) -> int:
    """Gives the most episodes that any run's final return is the mean of."""
    return min(max(int(result.run_episodes.max()) for result in results), FINAL)


def final_mean(results: Sequence[Result]) -> str:
    """Says which episodes the final figures are the mean of."""
    last, unit = final_episodes(results), unit_of(results)
    which = "all" if all((result.run_episodes == last).all() for result in results) and last > 1 else "the last"
    return f"mean of {which} {count(last, unit.replace(' or', 's or') if last > 1 else unit)}"


def board_caption(result: Result) -> str:
    """Says which run, and which configuration of the map, a result's board shows."""
    which = "one run" if result.runs == 1 else f"one run, the first of {result.runs:,}"
    return ", ".join([which, *result.world.space.describe()])


def yardsticks(results: Sequence[Result]) -> dict[str, Result]:
    """Gives a result for each optimal policy that the results need, keyed by the settings that set it apart."""
    facts = [
        (
            f"gamma {setting(each.params['gamma'])}",
            f"max_steps {each.params['max_steps']}",
            f"map {each.phase + 1}",
            *(f"{name} {setting(each.params.get(name, 0))}" for name in OVERRIDES),
        )
        for each in results
    ]
    shown = [len(set(column)) > 1 for column in zip(*facts, strict=True)]
    shown[2] = len(results[0].world.maps) > 1
    return {", ".join(compress(own, shown)): result for own, result in zip(facts, results, strict=True)}


def chart_of(results: Sequence[Result], measure: str) -> tuple[str, list[Series], list[Mark]]:
    """Gives a chart of one measure: its title, a series for each result, and the optimal policy's return or steps."""
    title, series, marks = measure_title(results, measure), [], []
    curves = [result.measured(measure) for result in results]
    for index, (result, curve) in enumerate(zip(results, curves, strict=True)):
        series.append(Series(result.label, curve.x, curve.mean, index, curve.ci95 if result.runs > 1 else None))
    if measure == "return" and results[0].world.has_true_reward:
        series = [each._replace(label=f"{each.label}, paid") for each in series]
        for index, result in enumerate(results, len(results)):
            curve = result.measured("true")
            series.append(
                Series(f"{result.label}, true", curve.x, curve.mean, index, curve.ci95 if result.runs > 1 else None)
            )
    if measure in ("return", "steps"):
        if unit_of(results) == "sweep":
            title = f"The greedy policy's {measure} after each sweep"
        for apart, result in yardsticks(results).items():
            if stats := result.optimum.stats:
                label = f"optimal policy ({apart})" if apart else "optimal policy"
                marks.append(Mark(label, stats.total if measure == "return" else stats.steps))
    return title + ", smoothed" * any(curve.smoothed for curve in curves), series, marks
