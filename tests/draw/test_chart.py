"""The chart, mostly in ASCII, where one character is one point."""

import numpy as np

from gridtui.draw.canvas import Canvas
from gridtui.draw.chart import Mark, Series, draw_chart
from gridtui.draw.look import Look

X = np.arange(11.0)
RISING = Series("up", X, X, 0)
ASCII = Look(ascii=True)


def chart(series, marks=(), look=ASCII, **options):
    """Gives a canvas and its rows: the legend, eleven for the plot, and the x axis."""
    canvas = Canvas(50, 13, look)
    draw_chart(canvas, "Title", series, marks, **options)
    return canvas, ["".join(row) for row in canvas.chars]


def test_the_highest_point_is_on_the_top_row_and_the_lowest_on_the_bottom():
    _, (legend, *plot, axis) = chart([RISING])
    assert legend.split() == ["Title", "*", "up"]
    assert [row[:5].strip() for row in plot] == ["10", "", "", "", "", "5", "", "", "", "", "0"]
    assert (plot[-1].index("*"), plot[0].rindex("*")) == (6, 47)
    starts = [row.index("*") for row in plot]
    assert starts == sorted(set(starts), reverse=True)
    assert axis.replace("─", " ").split() == ["└", "0", "10"]


def test_a_mark_is_on_the_row_of_its_value_and_in_the_legend():
    _, (legend, *plot, _) = chart([RISING], [Mark("best", 8)])
    assert [index for index, row in enumerate(plot) if "---" in row] == [2]
    assert "best 8" in legend


def test_the_axis_stretches_to_a_mark_above_the_curve():
    _, (_, *plot, _) = chart([RISING], [Mark("best", 20)])
    assert plot[0].startswith("   20│---")
    assert ["*" in row for row in plot] == [False] * 5 + [True] * 6


def test_a_very_bad_start_runs_off_the_chart():
    _, (_, *plot, _) = chart([Series("a", X, np.array([-1000, *X[1:]]), 0)])
    assert (float(plot[0][:5]), float(plot[-1][:5])) == (10, -10)


def test_in_braille_the_extremes_are_the_outermost_dots():
    _, (_, *plot, _) = chart([RISING], look=Look())
    assert (ord(plot[-1][6]) - 0x2800) & 0x40  # the bottom left dot
    assert (ord(plot[0][47]) - 0x2800) & 0x08  # the top right dot


def test_two_series_differ_in_marker_letter_and_colour():
    canvas, (_, top, *_, bottom, _) = chart([RISING, Series("down", X, 10 - X, 1)])
    assert (top[6], top[47:49], bottom[6], bottom[47:49]) == ("o", "*U", "*", "oD")
    assert [canvas.styles[1][x].color.name for x in (47, 6)] == [ASCII.series(0), ASCII.series(1)]


def test_a_band_tints_the_rows_near_its_line_and_no_others():
    canvas, _ = chart([RISING._replace(band=np.full(11, 1.0))])
    assert [y for y in range(13) if canvas.styles[y][26].bgcolor.name != ASCII.palette.page] == [5, 6, 7]


def test_a_long_x_axis_is_logarithmic_unless_that_is_refused():
    long = [Series("a", 10**X, X, 0)]
    assert "log scale" in chart(long)[1][-1]
    assert "log" not in chart(long, log=False)[1][-1]


def test_with_no_points_it_says_what_it_waits_for():
    assert "No episode yet" in chart([Series("a", X[:0], X[:0], 0)], waiting="No episode yet")[1][6]
