"""Every key of a screen, once. The key bar, the help and the command palette follow from these bindings."""

from textual.binding import Binding

_SHOWN = {"escape": "esc", "backspace": "bksp", "up": "↑", "down": "↓", "left": "←", "right": "→"}
_SHOWN |= {f"f{number}": f"F{number}" for number in range(1, 13)}
_ARROWS = "up", "down", "left", "right"

MOST_WANTED = [
    "Back to editor", "Run", "Retry", "Choose", "More", "Less", "Close", "Run to this cell", "Paint", "Save", "Help",
    "Levels", "Set typed value", "Watch", "Save level", "Your turn", "Quit", "One side or both", "Full", "Best route",
    "Next", "Fog", "Agent", "Brush", "Line", "Rect", "Fill", "New tile", "Next map", "Settings", "New", "Play", "View",
    "Undo", "Hide", "Edit tile", "Step", "Faster", "Values", "Learning", "Answer", "Race", "Parameters", "Redo",
    "Back", "Slower", "Pen", "Save as", "Add map", "Reset", "Inspect", "Edit", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""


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

PLAYING = (
    bind("v", "next_view", "Next view", "View"),
    bind("a", "toggle_agent", "Q-learning or SARSA; other racer", "Agent"),
    bind("A", "choose_agent", "Choose any agent"),
    bind("p", "toggle_options", "Parameters, and what if", "Parameters"),
    bind("o", "toggle_key", "Answer key", "Answer"),
    bind("i", "toggle_inspector", "Inspect a cell (or click one)", "Inspect"),
    bind("e", "app.edit", "Edit the level", "Edit"),
    bind("s,S", "save_run", "Save the run"),
    bind("y", "copy_command", "Copy the command for this run"),
    bind("L", "app.browse", "Leave for the list of levels"),
)

TEST_PLAY = (
    bind("s,ctrl+s", "save_level", "Save the level", "Save level"),
    bind("S", "save_only_the_run", "Save the run"),
)

FROM_THE_EDITOR = (bind("e,escape,ctrl+e", "back_to_editor", "Back to the editor (or esc)", "Back to editor"),)

WATCHING = (
    bind("space", "toggle_running", "Run or pause", "Run"),
    bind("n", "step", "One step on", "Step"),
    bind("b", "back", "One step back", "Back"),
    bind("+,=", "faster(1)", "Faster", "Faster"),
    bind("-,_", "faster(-1)", "Slower", "Slower"),
    bind("t", "toggle_full_speed", "Full speed on or off", "Full"),
    bind("N", "run_until('episode')", "Run to the episode's end"),
    bind("f", "run_until('fall')", "Run to the next fall"),
    bind("g", "run_until('goal')", "Run to the next goal"),
    bind("r", "reset(False)", "Reset", "Reset"),
    bind("R", "reset(True)", "Reset with a new seed"),
    bind("u", "undo_reset", "Undo a reset"),
    bind("c", "toggle_race", "Race two agents", "Race"),
    bind("m", "play_by_hand", "Play by hand", "Play"),
    *(bind(name, f"point('{name}')") for name in _ARROWS),
)

_KEYPAD = {"up,8": "up", "right,6": "right", "down,2": "down", "left,4": "left", "9": "up-right", "3": "down-right"}
_KEYPAD |= {"1": "down-left", "7": "up-left", ".,5": "stay"}

BY_HAND = (
    *(bind(keys, f"move('{direction}')") for keys, direction in _KEYPAD.items()),
    bind("r,enter,space", "retry", "Start the episode again", "Retry"),
    bind("w", "show_best", "Watch the best route", "Best route"),
    bind("n", "next_level", "Next level", "Next"),
    bind("v", "peek", "Show the agent's values, and its views", "Values"),
    bind("f", "toggle_fog", "Fog: see only where you have been", "Fog"),
    bind("l", "toggle_teaching", "The agent learns from you, or not", "Learning"),
    bind("m", "hand_back", "Hand back to the agent", "Watch"),
)

OPTIONS_FORM = (
    bind("down", "choose_option(1)", "", "Choose"),
    bind("up", "choose_option(-1)"),
    bind("right", "turn_option(1)", "", "More"),
    bind("left", "turn_option(-1)", "", "Less"),
    bind("enter", "enter_option", "", "Set typed value"),
    bind("tab", "toggle_both", "", "One side or both"),
    bind("backspace", "type_option('')"),
    *(bind(char, f"type_option('{char}')") for char in "0123456789."),
    bind("escape,p", "close_options", "", "Close"),
)

INSPECTING = (
    *(bind(name, f"move_cursor('{name}')") for name in _ARROWS),
    bind("enter", "run_to_cell", "", "Run to this cell"),
    bind("escape,i", "close_inspector", "", "Close"),
)

DRAWING = (
    *(bind(name, f"point('{name}')") for name in _ARROWS),
    bind("space,enter", "paint", "Paint; or type a tile, or drag", "Paint"),
    bind("tab,]", "next_brush(1)", "Next brush", "Brush"),
    bind("[,shift+tab", "next_brush(-1)", "Previous brush"),
    bind("backspace,delete", "erase", "Paint floor (or right-click)"),
    bind("b,ctrl+d", "tool('pen')", "Pen: paint while moving", "Pen"),
    bind("l,ctrl+l", "tool('line')", "Line", "Line"),
    bind("r,ctrl+r", "tool('rectangle')", "Rectangle", "Rect"),
    bind("f,ctrl+f", "tool('fill')", "Fill", "Fill"),
    bind("n,ctrl+n", "new_tile", "Make a tile of your own", "New tile"),
    bind("c,ctrl+t", "edit_tile", "Change the brush's tile", "Edit tile"),
)

THE_LEVEL = (
    bind("u,ctrl+z", "undo", "Undo", "Undo"),
    bind("y,ctrl+y", "redo", "Redo", "Redo"),
    bind("p,f2", "settings", "Size, settings, agent options", "Settings"),
    bind("o,ctrl+o", "toggle_solution", "Hide or show the solution", "Hide"),
    bind("m,f6", "next_map", "Next map, if the level changes", "Next map"),
    bind("+,f7", "add_map", "Add a copy of this map", "Add map"),
    bind("-,f8", "remove_map", "Remove this map"),
    bind("e,ctrl+e,t", "test_play(False)", "Test-play: the agent's turn", "Watch"),
    bind("g,ctrl+g", "test_play(True)", "Test-play: your own turn", "Your turn"),
    bind("s,ctrl+s", "app.save_level", "Save", "Save"),
    bind("a,f3", "save_as", "Save as", "Save as"),
    bind("escape", "leave", "Leave the tool, or the editor", "Levels"),
    bind("L,f9", "app.browse", "Leave for the list of levels"),
)

EDITING = (*DRAWING, *THE_LEVEL)

_IN_A_LIST = {"up": "cursor_up", "down": "cursor_down", "pageup": "page_up", "pagedown": "page_down"}
_IN_A_LIST |= {"home": "first", "end": "last"}

BROWSING = (
    bind("enter", "app.open_chosen('watch')", "Watch an agent learn it", "Watch"),
    bind("m", "app.open_chosen('hand')", "Play it by hand", "Play"),
    bind("e", "app.open_chosen('edit')", "Edit it", "Edit"),
    *(bind(name, f"move('{action}')") for name, action in _IN_A_LIST.items()),
    bind("n", "app.new_level", "Draw a new level", "New"),
)
