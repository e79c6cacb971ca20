"""The board, drawn from numbers that are given and not learned."""

from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pytest

from gridtui.draw.board import Placement, draw_board
from gridtui.draw.canvas import Canvas, in_ascii
from gridtui.draw.layout import Detail, Layout, arrange, fit
from gridtui.draw.look import Look, ink_on
from gridtui.draw.numbers import Format
from gridtui.draw.scene import Flash, Reading, level_scene, map_scene, with_walker
from gridtui.runtime.reference import take_step
from gridtui.world.mdp import FELL

from helpers import MOVING, RIGHT, level_of, world_of

PIXELS, ARROWS, VALUES, Q = (
    Layout(Detail.PIXELS, 1, 2),
    Layout(Detail.ARROWS, 3, 1),
    Layout(Detail.VALUES, 8, 3, True),
    Layout(Detail.Q, 14, 4, True),
)
DARK = Look()


def scene_of(text, q, **more):
    """Gives a scene in which the first cells have these Q-values (up, right, down, left), and the rest have none."""
    scene = level_scene(level_of(text))
    table = np.full((scene.grid.size, 4), np.nan)
    table[: len(q)] = q
    value = table.max(axis=1)
    reading = Reading(table, ~np.isnan(table), table == value[:, None], value)
    return replace(scene, read=lambda cells: Reading(*(part[cells] for part in reading[:4])), **more)


def drawn(scene, layout, look=DARK):
    canvas = Canvas(*layout.size(scene.level.shape), look)
    return canvas, draw_board(canvas, scene, layout=layout)


def text_of(canvas):
    return "\n".join(map("".join, canvas.chars))


def find(canvas, text):
    """Gives the x and y of the one place where a text is."""
    (place,) = [(row.index(text), y) for y, row in enumerate(text_of(canvas).split("\n")) if text in row]
    return place


def style_of(canvas, text):
    x, y = find(canvas, text)
    return canvas.styles[y][x]


def slope(**more):
    return scene_of("S...G", [[-9, value, -9, -9] for value in (-4, -3, -2, -1)], **more)


@pytest.mark.parametrize("look", [Look(dark, colors) for dark in (True, False) for colors in ("many", "256")], ids=str)
def test_a_higher_value_is_on_a_lighter_cell_in_ink_that_suits_it(look):
    canvas, _ = drawn(slope(), VALUES, look)
    styles = [style_of(canvas, text) for text in ("-4", "-3", "-2", "-1")]
    assert [style.bgcolor.name for style in styles] == [look.ramp[step] for step in (0, 10, 21, 31)]
    assert all(sum(low.bgcolor.triplet) < sum(high.bgcolor.triplet) for low, high in pairwise(styles))
    assert all(style.color.name == ink_on(style.bgcolor.name) for style in styles)


def test_a_pixel_shows_two_rows_on_the_same_ramp():
    canvas, _ = drawn(scene_of("S..|..G", [[value] * 4 for value in (0, 0, 8, 0, 4)]), PIXELS)
    assert len(text_of(canvas)) == 3 and set(canvas.chars[0][1:]) <= {"▀", "▄"}
    halves = [
        (style.color.name, style.bgcolor.name)[:: 1 if char == "▀" else -1]
        for char, style in zip(canvas.chars[0][1:], canvas.styles[0][1:], strict=True)
    ]
    assert halves == [(DARK.ramp[0], DARK.ramp[16]), (DARK.ramp[31], DARK.palette.goal)]


def test_with_no_colour_a_higher_value_is_a_denser_character():
    canvas, _ = drawn(slope(), Layout(Detail.PIXELS, 1, 1), Look(colors="none"))
    assert text_of(canvas)[1:] == ":+%★"


def test_one_very_low_value_does_not_stretch_the_scale():
    assert scene_of("S" + "." * 12 + "G", [[value] * 4 for value in (-100, *range(12))]).scale == (0, 11)


def busy():
    marks = {"agent": 1, "trail": [0], "cursor": 2, "flash": Flash(6, FELL, -100), "route": {3: (RIGHT, 4)}}
    return scene_of("S...G|#C^$H", [[0, 1, 1, 0]] * 4, view="q", corrections={0: RIGHT}, **marks)


