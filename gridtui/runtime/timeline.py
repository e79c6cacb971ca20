"""Going to any moment of a run. A run repeats exactly, so that means going to a checkpoint and forward again."""

import math
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.runtime.history import History
from gridtui.runtime.loop import FOREVER
from gridtui.runtime.run import TRAIL, Recent, Run
from gridtui.runtime.run_state import Block
from gridtui.runtime.setup import Setup

REACH = 1000
"""The fewest steps between checkpoints."""
BLUR = 5000
"""Steps. A longer leap leaves no trail."""
MEMORY = 64 * 2**20
"""Bytes that the checkpoints may take, unless FEWEST of them need more."""
FEWEST, MOST = 3, 256
"""Checkpoints: the first and the latest two, and enough that no gap is more than about a tenth of the run."""


class Moment(NamedTuple):
    """A moment is when a run has taken so many steps or finished so many episodes, whichever comes first."""

    steps: int = FOREVER
    episodes: int = FOREVER


class Furthest(NamedTuple):
    """This is as far as a run has ever been."""

    steps: int
    history: History


class Checkpoint(NamedTuple):
    """A checkpoint is a copy of a run to go back to."""

    steps: int
    setup: Setup
    block: Block
    recent: Recent
    changes: int
    """How many of the journal's changes had been made."""
    put_back: Callable[[object], None]
    """It restores what a user's code kept outside the block."""


class Timeline:
    """A timeline drives a run, and keeps enough to take it to any moment that it has been through."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._checkpoints: list[Checkpoint] = []
        self._journal: list[tuple[int, Callable[[Run], object]]] = []
        """What was done to the run from outside, in order, and at which step. Going forward does it again."""
        self._made = 0
        self._left_at = Furthest(0, History())

    @property
    def untouched(self) -> bool:
        """Whether the seed and the options alone lead here."""
        return self._made == 0

    @property
    def first_step(self) -> int:
        """The earliest step that it can go back to. A saved run does not bring its past with it."""
        return self._checkpoints[0].steps if self._checkpoints else self.run.steps

    @property
    def furthest(self) -> Furthest:
        run = self.run
        return self._left_at if self._left_at.steps > run.steps else Furthest(run.steps, run.recent.history)

    def advance(self, steps: int, *, episodes: int = FOREVER, events: int = 0, cell: int = -1) -> bool:
        """Go on as `Run.advance` does, with a trail and a way back. Says whether it stopped before `steps` ran out."""
        run = self.run
        last_step, last_episode = run.steps + steps, run.episodes + episodes
        while run.steps < last_step:
            self._checkpoint()
            next_change = self._journal[self._made][0] if self._made < len(self._journal) else FOREVER
            left = last_step - run.steps
            stride = min(left if left > BLUR else max(left - TRAIL, 1), next_change - run.steps)
            try:
                paused = run.advance(stride, episodes=last_episode - run.episodes, events=events, cell=cell)
            except InputError:  # a user's rule failed, and going over this again must not stop there
                self.change(partial(_overwrite, run.setup.block.copy(), run.recent))
                raise
            self._catch_up()
            if paused or run.episodes >= last_episode:
                return True
        return False

    def change[Returned](self, change: Callable[[Run], Returned]) -> Returned:
        """Do something to the run. After going back, this starts a new future."""
        result = change(self.run)
        self.forget_future()
        self._journal.append((self.run.steps, change))
        self._made += 1
        return result

    def forget_future(self) -> None:
        """Forget the steps and the changes that came after this moment."""
        self._forget_after(self.run.steps)
        del self._journal[self._made :]

    def leap(self, to: Moment) -> None:
        """Get as near to a moment as is possible at once, without passing it. `approach` goes the rest of the way."""
        run = self.run
        before = [each for each in self._checkpoints if _precedes(each.steps, each.recent, to)] or self._checkpoints[:1]
        if before and not (_precedes(run.steps, run.recent, to) and run.steps >= before[-1].steps):
            self._left_at = self.furthest
            self._restore(before[-1])

    def approach(self, to: Moment, most: int = FOREVER) -> bool:
        """Take up to `most` steps toward a moment, and say whether the run is there."""
        run = self.run
        if run.episodes < to.episodes:
            left = to.steps - run.steps
            self.advance(min(left - TRAIL if left > BLUR else left, most), episodes=to.episodes - run.episodes)
        return run.steps >= to.steps or run.episodes >= to.episodes

    def go_to(self, to: Moment) -> None:
        """Go to a moment, however long that takes."""
        self.leap(to)
        while not self.approach(to):
            pass

    def replay(self, since: int) -> None:
        """Take the steps from `since` to here again, and forget how they and any later ones came out before."""
        if not self._checkpoints:  # no step has been taken
            return
        here = Moment(self.run.steps)
        self._forget_after(max(since, self.first_step))
        self._restore(self._checkpoints[-1])
        self.go_to(here)

    def _restore(self, checkpoint: Checkpoint) -> None:
        self.run.setup, self._made = checkpoint.setup, checkpoint.changes
        _overwrite(checkpoint.block, checkpoint.recent, self.run)
        checkpoint.put_back(checkpoint.setup.state.memory)
        self._catch_up()

    def _catch_up(self) -> None:
        while self._made < len(self._journal) and self._journal[self._made][0] <= self.run.steps:
            self._journal[self._made][1](self.run)
            self._made += 1

    def _forget_after(self, step: int) -> None:
        del self._checkpoints[self._count_up_to(step) :]
        self._left_at = Furthest(0, History())

    def _count_up_to(self, step: int) -> int:
        return bisect_right(self._checkpoints, step, key=attrgetter("steps"))

    def _checkpoint(self) -> None:
        run, checkpoints, block = self.run, self._checkpoints, self.run.setup.block
        reach = max(REACH, len(block) // 4)  # or on a big map the copying would take longer than the steps
        if checkpoints and run.steps < checkpoints[self._count_up_to(run.steps) - 1].steps + reach:
            return
        size = block.nbytes + self.furthest.history.sums.nbytes
        while len(checkpoints) >= min(max(MEMORY // size, FEWEST), MOST):
            del checkpoints[self._least_missed()]
        outside = run.algorithm.outside(run.setup.state.memory)
        checkpoint = Checkpoint(run.steps, run.setup, block.copy(), run.recent, self._made, outside)
        checkpoints.insert(self._count_up_to(run.steps), checkpoint)

    def _least_missed(self) -> int:
        """Checkpoints stay dense near the start, where the learning is, and near the present, for stepping back."""
        steps, now = [each.steps for each in self._checkpoints], self.run.steps
        gaps = {
            index: (after - before) / (min(step - steps[0], abs(step - now)) + REACH)
            for index, (before, step, after) in enumerate(
                zip(steps, steps[1:], [*steps[2:], math.inf], strict=False), 1
            )
        }
        gaps.pop(self._count_up_to(now) - 1, None)
        return min(gaps, key=gaps.__getitem__)


def _precedes(steps: int, recent: Recent, moment: Moment) -> bool:
    return steps <= moment.steps and recent.history.episodes < moment.episodes


def _overwrite(block: Block, recent: Recent, run: Run) -> None:
    run.setup.block[:], run.recent = block, recent
