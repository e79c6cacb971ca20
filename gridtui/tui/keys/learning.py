"""The keys of the campaign's list, and of a lesson."""

from gridtui.tui.keys.common import bind

MOST_WANTED = ["Enter", "Start", "Place", "Back", "Hint", "Again", "Skip", "Answer", "Help", "Quit", "Commands"]
"""Every label of the key bar. Where it is short of room, the last go first."""

_MOVES = {"up": "w,W", "left": "a,A", "down": "s,S", "right": "d,D"}

LESSON = (
    *(bind(f"{direction},{letters}", f"move('{direction}')") for direction, letters in _MOVES.items()),
    *(bind(key, f"type('{char}')") for key, char in zip([*"0123456789.-", "comma"], "0123456789.-,", strict=True)),
    bind("backspace", "type('')"),
    bind("space", "place", "Put a tile down, or pick it up", "Place"),
    bind("enter,space", "enter", "Give your answer, or go on", "Enter"),
    bind("h", "hint", "A hint, which costs a star", "Hint"),
    bind("r", "restart", "Start again", "Again"),
    bind("n", "next", "Skip to the next lesson", "Skip"),
    bind("!", "answer", "Show the answer, which leaves one star", "Answer"),
    bind("escape", "app.learn", "Back to the list of lessons", "Back"),
)

CAMPAIGN = (
    bind("enter", "open", "Start the lesson", "Start"),
    bind("escape", "app.browse", "Back to the home screen", "Back"),
)