@pytest.mark.parametrize("layout", [Layout(Detail.PIXELS, 1, 1), ARROWS, VALUES, Q], ids=lambda each: each.detail.name)
class TestPlainTerminals:
    def test_a_look_with_no_colour_draws_none(self, layout):
        canvas, _ = drawn(busy(), layout, Look(colors="none"))
        assert {(style.color, style.bgcolor) for row in canvas.styles for style in row} == {(None, None)}
        assert style_of(canvas, "@").reverse

    def test_ascii_mode_leaves_only_ascii_and_moves_nothing(self, layout):
        canvas, _ = drawn(busy(), layout, Look(ascii=True))
        rows = ["".join(each.text for each in in_ascii(canvas.line(y))) for y in range(canvas.height)]
        assert all(row.isascii() and len(row) == canvas.width for row in rows)
        assert "G" in "".join(rows) and "@" in "".join(rows)


@pytest.mark.parametrize(
    ("q", "narrow", "wide"),
    [
        ([1, 0, 0, 0], "↑", "↑"), ([0, 1, 0, 0], "→", "→"), ([0, 0, 1, 0], "↓", "↓"), ([0, 0, 0, 1], "←", "←"),
        ([1, 1, 0, 0], "↑→", "↑→"), ([0, 0, 1, 1], "↓←", "↓←"), ([1, 1, 1, 0], "↑→↓", "↑→↓"), ([1, 1, 1, 1], "·", "·"),
    ],
)  # fmt: skip
def test_every_greedy_action_is_shown_as_an_arrow(q, narrow, wide):
    scene = scene_of("S.G", [[np.nan] * 4, q])
    assert text_of(drawn(scene, ARROWS)[0])[3:6].strip() == narrow
    assert "".join(drawn(scene, VALUES)[0].chars[1][8:16]).strip() == wide


def test_each_q_value_is_on_its_actions_side_and_the_best_is_bold():
    canvas, _ = drawn(scene_of("S.G", [[np.nan] * 4, [5, 6, 7, 4]], view="q"), Q)
    x, y = find(canvas, "↓")
    assert [tuple(np.sign(np.subtract(find(canvas, text), (x, y)))) for text in "5674"] == [
        (0, -1), (1, 0), (0, 1), (-1, 0),
    ]  # fmt: skip
    assert [text for text in "5674" if style_of(canvas, text).bold] == ["7"]


def test_fog_hides_all_but_the_cells_that_were_seen():
    text = text_of(drawn(replace(level_scene(level_of("S.#G")), seen={0: None}), ARROWS)[0])
    assert (text.count("?"), "★" in text) == (3, False)


@pytest.mark.parametrize(
    ("width", "height", "layout"),
    [
        (200, 60, Layout(Detail.Q, 18, 6, True)), (120, 15, Layout(Detail.Q, 12, 3)),
        (89, 15, Layout(Detail.VALUES, 8, 3, True)), (40, 10, Layout(Detail.VALUES, 4, 2)),
        (70, 5, Layout(Detail.VALUES, 7, 1)), (69, 5, ARROWS), (20, 5, Layout(Detail.ARROWS, 2, 1)),
        (19, 5, PIXELS), (200, 4, PIXELS),
    ],
)  # fmt: skip
def test_the_layout_is_the_most_detailed_that_fits(width, height, layout):
    assert fit(level_of("S.G"), (5, 10), width, height) == layout


def test_the_layout_has_no_more_detail_than_is_wanted_or_can_be_drawn():
    level = level_of("S.G")
    assert fit(level, (5, 10), 200, 60, Detail.VALUES).detail == Detail.VALUES
    assert fit(level, (5, 10), 10, 5, blocks=False) == Layout(Detail.PIXELS, 1, 1)


def test_two_boards_are_stacked_if_wide_and_side_by_side_if_tall():
    assert arrange(level_of("S" + "." * 10 + "G"), 2, 80, 24, Detail.Q)[0] == 1
    assert arrange(level_of("S.|..|..|..|..|.G"), 2, 80, 24, Detail.Q)[0] == 2


def test_a_click_finds_its_cell_and_none_beside_the_board():
    place = Placement(VALUES, 8, 1, range(2, 4), range(5, 8)).moved(2, 3)
    assert [place.cell_at(*xy) for xy in ((10, 4), (17, 6), (18, 7), (33, 9))] == [(2, 5), (2, 5), (3, 6), (3, 7)]
    assert [place.cell_at(*xy) for xy in ((9, 4), (10, 3), (34, 9), (33, 10))] == [None] * 4
    assert Placement(PIXELS, 0, 0, range(9), range(9)).cell_at(3, 2) == (4, 3)


