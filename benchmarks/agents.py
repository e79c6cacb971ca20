"""Each agent compiled and uncompiled, on a small map and a large one, and a user's rule against Gymnasium."""

import time
from unittest.mock import patch

from measuring import HERE, heading, peer, row

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.runtime.run import Run
from gridtui.world.build import build
from gridtui.world.generate import generate


def rate(level, algorithm):
    run, stride, began = Run(build(level), algorithm, {"seed": 1}), 1, time.perf_counter()
    while (spent := time.perf_counter() - began) < 0.4:
        run.advance(stride)
        stride *= 2
    return run.steps / spent


if __name__ == "__main__":
    levels = gridtui.load("cliff"), gridtui.parse(generate("lake", (100, 100), seed=11))
    heading("agent", "cliff, steps a second", "times uncompiled", "100 x 100 lake", "times uncompiled")
    for name, algorithm in ALGORITHMS.items():
        cells = []
        for level in levels:
            Run(build(level), algorithm, {"seed": 1}).compile()
            compiled = rate(level, algorithm)
            with patch.object(Kernel, "__call__", Kernel.uncompiled):
                cells += [f"{float(f'{compiled:.2g}'):,.0f}", f"{compiled / rate(level, algorithm):.0f}"]
        row(name, *cells)
    own = gridtui.train(gridtui.load("cliff-sutton"), str(HERE.parent / "examples/my_rule.py"), runs=20, alpha=0.5)
    ours, theirs = own.steps / own.seconds, peer("gymnasium_loop.py", 10)
    print(f"\nA user's rule: {ours:,.0f} steps a second, {ours / theirs:.1f}x the Gymnasium loop's {theirs:,.0f}.")
