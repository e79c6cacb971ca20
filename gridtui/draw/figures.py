"""Figures for slides and papers, with matplotlib."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gridtui.draw.comparison import board_caption, chart_of, final_mean, measure_title, unit_of
from gridtui.draw.look import LIGHT, Look, ink_on
from gridtui.draw.numbers import Format
from gridtui.draw.scene import learner_scene
from gridtui.draw.state_figures import dot_size, plot_by_state
from gridtui.draw.tiles import tile_look
from gridtui.experiments.moments import mean_and_ci95
from gridtui.experiments.result import Result
from gridtui.files import writing
from gridtui.text import count, number, setting
from gridtui.world.level import DIRECTIONS

_STYLE: Any = {
    "text.parse_math": False,  # a $ in a level's name is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 11,
    "axes.titlesize": 12,
    "legend.frameon": False,
    "svg.hashsalt": "gridtui",
}
_DASHES = ("-", "--", "-.", ":", (0, (6, 2, 1, 2, 1, 2)))
_QUANTITIES = {
    "return": "return", "steps": "steps", "reward": "reward so far", "value": "value", "true": "true return",
    "error": "RMS error",
}  # fmt: skip
"""What each measure's axis is called."""
Pen = dict[str, Any]
MAX_BOARDS, MAX_ARROWS, MAX_NUMBERS, MAX_POINTS = 6, 2500, 200, 2000


