"""What the printed chart and the plots share: their titles, and their lines for the optimal policy."""

from collections.abc import Sequence
from itertools import compress

from gridtui.draw.chart import Mark
from gridtui.experiments.result import Curve, Result
from gridtui.text import setting


def unit_of(results: Sequence[Result]) -> str:
    """What their progress is counted in: episodes, sweeps or both."""
    return " or ".join(sorted({result.unit for result in results}))


def curves_title(results: Sequence[Result], curves: Sequence[Curve], measure: str) -> str:
    title, unit = Result.MEASURES[measure][0], unit_of(results)
    if unit == "sweep" and measure in ("return", "steps"):
        title = f"The greedy policy's {measure} after each sweep"
    return title.replace("episode", unit) + ", smoothed" * any(curve.smoothed for curve in curves)


def yardsticks(results: Sequence[Result]) -> dict[str, Result]:
    """A result for each optimal policy that the results need, under the settings that set it apart from the others."""
    facts = [
        (f"gamma {setting(each.params['gamma'])}", f"max_steps {each.params['max_steps']}", f"map {each.phase + 1}")
        for each in results
    ]
    shown = [len(set(column)) > 1 for column in zip(*facts, strict=True)]
    shown[2] = len(results[0].level.maps) > 1
    return {", ".join(compress(own, shown)): result for own, result in zip(facts, results, strict=True)}


def optimal_marks(results: Sequence[Result], measure: str) -> list[Mark]:
    """The optimal policy's return, or its steps, for a chart of that measure."""
    marks = []
    for apart, result in yardsticks(results).items():
        if measure in ("return", "steps") and (stats := result.optimum.stats):
            label = f"optimal policy ({apart})" if apart else "optimal policy"
            marks.append(Mark(label, stats.total if measure == "return" else stats.steps))
    return marks
