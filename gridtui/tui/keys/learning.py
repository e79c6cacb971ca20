"""The keys of the campaign's list, and of a lesson."""

from gridtui.tui.keys.common import ARROWS, bind

MOST_WANTED = ["Enter", "Start", "Place", "Back", "Hint", "Again", "Skip", "Answer", "Help", "Quit", "Commands"]
"""Every label of the key bar. Where it is short of room, the last go first."""

LESSON = (
    *(
        bind(f"{direction},{letter},{letter.upper()}", f"move('{direction}')")
        for direction, letter in zip(ARROWS, "wsad", strict=True)
    ),
    *(bind(key, f"type('{char}')") for key, char in zip([*"0123456789.-", "comma"], "0123456789.-,", strict=True)),
    bind("backspace", "type('')"),
    bind("space", "place", "Put a tile down, or pick it up", "Place"),
    bind("enter,space", "enter", "Give your answer, or go on", "Enter"),
    bind("h,H", "hint", "A hint, which costs a star", "Hint"),
    bind("r,R", "restart", "Start again", "Again"),
    bind("n,N", "next", "Skip to the next lesson", "Skip"),
    bind("!", "answer", "Show the answer, which leaves one star", "Answer"),
    bind("escape", "back", "Back to the list of lessons", "Back"),
)

CAMPAIGN = (
    bind("enter", "open", "Start the lesson", "Start"),
    bind("escape", "app.browse", "Back to the home screen", "Back"),
)
