"""Drawing a sheet: the part of the table that is round the present state, beside that state's picture."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from gridtui.draw.board import heat_of
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.look import Look
from gridtui.draw.sheet_columns import Column, Sheet, action_columns, choice_column, truth_columns, value_column
from gridtui.draw.text_picture import picture_size, text_picture
from gridtui.text import count
from gridtui.world.mdp import Ints
from gridtui.world.world import World

GAP = 1
"""Columns between the picture and the table."""
OVERVIEW = 25
"""The width of the overview, which has a dot of colour for every state."""
FEWEST_ROWS = 5


class SheetLayout(NamedTuple):
    """This says which columns a sheet has room for, and where its picture goes."""

    columns: list[Column]
    beside: int = 0
    """The width that is kept to the left of the table, for the picture and the overview."""
    above: int = 0
    """The rows that are kept above it, if the picture goes there."""

    @property
    def by_action(self) -> bool:
        """Whether there is a number for each action."""
        return _is_by_action(self.columns)


def rows_wanted(world: World) -> int:
    """Gives the rows in which a sheet would show every state, and its picture."""
    return 1 + max(len(world.space), picture_size(world)[1])


def lay_out(sheet: Sheet, width: int, height: int, look: Look) -> SheetLayout:
    """Gives the layout that shows the most. The picture comes before more columns, but not before any at all."""
    (across, down), room = picture_size(sheet.snapshot.world), width - _label_width(sheet)
    choices, picture = _choices(sheet, look), max(across, 11) + GAP
    overview = (OVERVIEW + 2 + GAP) * bool(_overview_rows(sheet, height, look))
    for beside in (picture, 0) if 0 < down <= height else (0,):
        for _, kind in groupby(choices, _is_by_action):
            fitting = [columns for columns in kind if _width(columns) <= room]
            for columns in fitting:
                if (spare := room - _width(columns)) >= beside:
                    return SheetLayout(columns, max(beside, overview * (spare >= overview)))
            if fitting and across <= width and height - down > FEWEST_ROWS:
                return SheetLayout(fitting[0], above=down)
    return SheetLayout(_some(choices[-1], room, sheet))


def _choices(sheet: Sheet, look: Look) -> list[list[Column]]:
    """The sets of columns that would do, with the fullest first."""
    if sheet.view in ("visits", "r-matrix"):
        return [action_columns(sheet, look, 9), action_columns(sheet, look)]
    value, chosen = [value_column(sheet, look)], [choice_column(sheet, look)] * (not sheet.snapshot.algorithm.predicts)
    actions = action_columns(sheet, look) if sheet.view == "q" else []
    if sheet.truth:
        true, *best = truth_columns(sheet, sheet.truth, look)
        return [[*actions, *value, true, *chosen, *best], [*value, true, *chosen, *best], [*value, true, *chosen]]
    full = [[*action_columns(sheet, look, 9), *chosen], [*actions, *chosen], actions] if actions else []
    return [*full, [*value, *chosen]]


def _some(columns: list[Column], room: int, sheet: Sheet) -> list[Column]:
    """As many columns as fit, of which one is that of the last action."""
    step, most = sheet.snapshot.step, max(room // max(column.width for column in columns), 1)
    first = max(int(step.action), 0) // most * most if step and _is_by_action(columns) else 0
    return columns[first : first + most]


def _is_by_action(columns: list[Column]) -> bool:
    return columns[0].action is not None


def _width(columns: list[Column]) -> int:
    return sum(column.width for column in columns)


def _label_width(sheet: Sheet) -> int:
    return max(len(str(len(sheet.snapshot.q) - 1)), 3) + 4


def sheet_width(sheet: Sheet, layout: SheetLayout) -> int:
    """Gives the columns that a sheet takes."""
    picture = picture_size(sheet.snapshot.world)[0] * bool(layout.above)
    return max(layout.beside + _label_width(sheet) + _width(layout.columns), picture)


def draw_sheet(canvas: Canvas, sheet: Sheet, layout: SheetLayout) -> dict[int, int]:
    """Draws a sheet in the middle of a canvas, and gives the state on each row."""
    look, world, left = canvas.look, sheet.snapshot.world, max(canvas.width - sheet_width(sheet, layout), 0) // 2
    if layout.above:
        picture = text_picture(world, sheet.followed, look)
        canvas.paste((canvas.width - picture.width) // 2, 0, picture)
        left = (canvas.width - _label_width(sheet) - _width(layout.columns)) // 2
    elif layout.beside:
        canvas.paste(left, 0, _margin(sheet, layout.beside - GAP, canvas.height, look))
    table = Canvas(canvas.width - left - layout.beside, canvas.height - layout.above, look)
    rows = _draw_table(table, sheet, layout.columns)
    canvas.paste(left + layout.beside, layout.above, table)
    return {y + layout.above: state for y, state in rows.items()}


def _rows(sheet: Sheet, room: int) -> tuple[Ints, int | None]:
    """The states round the one that is followed, and one that was just updated but is not among them."""
    states, update = len(sheet.snapshot.q), sheet.snapshot.update
    if states <= room:
        return np.arange(states), None
    room = max(room - 1, 1)
    first = min(max(sheet.followed - room // 2, 0), states - room)
    apart = update and sheet.view in ("q", "value") and update.state >= 0 and not 0 <= update.state - first < room
    return np.arange(first, first + room), int(update.state) if update and apart else None


def _draw_table(canvas: Canvas, sheet: Sheet, columns: list[Column]) -> dict[int, int]:
    look, label, total = canvas.look, _label_width(sheet), len(sheet.snapshot.q)
    muted, heading = look.style(look.palette.muted), look.style(look.palette.accent, bold=True)
    window, apart = _rows(sheet, canvas.height - 1)
    states = window if apart is None else np.append(window, apart)
    reading, x = sheet.read(states), label
    canvas.write(label - 6, 0, [("state", heading)])
    for column in columns:
        _put(canvas, x, 0, column.width, (column.heading, heading))
        for y, entry in enumerate(column.entries(states, reading), 1):
            _put(canvas, x, y, column.width, entry)
        x += column.width
    lit = states[np.isin(states, sheet.snapshot.glow[0] if sheet.snapshot.glow else ())].tolist()
    marks = dict.fromkeys(lit, ("•", look.style(look.palette.glow, bold=True)))
    marks |= {apart: ("…", muted), sheet.agent: ("@", look.chip(look.palette.agent))}
    marks |= {sheet.cursor: ("@" if sheet.cursor == sheet.agent else "▶", look.chip(look.palette.accent))}
    for y, state in enumerate(states.tolist(), 1):
        mark, style = marks.get(state, (" ", muted))
        canvas.put(0, y, f" {mark}{state:>{label - 3}} ", style)
        if not sheet.snapshot.mdp.live[state]:
            canvas.put(label, y, " terminal".ljust(x - label), look.style(look.palette.faint))
    if len(window) < total and apart is None:
        canvas.write(2, len(window) + 1, [(f"and {count(total - len(window), 'more state')}", muted)])
    return dict(enumerate(states.tolist(), 1))


def _put(canvas: Canvas, x: int, y: int, width: int, entry: Span) -> None:
    text, style = entry
    canvas.fill(x, y, width, 1, " ", style)
    canvas.write(x + max(width - 1 - cell_len(text), 0), y, [entry], x + width)


def _margin(sheet: Sheet, width: int, height: int, look: Look) -> Canvas:
    """The picture, and below it the overview, as far as they fit."""
    canvas, world, heading = Canvas(width, height, look), sheet.snapshot.world, look.style(look.palette.muted)
    across, down = picture_size(world)
    y = 0
    if 0 < down <= height and across <= width:
        y = int(down < height)
        canvas.write(max((width - across) // 2, 0), y - 1, [(f"state {sheet.followed}", heading)])
        canvas.paste((width - across) // 2, y, text_picture(world, sheet.followed, look))
        y += down + 1
    if width >= OVERVIEW and (rows := _overview_rows(sheet, height, look)):
        left = (width - OVERVIEW) // 2
        canvas.write(left, y, [(f"all {'visits' if sheet.view == 'visits' else 'values'}, {OVERVIEW} a row", heading)])
        canvas.paste(left, y + 1, _overview(sheet, rows, look))
    return canvas


def _overview_rows(sheet: Sheet, height: int, look: Look) -> int:
    """It is 0 if the overview has no room, or would add nothing."""
    states, down = len(sheet.snapshot.q), picture_size(sheet.snapshot.world)[1]
    rows, wanted = -(-states // (2 * OVERVIEW)), look.blocks and sheet.view != "r-matrix"
    return rows if wanted and states >= 4 * OVERVIEW and rows < height - (down + 2) * bool(down) else 0


def _overview(sheet: Sheet, rows: int, look: Look) -> Canvas:
    canvas, palette = Canvas(OVERVIEW, rows, look), look.palette
    values = sheet.read(np.arange(len(sheet.snapshot.q))).value
    steps = heat_of(values, sheet.scale(by_action=False) or (0, 0), logarithmic=sheet.view == "visits")
    colors = [look.ramp[step] if step >= 0 else palette.floor for step in steps.tolist()]
    colors[sheet.followed] = palette.agent
    colors += [palette.page] * (2 * OVERVIEW * rows - len(colors))
    for y in range(rows):
        upper = colors[2 * y * OVERVIEW :]
        canvas.chars[y] = ["▀"] * OVERVIEW
        canvas.styles[y] = list(map(look.style, upper[:OVERVIEW], upper[OVERVIEW : 2 * OVERVIEW], strict=True))
    return canvas
