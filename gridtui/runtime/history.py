"""Return and steps per episode, for any number of episodes, in fixed memory."""

from dataclasses import dataclass, field

import numpy as np

from gridtui.world.mdp import Floats

EXACT = 4096
"""Episodes that are kept one by one. Later ones share bins, 128 to a doubling, so early learning stays sharp."""
EDGES = np.concatenate([np.arange(EXACT), *((EXACT + np.arange(0, EXACT, EXACT // 128)) << n for n in range(45))])


@dataclass(frozen=True)
class History:
    """A history keeps a run's episodes in bins. It never changes."""

    episodes: int = 0
    sums: Floats = field(default_factory=lambda: np.zeros((2, 0)))
    """By measure and bin: the total return so far, the total steps and, if there is one, the total true return."""

    def extended(self, log: Floats) -> History:
        """Gives the history with more episodes. `log` is by measure and episode."""
        if not log.size:
            return self
        episodes = self.episodes + log.shape[1]
        first, end = np.searchsorted(EDGES, [self.episodes + 1, episodes]) - (1, 0)
        sums = np.zeros((len(log), end))
        sums[:, : self.sums.shape[1]] = self.sums
        sums[:, first:] += np.add.reduceat(log, (EDGES[first:end] - self.episodes).clip(0), axis=1)
        return History(episodes, sums)

    def with_measures(self, count: int) -> History:
        """Gives the history with or without true returns. Until a level had true rewards, those were the returns."""
        return self if count == len(self.sums) else History(self.episodes, self.sums[[0, 1, 0][:count]])

    def true_returns(self) -> Floats | None:
        """Gives each bin's mean true return, if the world has true rewards."""
        return np.asarray(self.sums[2] / np.diff(self._edges)) if len(self.sums) > 2 else None

    @property
    def _edges(self) -> Floats:
        return np.asarray(np.minimum(EDGES[: self.sums.shape[1] + 1], self.episodes), np.float64)

    def curves(self) -> tuple[Floats, Floats, Floats]:
        """Gives each bin's last episode, counted from 1, its mean return and its mean steps."""
        returns, steps = self.sums[:2] / np.diff(self._edges)
        return self._edges[1:], returns, steps

    def recent(self, episodes: int = 100) -> tuple[int, float] | None:
        """Gives the number and the mean return of the latest episodes: at least that many, if there are so many."""
        if not self.episodes:
            return None
        first = np.searchsorted(EDGES, max(self.episodes - episodes, 0), side="right") - 1
        counted = int(self.episodes - EDGES[first])
        return counted, float(self.sums[0, first:].sum() / counted)
