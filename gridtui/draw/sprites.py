"""Small pictures of the agent and the things on the map, drawn in half blocks at the largest size that fits."""

from functools import lru_cache
from typing import NamedTuple

from gridtui.draw.canvas import Canvas
from gridtui.draw.look import blend, ink_on

# Each line is a row of pixels, and two make a row of characters. A # is the sprite's colour, an o is a darker shade
# of it, and the ? is where its letter goes, so that colour and shape are never all that tells one from another.
_ART = {
    "agent": (
        ".#?#. ##?## ##### .#.#.",
        ".#####. .#o#o#. ###?### ###?### .#####. .##.##.",
        ".....#..... ..#######.. .#########. .##o###o##. #####?##### "
        "#####?##### .##ooooo##. .#########. ..##...##.. .###...###.",
    ),
    "guard": (
        ".#?#. ##?## ##### #.#.#",
        "..###.. .#o#o#. ###?### ###?### ####### #.#.#.#",
        "...#####... .#########. .#oo###oo#. ###oo#oo### #####?##### "
        "#####?##### ########### ########### ########### ##.##.##.##",
    ),
    "box": (
        "o#?#o ##?## ##### o###o",
        "ooooooo o#####o o##?##o o##?##o o#####o ooooooo",
        "ooooooooooo oo#######oo o#o#####o#o o##o###o##o o###o?o###o "
        "o###o?o###o o##o###o##o o#o#####o#o oo#######oo ooooooooooo",
    ),
    "goal": (
        "##?## .#?#. ..#.. .###.",
        "###?### #.#?#.# .#####. ..###.. ...#... .#####.",
        "..#######.. ########### #.###?###.# #.###?###.# .#########. "
        "...#####... ....###.... .....#..... ....###.... ..#######..",
    ),
    "key": (
        "?#... ?#### ##.## .....",
        "....... ###.... #?##### #?##### ###.#.# ....#.#",
        "........... .###....... #####...... #####...... ##?######## "
        "##?######## #####..#.## #####..#.## .###....... ...........",
    ),
    "coin": (
        ".#?#. ##?## .###. .....",
        "..###.. .#####. .##?##. .##?##. .#####. ..###..",
        "....###.... ...#####... ..##ooo##.. ..#o###o#.. ..#o#?#o#.. "
        "..#o#?#o#.. ..#o###o#.. ..##ooo##.. ...#####... ....###....",
    ),
}


class Sprite(NamedTuple):
    """A sprite is one of the pictures above, with its colour and the letter that it carries."""

    name: str
    color: str
    letter: str


def draw_sprite(canvas: Canvas, x: int, y: int, width: int, height: int, sprite: Sprite, paper: str) -> bool:
    """Draws a sprite in the middle of a box, and says whether there was room and colour for that."""
    look, rows = canvas.look, largest(sprite.name, width, height)
    if not rows or not look.blocks:
        return False
    inks = {"#": sprite.color, "?": sprite.color, "o": blend(sprite.color, "#000000", 0.45), ".": paper}
    x, y = x + (width - len(rows[0])) // 2, y + (height - len(rows) // 2 + 1) // 2
    for row, halves in enumerate(zip(rows[::2], rows[1::2], strict=True), y):
        for column, (upper, lower) in enumerate(zip(*halves, strict=True), x):
            if upper == "?":
                canvas.put(column, row, sprite.letter, look.style(ink_on(sprite.color), sprite.color, bold=True))
            else:
                canvas.put(column, row, " " if upper == lower else "▄", look.style(inks[lower], inks[upper]))
    return True


@lru_cache(maxsize=64)
def largest(name: str, width: int, height: int) -> list[str]:
    """Gives the rows of pixels of the largest picture that fits, or none."""
    fitting = [rows for rows in map(str.split, _ART[name]) if len(rows[0]) <= width and len(rows) <= 2 * height]
    return fitting[-1] if fitting else []