def save_figure(results: Sequence[Result], path: Path, measure: str = "return") -> None:
    """Writes a figure of one agent, several agents or a sweep, in the format that the path's suffix names."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(), writing(path) as stream:
        warnings.filterwarnings("ignore", "Glyph .* missing")
        first = results[0]
        figure = Figure(figsize=(12, 7.5), layout="constrained")
        facts = [count(first.runs, "run")]
        facts += [f"{name} {setting(first.params[name])}" for name in ("gamma", "seed") if name not in first.swept]
        figure.suptitle(f"{first.world.title}: {', '.join(facts)}", fontsize=15, weight="bold")
        if len(results) == 1:
            _one_agent(figure, first, measure)
        elif first.swept:
            _sweep(figure, results, measure)
        else:
            _several_agents(figure, results, measure)
        figure.savefig(stream, format=path.suffix[1:].lower(), dpi=120)


def _one_agent(figure: Figure, result: Result, measure: str) -> None:
    (table, arrows), (heat, returns) = figure.subplots(2, 2)
    q, letter = result.q.reshape(-1, result.q.shape[-1]), result.score_name
    stride = len(q) // MAX_POINTS + 1
    for action, name in enumerate(result.world.actions):
        marker, size = ("^>v<PXDso"[action], 5) if result.world.drawn else ("o", dot_size(len(q)))
        table.plot(np.arange(len(q))[::stride], q[::stride, action], marker, markersize=size, label=name)
    place, numbered = ("cell", " (row x columns + column)") if result.world.drawn else ("state", "")
    title = f"{letter} for each {place} and action, {board_caption(result)}"
    table.set(title=title, xlabel=place + numbered, ylabel=letter)
    if q.shape[1] <= 10:  # past that, colours repeat
        table.legend(ncols=2, fontsize=9)
    _board(arrows, result, "Greedy actions", arrows=True)
    _board(heat, result, f"Best {letter}" if result.first_run.setup.values is None else "State values", arrows=False)
    _curves(returns, [result], measure, [_pen(0)])


def _several_agents(figure: Figure, results: Sequence[Result], measure: str) -> None:
    parts: Any = figure.subfigures(2, 1, height_ratios=(3, 2))
    pens, shown = [_pen(index) for index in range(len(results))], results[:MAX_BOARDS]
    _curves(parts[0].subplots(), results, measure, pens)
    for axes, result, pen in zip(parts[1].subplots(1, len(shown)), shown, pens, strict=False):
        if result.frozen.algorithm.predicts:
            _board(axes, result, f"{result.label}: values" if len(shown) < 3 else result.label, arrows=False)
        else:
            _board(axes, result, f"{result.label}: greedy actions" if len(shown) < 3 else result.label, arrows=True)
        axes.title.set_color(pen["color"])


def _sweep(figure: Figure, results: Sequence[Result], measure: str) -> None:
    """The curves stand beside it while they are few enough to tell apart."""
    few = len(results) <= len(LIGHT.series)
    figure.set_size_inches(13 if few else 9, 5.5)
    against = figure.add_subplot(1, 1 + few, 1)
    # The option with the most values goes along the axis, which leaves the fewest lines.
    option, *others = sorted(results[0].swept, key=lambda name: -len({str(each.params.get(name)) for each in results}))
    lines: dict[str, list[Result]] = {}
    for result in results:
        settings = [f"{name} {setting(result.params[name])}" for name in others if name in result.params]
        lines.setdefault(", ".join([result.title, *settings]), []).append(result)
    # A colour means the same in both panels: a line of the sweep or, if there is only one, a point on it.
    by_point = few and len(lines) == 1
    pens = {
        result: _pen(place) if by_point else _pen(index) | {"linestyle": _DASHES[place % len(_DASHES)]}
        for index, line in enumerate(lines.values())
        for place, result in enumerate(line)
    }
    for index, (label, line) in enumerate(lines.items()):
        line = sorted(line, key=lambda each: each.params.get(option, 0))
        x, (y, error) = (
            [each.params.get(option, 0) for each in line],
            np.array([_outcome(each, measure) for each in line]).T,
        )
        x = x if all(type(each) in (int, float) for each in x) else [setting(each) for each in x]
        pen = {"color": LIGHT.muted} if by_point else {"color": _pen(index)["color"]} if few else _pen(index)
        if option in line[0].params:
            against.errorbar(x, y, np.nan_to_num(error), marker="osD^v"[index % 5], capsize=3, label=label, **pen)
        else:
            against.axhline(y[0], label=label, **pen)
        if by_point:
            against.scatter(x, y, s=90, c=[pens[each]["color"] for each in line], zorder=3)
    when = final_mean(results) if Result.MEASURES[measure][1] == "episode" else "at the end"
    what = measure_title(results, measure).partition(" after each")[0]
    title = f"{what} against {option}{', with 95% intervals' * (results[0].runs > 1)}"
    against.set(title=title, xlabel=option, ylabel=f"{_QUANTITIES[measure]}, {when}")
    _scale_axis(against, [each.params[option] for each in results if option in each.params])
    against.grid(alpha=0.2)
    against.legend(**{} if len(lines) <= 4 else {"loc": "upper left", "bbox_to_anchor": (1, 1)})
    if few:
        _curves(figure.add_subplot(1, 2, 2), results, measure, [pens[each] for each in results])


def _scale_axis(axes: Axes, values: Sequence[Any]) -> None:
    """Spreads out values such as 0.001, 0.01, 0.1 and 1, which would crowd one end of a linear axis."""
    if not all(type(each) in (int, float) for each in values):
        return
    if min(values) > 0 and max(values) > 30 * min(values):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        axes.locator_params(axis="x", nbins=5)


def _outcome(result: Result, measure: str) -> tuple[float, float]:
    """Where a curve ended up, and the half-width of its interval. NaN stands for not known."""
    if Result.MEASURES[measure][1] == "step":
        curve = result.curve(measure)
        return (curve.mean[-1], curve.ci95[-1]) if len(curve.x) else (np.nan, np.nan)
    finals = {"return": result.final_returns, "steps": result.final_steps, "true": result.final_true_returns}
    finals |= {} if result.final_errors is None else {"error": result.final_errors}
    mean, ci95 = mean_and_ci95(finals[measure])
    return np.nan if mean is None else mean, np.nan if ci95 is None else ci95


def _pen(index: int) -> Pen:
    return {
        "color": LIGHT.series[index % len(LIGHT.series)],
        "linestyle": _DASHES[(index + index // 12) % len(_DASHES)],
    }


def _curves(axes: Axes, results: Sequence[Result], measure: str, pens: Sequence[Pen]) -> None:
    title, series, marks = chart_of(results, measure)
    for label, x, mean, index, band in series:
        pen = pens[index] if index < len(pens) else _pen(index)  # true returns follow those that were paid
        axes.plot(x, mean, label=label, linewidth=1.8, **pen)
        if band is not None:
            axes.fill_between(x, mean - band, mean + band, color=pen["color"], alpha=0.36 / max(len(series), 2), lw=0)
    if results[0].runs > 1:
        plain = title.removesuffix(", smoothed")
        title = f"{plain}, with 95% bands{', both smoothed' * (plain != title)}"
    xlabel = "step" if Result.MEASURES[measure][1] == "step" else unit_of(results)
    axes.set(title=title, xlabel=xlabel, ylabel=_QUANTITIES[measure])
    filled = [each.y for each in series if len(each.y)]
    for label, height, _ in marks:
        axes.axhline(height, color=LIGHT.muted, linestyle=":", label=f"{label}, {number(height)}")
    if measure == "return" and filled:
        heights = [mark.y for mark in marks]
        settled = min([*heights, *(mean[len(mean) // 8 :].min() for mean in filled)])
        top = max([*heights, *(mean.max() for mean in filled)])
        span = max(top - settled, min(0.3 * abs(top), top - min(mean.min() for mean in filled))) or abs(top) or 1
        axes.set_ylim(max(axes.get_ylim()[0], top - 2 * span), top + 0.08 * span)
    axes.grid(alpha=0.2)
    if len(results) <= 12:
        axes.legend(fontsize=9 if len(results) > 4 else 11)


def _board(axes: Axes, result: Result, title: str, *, arrows: bool) -> None:
    if not result.world.drawn:
        plot_by_state(axes, result.first_run.snapshot(), title, board_caption(result), actions=arrows)
        return
    scene = learner_scene(result.first_run.snapshot(), "value", 0)
    assert scene.read
    reading, (rows, columns) = scene.read(np.arange(scene.grid.size)), result.level.shape
    looks = [tile_look(tile, result.level, Look(dark=False)) for tile in scene.tiles]
    ground = np.array(
        [matplotlib.colors.to_rgb(each.color if each.solid and each.color else LIGHT.floor) for each in looks]
    )
    ramp = matplotlib.colors.LinearSegmentedColormap.from_list("heat", LIGHT.ramp)
    axes.imshow(ground[scene.grid], interpolation="nearest")
    low, high = scene.scale or (0, 1)
    image = axes.imshow(reading.value.reshape(rows, columns), cmap=ramp, vmin=low, vmax=high, interpolation="nearest")
    axes.set(title=title, xlabel=board_caption(result), xticks=[], yticks=[], frame_on=False)
    if not arrows:
        axes.figure.colorbar(image, ax=axes, shrink=0.7, extend="min")
    if scene.grid.size > MAX_ARROWS:
        return
    axes.hlines(np.arange(rows + 1) - 0.5, -0.5, columns - 0.5, "white")
    axes.vlines(np.arange(columns + 1) - 0.5, -0.5, rows - 0.5, "white")
    numbers, size = Format.of(reading.value, 6), min(130 / max(columns, 1.6 * rows), 13)
    for (row, column), kind in np.ndenumerate(scene.grid):
        tile, value = looks[kind], reading.value[row * columns + column]
        if tile.solid and tile.glyph:
            axes.text(
                column, row, tile.glyph, ha="center", va="center", size=size, color=ink_on(tile.color or LIGHT.floor)
            )
        elif tile.glyph:
            axes.text(column - 0.44, row - 0.44, tile.glyph, va="top", size=0.8 * size, color=LIGHT.text)
        if not arrows and not np.isnan(value) and scene.grid.size <= MAX_NUMBERS:
            axes.text(column, row, numbers.write(value), ha="center", va="center", size=0.7 * size)
    if arrows and reading.best.any():
        cell, action = np.nonzero(reading.best)
        steps = np.array([DIRECTIONS[name] for name in result.level.actions], float)[action] * 0.4
        alone = (reading.best.sum(axis=1) == 1)[cell, None]
        tails = np.stack(np.divmod(cell, columns), axis=1) - 0.7 * steps * alone
        vectors = steps * np.where(alone, 1.4, 1)
        axes.quiver(
            *tails.T[::-1],
            *vectors.T[::-1],
            angles="xy",
            scale_units="xy",
            scale=1,
            units="xy",
            width=0.055,
            color=LIGHT.text,
        )
