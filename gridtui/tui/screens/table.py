"""The play screen for a world with no map. It has no keys for what only a map can do."""

from typing import ClassVar

from gridtui.session.session import Session
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.playing import INSPECTING_A_TABLE, OPTIONS_FORM, PLAYING_A_TABLE, WATCHING_A_TABLE
from gridtui.tui.screens.base import Topics
from gridtui.tui.screens.play import PlayScreen
from gridtui.tui.widgets.sheets import SheetStage
from gridtui.tui.widgets.table_page import TablePage
from gridtui.world.world import World


class TableScreen(PlayScreen, inherit_bindings=False):
    """On this screen an agent learns a table, or two race."""

    BINDINGS: ClassVar = [*OPTIONS_FORM, *INSPECTING_A_TABLE, *WATCHING_A_TABLE, *PLAYING_A_TABLE, *EVERYWHERE]

    def _make_page(self) -> TablePage:
        return TablePage(self.state, SheetStage())

    def help_topics(self) -> tuple[Topics, World]:
        return {"Watching": WATCHING_A_TABLE, "Looking closer": PLAYING_A_TABLE}, self.state.frame.snapshot.world

    def action_move_cursor(self, direction: str) -> None:
        by = {"up": -1, "down": 1, "left": -10, "right": 10}[direction]
        self._change(cursor=(self.state.cursor[0] + by,))

    def on_sheet_stage_state_clicked(self, message: SheetStage.StateClicked) -> None:
        if message.side != self.state.frame.focus:
            self._do(Session.toggle_agent)
        self._change(panel="inspector", cursor=(message.state,))
