"""Each agent compiled and uncompiled, on a small map and a large one, and the cost of measuring error."""

import time
from math import inf
from unittest.mock import patch

from measuring import heading, row

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.runtime.run import Run
from gridtui.world.build import build
from gridtui.world.generate import generate


def rate(run):
    """The steps a second of a run's next 0.4 seconds."""
    before, stride, began = run.steps, 1, time.process_time()
    while (spent := time.process_time() - began) < 0.4:
        run.advance(stride)
        stride *= 2
    return (run.steps - before) / spent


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
            run = Run(build(level), algorithm, {"seed": 1})
            run.compile()
            compiled = rate(run)
            # The same run goes on, since the first steps of an agent that plans have nothing to plan with.
            with patch.object(Kernel, "__call__", Kernel.uncompiled):
                cells += [f"{float(f'{compiled:.2g}'):,.0f}", f"{compiled / rate(run):.0f}"]
        row(name, *cells)
    predictors = "td", "td-lambda", "mc-prediction"
    heading("time with --measure error, against without", *predictors)
    for walk in "random-walk", "random-walk-19":
        row(walk, *(f"{error_cost(gridtui.load(walk), agent):.2f}x" for agent in predictors))
