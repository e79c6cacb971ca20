"""Worlds with boxes and guards: building them, refusing those past the limit, and learning in them."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

from measuring import heading, row, seconds

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.run import Run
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


def measure(text):
    """The states, the seconds and peak megabytes of building them, and Q-learning's steps a second."""
    took, count = seconds(lambda: states(text), 3), states(text)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    if not count:
        return count, took, peak, None
    run = Run(build(gridtui.parse(text)), ALGORITHMS["q-learning"], {"seed": 1})
    run.compile()
    return count, took, peak, 10**7 / seconds(lambda: run.advance(10**7), 3)


if __name__ == "__main__":
    heading("level", "states", "seconds from text to model", "times plain", "peak memory", "steps a second")
    plain = None
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:  # a process for each, so that each peak is its own
        for name, (count, took, peak, rate) in zip(LEVELS, pool.map(measure, LEVELS.values()), strict=True):
            plain = plain or took
            cells = f"{count:,}" if count else "refused", f"{took:.2f}", f"{took / plain:.1f}", f"{peak:.0f} MB"
            row(name, *cells, f"{float(f'{rate:.2g}'):,.0f}" if rate else "")
