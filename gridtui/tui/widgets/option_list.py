"""A list to choose from."""

from textual.widgets import OptionList


class SafeOptionList(OptionList):
    """Textual's own list would crash the app on a page key, in a window so small that it has no room."""

    def action_page_up(self) -> None:
        if self.scrollable_content_region:
            super().action_page_up()

    def action_page_down(self) -> None:
        if self.scrollable_content_region:
            super().action_page_down()
