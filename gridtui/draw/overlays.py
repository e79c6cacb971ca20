"""What is laid over painted cells: joined walls, the route, a flash, the agent and the cursor."""

from collections.abc import Mapping
from itertools import product

from rich.style import Style

from gridtui.draw.cell import Box, CellPainter
from gridtui.draw.look import blend
from gridtui.draw.scene import Flash
from gridtui.draw.sprites import Sprite
from gridtui.world.mdp import FELL, HURT, LOST, WON
from gridtui.world.tiles import describe_reward

_CRIES = {FELL: "FELL", LOST: "LOST", HURT: "OUCH", WON: "GOAL"}


def join_walls(painter: CellPainter, walls: Mapping[tuple[int, int], Box]) -> None:
    """Fills the gutters between walls, which are keyed by row and column, so that they read as one."""
    if not (painter.layout.gap and painter.look.blocks):
        return
    for (row, column), box in walls.items():
        left, above = (row, column - 1) in walls, (row - 1, column) in walls
        solid, lower_half = painter.look.style(None, box.paper), painter.look.style(box.paper, painter.palette.page)
        if left:
            painter.canvas.fill(box.x - 1, box.y, 1, painter.height, " ", solid)
            enclosed = above and (row - 1, column - 1) in walls
            painter.canvas.put(box.x - 1, box.y - 1, " " if enclosed else "▄", solid if enclosed else lower_half)
        if above:
            painter.canvas.put(box.x, box.y - 1, " " * painter.width, solid)


def join_route(painter: CellPainter, boxes: Mapping[int, Box]) -> None:
    """Draws the route as one line from arrow to arrow, where cells hold no numbers."""
    if painter.numbers or not painter.gutter:
        return
    style, half = painter.route_style, len(painter.padded("→")) // 2
    for cell, (_, reached) in painter.scene.route.items():
        if cell in boxes and reached in boxes:
            (left, top), (right, bottom) = sorted(
                (boxes[each].x + painter.centre, boxes[each].y + painter.middle) for each in (cell, reached)
            )
            if top == bottom:
                painter.canvas.fill(left + half + 1, top, right - left - 2 * half - 1, 1, " ", style)
            elif left == right:
                painter.canvas.fill(left - half, top + 1, 2 * half + 1, bottom - top - 1, " ", style)


def draw_trail(painter: CellPainter, boxes: Mapping[int, Box]) -> None:
    """Leaves a fading footprint in a free corner of each cell that the agent has just been in."""
    for age, cell in enumerate(reversed(painter.scene.trail)):
        if (box := boxes.get(cell)) and not box.solid and cell != painter.scene.agent:
            ink = blend(painter.palette.agent, box.paper, min(0.1 + age * 0.09, 0.7))
            painter.if_blank(
                box.x + (painter.width - 1) * (painter.height > 1), box.y, "•", painter.look.style(ink, box.paper)
            )


def draw_glow(painter: CellPainter, box: Box, strength: float) -> None:
    """Lights up the edge of a cell whose value a trace or a plan has just touched."""
    color = blend(painter.palette.page, painter.palette.glow, 0.3 + 0.7 * strength)
    if painter.layout.gap and painter.look.blocks:
        painter.edge(box, color)
    elif painter.gutter and painter.look.blocks:  # a bar between two cells would look like a wall
        painter.if_blank(box.x - 1, box.y, "*", painter.look.chip(color))
    else:
        painter.if_blank(
            box.x + (painter.width - 1) * (painter.height > 1), box.y, "*", painter.look.style(color, box.paper)
        )


def draw_flash(painter: CellPainter, box: Box, flash: Flash, color: str) -> None:
    """Rings the cell where something just happened and, if it is solid, writes in it what that was."""
    if box.solid:
        painter.canvas.fill(box.x, box.y, painter.width, painter.height, " ", painter.look.chip(color))
        if painter.layout.gap and painter.look.blocks:
            painter.canvas.put(box.x, box.y - 1, "▄" * painter.width, painter.look.style(color, painter.palette.page))
        cry = "CAUGHT" if flash.caught and flash.event == LOST else _CRIES.get(flash.event, "")
        cry = "END" if cry == "LOST" and flash.reward >= 0 else cry
        if flash.cell != painter.scene.agent:
            painter.text(box, painter.middle, cry if len(cry) <= painter.width else "!", painter.look.chip(color))
        if painter.height > 1:
            text = cry if flash.cell == painter.scene.agent else describe_reward((flash.reward,))
            painter.text(box, painter.middle + 1, text if len(text) <= painter.width else "", painter.look.chip(color))
    _ring(painter, box, color)


def draw_agent(painter: CellPainter, box: Box, ring: str | None) -> None:
    """Draws the agent as a sprite or, where that would cover numbers, as an @ with a ring round its cell."""
    color = ring or painter.palette.agent
    if not (painter.numbers or box.solid) and painter.sprite(box, Sprite("agent", painter.palette.agent, "@")):
        return
    _ring(painter, box, color)
    if not painter.gutter:
        painter.canvas.put(box.x, box.y, " @ "[: painter.width], painter.look.chip(color))
    elif box.solid and painter.height == 1:
        painter.canvas.put(box.x, box.y, "@", painter.look.chip(painter.palette.agent))
    else:
        painter.at_centre(box, painter.padded("@"), painter.look.chip(painter.palette.agent))


def draw_correction(painter: CellPainter, box: Box, better: int) -> None:
    """Marks a cell where a move was a mistake, with the arrow that would have been better."""
    style, arrow = painter.look.chip(painter.palette.accent), painter.arrows[better]
    painter.at_centre(box, painter.padded(arrow), style)
    if painter.height > 1 and painter.width >= 6:
        painter.text(
            box, painter.middle + 1, "better", painter.look.style(painter.palette.accent, box.paper, bold=True)
        )


def draw_cursor(painter: CellPainter, box: Box) -> None:
    """Marks the cell under the cursor with brackets or, where there is no gutter, with colour."""
    style = painter.look.chip(painter.palette.accent)
    if painter.gutter:
        _ring(painter, box, painter.palette.accent)
        painter.canvas.put(box.x - 1, box.y + painter.middle, "[", style)
        painter.canvas.put(box.x + painter.width, box.y + painter.middle, "]", style)
    else:
        painter.canvas.put(box.x, box.y, painter.canvas.chars[box.y][box.x : box.x + painter.width], style)


def _ring(painter: CellPainter, box: Box, color: str) -> None:
    """Paint the gutter round a cell."""
    canvas, look, layout = painter.canvas, painter.look, painter.layout
    if not painter.gutter or look.colorless:
        return
    solid, half = look.style(color, color), layout.gap and look.blocks
    for x in box.x - 1, box.x + painter.width:
        canvas.fill(x, box.y - layout.gap, 1, layout.height + (layout.gap and not half), " ", solid)
    rows = [y for y in (box.y - 1, box.y + painter.height) if layout.gap and 0 <= y < canvas.height]
    for y, x in product(rows, range(max(box.x - 1, 0), min(box.x + painter.width + 1, canvas.width))):
        char, style = canvas.chars[y][x], canvas.styles[y][x]
        below = style.color if char == "▄" else None
        if half and (below or y > box.y):
            canvas.put(x, y, "▀", look.style(color, below.name if below else look.palette.page))
        elif char in " ▀":
            canvas.put(x, y, char, solid if char == " " else style + Style(color=color))
