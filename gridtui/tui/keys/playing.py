"""The keys of the play screen."""

from collections.abc import Sequence
from dataclasses import replace

from textual.binding import Binding

from gridtui.tui.keys.common import ARROWS, bind

MOST_WANTED = [
    "Back to editor", "Back", "Next arrow", "Run", "Choose", "More", "Less", "Close", "Run to this cell",
    "Run to this state", "Help", "Set typed value", "Rub out", "Clear", "Optimal", "Save", "Save level", "Quit",
    "One side or both", "Auto", "Full", "Agent", "Play", "Step", "Answer", "View", "Faster", "Race", "Parameters",
    "Rewind", "Step back", "Slower", "Reset", "Inspect", "Edit", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""

PLAYING = (
    bind("v", "next_view", "Next view", "View"),
    bind("a", "toggle_agent", "Q-learning or SARSA; other racer", "Agent"),
    bind("A", "choose_agent", "Choose any agent"),
    bind("p", "toggle_options", "Parameters, and what if", "Parameters"),
    bind("o", "toggle_key", "Answer key", "Answer"),
    bind("i", "toggle_inspector", "Inspect a cell (or click one)", "Inspect"),
    bind("D", "draw_policy", "Draw a policy, and see its values"),
    bind("e", "app.edit", "Edit the level", "Edit"),
    bind("s,S", "save_run", "Save the run"),
    bind("y", "copy_command", "Copy the command for this run"),
    bind("L", "app.browse", "Go to the home screen"),
    bind("escape", "app.browse", "Close a panel, or go back", "Back"),
)

TEST_PLAY = (
    bind("s,ctrl+s", "save_level", "Save the level", "Save level"),
    bind("S", "save_only_the_run", "Save the run"),
)

FROM_THE_EDITOR = (bind("escape,e,ctrl+e", "back_to_editor", "Back to the editor (or e)", "Back to editor"),)

WATCHING = (
    bind("space", "toggle_running", "Run or pause", "Run"),
    bind("n", "step", "One step on", "Step"),
    bind("b", "back", "One step back", "Step back"),
    bind("+,=", "faster(1)", "Faster", "Faster"),
    bind("-,_", "faster(-1)", "Slower", "Slower"),
    bind("t", "toggle_full_speed", "Full speed on or off", "Full"),
    bind("z", "auto", "Let it pace itself again", "Auto"),
    bind("[", "skip(-1)", "One episode back", "Rewind"),
    bind("]", "skip(1)", "One episode on"),
    bind("{", "scale(0.5)", "Back to half as many episodes"),
    bind("}", "scale(2)", "On to twice as many episodes"),
    bind("home", "scale(0)", "Back to the very start"),
    bind("end", "furthest", "On to as far as it has been"),
    bind("N", "run_until('episode')", "Run to the episode's end"),
    bind("f", "run_until('fall')", "Run to the next fall"),
    bind("g", "run_until('goal')", "Run to the next goal"),
    bind("r", "reset(False)", "Reset", "Reset"),
    bind("R", "reset(True)", "Reset with a new seed"),
    bind("u", "undo_reset", "Undo a reset"),
    bind("c", "toggle_race", "Race two agents", "Race"),
    bind("m", "app.play(True)", "Play by hand", "Play"),
    *(bind(name, f"point('{name}')") for name in ARROWS),
)

OPTIONS_FORM = (
    bind("down", "choose_option(1)", "", "Choose"),
    bind("up", "choose_option(-1)"),
    bind("right", "turn_option(1)", "", "More"),
    bind("left", "turn_option(-1)", "", "Less"),
    bind("enter", "enter_option", "", "Set typed value"),
    bind("tab", "toggle_both", "", "One side or both"),
    bind("backspace", "type_option('')"),
    *(bind(char, f"type_option('{char}')") for char in "0123456789.-"),
    bind("escape,p", "close_options", "", "Close"),
)

DRAWING_A_POLICY = (
    *(bind(name, f"move_pen('{name}')") for name in ARROWS),
    *(
        bind(f"{key},{char},shift+{name}", f"draw_arrow('{char}')")
        for key, char, name in zip("wsad", "^v<>", ARROWS, strict=True)
    ),
    bind("space", "draw_arrow('')", "", "Next arrow"),
    bind(".,backspace,delete", "draw_arrow('.')", "", "Rub out"),
    bind("0", "set_policy('random')", "", "Clear"),
    bind("!", "set_policy('optimal')", "", "Optimal"),
    bind("ctrl+s", "save_policy", "", "Save"),
    bind("escape,D", "stop_drawing", "", "Close"),
)

INSPECTING = (
    *(bind(name, f"move_cursor('{name}')") for name in ARROWS),
    bind("enter", "run_to_cell", "", "Run to this cell"),
    bind("escape,i", "close_inspector", "", "Close"),
)

_NEED_A_MAP = "draw_policy", "app.edit", "app.browse", "app.play(True)", "run_until('fall')", "run_until('goal')"
"""The home screen lists only levels, so there would be no way back from it."""


def _for_a_table(keys: Sequence[Binding]) -> tuple[Binding, ...]:
    return tuple(
        replace(key, description=key.description.replace("cell", "state"), tooltip=key.tooltip.replace("cell", "state"))
        for key in keys
        if key.action not in _NEED_A_MAP
    )


PLAYING_A_TABLE, WATCHING_A_TABLE, INSPECTING_A_TABLE = map(_for_a_table, (PLAYING, WATCHING, INSPECTING))
