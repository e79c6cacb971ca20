"""One agent in the app: its run, its colour, and a record of what it believed along the way."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.runtime.run import Run
from gridtui.runtime.timeline import Moment, Timeline
from gridtui.world.mdp import Bools, Floats, Ints, best_actions
from gridtui.world.states import StateSpace
from gridtui.world.world import World

SAMPLE = 500
"""The most states whose values are recorded, for the chart of error over time."""


@dataclass(frozen=True, eq=False)
class Belief:
    """A belief is what a table said of some states. An epsilon-greedy policy's value lies between its two."""

    episode: int
    best: Floats
    mean: Floats

    @classmethod
    def of(cls, episode: int, q: Floats, values: Floats | None, legal: Bools, states: Ints) -> Belief:
        """Reads it from state values if there are any, and otherwise from Q."""
        if values is not None:
            return cls(episode, values[states], values[states])
        return cls(episode, best_actions(q[states], legal[states])[0], q[states].mean(axis=1, where=legal[states]))


class AgentSlot:
    """A slot holds a run and its timeline, with what the screen keeps about it."""

    def __init__(self, run: Run, color: int) -> None:
        self.run, self.timeline, self.color = run, Timeline(run), color
        self.key = object()
        self.loaded = run.steps > 0
        self.sample: Ints = np.zeros(0, np.int64)
        self.beliefs: tuple[Belief, ...] = ()
        self._space: StateSpace | None = None
        self._unscored_since = 0
        self._latest = run.world, run.algorithm
        """The level and the rule as they were last edited. Going back in time shows the older ones."""
        self._note_beliefs()

    @property
    def name(self) -> str:
        return self.run.algorithm.name

    @property
    def world(self) -> World:
        """The level as it was last edited."""
        return self._latest[0]

    def afresh(
        self, algorithm: Algorithm | None = None, color: int | None = None, options: Options | None = None
    ) -> AgentSlot:
        """Gives a slot that has learned nothing, and is like this one but for what is given."""
        world, own = self._latest
        run = Run(world, algorithm or own, {**self.run.setup.given, **(options or {})})
        return AgentSlot(run, self.color if color is None else color)

    def advance(self, steps: int, **until: int) -> bool:
        """Take steps, as `Timeline.advance` does."""
        self._prepare()
        stopped = self.timeline.advance(steps, **until)
        self._note_beliefs()
        return stopped

    def leap(self, to: Moment) -> None:
        """Get near a moment, as `Timeline.leap` does."""
        self.score_sweeps()
        self.timeline.leap(to)
        self._unscored_since = min(self._unscored_since, self.run.steps)

    def approach(self, to: Moment, most: int) -> bool:
        """Take steps toward a moment, as `Timeline.approach` does."""
        self._prepare()
        arrived = self.timeline.approach(to, most)
        self._note_beliefs()
        return arrived

    def score_sweeps(self, *, wait: bool = False) -> None:
        """Make a planner's sweeps again, with the scores that they lacked until its code was compiled."""
        if not self.run.scored and self.run.compile(wait=wait):
            self.run.scored = True
            self.timeline.replay(self._unscored_since)

    def change(self, world: World | None = None, algorithm: Algorithm | None = None, /, **options: Any) -> None:
        """Go on with another world, rule or options, in a way that stepping back can undo."""
        self._latest = latest = world or self._latest[0], algorithm or self._latest[1]
        self.timeline.change(lambda run: run.change(*latest, **options))
        self._note_beliefs()

    def forget_future(self) -> None:
        """Forget all that came after this moment, if it has gone back in time."""
        self.timeline.forget_future()
        self._note_beliefs()

    def _prepare(self) -> None:
        self.score_sweeps()
        if self.run.algorithm.plans and self.run.scored and not self.run.compile(wait=False):
            self.run.scored, self._unscored_since = False, self.run.steps

    def _note_beliefs(self) -> None:
        """They are noted at episodes that are 3% apart, so that billions of episodes need only hundreds of notes."""
        run, space = self.run, self.run.world.space
        if not self._space or not space.is_numbered_like(self._space):
            live = np.flatnonzero(run.mdp.live)
            self.sample, self.beliefs = live[:: len(live) // SAMPLE + 1], ()
        self._space, last = space, self.timeline.furthest.history.episodes
        if self.beliefs and self.beliefs[-1].episode > last:  # they are of a future that will not come
            self.beliefs = tuple(belief for belief in self.beliefs if belief.episode <= last)
        if not self.beliefs or run.episodes > 1.03 * self.beliefs[-1].episode:
            self.beliefs += (Belief.of(run.episodes, run.setup.scores, run.setup.values, run.mdp.legal, self.sample),)
