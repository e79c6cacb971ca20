"""The editor's screen: keys and mouse strokes become edits."""

import string
from collections.abc import Iterable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult

from gridtui.tui.editing import Editing
from gridtui.tui.keys import EDITING, EVERYWHERE, bind
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.widgets.editor import EditorPage
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.world.draft import Draft
from gridtui.world.level import DIRECTIONS, Cell, Level
from gridtui.world.tiles import FLOOR

_TYPING = [bind(char.replace(",", "comma"), f"type_tile({ord(char)})") for char in string.printable.strip()]


class EditScreen(MainScreen):
    """On this screen a level is painted, and solved again after every stroke."""

    BINDINGS: ClassVar = [*EDITING, *EVERYWHERE, *_TYPING]

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self.editing, self._page = editing, EditorPage(editing)
        self._dragging: str | None = None
        self._in_stroke = False

    def compose(self) -> ComposeResult:
        yield from (self._page, KeyBar())

    def on_mount(self) -> None:
        self.editing.redraw = self._page.redraw
        self.editing.refresh()

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"Editing: arrows move the cursor": EDITING}, self.editing.level

    def action_type_tile(self, code: int) -> None:
        if chr(code) in self.editing.level.tiles:
            self.editing.brush = chr(code)
            self.action_paint()

    def on_key(self, event: events.Key) -> None:
        if event.character and self.is_active:  # a tile that is not ASCII has no binding
            self.action_type_tile(ord(event.character[0]))

    def _paint(self, cells: Iterable[Cell], char: str, *, stroke: bool = False) -> None:
        """All of one stroke is one undo."""
        editing = self.editing
        changed = editing.file.edit(
            editing.file.draft.painted(editing.phase, cells, char), merge=stroke and self._in_stroke
        )
        self._in_stroke = stroke and (changed or self._in_stroke)
        editing.refresh()

    def action_paint(self) -> None:
        self._paint([self.editing.cursor], self.editing.brush)

    def action_erase(self) -> None:
        self._paint([self.editing.cursor], FLOOR)

    def action_point(self, direction: str) -> None:
        editing, (down, right) = self.editing, DIRECTIONS[direction]
        editing.cursor = editing.cursor[0] + down, editing.cursor[1] + right
        editing.refresh()
        if editing.pen_down:
            self._paint([editing.cursor], editing.brush, stroke=True)

    def action_toggle_pen(self) -> None:
        self.editing.pen_down, self._in_stroke = not self.editing.pen_down, False
        self._paint([self.editing.cursor] * self.editing.pen_down, self.editing.brush, stroke=True)

    def action_next_brush(self, by: int) -> None:
        chars = [tile.char for tile in self.editing.palette]
        self.editing.brush = chars[
            (chars.index(self.editing.brush) + by if self.editing.brush in chars else 0) % len(chars)
        ]
        self.editing.refresh()

    def action_undo(self) -> None:
        self._in_stroke = False
        self.editing.file.undo()
        self.editing.refresh()

    def action_redo(self) -> None:
        self._in_stroke = False
        self.editing.file.redo()
        self.editing.refresh()

    def action_next_map(self) -> None:
        self.editing.phase += 1
        self.editing.refresh()

    def action_settings(self) -> None:
        from gridtui.tui.screens.dialogs import SettingsForm

        before, edit = self.editing.file.draft, self.editing.file.prepare_edit()

        def apply(draft: Draft | None) -> None:
            self._in_stroke = False
            if draft and draft != before:
                edit(draft)
            self.editing.refresh()

        self.app.push_screen(SettingsForm(before), apply)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        editing, self._in_stroke = self.editing, False
        for row, columns, char in self._page.swatches:
            if event.screen_y == row and event.screen_x in columns:
                editing.brush = char
                editing.refresh()
        if cell := self._cell(event):
            editing.cursor, self._dragging = cell, FLOOR if event.button == 3 else editing.brush
            self._paint([cell], self._dragging, stroke=True)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if not event.button:
            self._dragging = None
        if self._dragging and (cell := self._cell(event)) and cell != self.editing.cursor:
            line, self.editing.cursor = _line(self.editing.cursor, cell), cell
            self._paint(line, self._dragging, stroke=True)

    def on_mouse_up(self) -> None:
        self._dragging = None

    def _cell(self, event: events.MouseEvent) -> Cell | None:
        placement, (rows, columns) = self._page.placement, self.editing.level.shape
        cell = placement.cell_at(event.screen_x, event.screen_y) if placement else None
        return cell if cell and cell[0] < rows and cell[1] < columns else None


def _line(start: Cell, end: Cell) -> list[Cell]:
    """A quick mouse skips cells."""
    length = max(abs(end[0] - start[0]), abs(end[1] - start[1]))
    shares = [step / length for step in range(1, length + 1)]
    return [
        (round(start[0] + (end[0] - start[0]) * share), round(start[1] + (end[1] - start[1]) * share))
        for share in shares
    ]
