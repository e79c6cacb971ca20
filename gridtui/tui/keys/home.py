"""The keys of the home screen."""

from gridtui.tui.keys.common import bind

MOST_WANTED = [
    "Help", "Open", "Versus", "New level", "Play", "Quit", "Edit", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""

_IN_A_LIST = {"up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down"}
_IN_A_LIST |= {"home": "first", "end": "last"}

HOME = (
    bind("enter", "open", "Open it; on a level, watch an agent learn", "Open"),
    bind("m", "open_level('hand')", "Play the level by hand", "Play"),
    bind("e", "open_level('edit')", "Edit the level", "Edit"),
    *(bind(name, f"move('{action}')") for name, action in _IN_A_LIST.items()),
    bind("v", "app.ask_for_seed", "You against the learner", "Versus"),
    bind("n", "app.new_level", "Draw a new level", "New level"),
)
