"""Exact values of slippery lakes at gamma 1, beside the Storm model checker: pip install stormpy==1.14.0."""

from functools import partial
from pathlib import Path

from measuring import heading, peer, row, scratch_folder, seconds

import gridtui
from gridtui.world.build import build
from gridtui.world.generate import generate

if __name__ == "__main__":
    heading("lake", "Storm", "gridtui", "ratio")
    with scratch_folder():
        for side, seed in (100, 2), (100, 3), (300, 2), (300, 3), (600, 2):
            Path("lake.txt").write_text(generate("lake", (side, side), seed), "utf-8")
            theirs = peer("storm_lake.py", "lake.txt")
            gridtui.solve(gridtui.parse(generate("lake", (70, 70))))  # loads the compiled code
            ours = seconds(partial(gridtui.solve, build(gridtui.load("lake.txt"))), 1 if side > 300 else 3)
            row(f"{side} x {side}, seed {seed}", f"{theirs:.3g} s", f"{ours:.3g} s", f"{theirs / ours:.1f}x")
