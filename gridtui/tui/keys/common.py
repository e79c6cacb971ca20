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


# Any character can be a tile, so each command that the editor has also has a key that is no character.
EVERYWHERE = (
    bind("d,f4", "app.toggle_theme", "Dark or light theme"),
    bind("P,f5", "app.save_picture", "Save a picture of the screen"),
    bind(":,ctrl+p", "app.command_palette", "Command palette", "Commands"),
    bind("?,f1", "help", "Help", "Help"),
    bind("q,ctrl+q", "app.quit", "Quit", "Quit"),
)
