"""The editor's screen: keys, mouse strokes and pasted text become edits."""

import string
from collections.abc import Callable, Collection
from functools import partial
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from gridtui.errors import InputError
from gridtui.session.background import Background
from gridtui.tui.editing import Editing, build_once
from gridtui.tui.keys.common import EVERYWHERE, bind
from gridtui.tui.keys.editing import DRAWING, EDITING, MOST_WANTED, THE_LEVEL
from gridtui.tui.screens.base import MainScreen
from gridtui.tui.screens.dialogs import Question
from gridtui.tui.screens.help import HelpScreen
from gridtui.tui.screens.level_forms import SaveAsForm, SettingsForm, TileForm
from gridtui.tui.themes import look_of
from gridtui.tui.widgets.editor import EditorPage
from gridtui.tui.widgets.key_bar import KeyBar, working
from gridtui.world.brushes import free_character, with_brushes
from gridtui.world.draft import Draft, losses
from gridtui.world.level import DIRECTIONS, Cell
from gridtui.world.pasting import pasted_level, pasted_rows, with_rows
from gridtui.world.shapes import line
from gridtui.world.world import World

_TYPING = [bind(char.replace(",", "comma"), f"type_tile({ord(char)})") for char in string.printable.strip()]
_DRAWING = {binding.action for binding in DRAWING}
_SHAPES = "line", "rectangle"


