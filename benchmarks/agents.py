"""Each agent compiled and uncompiled, on a small map and a large one, and the cost of measuring error."""

import time
from math import inf
from unittest.mock import patch

from measuring import HERE, heading, peer, row

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.runtime.run import Run
from gridtui.world.build import build
from gridtui.world.generate import generate


def rate(level, algorithm):
    run, stride, began = Run(build(level), algorithm, {"seed": 1}), 1, time.process_time()
    while (spent := time.process_time() - began) < 0.4:
        run.advance(stride)
        stride *= 2
    return run.steps / spent


def error_cost(level, agent):
    """How many times as long a job takes when it measures the error. Each side is the best of five turns."""
    best = {"return": inf, "error": inf}
    for measure in [*best] * 5:
        began = time.process_time()
        gridtui.train(level, agent, runs=4000, seed=1, jobs=1, measure=measure)
        best[measure] = min(best[measure], time.process_time() - began)
    return best["error"] / best["return"]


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
    predictors = "td", "td-lambda", "mc-prediction"
    heading("time with --measure error, against without", *predictors)
    for walk in "random-walk", "random-walk-19":
        row(walk, *(f"{error_cost(gridtui.load(walk), agent):.2f}x" for agent in predictors))
    own = gridtui.train(gridtui.load("cliff-sutton"), str(HERE.parent / "examples/my_rule.py"), runs=20, alpha=0.5)
    ours, theirs = own.steps / own.seconds, peer("gymnasium_loop.py", 10)
    print(f"\nA user's rule: {ours:,.0f} steps a second, {ours / theirs:.1f}x the Gymnasium loop's {theirs:,.0f}.")
