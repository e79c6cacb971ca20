"""One cell of the board: its ground, whatever stands on it, and the marks round its values."""

from typing import NamedTuple

from rich.style import Style

from gridtui.draw.canvas import Canvas
from gridtui.draw.layout import Detail, Layout
from gridtui.draw.look import ARROWS, blend, ink_on
from gridtui.draw.scene import Scene
from gridtui.draw.sprites import Sprite, draw_sprite, largest
from gridtui.draw.tiles import TileLook


class Box(NamedTuple):
    """A box is the inside of a cell on the canvas."""

    x: int
    y: int
    paper: str
    solid: bool


class CellPainter:
    """A cell painter draws the cells of one scene, in one layout, on a canvas."""

    def __init__(self, canvas: Canvas, scene: Scene, layout: Layout) -> None:
        self.canvas, self.scene, self.layout, self.look = canvas, scene, layout, canvas.look
        self.palette = self.look.palette
        self.gutter = int(layout.detail > Detail.ARROWS)
        self.width, self.height = layout.width - self.gutter, layout.height - layout.gap
        self.arrows = [ARROWS[action] for action in scene.level.actions]
        self.numbers = scene.read is not None and scene.view != "route" and layout.detail > Detail.ARROWS
        rows = self.height - (scene.level.stay and layout.detail == Detail.Q)
        self.middle = (rows - 1) // 2
        self.centre = 1 if self.numbers and self.height == 1 else self.width // 2
        self.checked = layout.rank == (Detail.VALUES, True) and not layout.gap and self.look.colors == "many"
        """Cells touch, as on a chessboard."""
        self.route_style = self.look.chip(scene.route_color or self.palette.route)

    def paint(self, x: int, y: int, tile: TileLook, heat: str | None, *, odd: bool) -> Box:
        """Paints a cell with its corner at a point, in the colour of its value if it has one, and gives its box.

        `odd` is its colour on a chessboard.
        """
        ground, paper = tile.beneath or tile, heat or self.palette.floor
        if ground.color and ground.solid:
            paper = blend(paper, ground.color, 0.22) if self._has_room(ground) else ground.color
        elif ground.color and not heat and self.look.colors == "many":
            paper = blend(paper, ground.color, 0.7 if ground.caption or ground.color == self.palette.ice else 0.35)
        if tile.solid and tile.color and self.width <= 3:
            paper = tile.color
        box = self._fill(x, y, paper, tile.solid, odd=odd and (bool(tile.glyph) or not tile.solid))
        if ground.color and not ground.solid and (heat or self.look.colors == "256"):
            self.edge(box, ground.color)
        if tile.solid:
            self._solid(box, tile)
        elif self.look.colorless and not self.gutter and not heat:
            self.text(box, 0, "·", self.ink(paper))
        return box

    def paint_fog(self, x: int, y: int, *, odd: bool) -> Box:
        """Paints a cell that has not been seen."""
        box = self._fill(x, y, blend(self.palette.page, self.palette.floor, 0.4), solid=False, odd=odd)
        self.text(box, self.middle, "?", self.look.style(self.palette.faint, box.paper))
        return box

    def label(self, box: Box, tile: TileLook, *, aside: bool) -> None:
        """Writes the glyph of a tile that can be stood on, in the middle or, if values need that room, `aside`."""
        style = self.look.chip(tile.color) if tile.color else self.ink(box.paper, 0.15, bold=tile.glyph.isalpha())
        if (
            aside
            and tile.caption
            and self.middle
            and self.layout.detail < Detail.Q
            and len(tile.caption) + 3 < self.width
        ):
            self.canvas.put(box.x, box.y, f"{tile.glyph} {tile.caption}".center(self.width), style)
        elif aside:
            self.if_blank(box.x, box.y, tile.glyph[: max(min(self.centre - 2, 3), 1)], style)
        else:
            self.text(box, self.middle, tile.glyph, self.ink(box.paper, bold=True) if tile.color else style)
            if self.height > 1 and len(tile.caption) <= self.width:
                self.text(box, self.middle + 1, tile.caption, self.ink(box.paper, 0.2))

    def edge(self, box: Box, color: str) -> None:
        """Colours the edge of a cell, which leaves its value's own colour as it is."""
        style = self.look.style(color, self.palette.page)
        if self.layout.gap and self.look.blocks:
            self.canvas.put(box.x, box.y - 1, "▄" * self.width, style)
        elif self.gutter and self.look.blocks:
            self.canvas.fill(box.x - 1, box.y, 1, self.height, "▐", style)

    def sprite(self, box: Box, sprite: Sprite, spare_rows: int = 0) -> bool:
        """Draws a sprite above some rows that are left free, and says whether there was room."""
        return draw_sprite(self.canvas, box.x, box.y, self.width, self.height - spare_rows, sprite, box.paper)

    def ink(self, paper: str, fade: float = 0.0, *, bold: bool = False) -> Style:
        """Gives the style of text that can be read on a colour."""
        return self.look.style(blend(ink_on(paper), paper, fade), paper, bold=bold)

    def text(self, box: Box, row: int, text: str, style: Style) -> int:
        """Puts text in the middle of one row of a box, cut to the box's width, and gives the column after it."""
        x = box.x + max(self.width - len(text) + (not self.gutter), 0) // 2
        self.canvas.put(x, box.y + row, text[: self.width], style)
        return x + len(text)

    def if_blank(self, x: int, y: int, text: str, style: Style) -> None:
        """Puts text at a point, unless that would cover something."""
        if 0 <= y < self.canvas.height and not "".join(self.canvas.chars[y][x : x + len(text)]).strip():
            self.canvas.put(x, y, text, style)

    def at_centre(self, box: Box, text: str, style: Style) -> None:
        """Puts text where a cell's arrow goes."""
        self.canvas.put(box.x + max(self.centre - len(text) // 2, 0), box.y + self.middle, text, style)

    def padded(self, text: str) -> str:
        """Gives a single character a space on each side, if the cell has room for that."""
        roomy = (
            self.width >= 5
            and not (self.numbers and self.height == 1)
            and (self.layout.detail < Detail.Q or self.width > 14)
        )
        return f" {text} " if roomy and len(text) == 1 else text

    def _fill(self, x: int, y: int, paper: str, solid: bool, *, odd: bool) -> Box:
        if odd and not self.layout.gap and self.look.colors == "many":
            paper = blend(paper, self.palette.page, 0.16)  # with no gap between rows, a faint check tells them apart
        box, left = Box(x + self.gutter, y + self.layout.gap, paper, solid), int(self.checked)
        self.canvas.fill(box.x - left, box.y, self.width + left, self.height, " ", self.look.style(None, paper))
        if self.layout.gap and self.look.blocks:
            self.canvas.put(box.x, y, "▄" * self.width, self.look.style(paper, self.palette.page))
        return box

    def _is_captioned(self, tile: TileLook) -> bool:
        return bool(tile.caption) and self.height > 1 and len(tile.caption) <= self.width

    def _has_room(self, tile: TileLook) -> bool:
        """Whether the tile has a sprite that fits above its caption."""
        rows = self.height - self._is_captioned(tile)
        return bool(tile.sprite and self.look.blocks and largest(tile.sprite.name, self.width, rows))

    def _solid(self, box: Box, tile: TileLook) -> None:
        if not tile.glyph:
            if self.look.colorless:
                self.canvas.fill(box.x, box.y, self.width, self.height, "▒", self.look.style())
            return
        captioned = self._is_captioned(tile)
        fade, row = 0.35 if tile.color == self.palette.hazard else 0.0, self.middle + 1
        if tile.sprite and self.sprite(box, tile.sprite, captioned):
            row = self.height - 1
        elif tile.beneath and tile.color and self.width > 3:
            self.text(box, self.middle, f" {tile.glyph} ", self.look.chip(tile.color))
        else:
            self.text(box, self.middle, tile.glyph, self.ink(box.paper, fade, bold=True))
        if captioned:
            self.text(box, row, tile.caption, self.ink(box.paper, fade))
        if tile.beneath and tile.beneath.glyph and not self.look.blocks and self.width > 4:
            self.if_blank(box.x, box.y, tile.beneath.glyph[:1], self.ink(box.paper))
