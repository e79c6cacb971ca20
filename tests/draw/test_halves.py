import numpy as np
import pytest

from gridtui.draw.canvas import Canvas
from gridtui.draw.halves import paint_halves
from gridtui.draw.look import Look

COLORS = "#110000", "#002200", "#000033", "#444444"


def painted(picture):
    canvas = Canvas(picture.shape[1], len(picture) // 2, Look())
    paint_halves(canvas, 0, 0, picture, COLORS)
    return canvas


@pytest.mark.parametrize("seed", range(20))
def test_each_half_shows_its_own_colour(seed):
    picture = np.random.default_rng(seed).integers(1 + seed % 4, size=(6, 9))
    canvas = painted(picture)
    for (row, column), color in np.ndenumerate(picture):
        char, style = canvas.chars[row // 2][column], canvas.styles[row // 2][column]
        assert (style.color if char == "▀▄"[row % 2] else style.bgcolor).name == COLORS[color]


def test_specks_on_a_plain_ground_need_only_one_style():
    assert len(painted(np.array([[1, 0, 0, 0, 1, 0], [0, 0, 1, 0, 0, 0]])).line(0)) == 1