class EditScreen(MainScreen):
    """On this screen a level is painted, and solved again after every stroke."""

    # Of the bindings that `check_action` allows, the first has the key. So a tile comes before a command.
    BINDINGS: ClassVar = [*_TYPING, *EDITING, *EVERYWHERE]

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self.editing, self._page = editing, EditorPage(editing)
        self._bars = [KeyBar(MOST_WANTED, partial(self._label, drawing)) for drawing in (True, False)]
        self._bars_show: object = None
        self._dragging: str | None = None
        self._in_stroke = False
        self._builder: Background[World] = Background(editing.post, self._built)
        self._by_hand = False

    def compose(self) -> ComposeResult:
        yield from (self._page, *self._bars)

    def on_mount(self) -> None:
        self.editing.redraw = self._show
        self.editing.refresh()

    def _show(self) -> None:
        editing = self.editing
        if self.is_attached:
            self._page.redraw()
            shows = editing.level.tiles, len(editing.level.maps), editing.tool, editing.shows_solution
            if shows != self._bars_show:
                self._bars_show = shows
                for bar in self._bars:
                    bar.redraw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "type_tile" or chr(int(str(parameters[0]))) in self.editing.offered.tiles

    def _label(self, drawing: bool, binding: Binding) -> str:
        """The upper key bar has the keys for drawing, and the lower has the others."""
        editing = self.editing
        labels = {
            "leave": f"End {editing.tool}" if editing.tool else "Back",
            "toggle_solution": "Hide" if editing.shows_solution else "Show",
            "app.quit": binding.description * (self.size.width >= 100),  # escape is a way out too
            "next_map": binding.description * (len(editing.level.maps) > 1),
        }
        return labels.get(binding.action, binding.description) if (binding.action in _DRAWING) == drawing else ""

    def action_help(self) -> None:
        tables = {"Drawing: move, type or paste": DRAWING, "The level": THE_LEVEL, "Everywhere": EVERYWHERE}
        topics = {heading: working(self, table) for heading, table in tables.items()}
        self.app.push_screen(HelpScreen(topics, self.editing.level, look_of(self.app)))

    def _edit(self, make: Callable[[], Draft], *, stroke: bool = False) -> bool:
        """Makes an edit, or says why it cannot be made. All of one stroke is one undo."""
        changed = False
        try:
            changed = self.editing.file.edit(make(), merge=stroke and self._in_stroke)
        except InputError as error:
            self.notify(str(error), severity="error")
        self._in_stroke = stroke and (changed or self._in_stroke)
        self.editing.refresh()
        return changed

    # Drawing

    def _paint(self, cells: Collection[Cell], char: str, *, stroke: bool = False) -> None:
        self._edit(partial(self.editing.painted, cells, char), stroke=stroke)

    def _use_tool(self, char: str) -> None:
        cells, self.editing.anchor = self.editing.covered(), None
        self._paint(cells, char)

    def action_type_tile(self, code: int) -> None:
        self.editing.brush = chr(code)
        self._use_tool(chr(code))

    def on_key(self, event: events.Key) -> None:
        char = event.character or ""
        if char in self.editing.offered.tiles and self.is_active:  # a tile that is not ASCII has no binding
            self.action_type_tile(ord(char))

    def action_paint(self) -> None:
        editing = self.editing
        if editing.tool in _SHAPES and not editing.anchor:
            editing.anchor = editing.cursor
            editing.refresh()
        else:
            self._use_tool(editing.brush)

    def action_erase(self) -> None:
        self._use_tool(self.editing.level.floor)

    def action_point(self, direction: str) -> None:
        editing, (down, right) = self.editing, DIRECTIONS[direction]
        editing.cursor = editing.cursor[0] + down, editing.cursor[1] + right
        editing.refresh()
        if editing.tool == "pen":
            self._paint([editing.cursor], editing.brush, stroke=True)

    def action_tool(self, tool: str | None) -> None:
        """Take up a tool at the cursor, or put it down if it is in hand."""
        editing, self._in_stroke = self.editing, False
        editing.tool = None if tool == editing.tool else tool
        editing.anchor = editing.cursor if editing.tool in _SHAPES else None
        if editing.tool == "pen":
            self._paint([editing.cursor], editing.brush, stroke=True)
        editing.refresh()

    def action_next_brush(self, by: int) -> None:
        editing, chars = self.editing, [tile.char for tile in self.editing.palette]
        editing.brush = chars[(chars.index(editing.brush) + by if editing.brush in chars else 0) % len(chars)]
        editing.refresh()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        editing, self._in_stroke = self.editing, False
        for row, columns, char in self._page.swatches:
            if event.screen_y == row and event.screen_x in columns:
                editing.brush = char
        if cell := self._cell(event):
            editing.cursor, char = cell, editing.level.floor if event.button == 3 else editing.brush
            if editing.tool == "fill":
                self._use_tool(char)
            elif editing.tool in _SHAPES:
                editing.anchor, self._dragging = cell, char
            else:
                self._dragging = char
                self._paint([cell], char, stroke=True)
        editing.refresh()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        editing = self.editing
        if not event.button:
            self._dragging = None
        if self._dragging and (cell := self._cell(event)) and cell != editing.cursor:
            passed, editing.cursor = line(editing.cursor, cell)[1:], cell  # a quick mouse skips cells
            if editing.tool in _SHAPES:
                editing.refresh()
            else:
                self._paint(passed, self._dragging, stroke=True)

    def on_mouse_up(self) -> None:
        if self._dragging and self.editing.anchor:
            self._use_tool(self._dragging)
        self._dragging = None

    def _cell(self, event: events.MouseEvent) -> Cell | None:
        placement, (rows, columns) = self._page.placement, self.editing.level.shape
        cell = placement.cell_at(event.screen_x, event.screen_y) if placement else None
        return cell if cell and cell[0] < rows and cell[1] < columns else None

    def on_paste(self, event: events.Paste) -> None:
        editing, file = self.editing, self.editing.file
        try:
            if level := pasted_level(event.text, file.level.name):
                question, answers = "You pasted a whole level.", {"r": "Replace this level with it"}
            else:
                rows = pasted_rows(event.text, file.draft)
                replaced = with_rows(file.draft, editing.phase, rows).level  # a fault is told before any question
                question = f"You pasted a map of {len(rows)} x {len(rows[0])}."
                if len(replaced.maps) > 1 and (lost := losses(file.level, replaced)):
                    question += f" Replacing gives every map that size, which removes {' and '.join(lost)}."
                answers = {"r": "Replace this map with it", "c": "Put it at the cursor"}
        except InputError as error:
            self.notify(f"Nothing was pasted. {error}", severity="error")
            return

        def answered(answer: str | None) -> None:
            if answer:
                corner = editing.cursor if answer == "c" else None
                self._edit(lambda: level or with_rows(file.draft, editing.phase, rows, corner))

        if self.is_active:
            self.app.push_screen(Question(question, answers), answered)

    # The level

    def action_undo(self) -> None:
        self._in_stroke = False
        self.editing.file.undo()
        self.editing.refresh()

    def action_redo(self) -> None:
        self._in_stroke = False
        self.editing.file.redo()
        self.editing.refresh()

    def action_toggle_solution(self) -> None:
        self.editing.shows_solution = not self.editing.shows_solution
        self.editing.refresh()

    def action_next_map(self) -> None:
        self.editing.phase += 1
        self.editing.refresh()

    def action_add_map(self) -> None:
        if self._edit(partial(self.editing.file.draft.with_map_added, self.editing.phase)):
            self.action_next_map()
            self.notify("Added a map. In the settings, changes_at says when it takes over.")

    def action_remove_map(self) -> None:
        phase = self.editing.phase
        if self._edit(partial(self.editing.file.draft.with_map_removed, phase)):
            self.notify(f"Removed map {phase + 1}. Undo brings it back.")

    def _form_taker(self) -> Callable[[Draft | None], None]:
        """Gives a function that takes a form's draft. The file may be reloaded while the form is open."""
        before, edit = self.editing.file.draft, self.editing.file.prepare_edit()

        def take(draft: Draft | None) -> None:
            self._in_stroke = False
            if draft and draft != before:
                edit(draft)
            self.editing.refresh()

        return take

    def action_settings(self) -> None:
        self.app.push_screen(SettingsForm(self.editing.file.draft), self._form_taker())

    def action_new_tile(self) -> None:
        self._open_tile(free_character(self.editing.offered.tiles))

    def action_edit_tile(self) -> None:
        self._open_tile(self.editing.brush)

    def _open_tile(self, char: str) -> None:
        take = self._form_taker()

        def done(result: tuple[Draft, str] | None) -> None:
            if result:
                draft, self.editing.brush = result
                take(draft)

        try:
            self.app.push_screen(TileForm(with_brushes(self.editing.file.draft, [char]), char), done)
        except InputError as error:
            self.notify(str(error), severity="error")

    def action_save_as(self) -> None:
        self.app.push_screen(SaveAsForm(self.editing.file))

    # Leaving

    async def action_leave(self) -> None:
        if self.editing.tool:
            self.action_tool(None)
        else:
            await self.run_action("app.browse")

    async def action_test_play(self, by_hand: bool) -> None:
        """A world of many states is built on another thread first. It may turn out to be past the limit."""
        self._by_hand = by_hand
        try:
            level = self.editing.file.playable()
        except InputError as error:
            self.notify(str(error), severity="error")
            return
        if self.editing.is_quick:
            await self.run_action(f"app.play({by_hand})")
        else:
            self.notify("Working out the states. The test begins when that is done.")
            self._builder.ask((self.editing.file.draft, object()), partial(build_once, level))

    def _built(self) -> None:
        asked = self._builder.question
        if not self.is_active or not isinstance(asked, tuple) or asked[0] is not self.editing.file.draft:
            return  # the user has gone on to something else
        self.app.clear_notifications()
        if self._builder.error:
            self.notify(str(self._builder.error), severity="error")
        else:
            self.app.call_later(self.run_action, f"app.play({self._by_hand})")
