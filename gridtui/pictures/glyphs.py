"""The characters that a terminal draws as shapes which fill their cell. A font would leave gaps between them."""

from functools import cache
from typing import NamedTuple

from rich.style import Style


class Rectangle(NamedTuple):
    """A rectangle is part of a cell, in shares of its width and height."""

    left: float
    top: float
    right: float
    bottom: float


_BRAILLE = (0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)
_ACROSS, _DOWN = Rectangle(0, 0.48, 1, 0.53), Rectangle(0.45, 0, 0.55, 1)
_OTHERS = {
    "▀": [Rectangle(0, 0, 1, 0.5)],
    "▐": [Rectangle(0.5, 0, 1, 1)],
    "─": [_ACROSS],
    "━": [Rectangle(0, 0.43, 1, 0.58)],
    "│": [_DOWN],
    "└": [_DOWN._replace(bottom=0.53), _ACROSS._replace(left=0.45)],
}


@cache
def rectangles(char: str) -> list[Rectangle]:
    """Gives the shapes of a block, a line or some braille dots, and none for any other character."""
    code = ord(char) if len(char) == 1 else 0
    if "▁" <= char <= "█" and code:
        return [Rectangle(0, 1 - (code - ord("▀")) / 8, 1, 1)]
    if 0x2800 <= code <= 0x28FF:
        dots = (dot for bit, dot in enumerate(_BRAILLE) if code >> bit & 1)
        return [Rectangle(x / 2 + 0.08, y / 4 + 0.04, x / 2 + 0.42, y / 4 + 0.21) for x, y in dots]
    return _OTHERS.get(char, [])


@cache
def ink_and_paper(style: Style) -> tuple[str, str]:
    """Gives a style's two colours, as #rrggbb."""
    ink = style.color.get_truecolor().hex if style.color else "#000000"
    return ink, style.bgcolor.get_truecolor().hex if style.bgcolor else "#ffffff"
