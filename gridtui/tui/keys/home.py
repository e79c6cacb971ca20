"""The keys of the list of levels."""

from gridtui.tui.keys.common import bind

MOST_WANTED = [
    "Help", "Watch", "Quit", "New", "Play", "Edit", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""

_IN_A_LIST = {"up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down"}
_IN_A_LIST |= {"home": "first", "end": "last"}

HOME = (
    bind("enter", "app.open_chosen('watch')", "Watch an agent learn it", "Watch"),
    bind("m", "app.open_chosen('hand')", "Play it by hand", "Play"),
    bind("e", "app.open_chosen('edit')", "Edit it", "Edit"),
    *(bind(name, f"move('{action}')") for name, action in _IN_A_LIST.items()),
    bind("n", "app.new_level", "Draw a new level", "New"),
)
