"""What many runs of one agent came to."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from gridtui.agents.base import Options
from gridtui.agents.run import Run
from gridtui.world.level import Level
from gridtui.world.mdp import Bools, Floats, Ints

FINAL = 100
"""The final return is the mean of this many last episodes."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A mean over runs, with the half-width of its 95% interval. That is NaN where there is only one run."""

    x: Floats
    mean: Floats
    ci95: Floats

    def smoothed(self, width: int) -> "Curve":
        return Curve(self.x, smooth(self.mean, width), smooth(self.ci95, width))


@dataclass(frozen=True, eq=False)
class Result:
    """Returns are undiscounted sums. Where runs differ in length, a mean is over those that got that far."""

    MEASURES: ClassVar = {
        "return": ("Return per episode", "episode"),
        "steps": ("Steps per episode", "episode"),
        "reward": ("Reward so far", "step"),
        "value": ("Best Q at the start", "step"),
    }

    level: Level
    agent: str
    title: str
    params: Options
    swept: tuple[str, ...]
    """The options that differ between the results of one comparison."""
    steps: int
    """Taken by all runs together."""
    seconds: float
    """Of wall time during which learning went on."""
    episode_sums: Floats
    """Rows, by episode: the runs that had it; their returns, and those squared; their steps, and those squared."""
    step_sums: Floats
    """Rows, by mark: runs; reward so far, and that squared; the best Q at the start, and that squared."""
    first_episode: int
    marks: Floats
    """The steps at which runs were measured, if `steps` was given."""
    final_returns: Floats
    """By run: the mean of its last 100 episodes."""
    greedy_return: Floats
    """By run: the exact expected return of its greedy policy, ties shared. NaN if that policy never ends."""
    run_episodes: Ints
    stable: Bools | None
    """By run, if `until_stable` was asked for."""
    first_run: Run

    @property
    def runs(self) -> int:
        return len(self.final_returns)

    @property
    def episodes(self) -> int:
        return len(self.episode_sums[0])

    @cached_property
    def mean_return(self) -> Floats:
        """By episode."""
        return np.asarray(self.episode_sums[1] / self.episode_sums[0])

    @cached_property
    def mean_steps(self) -> Floats:
        """By episode."""
        return np.asarray(self.episode_sums[3] / self.episode_sums[0])

    def curve(self, measure: str = "return") -> Curve:
        """One of `MEASURES`. Those by step are empty unless `steps` was given."""
        row = 1 + 2 * (list(self.MEASURES).index(measure) % 2)
        if self.MEASURES[measure][1] == "step":
            x, sums = self.marks, self.step_sums
        else:
            x, sums = np.arange(self.episodes, dtype=np.float64) + self.first_episode, self.episode_sums
        runs, mean = sums[0], sums[row] / sums[0]
        with np.errstate(all="ignore"):
            error = np.sqrt(np.maximum(sums[row + 1] / runs - mean**2, 0) / (runs - 1))
        return Curve(x, mean, error * _student(runs - 1))

    def measured(self, measure: str) -> Curve:
        """A curve for the eye: the fewer the runs, the more episodes are averaged."""
        by_episode = self.MEASURES[measure][1] == "episode"
        return self.curve(measure).smoothed(self.episodes // (12 if self.runs < 10 else 40) if by_episode else 0)

    @property
    def final_return(self) -> float | None:
        """None if no episode finished."""
        return mean_and_ci95(self.final_returns)[0]

    @property
    def ci95(self) -> float | None:
        """The half-width of the interval for `final_return`. None for one run."""
        return mean_and_ci95(self.final_returns)[1]

    @property
    def label(self) -> str:
        return ", ".join([self.title, *(f"{name} {self.params[name]:g}" for name in self.swept if name in self.params)])

    @cached_property
    def q(self) -> Floats:
        """The first run's table by row, column and action, with empty hands. NaN where there is no such action."""
        mdp = self.first_run.mdp
        table = np.where(mdp.legal & mdp.live[:, None], self.first_run.setup.learner.q, np.nan)
        return table[: mdp.cells].reshape(*self.level.shape, -1)

    @property
    def best_possible(self) -> float:
        """The best expected return of an episode, on the map that the first run finished on."""
        from gridtui.planning.horizon import best_return

        return best_return(self.level, int(self.params["max_steps"]), int(self.first_run.clock["phase"]))


def smooth(values: Floats, width: int) -> Floats:
    """A centred moving mean that narrows toward the start, so that it does not blur the first episodes."""
    if width < 2:
        return values
    index = np.arange(len(values))
    reach = np.minimum(index // 2, width // 2)
    low, high = index - reach, np.minimum(index + reach + 1, len(values))
    sums = np.concatenate([[0], np.cumsum(values)])
    means: Floats = (sums[high] - sums[low]) / (high - low)
    return means


def mean_and_ci95(values: Floats) -> tuple[float | None, float | None]:
    """Of the values that are not NaN."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return (float(values[0]) if len(values) else None), None
    error = values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean()), float(error * _student(np.array([len(values) - 1.0]))[0])


def _student(freedom: Floats) -> Floats:
    """The 97.5% point of Student's t."""
    if not (freedom > 0).any():
        return np.full(len(freedom), np.nan)
    from scipy.special import stdtrit

    distinct, which = np.unique(freedom, return_inverse=True)
    points: Floats = stdtrit(distinct, 0.975)[which]
    return points
