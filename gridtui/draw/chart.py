"""A line chart in braille dots, with bands and level lines."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridtui.draw.canvas import Canvas, Span, compact
from gridtui.draw.look import blend
from gridtui.text import number
from gridtui.world.mdp import ROUNDING, Floats, Ints

LOG_FROM = 10_000
"""A longer x axis is logarithmic, or the learning would be squeezed into its first column."""
_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_MARKERS = "*o+x%&"
_POWERS = str.maketrans({"k": "e3", "M": "e6", "G": "e9", "T": "e12"})


class Series(NamedTuple):
    """A series is one curve on a chart, with its label and, if it has one, a band around it."""

    label: str
    x: Floats
    y: Floats
    color: int
    """Its place among the palette's series."""
    band: Floats | None = None
    """The half-width."""


class Mark(NamedTuple):
    """A mark is a horizontal line across a chart, such as the optimal policy's return."""

    label: str
    y: float
    color: int | None = None


class Axis(NamedTuple):
    """An axis says where a chart's x values were drawn, so that a click can be turned into one."""

    columns: range
    first: float
    last: float
    log: bool

    def value_at(self, column: int) -> float:
        """Gives the x at a column, or at the nearest one that has any."""
        share = min(max((column - self.columns.start) / (len(self.columns) - 1), 0), 1)
        return (
            self.first * float((self.last / self.first) ** share)
            if self.log
            else self.first + (self.last - self.first) * share
        )

    def column_of(self, x: float) -> int:
        """Gives the column that is nearest to an x."""
        x = min(max(x, self.first), self.last)
        share = (
            math.log(x / self.first, self.last / self.first)
            if self.log
            else (x - self.first) / (self.last - self.first)
        )
        return self.columns[round(share * (len(self.columns) - 1))]


