"""One cell of the board: its tile, its arrows and its numbers."""

from typing import NamedTuple

from rich.style import Style

from gridtui.draw.canvas import Canvas, compact
from gridtui.draw.layout import Detail, Layout
from gridtui.draw.look import ARROWS, blend, ink_on
from gridtui.draw.scene import Scene
from gridtui.draw.tiles import TileLook
from gridtui.world.level import DIRECTIONS
from gridtui.world.mdp import ROUNDING

# Where there is room for one character, a tie is a line toward each of its directions.
_TIES = {
    "↑→": "└",
    "→↓": "┌",
    "↓←": "┐",
    "↑←": "┘",
    "↑↓": "↕",
    "→←": "↔",
    "↑→↓": "├",
    "→↓←": "┬",
    "↑↓←": "┤",
    "↑→←": "┴",
    "↑→↓←": "┼",
}


class CellFacts(NamedTuple):
    """A cell's facts are its numbers, and whether it is marked as wrong or as glowing."""

    q: list[float]
    known: list[bool]
    best: list[bool]
    value: float
    error: float
    wrong: bool
    lit: bool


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
        self.centre = 0 if self.numbers and self.height == 1 else self.width // 2
        self.centre += self.numbers and self.height == 1  # after the badge
        self.checked = layout.rank == (Detail.VALUES, True) and not layout.gap and self.look.colors == "many"
        """Cells touch, as on a chessboard."""
        self.route_style = self.look.chip(scene.route_color or self.palette.route)
        self.trail = {cell: len(scene.trail) - age for age, cell in enumerate(scene.trail)}

    def paint(
        self, x: int, y: int, cell: int, tile: TileLook, paper: str, facts: CellFacts | None, *, odd: bool
    ) -> Box:
        """Paints a cell with its corner at a point, and gives its box. `odd` is its colour on a chessboard."""
        seen, layout = self.scene.seen, self.layout
        hidden = seen is not None and cell not in seen
        solid = tile.solid and not hidden
        if hidden:
            paper = blend(self.palette.page, self.palette.floor, 0.4)
        elif solid and tile.color and not (tile.small and self.width > 3):
            paper = tile.color
        elif tile.color and not solid and self.look.colors == "many":
            paper = blend(paper, tile.color, 0.7 if tile.caption else 0.3 * (not facts))
        if odd and not layout.gap and self.look.colors == "many" and (tile.glyph or not solid):
            paper = blend(paper, self.palette.page, 0.16)  # with no gap between rows, a faint check tells them apart
        box = Box(x + self.gutter, y + layout.gap, paper, solid)
        left = int(self.checked)
        self.canvas.fill(box.x - left, box.y, self.width + left, self.height, " ", self.look.style(None, paper))
        if layout.gap and self.look.blocks:
            self.canvas.put(box.x, y, "▄" * self.width, self.look.style(paper, self.palette.page))
        if hidden:
            self.text(box, self.middle, "?", self.look.style(self.palette.faint, paper))
        elif solid:
            self._solid(box, tile)
        else:
            if facts:
                self._facts(box, cell, facts)
            elif seen and (paid := seen[cell]) is not None:
                self.text(box, self.height - 1, compact(paid, self.width), self._ink(paper))
            elif self.look.colorless and not self.gutter:
                self.text(box, 0, "·", self._ink(paper))
            self._marks(box, cell, tile, facts)
        return box

    def _ink(self, paper: str, fade: float = 0.0, *, bold: bool = False) -> Style:
        return self.look.style(blend(ink_on(paper), paper, fade), paper, bold=bold)

    def text(self, box: Box, row: int, text: str, style: Style) -> None:
        """Puts text in the middle of one row of a box, cut to the box's width."""
        self.canvas.put(
            box.x + max(self.width - len(text) + (not self.gutter), 0) // 2, box.y + row, text[: self.width], style
        )

    def at_centre(self, box: Box, text: str, style: Style) -> None:
        """Puts text where a cell's arrow goes."""
        self.canvas.put(box.x + max(self.centre - len(text) // 2, 0), box.y + self.middle, text, style)

    def padded(self, text: str) -> str:
        """Gives a single character a space on each side, if the cell has room for that."""
        roomy = (
            self.width >= 5
            and not (self.numbers and self.height == 1)
            and (self.layout.detail < Detail.Q or self.width > 12)
        )
        return f" {text} " if roomy and len(text) == 1 else text

    def _solid(self, box: Box, tile: TileLook) -> None:
        if not tile.glyph:
            if self.look.colorless:
                self.canvas.fill(box.x, box.y, self.width, self.height, "▒", self.look.style())
            return
        if tile.small and self.width > 3:
            fade = 0.3
            self.text(box, self.middle, f" {tile.glyph} ", self.look.chip(tile.color or self.palette.goal))
        else:
            fade = 0.35 if box.paper != self.palette.goal and tile.glyph in "▼●" else 0.0
            self.text(box, self.middle, tile.glyph, self._ink(box.paper, fade, bold=True))
        if self.height > 1 and len(tile.caption) <= self.width:
            self.text(box, self.middle + 1, tile.caption, self._ink(box.paper, fade))

    def _facts(self, box: Box, cell: int, facts: CellFacts) -> None:
        scene, paper = self.scene, box.paper
        if facts.value != facts.value:
            self.at_centre(box, scene.empty, self._ink(paper, 0.6))
            return
        if scene.view == "visits":
            if self.numbers:
                self.text(box, self.height // 2, compact(facts.value, min(self.width, 5)), self._ink(paper))
            return
        # An arrow that only points at something untried is a guess, and is drawn as faintly as one.
        sure = any(best and known for best, known in zip(facts.best, facts.known, strict=True))
        arrows = "".join(arrow for arrow, best in zip(self.arrows, facts.best, strict=True) if best)
        in_line = self.layout.detail == Detail.Q or (self.numbers and self.height == 1) or not self.gutter
        if len(arrows) > (1 if in_line else self.width - 2):
            arrows = _TIES.get(arrows, "*")
        ink = self._ink(paper, 0.0 if sure else 0.4, bold=sure)
        if facts.wrong:
            self.at_centre(box, arrows + "✗" * (not in_line), self.look.chip(self.palette.alarm))
        else:
            self.at_centre(box, arrows, ink)
        updated = scene.updated[1] if scene.updated and scene.updated[0] == cell else None
        if self.layout.detail == Detail.Q:
            self._q_values(box, facts, updated)
        elif self.numbers:
            self._value(box, facts, ink if not sure else self._ink(paper), updated is not None)

    def _value(self, box: Box, facts: CellFacts, ink: Style, updated: bool) -> None:
        room = min(self.width - 3 * (self.height == 1), 6)
        tiny = abs(facts.value) < 5e-4 and self.height > 1
        texts = [compact(facts.value, min(self.width, 7) if tiny else min(room, 5))]
        if self.scene.truth:
            slight = abs(facts.error) < 0.005 * min(abs(facts.value), 1)
            size = "~0" if slight else compact(abs(facts.error), min(room - 1, 4))
            size = "0" if abs(facts.error) <= ROUNDING * abs(facts.value) else size
            texts.append(size if size in ("0", "~0") else "+-"[facts.error < 0] + size)
        if self.height == 1:
            self.canvas.put(
                box.x + self.width - len(texts[-1]), box.y, texts[-1], self._highlight() if updated else ink
            )
            return
        texts = texts[-(self.height - 1) :]
        rows = (
            range(self.middle + 1, self.middle + 1 + len(texts)) if self.height - self.middle > len(texts) else (0, 2)
        )
        for row, text in zip(rows, texts, strict=True):
            self.text(box, row, text, self._highlight() if updated and text is texts[0] else ink)

    def _highlight(self) -> Style:
        return self.look.chip(blend(self.palette.route, "#ffffff", 0.55))

    def _q_values(self, box: Box, facts: CellFacts, updated: int | None) -> None:
        level, paper = self.scene.level, box.paper
        margin = int(self.width >= 15)
        room = min((self.width - 3) // 2 - margin if level.moves < 8 else (self.width - 2) // 3, 5)
        for action, name in enumerate(level.actions):
            value = facts.q[action]
            if value != value:
                continue
            text = compact(value, room) if facts.known[action] else "·"
            best = facts.best[action] and facts.known[action]
            style = self._highlight() if action == updated else self._ink(paper, 0.0 if best else 0.33, bold=best)
            down, right = DIRECTIONS[name]
            row = self.middle + down * max(self.middle, 1)
            if name == "stay":
                self.text(box, self.height - 1, f"{ARROWS[name]} {text}", style)
            elif right:
                inset = max(room - len(text), 0) // 2 + margin * (level.moves < 8)
                x = box.x + (inset if right < 0 else self.width - len(text) - inset)
                self.canvas.put(x, box.y + row, text, style)
            else:
                self.text(box, row, text, style)

    def _marks(self, box: Box, cell: int, tile: TileLook, facts: CellFacts | None) -> None:
        """A badge for the tile in one corner, and a footprint or a spark in the other."""
        crowded = self.layout.detail == Detail.Q and self.scene.level.moves == 8
        top = box.y + self.middle - 1 if self.height > 4 and crowded else box.y - (crowded and self.layout.gap)
        if cell in self.scene.route:
            self.at_centre(box, self.padded(self.arrows[self.scene.route[cell][0]]), self.route_style)
        if tile.glyph and not (crowded and top == box.y):
            style = self.look.chip(tile.color) if tile.color else self._ink(box.paper, 0.15, bold=tile.glyph.isalpha())
            if facts or self.scene.route or self.scene.seen is not None:
                self.canvas.put(box.x, top, tile.glyph[: max(min(self.centre - 1, 3), 1)], style)
            else:
                self.text(box, self.middle, tile.glyph, style if not tile.color else self._ink(box.paper, bold=True))
        if cell in self.trail:
            age = self.trail[cell]
            style = self.look.style(blend(self.palette.agent, box.paper, min(age * 0.09, 0.7)), box.paper)
            if self.height > 1 and not (crowded and top == box.y):
                self.canvas.put(box.x + self.width - 1, top, "●" if age <= 3 else "•", style)
            elif not tile.glyph:
                self.canvas.put(box.x, box.y, "•", style)
        elif facts and facts.lit and self.look.colorless and not crowded and not (tile.glyph and self.height == 1):
            self.canvas.put(box.x + (self.width - 1) * (self.height > 1), box.y, "*", self.look.style())
