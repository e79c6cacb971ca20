"""The page of the play screen, for a world with no map."""

from gridtui.draw.layout import Detail
from gridtui.draw.sheet import rows_wanted
from gridtui.tui.themes import look_of
from gridtui.tui.widgets.gauges import rows_needed
from gridtui.tui.widgets.page import ROOMY, Page, Room, room_for_words
from gridtui.tui.widgets.sheets import SheetStage, sheets_of


class TablePage(Page[SheetStage]):
    """A table can use any number of rows, so it stands above the gauges and takes what they leave."""

    def _share_room(self, width: int, height: int, story: int) -> tuple[Room, Detail]:
        state, world = self.state, self.state.frame.snapshot.world
        about, sentence, story = room_for_words(state, width, height, story)
        left = max(height - 1 - about - sentence - story, 0)
        least = min(max(rows_needed(state) or 0, 9 if height >= ROOMY else 6 * (left > 11)), left)
        wanted = 1 + rows_wanted(world) + (height >= ROOMY)
        gauges = max(least, min(left - wanted, 22))
        rows = left - gauges - (height >= ROOMY)
        sheets = sheets_of(state, width, rows, look_of(self.app))
        self.stage.subject = state, sheets, rows
        detail = Detail.Q if all(layout.by_action for _, layout in sheets) else Detail.VALUES
        return Room(False, gauges, story, about, sentence), detail
