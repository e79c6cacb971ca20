"""The board: a heat map of cells with as much written in each as there is room for."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.style import Style

from gridtui.draw import overlays
from gridtui.draw.canvas import Canvas, compact
from gridtui.draw.cell import Box, CellPainter
from gridtui.draw.halves import paint_halves
from gridtui.draw.layout import Detail, Layout, fit
from gridtui.draw.look import RAMP_STEPS, Look, blend
from gridtui.draw.scene import Reading, Scene
from gridtui.draw.tiles import TileLook, tile_look
from gridtui.draw.values import CellFacts, ValueWriter
from gridtui.world.level import Cell
from gridtui.world.mdp import COLLECTED, JUMPED, ROUNDING, WON, Bools, Floats, Ints, row_max

_EARNED, _FADES = (0.75, 0.5, 0.25), (0.0, 0.45, 0.65, 0.8)
"""A value that rests on less experience than each of these shares fades further into the floor."""


class Placement(NamedTuple):
    """A placement is where a board was drawn, so that a click can be turned into a cell."""

    layout: Layout
    x: int
    y: int
    rows: range
    columns: range

    def cell_at(self, x: int, y: int) -> Cell | None:
        """Gives the row and column of the cell at a point on the canvas, or None if the point is off the board."""
        if self.layout.detail == Detail.PIXELS:
            row, column = (y - self.y) * self.layout.height, x - self.x
        else:
            row, column = (y - self.y) // self.layout.height, (x - self.x) // self.layout.width
        if 0 <= row < len(self.rows) and 0 <= column < len(self.columns):
            return self.rows[row], self.columns[column]
        return None

    def moved(self, x: int, y: int) -> Placement:
        """Gives the placement shifted by `x` and `y`, as when its canvas is pasted into another."""
        return self._replace(x=self.x + x, y=self.y + y)


def most_detail(scene: Scene) -> Detail:
    """Gives the most detail that a scene's cells can use, however much room there is."""
    return Detail.Q if scene.view == "q" and scene.read and not scene.truth else Detail.VALUES