@pytest.mark.parametrize("size", [(120, 40), (40, 12), (20, 6), (4, 2)])
def test_a_click_on_the_agent_finds_its_cell_even_if_the_map_has_scrolled(size):
    level, canvas = level_of("S.......|........|........|.......G"), Canvas(*size, Look(colors="none"))
    place = draw_board(canvas, replace(level_scene(level), agent=2 * 8 + 6))
    assert place.cell_at(*find(canvas, "@")) == (2, 6)


@pytest.mark.parametrize(
    ("numbers", "room", "texts"),
    [
        ([-0.2, -0.28, -1.5], 5, "-0.20 -0.28 -1.50"), ([-0.2, -0.28, -1.5], 4, "-0.2 -0.3 -1.5"),
        ([-11, -12, 0], 5, "-11 -12 0"), ([-0.5, -0.6, -0.7, -0.8, -100], 4, "-0.5 -0.6 -0.7 -0.8 -100"),
        ([0.0012, 0.002, -0.00001], 6, "0.001 0.002 ~0"),
        ([1e-7, 3e-7], 5, "1e-7 3e-7"), ([2e6, 1.5e6], 4, "2.0M 1.5M"),
        ([-0.97, -0.6, -0.4], 3, "-1 -.6 -.4"),
    ],
)  # fmt: skip
def test_the_numbers_on_a_board_share_one_format(numbers, room, texts):
    assert " ".join(map(Format.of(np.array(numbers, float), room).write, numbers)) == texts


def test_a_tie_among_q_values_has_an_arrow_for_each():
    text = text_of(drawn(scene_of("S.G", [[np.nan] * 4, [7, 7, 5, 4]], view="q"), Q)[0])
    assert "7↑" in text and "→" in text and "↓" not in text


@pytest.mark.parametrize("layout", [VALUES, Q, Layout(Detail.VALUES, 4, 2), Layout(Detail.VALUES, 7, 1)], ids=str)
def test_a_trail_a_glow_and_terrain_leave_the_numbers_and_their_colours_alone(layout):
    def numbers(text, **marks):
        canvas, _ = drawn(scene_of(text, [[-9, -1.5, -9, -9], [-9, -2.5, -9, -9]], view="q", **marks), layout)
        cells = zip(chain(*canvas.chars), chain(*canvas.styles), strict=True)
        return [(char, style) for char, style in cells if char in "-.0123456789"]

    assert numbers("S.G", trail=[0, 1], glow=(np.arange(2), np.ones(2))) == numbers("S.G") == numbers(MOVING + "SIG")


def test_a_barely_explored_cell_is_dimmer_than_a_well_known_one_that_is_worth_less():
    scene = slope()
    hopeful = replace(scene, read=lambda cells: scene.read(cells)._replace(earned=np.where(cells == 3, 0.1, 1.0)))
    canvas, _ = drawn(hopeful, VALUES)
    assert sum(style_of(canvas, "-1").bgcolor.triplet) < sum(style_of(canvas, "-2").bgcolor.triplet)


@pytest.mark.parametrize("text", ["K", "$", "D", MOVING + "B", MOVING + "O", MOVING + "E", MOVING + "P"])
def test_only_a_goal_is_gold(text):
    canvas, _ = drawn(level_scene(level_of(text + "S")), VALUES)
    assert DARK.palette.goal not in {color.name for row in canvas.styles for s in row for color in (s.color, s.bgcolor)}


def test_a_sprite_grows_with_its_cell():
    def size(layout):
        canvas, _ = drawn(replace(level_scene(level_of("S.")), agent=1), layout)
        assert "@" in text_of(canvas)
        return sum(style.bgcolor.name == DARK.palette.agent for row in canvas.styles for style in row)

    assert (
        size(Layout(Detail.VALUES, 6, 2))
        < size(Layout(Detail.VALUES, 10, 4, True))
        < size(Layout(Detail.VALUES, 16, 6, True))
    )


def test_boxes_and_guards_are_drawn_where_they_now_are_and_a_slide_passes_over_its_ice():
    world, rng = world_of(MOVING + "SB..|III.|...E"), np.zeros(1, np.uint64)
    push = take_step(world.maps[0], 0, RIGHT, 0, 9, rng)
    scene = map_scene(world, 0, world.space.configuration(push.next_state))
    assert text_of(drawn(scene, ARROWS)[0]).replace(" ", "") == "SB\n≈≈≈↑\n"
    assert find(drawn(scene, ARROWS)[0], "B") == (7, 0)
    slide = take_step(world.maps[0], 4, RIGHT, 0, 9, rng)
    assert [with_walker(scene, world, 1, slide.next_state, [slide], slid).agent for slid in (0, 0.5, 1)] == [5, 6, 7]
