"""Colours: which way the ramp runs, what can be read on it, and what is left with no colour."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from rich.color import Color
from rich.segment import Segment

from gridtui.draw.board import heat_of
from gridtui.draw.canvas import in_ascii
from gridtui.draw.look import ARROWS, RAMP_STEPS, Look, blend
from gridtui.draw.panels import heat_legend

LOOKS = [Look(dark, colors) for dark in (True, False) for colors in ("many", "256")]
every_look = pytest.mark.parametrize("look", LOOKS, ids=lambda look: f"dark={look.dark}-{look.colors}")


def rgb(color):
    return np.array(Color.parse(color).get_truecolor())


def luminance(color):
    """Gives a colour's relative luminance, as WCAG 2 defines it."""
    shares = rgb(color) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4) @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def test_the_measure_of_contrast_runs_from_1_to_21():
    assert (contrast("#777777", "#777777"), contrast("#000000", "#ffffff")) == pytest.approx((1, 21))


@every_look
def test_the_ramp_runs_from_dark_to_light(look):
    assert len(look.ramp) == RAMP_STEPS
    assert all(luminance(lower) <= luminance(higher) for lower, higher in pairwise(look.ramp))
    assert contrast(look.ramp[0], look.ramp[-1]) > 2.5


def test_a_value_takes_its_share_of_the_ramp_and_an_unknown_one_has_no_heat():
    assert heat_of(np.array([-99, -8, -6, -4, 0, 99, np.nan]), (-8, 0)).tolist() == [0, 0, 8, 16, 31, 31, -1]
    assert heat_of(np.array([3.0]), (3, 3)).tolist() == [16]
    assert heat_of(np.array([0, 10, 99.0]), (0, 99), logarithmic=True).tolist() == [0, 16, 31]


@every_look
def test_the_legend_runs_the_same_way_as_the_ramp(look):
    low, first, *_, last, high = heat_legend((-8, 2), look)
    assert (low[0], high[0]) == ("-8 ", " 2")
    assert (first[1].bgcolor.name, last[1].bgcolor.name) == (look.ramp[0], look.ramp[-1])


@every_look
def test_bold_text_can_be_read_on_every_patch_of_colour(look):
    palette = look.palette
    marks = palette.agent, palette.goal, palette.hazard, palette.alarm, palette.route, palette.glow, palette.accent
    for paper in *look.ramp, *marks, *palette.series, palette.floor, palette.wall:
        assert contrast(look.chip(paper).color.name, paper) >= 3, paper


@every_look
def test_plain_text_can_be_read_on_the_page_and_on_a_panel(look):
    palette = look.palette
    for ink in palette.text, palette.muted, palette.accent:
        assert min(contrast(ink, palette.page), contrast(ink, palette.panel)) >= 4.5, ink


@every_look
def test_racers_differ_in_colour_from_each_other_and_from_the_page(look):
    colors = [look.series(index) for index in range(6)]
    assert min(np.linalg.norm(rgb(one) - rgb(other)) for one, other in combinations(colors, 2)) > 50
    assert min(contrast(color, look.palette.page) for color in colors) >= 3
    assert look.series(6) == colors[0]


def test_with_no_colour_a_chip_is_in_reverse_and_there_is_no_legend():
    look = Look(colors="none")
    assert str(look.chip("#ff0000")) == "bold reverse"
    assert str(look.style("#ff0000", "#00ff00", bold=True)) == "bold"
    assert heat_legend((0, 1), look) == []


def test_printing_leaves_the_terminals_own_colours_alone():
    look = Look(own_page=False)
    style = look.style(look.palette.text, look.palette.page)
    assert (style.color, style.bgcolor) == (None, None)
    assert Look().style().bgcolor.name == look.palette.page


def test_a_blend_goes_from_the_first_colour_to_the_second():
    assert [blend("#000000", "#ff8040", share) for share in (0, 0.25, 1)] == ["#000000", "#402010", "#ff8040"]


def test_ascii_spells_out_symbols_and_swaps_glyphs_one_for_one():
    assert Look(ascii=True).words("α ≤ 1 ± ε") == "alpha <= 1 +- epsilon"
    assert Look().words("α") == "α"
    assert in_ascii([Segment("".join(ARROWS.values()) + " ─│┼★ é")])[0].text == r"^>v</\/\o -|+* é"
