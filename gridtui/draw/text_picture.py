"""An environment's own picture of a state, in the colours of the theme."""

from functools import lru_cache

from rich.cells import cell_len
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.text import Text

from gridtui.draw.canvas import Canvas
from gridtui.draw.look import Look
from gridtui.world.pictures import COLOR
from gridtui.world.world import World

_CONSOLE = Console()
_WIDEST_SPREAD = 8
"""A picture with no spaces, such as a lake's letters, is spread out if it has no more columns than this."""


@lru_cache(maxsize=4)
def picture_size(world: World) -> tuple[int, int]:
    """Gives the columns and rows that hold any of a world's pictures, with a margin to each side."""
    pictures = [COLOR.sub("", each).split("\n") for each in world.pictures]
    if not pictures:
        return 0, 0
    columns = max(cell_len(line) for lines in pictures for line in lines)
    return columns * _spread(world) + 2, max(map(len, pictures))


@lru_cache(maxsize=4)
def _spread(world: World) -> int:
    lines = (line for each in world.pictures for line in COLOR.sub("", each).split("\n"))
    return 3 if all(line.isascii() and line.isalpha() and len(line) <= _WIDEST_SPREAD for line in lines) else 1


@lru_cache(maxsize=512)
def text_picture(world: World, state: int, look: Look) -> Canvas:
    """Draws a state's picture. The canvas is shared, and must not be drawn on."""
    canvas, spread = Canvas(*picture_size(world), look), _spread(world)
    canvas.fill(0, 0, canvas.width, canvas.height, " ", look.style(None, look.palette.floor))
    for y, line in enumerate(Text.from_ansi(world.pictures[state]).split("\n", allow_blank=True)):
        parts = [(each.text, _themed(each.style or Style(), look)) for each in line.render(_CONSOLE)]
        if spread > 1:
            parts = [(char.center(spread), style) for text, style in parts for char in text]
        canvas.write(1, y, parts)
    for x, y in _singular(world, state):
        canvas.put(1 + x * spread, y, canvas.chars[y][1 + x * spread :][:spread], look.chip(look.palette.agent))
    return canvas


def _singular(world: World, state: int) -> list[tuple[int, int]]:
    """In a picture with no colours, the eye needs help to find the few characters that the next two states' lack."""
    own, *others = (world.pictures[(state + each) % len(world.pictures)] for each in range(3))
    if COLOR.search(own) or not own.isascii():
        return []
    found = [
        (x, y)
        for y, lines in enumerate(zip(own.split("\n"), *(each.split("\n") for each in others), strict=False))
        for x, (char, one, other) in enumerate(zip(*lines, strict=False))
        if char != one == other
    ]
    return found if len(found) == 1 else []


def _themed(style: Style, look: Look) -> Style:
    if paper := _color(style.bgcolor, look):
        return look.chip(paper)
    ink = _color(style.color, look)
    return look.style(ink or look.palette.muted, look.palette.floor, bold=bool(ink or style.bold))


def _color(color: Color | None, look: Look) -> str | None:
    if not color or color.is_default:
        return None
    if color.number is None or color.number >= 16:
        return color.get_truecolor().hex
    own = look.palette
    return (own.faint, own.alarm, own.prize, own.goal, own.accent, own.glow, own.key, own.text)[color.number % 8]
