"""The story of one or two runs in about a hundred pictures: the first steps, the learning, and the last episode."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridtui.draw.canvas import Canvas
from gridtui.draw.chart import Mark
from gridtui.draw.look import Look
from gridtui.draw.scene import View
from gridtui.pictures.stills import Side, run_still
from gridtui.runtime.run import Run
lazy from gridtui.planning.optimum import optimum

FIRST_STEPS, GLIMPSES, LAST_STEPS = 16, 40, 40


class Still(NamedTuple):
    """A still is one picture of a recording, and for how many seconds it is shown."""

    canvas: Canvas
    seconds: float


def record(
    runs: Sequence[Run], labels: Sequence[str], episodes: int, look: Look, view: View | None = None,
    progress: Callable[[float], object] = lambda share: None,
) -> Iterator[Still]:  # fmt: skip
    """Takes fresh runs through that many episodes, and yields pictures of them on the way."""
    routes = len(runs) > 1 and runs[0].world.drawn
    view = view or ("value" if runs[0].algorithm.predicts else "route" if routes else "q")
    for run in runs:
        run.compile()
    for seconds in _moments(runs, episodes):
        progress(runs[0].episodes / episodes)
        sides = [Side(label, run.snapshot()) for label, run in zip(labels, runs, strict=True)]
        yield Still(run_still(sides, look, view, _optimal(runs[0]), episodes), seconds)


def _optimal(run: Run) -> list[Mark]:
    stats = optimum(run.world, run.setup.options["gamma"], int(run.setup.options["max_steps"]), run.phase).stats
    return [Mark("optimal", stats.steps if run.world.pays_alike else stats.total)] if stats else []


def _moments(runs: Sequence[Run], episodes: int) -> Iterator[float]:
    """Moves the runs on, and yields the seconds for which each moment is to be shown."""

    def step_until(last: int, most: int) -> Iterator[float]:
        for _ in range(most):
            if not (going := [run for run in runs if run.episodes < last]):
                return
            for run in going:
                run.advance(1)
            yield 0.25

    yield 0.8
    yield from step_until(episodes if runs[0].algorithm.plans else 1, FIRST_STEPS)
    for episode in sorted(set(np.geomspace(1, max(episodes - 1, 1), GLIMPSES).round().astype(int).tolist())):
        if episode > min(run.episodes for run in runs):
            for run in runs:
                run.advance(episodes=episode - run.episodes)
            yield 0.12
    yield from step_until(episodes, LAST_STEPS)
    for run in runs:
        run.advance(episodes=episodes - run.episodes)
    yield 2.5
