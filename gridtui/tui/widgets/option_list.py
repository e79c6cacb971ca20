"""A list to choose from."""

from textual.widgets import OptionList


class SafeOptionList(OptionList):
    """Textual's own list would crash the app on a page key, in a window so small that it has no room."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("page_up", "page_down") or bool(self.scrollable_content_region)