def draw_chart(
    canvas: Canvas,
    title: str,
    series: Sequence[Series],
    levels: Sequence[Mark] = (),
    *,
    waiting: str = "",
    log: bool = True,
    named: bool = True,
    falling: bool = False,
    cursor: int | None = None,
    present: Sequence[float] = (),
) -> Axis | None:
    """Draws a line chart, with its legend and axes, over the whole canvas. It gives the x axis, if it drew a curve.

    `named` puts the series in the legend. `falling` says that they start high, not low. `cursor` is an x to mark.
    `present` has an x for each series, beyond which it is a future that has been seen, and is drawn faintly.
    """
    look, palette = canvas.look, canvas.look.palette
    muted, faint = look.style(palette.muted), look.style(palette.faint)
    present = [x for x, each in zip(present, series, strict=False) if len(each.x)]
    series = [each for each in series if len(each.x)]
    top, levels = _legend(canvas, title, series if named else [], levels)
    low, high = _y_range(series, levels, -1 if falling else 1) if series else (0.0, 1.0)
    # The axis widens only where short numbers could not place its ends, as near a billion.
    room = next((room for room in range(5, 14) if _is_legible(low, high, room)), 5)
    left, width, height = room + 1, canvas.width - room - 3, canvas.height - top - 1
    if width < 4 or height < 1:
        return None
    canvas.fill(left - 1, top, 1, height, "│", faint)
    canvas.put(left - 1, top + height, "└" + "─" * (width + 1), faint)
    if not series:
        canvas.write(left + max((width - len(waiting)) // 2, 1), top + (height - 1) // 2, [(waiting, muted)])
        return None

    first, last = min(each.x[0] for each in series), max(max(each.x[-1] for each in series), 10)
    stretch = np.log if log and last > LOG_FROM else np.asarray
    if stretch is np.log:  # the decades that have run off the bottom would be blank
        first = max(
            first, min(min(each.x[np.argmax((each.y >= low) & (each.y <= high))] for each in series) / 2, last / 100)
        )
    dots_x, dots_y = (1, 1) if look.ascii else (2, 4)
    edges = np.linspace(stretch(first), stretch(max(last, first + 1)), width * dots_x)
    axis = Axis(range(left, left + width), float(first), float(max(last, first + 1)), stretch is np.log)

    def dot_row(y: Floats) -> Ints:
        rows = np.rint((high - y) / (high - low) * (height * dots_y - 1))
        return np.asarray(rows.clip(-1, height * dots_y), np.int64)

    for level in levels:
        color = palette.muted if level.color is None else blend(look.series(level.color), palette.page, 0.25)
        row = int(dot_row(np.array([level.y]))[0])
        dash = "-" if look.ascii else chr(0x2800 + _DOTS[row % 4, 0])
        dashes = dash * width if level.color is None else f"{dash} " * (width // 2)
        canvas.put(left, top + min(max(row // dots_y, 0), height - 1), dashes, look.style(color))
    papers: dict[tuple[int, int], str] = {}
    for each in series:
        if each.band is not None and not look.colorless and look.own_page:
            x, columns = stretch(each.x), edges[::dots_x]
            upper, lower = (
                ((high - np.interp(columns[columns <= x[-1]], x, each.y + sign * each.band)) / (high - low) * height)
                for sign in (1, -1)
            )
            _band(canvas, (left, top), upper.clip(0, height), lower.clip(0, height), each.color, papers)
    for index, each in enumerate(series):
        x = stretch(each.x)
        reach = edges[: max(int(np.searchsorted(edges, x[-1] * (1 + 1e-12), "right")), 1)]
        color, now = look.series(each.color), axis.column_of(present[index] if present else last) - left
        for (row, column), bits in _trace(dot_row(_resampled(reach, x, each.y)), dots_x, dots_y, height).items():
            char = _MARKERS[each.color % len(_MARKERS)] if look.ascii else chr(0x2800 + bits)
            ink = color if column <= now else blend(color, palette.page, 0.55)
            canvas.put(left + column, top + row, char, look.style(ink, papers.get((row, column))))
        if len(series) > 1:  # a letter at its end tells a line from the others where hue cannot
            row = min(max(int(dot_row(each.y[-1:])[0]) // dots_y, 0), height - 1)
            canvas.put(
                left + (len(reach) - 1) // dots_x + 1, top + row, _letter(series, index), look.style(color, bold=True)
            )

    middle = {height // 2: high - (high - low) * (height // 2 + 0.5) / height} if height > 6 else {}
    for row, y in {0: high, height - 1: low, **middle}.items():
        canvas.put(0, top + row, _tick(y, high - low, left - 1).rjust(left - 1), muted)
    start, end = (f" {compact(float(round(x)), 6)} " for x in (first, last))
    canvas.put(left, top + height, start, muted)
    canvas.put(left + width + 1 - len(end), top + height, end, muted)
    if stretch is np.log:
        scale = " log scale " if width > 30 else " log "
        canvas.put(left + (width - len(scale)) // 2, top + height, scale, muted)
    if cursor is not None:
        _cursor(canvas, axis, cursor, range(top, top + height))
    return axis


def _cursor(canvas: Canvas, axis: Axis, x: int, rows: range) -> None:
    """It is a line behind the curves, with its x on the axis. Labels that this would cover in part are removed."""
    look, column, label = canvas.look, axis.column_of(x), f" {x:,} "
    for row in rows:
        if canvas.chars[row][column] == " ":
            canvas.put(column, row, "│", look.style(look.palette.accent))
    start = max(min(column - len(label) // 2, axis.columns.stop + 1 - len(label)), axis.columns.start)
    for other in re.finditer("[^└─]+", "".join(canvas.chars[rows.stop][: axis.columns.stop + 1])):
        if axis.columns.start <= other.start() < start + len(label) and start < other.end():
            canvas.put(other.start(), rows.stop, "─" * len(other[0]), look.style(look.palette.faint))
    canvas.put(start, rows.stop, label, look.chip(look.palette.accent))


def _band(
    canvas: Canvas,
    corner: tuple[int, int],
    upper: Floats,
    lower: Floats,
    color: int,
    papers: dict[tuple[int, int], str],
) -> None:
    """Its edges are in rows from the top. `papers` gets the colour of each cell that is mostly covered."""
    look, page = canvas.look, canvas.look.palette.page
    tint = blend(page, look.series(color), 0.2) if look.colors == "many" else look.palette.floor
    for column, (start, end) in enumerate(zip(upper.tolist(), lower.tolist(), strict=True)):
        for row in range(int(start), math.ceil(end)):
            above, below = round(8 * max(start - row, 0)), round(8 * max(row + 1 - end, 0))
            behind, x, y = papers.get((row, column), page), corner[0] + column, corner[1] + row
            if above + below <= 4:
                papers[row, column] = tint
            if canvas.chars[y][x] != " " and canvas.chars[y][x] not in _EIGHTHS:
                continue
            if look.ascii:
                canvas.put(x, y, " ", look.style(None, papers.get((row, column))))
            elif above and not below:
                canvas.put(x, y, _EIGHTHS[8 - above], look.style(tint, behind))
            elif not above:
                canvas.put(x, y, _EIGHTHS[below], look.style(behind, tint))


def _letter(series: Sequence[Series], index: int) -> str:
    initials = [each.label[:1].upper() for each in series]
    distinct = len(set(initials)) == len(initials) and all(initial.isascii() for initial in initials)
    return initials[index] if distinct else chr(ord("a") + index % 26)


def _legend(canvas: Canvas, title: str, series: Sequence[Series], levels: Sequence[Mark]) -> tuple[int, list[Mark]]:
    """Gives the rows that it took, and the lines to draw. One whose label found no room is left out."""
    look = canvas.look
    entries: list[Span] = [(title, look.style(bold=True))]
    for index, each in enumerate(series):
        letter = _letter(series, index)
        key = _MARKERS[each.color % len(_MARKERS)] if look.ascii else "━"
        key = key if letter.isupper() or len(series) == 1 else letter
        entries.append((f"{key} {each.label}", look.style(look.series(each.color))))
    x = y = 0

    def write(entry: Span) -> bool:
        nonlocal x, y
        if x and x + canvas.measure([entry]) > canvas.width:
            if y + 2 > canvas.height // 3 or canvas.measure([entry]) > canvas.width:
                return False
            x, y = 0, y + 1
        x = canvas.write(x, y, [entry]) + 2
        return True

    write(entries[0])
    # Of a pair, one name alone would read as the name of the chart. The letters at their ends tell them apart.
    together = canvas.measure(entries) + 2 * len(series) <= canvas.width or canvas.height // 3 >= 2
    for entry in entries[1:] if together or len(series) != 2 or _letter(series, 0).islower() else ():
        write(entry)
    drawn = []
    for level in levels:
        style = look.style(look.palette.muted if level.color is None else look.series(level.color))
        if not level.label or write((f"┄ {level.label} {number(level.y, 4 if canvas.width > 60 else 3)}", style)):
            drawn.append(level)
    return y + 1, drawn


def _y_range(series: Sequence[Series], levels: Sequence[Mark], up: int) -> tuple[float, float]:
    """The first few episodes are often a hundred times worse than the rest. They may run off the chart."""
    marks, curves = [up * level.y for level in levels], [up * each.y for each in series]
    best = max([*marks, *(float(y.max()) for y in curves)])
    settled = min([*marks, *(float(y[len(y) // 6 :].min()) for y in curves)])
    worst = min([*marks, *(float(y.min()) for y in curves)])
    worst = max(worst, settled - (0.6 if up > 0 else 2) * (best - settled) - 0.5 * abs(best))
    low, high = sorted((up * worst, up * best))
    if high - low <= ROUNDING * abs(high):
        low = high - (min(abs(high), 1) or 1)
    step = 10 ** math.floor(math.log10(high - low)) / 2
    return math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step


def _resampled(at: Floats, x: Floats, y: Floats) -> Floats:
    """Where several points fall on one column of dots, their mean."""
    step = (at[-1] - at[0]) / max(len(at) - 1, 1)
    low, high = np.searchsorted(x, at - step), np.searchsorted(x, at + step, "right")
    sums = np.concatenate([[0], np.cumsum(y)])
    return np.where(high - low > 3, (sums[high] - sums[low]) / np.maximum(high - low, 1), np.interp(at, x, y))


def _tick(value: float, span: float, room: int) -> str:
    rounded = round(value, 1 - math.floor(math.log10(span)))
    return compact(rounded, room) if room <= 5 else f"{rounded:.{room - 1}g}".replace("e-0", "e-")


def _is_legible(low: float, high: float, room: int) -> bool:
    """Whether labels of that width are within a twentieth of the axis of their true places."""
    texts = {end: _tick(end, high - low, room) for end in (low, (low + high) / 2, high)}
    read = {end: float(text.translate(_POWERS).replace("~", "")) for end, text in texts.items()}
    return all(len(texts[end]) <= room and abs(read[end] - end) <= (high - low) / 20 for end in texts)


def _trace(rows: Ints, dots_x: int, dots_y: int, height: int) -> dict[tuple[int, int], int]:
    """The braille dots, by character cell, of a line through one row of dots for each column of them."""
    cells: dict[tuple[int, int], int] = {}
    dots, before = _DOTS.tolist(), int(rows[0])
    for x, y in enumerate(rows.tolist()):
        for dot in range(max(min(y, before + 1), 0), min(max(y, before - 1) + 1, height * dots_y)):
            cell = dot // dots_y, x // dots_x
            cells[cell] = cells.get(cell, 0) | dots[dot % 4][x % 2]
        before = y
    return cells
