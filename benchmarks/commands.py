"""Every command and call on a tiny level, a 100 x 100 one and a 1,000 x 1,000 one, with a warm and a cold cache."""

import sys
from functools import partial
from pathlib import Path

from measuring import GRIDTUI, HERE, command, heading, row, scratch_folder, seconds
from terminal import Terminal

import gridtui
from gridtui.world.build import build
from gridtui.world.generate import generate

LINES = [
    "solve {}",
    "solve {} --json",
    "solve {} --policy epsilon-soft",
    "solve {} --policy random",
    "check {}",
    "train {}",
    "train {0} --save {0}.run",
    "train {0} --load {0}.run",
    "train {} --plot plot.png",
]


def timed(line):
    command(line)
    (warm, megabytes), cold = command(line), command(line, cold=True)[0]
    return f"{warm:.2f} ({cold:.1f}), {megabytes:.0f} MB"


def first_frame(name, level, sign):
    with Terminal([*GRIDTUI, name, level], (120, 40)) as terminal:
        return f"{terminal.until(sign):.2f}"


def load_and_build(level):
    build.cache_clear()
    build(gridtui.load(level))


if __name__ == "__main__":
    with scratch_folder():
        # These come first, since a child inherits its parent's peak memory.
        heading("seconds, warm (cold), and peak memory", "")
        for line in "--help", "levels", "train cliff --runs 10000":
            row(f"`{line}`", timed(line))
        row("`grade my_rule.py --as q-learning`", timed(f"grade {HERE.parent / 'examples/my_rule.py'} --as q-learning"))
        kind = sys.argv[1] if sys.argv[1:] else "rooms"
        levels = ["cliff", f"{kind}-100.txt", f"{kind}-1000.txt"]
        for side in 100, 1000:
            Path(f"{kind}-{side}.txt").write_text(generate(kind, (side, side), seed=2027))
        heading("seconds, warm (cold), and peak memory", *levels)
        for line in LINES:
            row(f"`{line.format('LEVEL')}`", *(timed(line.format(level)) for level in levels))
        row("`play LEVEL`, first frame", *(first_frame("play", level, "Episode") for level in levels))
        row("`edit LEVEL`, first frame", *(first_frame("edit", level, "Brush") for level in levels))
        loads = [seconds(partial(load_and_build, level), 3) for level in levels]
        row("`gridtui.load` and building the model", *(f"{each:.3f}" for each in loads))
