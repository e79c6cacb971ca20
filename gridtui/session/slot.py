"""One agent in the app: its run, its colour, and a record of what it believed along the way."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.files import Watch
from gridtui.runtime.run import Run
from gridtui.runtime.timeline import Timeline
from gridtui.usercode.rule_file import split_spec
from gridtui.world.mdp import Bools, Floats, Ints, best_actions

SAMPLE = 500
"""The most states whose values are recorded, for the chart of error over time."""


class Belief(NamedTuple):
    """What an agent's table said of some states. A policy's value lies between the best Q and the mean one."""

    episode: int
    best: Floats
    mean: Floats

    @classmethod
    def of(cls, episode: int, q: Floats, values: Floats | None, legal: Bools, states: Ints) -> "Belief":
        if values is not None:
            return cls(episode, values[states], values[states])
        return cls(episode, best_actions(q[states], legal[states])[0], q[states].mean(axis=1, where=legal[states]))


class AgentSlot:
    def __init__(self, spec: str, run: Run, color: int) -> None:
        self.spec, self.timeline, self.color = spec, Timeline(run), color
        self.watch = None if run.setup.algorithm in ALGORITHMS.values() else Watch(split_spec(spec)[0])
        self.key = object()
        self.loaded = run.steps > 0
        self.sample: Ints = np.zeros(0, np.int64)
        self.beliefs: tuple[Belief, ...] = ()
        self._layout: object = None
        self._unscored_since = 0
        self._note_beliefs()

    @property
    def run(self) -> Run:
        return self.timeline.run

    def advance(self, steps: int, **until: int) -> bool:
        self.score_sweeps()
        if self.run.setup.algorithm.kind == "planner" and self.run.scored and not self.run.compile(wait=False):
            self.run.scored, self._unscored_since = False, self.run.steps
        stopped = self.timeline.advance(steps, **until)
        self._note_beliefs()
        return stopped

    def score_sweeps(self, *, wait: bool = False) -> None:
        """A planner sweeps without scores until its code is compiled. Then those sweeps are made again, with them."""
        if not self.run.scored and self.run.compile(wait=wait):
            self.run.scored = True
            self.timeline.replay(self._unscored_since, self.run.steps)

    def back(self) -> bool:
        went = self.timeline.back()
        self._unscored_since = min(self._unscored_since, self.run.steps)
        self.beliefs = tuple(belief for belief in self.beliefs if belief.episode <= self.run.episodes)
        self._note_beliefs()
        return went

    def change(self, change: Callable[[Run], object]) -> None:
        self.timeline.change(change)
        self._note_beliefs()

    def _note_beliefs(self) -> None:
        """At episodes that are 3% apart, so that billions of them need only hundreds of notes."""
        run, level = self.run, self.run.setup.level
        if (layout := (level.shape, level.items)) != self._layout:
            live = np.flatnonzero(run.mdp.live)
            self._layout, self.sample, self.beliefs = layout, live[:: len(live) // SAMPLE + 1], ()
        if not self.beliefs or run.episodes > 1.03 * self.beliefs[-1].episode:
            learner, read_values = run.setup.learner, run.setup.algorithm.values
            values = read_values(learner.memory) if read_values else None
            self.beliefs += (Belief.of(run.episodes, learner.q, values, run.mdp.legal, self.sample),)
