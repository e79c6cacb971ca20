"""Worlds with boxes and guards: building them, refusing those past the limit, and learning in them."""

from contextlib import suppress
from pathlib import Path

from measuring import command, heading, row, scratch_folder, seconds

import gridtui
from gridtui.world.build import build
from gridtui.world.generate import generate

TILES = """\
tiles.B = {effect = "box"}
tiles.E = {effect = "guard", walks = "right"}
tiles.R = {effect = "guard", walks = "random"}
tiles.Z = {effect = "guard", walks = "chase"}
---
"""


def room(rows, columns, things):
    grid = [["."] * columns for _ in range(rows)]
    grid[0][0], grid[-1][-1] = "S", "G"
    for index, char in enumerate(things):
        grid[2 + index % (rows - 4)][2 + 3 * index % (columns - 4)] = char
    return TILES + "\n".join(map("".join, grid))


LEVELS = {
    "plain 1,000 x 1,000": generate("blank", (1000, 1000)),
    "1 box in 32 x 32": room(32, 32, "B"),
    "2 boxes in 11 x 12": room(11, 12, "BB"),
    "2 patrols in 70 x 70": room(70, 70, "EE"),
    "a chaser in 30 x 30": room(30, 30, "Z"),
    "a random guard in 30 x 30": room(30, 30, "R"),
    "6 boxes in 12 x 12": room(12, 12, "B" * 6),
    "40 boxes in 50 x 50": room(50, 50, "B" * 40),
    "2 random guards in 20 x 20": room(20, 20, "RR"),
    "a chaser in 300 x 300": room(300, 300, "Z"),
}


def states(text):
    with suppress(gridtui.InputError):
        return len(build.__wrapped__(gridtui.parse(text)).space)


if __name__ == "__main__":
    heading("level", "states", "seconds from text to model", "times plain", "`train --steps 1`", "steps a second")
    plain = None
    with scratch_folder():
        for name, text in LEVELS.items():
            took, count = seconds(lambda: states(text), 3), states(text)  # noqa: B023
            plain, rate = plain or took, ""
            if count:
                result = [gridtui.train(gridtui.parse(text), steps=10**7, seed=1) for _ in range(2)][-1]
                rate = f"{float(f'{result.steps / result.seconds:.2g}'):,.0f}"
            Path("level.txt").write_text(text)
            whole = command("train level.txt --steps 1" if count else "check level.txt")
            cells = f"{count:,}" if count else "refused", f"{took:.2f}", f"{took / plain:.1f}"
            row(name, *cells, "{:.1f} s, {:.0f} MB".format(*whole), rate)
