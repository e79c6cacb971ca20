"""Stepping back. A run repeats exactly, so going back means going to a checkpoint and forward again."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gridtui.runtime.loop import FOREVER
from gridtui.runtime.run import TRAIL, Recent, Run
from gridtui.runtime.run_state import Block
from gridtui.runtime.setup import Setup

REACH = 1000
"""Steps between checkpoints. At least two are kept, so one can always go back this far."""
BLUR = 5000
"""Steps. A longer leap leaves no trail."""
MEMORY = 64 * 2**20
"""Bytes that further checkpoints may take."""

Returned = TypeVar("Returned")


class Checkpoint(NamedTuple):
    """A checkpoint is a copy of a run to go back to."""

    steps: int
    setup: Setup
    block: Block
    recent: Recent
    changes: int
    """How many of the journal's changes had been made."""


class Timeline:
    """A timeline drives a run, and keeps enough to step it back."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._checkpoints: deque[Checkpoint] = deque()
        self._journal: dict[int, tuple[int, Callable[[Run], object]]] = {}
        """What was done to the run from outside, in order, and at which step. Going forward does it again."""
        self._made = 0

    @property
    def untouched(self) -> bool:
        """Whether the seed and the options alone lead here."""
        return self._made == 0

    def advance(self, steps: int, *, episodes: int = FOREVER, events: int = 0, cell: int = -1) -> bool:
        """Go on as `Run.advance` does, with a trail and a way back. Says whether it stopped before `steps` ran out."""
        run = self.run
        last_step, last_episode = run.steps + steps, run.episodes + episodes
        while run.steps < last_step:
            self._checkpoint()
            next_change = self._journal.get(self._made, (FOREVER,))[0]
            left = last_step - run.steps
            stride = min(left if left > BLUR else max(left - TRAIL, 1), next_change - run.steps)
            paused = run.advance(stride, episodes=last_episode - run.episodes, events=events, cell=cell)
            self._catch_up()
            if paused or run.episodes >= last_episode:
                return True
        return False

    def change(self, change: Callable[[Run], Returned]) -> Returned:
        """Do something to the run. After stepping back, this starts a new future."""
        result = change(self.run)
        self._journal = {index: entry for index, entry in self._journal.items() if index < self._made}
        self._journal[self._made] = (self.run.steps, change)
        self._made += 1
        return result

    def back(self) -> bool:
        """Undo one step, if there is one within reach."""
        target = self.run.steps - 1
        if not self._checkpoints or self._checkpoints[0].steps > target:
            return False
        self.replay(target, target)
        return True

    def replay(self, since: int, target: int) -> None:
        """Go back to the step `since` or a little before it, and forward again to the step `target`."""
        while len(self._checkpoints) > 1 and self._checkpoints[-1].steps > since:
            self._checkpoints.pop()
        _, self.run.setup, block, self.run.recent, self._made = self._checkpoints[-1]
        self.run.setup.block[:] = block
        self._catch_up()
        self.advance(target - TRAIL - self.run.steps)
        self.advance(target - self.run.steps)

    def _catch_up(self) -> None:
        while self._made in self._journal and self._journal[self._made][0] <= self.run.steps:
            self._journal[self._made][1](self.run)
            self._made += 1

    def _checkpoint(self) -> None:
        run, checkpoints = self.run, self._checkpoints
        if checkpoints and run.steps < checkpoints[-1].steps + REACH:
            return
        while len(checkpoints) >= min(max(MEMORY // run.setup.block.nbytes, 2), 32):
            checkpoints.popleft()
        checkpoints.append(Checkpoint(run.steps, run.setup, run.setup.block.copy(), run.recent, self._made))
        self._journal = {index: entry for index, entry in self._journal.items() if index >= checkpoints[0].changes}
