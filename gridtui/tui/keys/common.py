"""How keys are bound and shown, and the keys that every screen has."""

from textual.binding import Binding

_SHOWN = {"escape": "esc", "backspace": "bksp", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_SHOWN |= {f"f{number}": f"F{number}" for number in range(1, 13)}
ARROWS = "up", "down", "left", "right"


def bind(keys: str, action: str, help: str = "", label: str = "") -> Binding:
    """Binds some keys, of which the first is shown. With priority, keys that are typed ahead keep their order."""
    return Binding(keys, action, label, bool(label), shown(keys.partition(",")[0]), priority=True, tooltip=help)


def shown(key: str) -> str:
    """Gives a key's name as the user sees it."""
    return _SHOWN.get(key, key)


_THEME = "app.toggle_theme", "Dark or light theme"
_PICTURE = "app.save_picture", "Save a picture of the screen"
_ASKING_AND_LEAVING = (
    bind(":,ctrl+p", "app.command_palette", "Command palette", "Commands"),
    bind("?,f1", "help", "Help", "Help"),
    bind("q,ctrl+q", "app.quit", "Quit", "Quit"),
)

# Any character can be a tile, so each command that the editor has also has a key that is no character.
EVERYWHERE = (bind("d,f4", *_THEME), bind("P,f5", *_PICTURE), *_ASKING_AND_LEAVING)
EVERYWHERE_BY_HAND = (bind("f4", *_THEME), bind("f5", *_PICTURE), *_ASKING_AND_LEAVING)
"""The same, for a player who moves with letters. A slip of the finger must not write a file."""
