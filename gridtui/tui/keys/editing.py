"""The editor's keys."""

from gridtui.tui.keys.common import ARROWS, bind

MOST_WANTED = [
    "Paint", "Save", "Help", "Back", "Watch", "Your turn", "Quit", "Brush", "Line", "Rect", "Fill", "New tile",
    "Next map", "Settings", "Undo", "Hide", "Edit tile", "Redo", "Pen", "Save as", "Add map", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""

DRAWING = (
    *(bind(name, f"point('{name}')") for name in ARROWS),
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
    bind("escape", "leave", "Leave the tool, or the editor", "Back"),
    bind("L,f9", "app.browse", "Go to the home screen"),
)

EDITING = (*DRAWING, *THE_LEVEL)
