"""Every key of a screen, once. The handling, the footer, the help and the command palette follow from these tables."""

from typing import NamedTuple


class Key(NamedTuple):
    keys: str
    """Textual's names or plain characters, with spaces between. The first is the one shown."""
    action: str
    help: str
    """Empty for a key that needs no line of its own."""
    label: str = ""
    """For the footer."""
    rank: int = 0
    """Where the footer is short, the lowest ranks go first."""

    @property
    def shown(self) -> str:
        first = self.keys.split()[0]
        return {"escape": "esc", "up": "↑", "down": "↓", "left": "←", "right": "→"}.get(first, first)


EVERYWHERE = (
    Key("d", "app.toggle_theme", "Dark or light theme"),
    Key("P", "app.save_picture", "Save a picture of the screen"),
    Key(":", "app.command_palette", "Command palette", "Commands", 1),
    Key("?", "help", "Help", "Help", 10),
    Key("q", "app.quit", "Quit", "Quit", 9),
)

PLAYING = (
    Key("v", "next_view", "Next view", "View", 7),
    Key("a", "toggle_agent", "Q-learning or SARSA; other racer", "Agent", 8),
    Key("A", "choose_agent", "Choose any agent"),
    Key("p", "toggle_options", "Parameters, and what if", "Parameters", 4),
    Key("o", "toggle_key", "Answer key", "Answer", 5),
    Key("i", "toggle_inspector", "Inspect a cell (or click one)", "Inspect", 2),
    Key("e", "app.edit", "Edit the level", "Edit", 2),
    Key("s S", "save_run", "Save the run"),
    Key("y", "copy_command", "Copy the command for this run"),
    Key("L", "app.browse", "Leave for the list of levels"),
)

TEST_PLAY = (
    Key("s ctrl+s", "app.save_level", "Save the level", "Save level", 9),
    Key("S", "save_run", "Save the run"),
)

WATCHING = (
    Key("space", "toggle_running", "Run or pause", "Run", 10),
    Key("n", "step", "One step on", "Step", 6),
    Key("b", "back", "One step back", "Back", 3),
    Key("+ =", "faster(1)", "Faster", "Faster", 6),
    Key("- _", "faster(-1)", "Slower", "Slower", 3),
    Key("t", "toggle_full_speed", "Full speed on or off", "Full", 8),
    Key("N", "run_until('episode')", "Run to the episode's end"),
    Key("f", "run_until('fall')", "Run to the next fall"),
    Key("g", "run_until('goal')", "Run to the next goal"),
    Key("r", "reset(False)", "Reset", "Reset", 2),
    Key("R", "reset(True)", "Reset with a new seed"),
    Key("u", "undo_reset", "Undo a reset"),
    Key("c", "toggle_race", "Race two agents", "Race", 4),
    Key("m", "toggle_hand", "Play by hand", "Play", 7),
    *(Key(name, f"point('{name}')", "") for name in ("up", "down", "left", "right")),
)

_KEYPAD = {"up 8": "up", "right 6": "right", "down 2": "down", "left 4": "left", "9": "up-right", "3": "down-right"}
_KEYPAD |= {"1": "down-left", "7": "up-left", ". 5": "stay"}

BY_HAND = (
    *(Key(keys, f"move('{direction}')", "") for keys, direction in _KEYPAD.items()),
    Key("r enter space", "retry", "Start the episode again", "Retry", 10),
    Key("w", "show_best", "Watch the best route", "Best route", 8),
    Key("n", "app.next_level", "Next level", "Next", 8),
    Key("v", "peek", "Show the agent's values, and its views", "Values", 6),
    Key("f", "toggle_fog", "Fog: see only where you have been", "Fog", 8),
    Key("l", "toggle_teaching", "The agent learns from you, or not", "Learning", 5),
    Key("m", "toggle_hand", "Hand back to the agent", "Watch", 9),
)

OPTIONS_FORM = (
    Key("down", "choose_option(1)", "", "Choose", 10),
    Key("up", "choose_option(-1)", ""),
    Key("right", "turn_option(1)", "", "More", 10),
    Key("left", "turn_option(-1)", "", "Less", 10),
    Key("enter", "enter_option", "", "Set typed value", 9),
    Key("tab", "toggle_both", "", "One side or both", 8),
    Key("backspace", "type_option('')", ""),
    *(Key(char, f"type_option('{char}')", "") for char in "0123456789."),
    Key("escape p", "toggle_options", "", "Close", 10),
)

INSPECTING = (
    *(Key(name, f"point('{name}')", "") for name in ("up", "down", "left", "right")),
    Key("enter", "run_until('cell')", "", "Run to this cell", 10),
    Key("escape i", "toggle_inspector", "", "Close", 10),
)

EDITING = (
    *(Key(name, f"point('{name}')", "") for name in ("up", "down", "left", "right")),
    Key("space enter", "paint", "Paint with the brush; or type a tile, or click and drag", "Paint", 10),
    Key("tab ]", "next_brush(1)", "Next brush", "Brush", 8),
    Key("shift+tab [", "next_brush(-1)", "Previous brush"),
    Key("backspace delete", "erase", "Paint floor (or right-click)"),
    Key("b", "toggle_pen", "Pen down or up: paint while moving", "Pen", 3),
    Key("u ctrl+z", "undo", "Undo", "Undo", 7),
    Key("y ctrl+y", "redo", "Redo", "Redo", 4),
    Key("p r", "settings", "Size and settings", "Settings", 8),
    Key("m", "next_map", "Next map, if the level changes"),
    Key("e t", "app.play", "Test-play; e comes back", "Play", 9),
    Key("s ctrl+s", "app.save_level", "Save", "Save", 10),
    Key("L", "app.browse", "Leave for the list of levels"),
)

BROWSING = (
    Key("enter", "open('watch')", "Watch an agent learn it", "Watch", 10),
    Key("m", "open('hand')", "Play it by hand", "Play", 10),
    Key("e", "open('edit')", "Edit it", "Edit", 9),
    Key("n", "new", "Draw a new level", "New", 8),
)
