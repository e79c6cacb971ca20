"""Exact values of slippery lakes at gamma 1, beside the Storm model checker: pip install stormpy==2.0.0."""

import statistics
from functools import partial
from pathlib import Path

from measuring import heading, peer, row, scratch_folder, seconds

import gridtui
from gridtui.world.build import build
from gridtui.world.generate import generate

if __name__ == "__main__":
    heading("lake", "Storm", "gridtui", "ratio")
    with scratch_folder():
        gridtui.solve(gridtui.parse(generate("lake", (70, 70))))  # loads the compiled code
        for side, seed, turns in (100, 2, 7), (100, 3, 7), (300, 2, 3), (300, 3, 3), (600, 2, 1):
            Path("lake.txt").write_text(generate("lake", (side, side), seed), "utf-8")
            solve = partial(gridtui.solve, build(gridtui.load("lake.txt")))
            times = [(peer("storm_lake.py", "lake.txt"), seconds(solve, 1)) for _ in range(turns)]
            theirs, ours = map(statistics.median, zip(*times, strict=True))
            row(f"{side} x {side}, seed {seed}", f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:.1f}x")