def draw_board(canvas: Canvas, scene: Scene, last: Placement | None = None, layout: Layout | None = None) -> Placement:
    """Draws a scene in the middle of the canvas. A map that does not fit scrolls on from where it `last` was."""
    shape = scene.grid.shape[0], scene.grid.shape[1]
    layout = layout or fit(
        scene.level, shape, canvas.width, canvas.height, most_detail(scene), blocks=canvas.look.blocks
    )
    pixels = layout.detail == Detail.PIXELS
    room = (
        (canvas.height * layout.height, canvas.width)
        if pixels
        else (canvas.height // layout.height, canvas.width // layout.width)
    )
    focus = next((divmod(cell, shape[1]) for cell in (scene.cursor, scene.agent) if cell is not None), (None, None))
    rows = _window(shape[0], room[0], focus[0], last.rows.start if last else 0)
    columns = _window(shape[1], room[1], focus[1], last.columns.start if last else 0)
    width, height = layout.size((len(rows), len(columns)))
    place = Placement(layout, max(canvas.width - width, 0) // 2, max(canvas.height - height, 0) // 2, rows, columns)
    if rows and columns:
        shown = _Shown.of(scene, canvas.look, place)
        (_draw_pixels if pixels else _draw_cells)(canvas, scene, shown, place)
    return place


def _window(size: int, room: int, focus: int | None, start: int) -> range:
    """It stays put until the focus nears its edge, so that the map does not shake with every step."""
    margin = min(room // 6, 4)
    if focus is not None and not start + margin <= focus < start + room - margin:
        start = focus - room // 2
    start = max(min(start, size - room), 0)
    return range(start, min(start + room, size))


@dataclass
class _Shown:
    """The cells in view, row by row."""

    cells: Ints
    kinds: Ints
    tiles: list[TileLook]
    reading: Reading | None
    heat: Ints
    """The place in `heat_colors`, or -1."""
    error: Floats
    wrong: Bools
    glow: Floats

    @classmethod
    def of(cls, scene: Scene, look: Look, place: Placement) -> _Shown:
        """Gathers the tiles, numbers, heat and glow of the cells that are in view."""
        cells = (np.array(place.rows)[:, None] * scene.grid.shape[1] + np.array(place.columns)).ravel()
        reading = scene.read(cells) if scene.read else None
        heat, error, wrong = np.full(len(cells), -1), np.full(len(cells), np.nan), np.zeros(len(cells), np.bool_)
        if reading and scene.scale:
            heat = heat_of(reading.value, scene.scale, logarithmic=scene.view == "visits")
            if reading.earned is not None:
                heat += (heat >= 0) * RAMP_STEPS * np.digitize(reading.earned, _EARNED, right=True)
        if reading and scene.truth and scene.truth.read:
            gap = reading.value - scene.truth.read(cells).value
            error = error if reading.only_chances else gap
            if scene.truth.lossless:
                wrong = row_max(reading.best & ~scene.truth.lossless(cells)) & ~np.isnan(gap)
        glow = np.zeros(len(cells))
        if scene.glow:
            index = np.searchsorted(cells, scene.glow[0]).clip(max=len(cells) - 1)
            in_view = cells[index] == scene.glow[0]
            np.maximum.at(glow, index[in_view], scene.glow[1][in_view])
        tiles = [tile_look(tile, scene.level, look) for tile in scene.tiles]
        kinds = scene.grid.ravel()[cells].astype(np.int64)
        return cls(cells, kinds, tiles, reading, heat, error, wrong, np.ceil(glow * 8 - 0.2) / 8)


def heat_of(values: Floats, scale: tuple[float, float], *, logarithmic: bool = False) -> Ints:
    """Gives each value's step on the heat ramp, which runs from the scale's low end to its high one. NaN gets -1."""
    low, high = scale
    if logarithmic:
        values, low, high = np.log1p(values), np.log1p(low), np.log1p(high)
    share = (values - low) / (high - low) if high - low > ROUNDING * abs(high) else values * 0 + 0.5
    return np.asarray(np.nan_to_num((share * RAMP_STEPS).clip(0, RAMP_STEPS - 1), nan=-1), np.int64)


@lru_cache(maxsize=8)
def heat_colors(look: Look, dim: float = 0.0) -> tuple[str, ...]:
    """Gives the heat ramp, and then the same ramp faded further and further for values that are barely explored."""
    floor = look.palette.floor
    if look.colors != "many":
        return tuple(floor if fade > 0.5 else color for fade in _FADES for color in look.ramp)
    return tuple(blend(color, floor, 1 - (1 - fade) * (1 - dim)) for fade in _FADES for color in look.ramp)


def flash_color(event: int, look: Look) -> str:
    """Gives the colour in which an event flashes."""
    palette = look.palette
    return {WON: palette.goal, COLLECTED: palette.prize, JUMPED: palette.glow}.get(event, palette.alarm)


def _draw_cells(canvas: Canvas, scene: Scene, shown: _Shown, place: Placement) -> None:
    look, layout, reading = canvas.look, place.layout, shown.reading
    painter, columns = CellPainter(canvas, scene, layout), len(place.columns)
    writer = ValueWriter(painter, reading, shown.error) if reading else None
    colors = *heat_colors(look, 0.55 * (scene.view == "route")), None
    boxes, walls = {}, {}
    stamps: dict[tuple[int, bool], tuple[list[str], list[Style]]] = {}
    parts = (*reading[:4], shown.error, shown.wrong) if reading else ()
    numbers = list(zip(*(part.tolist() for part in parts), strict=True))
    listed = shown.cells, shown.kinds, shown.heat, _likeness(scene, shown, place)
    for index, (cell, kind, heat, likeness) in enumerate(zip(*(each.tolist() for each in listed), strict=True)):
        row, column = divmod(index, columns)
        x, y, odd = place.x + column * layout.width, place.y + row * layout.height, (row + column) % 2 == 1
        span, tile = slice(x, x + layout.width), shown.tiles[kind]
        if (likeness, odd) in stamps:
            canvas.chars[y][span], canvas.styles[y][span] = stamps[likeness, odd]
            continue
        if scene.seen is not None and cell not in scene.seen:
            boxes[cell] = painter.paint_fog(x, y, odd=odd)
            continue
        boxes[cell] = box = painter.paint(x, y, tile, colors[heat], odd=odd)
        if not tile.solid:
            if writer:
                writer.write(box, cell, CellFacts._make(numbers[index]))
            _mark(painter, box, cell, tile, valued=heat >= 0)
        elif not tile.glyph:
            walls[row, column] = box
        if likeness >= 0:
            stamps[likeness, odd] = canvas.chars[y][span], canvas.styles[y][span]
    overlays.join_walls(painter, walls)
    if look.colorless and layout.detail >= Detail.VALUES:
        _rule(canvas, place)
    overlays.join_route(painter, boxes)
    overlays.draw_trail(painter, boxes)
    for cell, glow in zip(shown.cells[shown.glow > 0].tolist(), shown.glow[shown.glow > 0].tolist(), strict=True):
        overlays.draw_glow(painter, boxes[cell], glow)
    ring = None
    if scene.flash and scene.flash.cell in boxes:
        color = flash_color(scene.flash.event, look)
        overlays.draw_flash(painter, boxes[scene.flash.cell], scene.flash, color)
        ring = color if scene.flash.cell == scene.agent else ring
    if scene.agent in boxes:
        overlays.draw_agent(painter, boxes[scene.agent], ring)
    for cell in scene.corrections.keys() & boxes.keys():
        overlays.draw_correction(painter, boxes[cell], scene.corrections[cell])
    if scene.cursor in boxes:
        overlays.draw_cursor(painter, boxes[scene.cursor])


def _mark(painter: CellPainter, box: Box, cell: int, tile: TileLook, *, valued: bool) -> None:
    """Adds the route's arrow, the tile's glyph and, in fog, what the cell paid."""
    scene = painter.scene
    if cell in scene.route:
        painter.at_centre(box, painter.padded(painter.arrows[scene.route[cell][0]]), painter.route_style)
    paid = scene.seen.get(cell) if scene.seen and not valued and painter.height > 1 else None
    if tile.glyph:
        painter.label(box, tile, aside=valued or cell in scene.route or bool(scene.read and scene.empty))
    if paid is not None and cell != scene.agent:
        painter.text(box, painter.middle + 1, compact(paid, painter.width), painter.ink(box.paper, 0.3))


def _likeness(scene: Scene, shown: _Shown, place: Placement) -> Ints:
    """Small cells come in thousands, but few looks. Those with the same number look alike; -1 is like no other."""
    if place.layout.detail > Detail.ARROWS or scene.seen is not None:
        return np.full(len(shown.cells), -1)
    likeness = shown.kinds * (len(_FADES) * RAMP_STEPS + 1) + shown.heat + 1
    if reading := shown.reading:
        for mark in *reading.best.T, *np.isnan(reading.q).T, (reading.best & reading.known).any(axis=1), shown.wrong:
            likeness = 2 * likeness + mark
    singled_out = scene.agent, scene.cursor, scene.flash and scene.flash.cell
    marked = [*scene.route, *scene.corrections, *scene.trail, *(cell for cell in singled_out if cell is not None)]
    return np.where(np.isin(shown.cells, marked) | (shown.glow > 0), -1, likeness)


def _rule(canvas: Canvas, place: Placement) -> None:
    """With no colour to tell the cells apart, lines do."""
    layout, style = place.layout, canvas.look.style()
    width, height = layout.size((len(place.rows), len(place.columns)))
    across = (("┼" + "─" * (layout.width - 1)) * len(place.columns)) + "┼"
    for x in range(place.x, place.x + width, layout.width):
        canvas.fill(x, place.y, 1, height, "│", style)
    for y in range(place.y, place.y + height, layout.height) if layout.gap else ():
        canvas.put(place.x, y, across, style)


def _draw_pixels(canvas: Canvas, scene: Scene, shown: _Shown, place: Placement) -> None:
    look, palette = canvas.look, canvas.look.palette
    colors, floor = [*heat_colors(look), palette.floor], len(heat_colors(look))
    colors += [tile.color or palette.floor for tile in shown.tiles]
    chars = [*("-:=+%"[step % RAMP_STEPS * 5 // RAMP_STEPS] for step in range(floor)), " "]
    chars += [tile.glyph[:1] or "#" for tile in shown.tiles]
    own = np.array([tile.solid or tile.color is not None for tile in shown.tiles])[shown.kinds]
    paint = np.where(own, floor + 1 + shown.kinds, np.where(shown.heat < 0, floor, shown.heat))

    def mark(where: Bools, color: str, char: str) -> None:
        colors.append(color)
        chars.append(char)
        paint[where] = len(colors) - 1

    mark(shown.glow > 0.2, palette.glow, "*")
    mark(shown.wrong | np.isin(shown.cells, list(scene.corrections)), palette.alarm, "x")
    mark(np.isin(shown.cells, list(scene.route)), scene.route_color or palette.route, "o")
    if scene.seen is not None:
        mark(~np.isin(shown.cells, list(scene.seen)), palette.panel, "?")
    mark(np.isin(shown.cells, scene.trail), blend(palette.agent, palette.floor, 0.45), "•")
    if scene.flash:
        mark(shown.cells == scene.flash.cell, flash_color(scene.flash.event, look), "!")
    mark(shown.cells == (-1 if scene.agent is None else scene.agent), palette.agent, "@")
    mark(shown.cells == (-1 if scene.cursor is None else scene.cursor), palette.accent, "+")
    mark(np.zeros(len(paint), np.bool_), palette.page, " ")

    paint = paint.reshape(len(place.rows), -1)
    if place.layout.height == 2:
        paint = np.vstack([paint, np.full((len(paint) % 2, paint.shape[1]), len(colors) - 1)])
        paint_halves(canvas, place.x, place.y, paint, colors)
        return
    codes, which = np.unique(paint, return_inverse=True)

    def pixel(code: int) -> tuple[str, Style]:
        if look.colorless:  # only the agent and the cursor stand out
            return chars[code], look.chip(colors[code]) if code >= len(colors) - 3 else look.style()
        return chars[code] if code > floor else " ", look.chip(colors[code])

    span, looks = slice(place.x, place.x + paint.shape[1]), np.array(list(map(pixel, codes.tolist())), object)
    for y, row in enumerate(which, place.y):
        canvas.chars[y][span], canvas.styles[y][span] = looks[row].T.tolist()
