"""The keys of the screens where a person plays. What gives an answer away is never on a letter."""

from gridtui.tui.keys.common import bind

MOST_WANTED = [
    "Back", "Help", "Save level", "Retry", "Next episode", "New map", "Next", "Watch", "Best route", "Fog", "Quit",
    "Values", "Learning", "Edit", "Commands",
]  # fmt: skip
"""Every label of the key bar. Where it is short of room, the last go first."""

MOVING = (
    bind("w,W,up,8", "move('up')", "Up; or ↑, or 8"),
    bind("a,A,left,4", "move('left')", "Left; or ←, or 4"),
    bind("s,S,down,2", "move('down')", "Down; or ↓, or 2"),
    bind("d,D,right,6", "move('right')", "Right; or →, or 6"),
)

MOVING_MORE = (
    bind("7", "move('up-left')", "Up and left"),
    bind("9", "move('up-right')", "Up and right"),
    bind("1", "move('down-left')", "Down and left"),
    bind("3", "move('down-right')", "Down and right"),
    bind(".,5", "move('stay')", "Stay"),
)

GAME = (
    bind("escape", "back", "Go back", "Back"),
    bind("enter,space", "go_on"),
    bind("r,R", "retry", "Start the episode again", "Retry"),
    bind("n,N", "app.next_level", "Next level", "Next"),
    bind("!", "show_best", "Watch the best route", "Best route"),
    bind("f,F", "toggle_fog", "Fog: see only where you have been", "Fog"),
    bind("tab", "toggle_values", "Show or hide the agent's values", "Values"),
    bind("l", "toggle_teaching", "The agent learns from you, or not", "Learning"),
    bind("m,M", "app.play(False)", "Watch the agent play", "Watch"),
    bind("ctrl+e", "app.edit", "Edit the level", "Edit"),
    bind("ctrl+s", "save_level", "Save the level", "Save level"),
    bind("L", "app.browse", "Go to the home screen"),
)

VERSUS = (
    bind("escape", "app.browse", "Go back", "Back"),
    bind("enter,space", "go_on", "", "Next episode"),
    bind("r,R", "retry", "Start again; this episode counts", "Retry"),
    bind("n,N", "new_map", "Another map", "New map"),
    bind("L", "app.browse"),
)
