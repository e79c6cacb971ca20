"""A picture in half blocks, with as few changes of style as it can have.

Each change costs some forty bytes, and time both here and in the terminal.
"""

from collections.abc import Sequence

import numpy as np

from gridtui.draw.canvas import Canvas
from gridtui.world.mdp import Ints

_BLOCKS = np.array([" ", "▀", "▄"], object)


def paint_halves(canvas: Canvas, x: int, y: int, picture: Ints, colors: Sequence[str]) -> None:
    """Puts a picture of places in `colors` at a point, with two of its rows to each row of the canvas. It must fit."""
    upper, lower = picture[::2], picture[1::2]
    counts = np.bincount(picture.ravel()) * len(colors) + np.arange(picture.max() + 1)
    counts[len(colors) - 1 :] = picture.size * len(colors) * 2  # the page's own colour can only be paper
    flipped = counts[upper] > counts[lower]  # the commoner colour is the paper
    inks, papers, plain = np.where(flipped, lower, upper), np.where(flipped, upper, lower), upper == lower
    # A plain cell shows no ink, so it takes that of the last cell that had any.
    inked = np.maximum.accumulate(np.where(plain, 0, np.arange(picture.shape[1])), axis=1)
    pairs, which = np.unique(np.take_along_axis(inks, inked, axis=1) * len(colors) + papers, return_inverse=True)
    styles = [canvas.look.style(colors[pair // len(colors)], colors[pair % len(colors)]) for pair in pairs.tolist()]
    rows = zip(_BLOCKS[~plain * (1 + flipped)].tolist(), np.array(styles, object)[which].tolist(), strict=True)
    span = slice(x, x + picture.shape[1])
    for row, (chars, own) in enumerate(rows, y):
        canvas.chars[row][span], canvas.styles[row][span] = chars, own
