"""What many runs of one agent came to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Options
from gridtui.displayable import Displayable
from gridtui.errors import InputError
from gridtui.experiments.moments import Moments, mean_and_ci95
from gridtui.quantity import Quantity, is_estimate
from gridtui.runtime.run import FrozenRun, Run
from gridtui.runtime.sweeping import is_scored_exactly
from gridtui.text import quoted, setting, suggest
from gridtui.world.level import Level
from gridtui.world.mdp import Bools, Floats, Ints, has_ending
from gridtui.world.world import World
lazy from gridtui.planning.horizon import best_return
lazy from gridtui.planning.optimum import Optimum, optimum

FINAL = 100
"""The final return is the mean of this many last episodes."""
POINTS = 2000
"""The most that a curve for the eye has."""


@dataclass(frozen=True, eq=False)
class Curve:
    """A curve is a mean over all runs, with the half-width of its 95% interval, which is NaN for one run."""

    x: Floats
    mean: Floats
    ci95: Floats
    smoothed: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Result(Displayable):
    """A result is what many runs of one agent came to. It never changes.

    Returns are undiscounted sums, and every mean is over all the runs.
    """

    MEASURES: ClassVar = {
        "return": ("Return per episode", "episode"),
        "steps": ("Steps per episode", "episode"),
        "reward": ("Reward so far", "step"),
        "value": ("Best Q at the start", "step"),
        "true": ("True return per episode", "episode"),
        "error": ("RMS error after each episode", "episode"),
    }
    """Each measure's title and what it is measured by. Where a title is shown, Q gives way to `score_name`."""

    title: str
    params: Options
    swept: tuple[str, ...]
    """The options that differ between the results of one comparison."""
    steps: int
    """Taken by all runs together."""
    seconds: float
    """Of wall time during which learning went on."""
    by_episode: Moments
    """Return and steps, for the episodes that every run finished."""
    by_step: Moments
    """Reward so far and the best score at the start, at the `marks`."""
    first_episode: int
    marks: Floats
    """The steps at which runs were measured, if `steps` was given."""
    final_returns: Floats
    """By run: the mean of its last 100 episodes, or of as many as it finished. NaN if it finished none."""
    final_steps: Floats
    """By run: the mean length of the same episodes."""
    final_true_returns: Floats
    """By run: the mean true return of the same episodes. With no true rewards, that is the return."""
    final_errors: Floats | None
    """By run: the mean error after the same episodes, if that was measured."""
    greedy: NDArray[Any]
    """By run: the `STATS` of its greedy policy, with ties shared."""
    run_episodes: Ints
    stable: Bools | None
    """By run, if `until_stable` was asked for."""
    phase: int
    """The map, from 0, that the first run finished on."""
    frozen: FrozenRun

    def __repr__(self) -> str:
        return f"<Result: {self.label} on {self.world.name}, runs={self.runs}, episodes={self.episodes}>"

    @property
    def world(self) -> World:
        return self.frozen.world

    @property
    def level(self) -> Level:
        return self.world.level

    @property
    def agent(self) -> str:
        return self.frozen.algorithm.name

    @property
    def unit(self) -> str:
        """What `episodes` counts: episodes or, for a planner, sweeps."""
        return self.frozen.algorithm.unit

    @property
    def score_name(self) -> str:
        """The letter of the algorithm's table, which for most is Q."""
        return self.frozen.algorithm.score_name

    @property
    def first_run(self) -> Run:
        """The first run, as a new copy each time, to save or to resume."""
        return self.frozen.thaw()

    @property
    def runs(self) -> int:
        return len(self.final_returns)

    @property
    def episodes(self) -> int:
        """The number of episodes that every run finished. `run_episodes` has each run's own number."""
        return int(self.by_episode.totals.shape[1])

    @cached_property
    def mean_return(self) -> Floats:
        """The mean return of each episode."""
        return self.by_episode.mean(0)

    @cached_property
    def mean_steps(self) -> Floats:
        """The mean length of each episode."""
        return self.by_episode.mean(1)

    @cached_property
    def mean_error(self) -> Floats:
        """The mean over the runs of the root mean square error of their state values, after each episode."""
        return self.curve("error").mean

    def curve(self, measure: str = "return") -> Curve:
        """Gives the curve of one of `MEASURES`. Those by step are empty unless `steps` was given."""
        if measure not in tuple(self.MEASURES):
            raise InputError(f"There is no measure {quoted(measure)}. {suggest(str(measure), self.MEASURES)}")
        if measure == "error" and self.final_errors is None:
            raise InputError('The error was not measured. Train with measure="error".')
        row = {"steps": 1, "value": 1, "error": -1, "true": 2 * self.world.has_true_reward}.get(measure, 0)
        if self.MEASURES[measure][1] == "step":
            x, moments = self.marks, self.by_step
        else:
            x, moments = np.arange(self.first_episode, self.first_episode + self.episodes, 1.0), self.by_episode
        return Curve(x, moments.mean(row), moments.ci95(row))

    def measured(self, measure: str) -> Curve:
        """Gives a curve smoothed for the eye: the fewer the runs, the more. A planner's exact one is left alone."""
        curve = self.curve(measure)
        noisy = self.MEASURES[measure][1] == "episode" and (self.unit == "episode" or self.is_sampled)
        noisy = noisy and measure != "error"  # values change little from one episode to the next
        width = self.episodes // (12 if self.runs < 10 else 40) if noisy else 0
        at = np.linspace(0, len(curve.x) - 1, min(len(curve.x), POINTS)).round().astype(np.int64)
        band = smooth(curve.ci95, width, at) if self.runs > 1 else curve.ci95[at]
        return Curve(curve.x[at], smooth(curve.mean, width, at), band, smoothed=width >= 2)

    @property
    def final_return(self) -> float | None:
        """The mean of `final_returns`. None unless every run finished an episode."""
        return mean_and_ci95(self.final_returns)[0]

    @property
    def ci95(self) -> float | None:
        """The half-width of the interval for `final_return`. None for one run."""
        return mean_and_ci95(self.final_returns)[1]

    @property
    def greedy_within_limit(self) -> Floats:
        """The return that each run's greedy policy can expect within `max_steps`."""
        return np.array(self.greedy["total"])

    @property
    def greedy_true_return(self) -> Floats:
        """The true return that each run's greedy policy can expect within `max_steps`."""
        return np.array(self.greedy["true_total"])

    @property
    def greedy_ends(self) -> Bools:
        """Whether each run's greedy policy can ever terminate an episode."""
        return np.array(self.greedy["ends"])

    @cached_property
    def greedy_return(self) -> Floats:
        """`greedy_within_limit`, but NaN for a policy that never ends on a map that has an ending."""
        return np.where(
            self.greedy_ends | (not has_ending(self.world.maps[self.phase])), self.greedy_within_limit, np.nan
        )

    @property
    def label(self) -> str:
        """The agent's title, with its value of each swept option."""
        swept = (f"{name} {setting(self.params[name])}" for name in self.swept if name in self.params)
        return ", ".join([self.title, *swept])

    @cached_property
    def q(self) -> Floats:
        """The first run's table by row, column and action, with empty hands, or with no map by state and action.

        It is NaN where there is no such action.
        """
        return q_by_cell(self.first_run)

    @cached_property
    def optimum(self) -> Optimum:
        """The yardstick for this result's gamma and step limit, on the map that the first run finished on."""
        return optimum(self.world, self.params["gamma"], int(self.params["max_steps"]), self.phase)

    @property
    def optimal_return(self) -> Quantity | None:
        """What the policy that is optimal at this gamma earns within `max_steps`. None if no policy is optimal."""
        return self.optimum.stats.total if self.optimum.stats else None

    @cached_property
    def best_possible(self) -> Quantity:
        """The most that any player can expect within `max_steps`, on the same map. An estimate may be too low."""
        best, optimal = best_return(self.world, int(self.params["max_steps"]), self.phase), self.optimal_return
        return best if best.exact or optimal is None or best >= optimal else Quantity(optimal, exact=False)

    @property
    def is_sampled(self) -> bool:
        """Whether a planner's sweeps were each scored by one episode, and not exactly."""
        return self.unit == "sweep" and not is_scored_exactly(self.world.maps[0], int(self.params["max_steps"]))

    @property
    def estimates(self) -> list[str]:
        """The names of the figures that would be exact on a smaller map, and here are not."""
        names = ["mean_return", "mean_steps", "final_return"] if self.is_sampled else []
        names += [] if self.greedy["exact"].all() else ["greedy_return", "greedy_within_limit"]
        if self.world.has_true_reward:
            names += [name.replace("return", "true_return") for name in names if name.endswith("return")]
        return names + [name for name in ("optimal_return", "best_possible") if is_estimate(getattr(self, name))]


def q_by_cell(run: Run) -> Floats:
    """Gives a run's table by row, column and action, at the start. It is NaN where there is no such action."""
    return run.world.space.at_start(np.where(run.mdp.legal & run.mdp.live[:, None], run.setup.scores, np.nan))


def smooth(values: Floats, width: int, at: Ints | None = None) -> Floats:
    """Gives a centred moving mean, `at` some indexes or all. It narrows toward the start, which so stays sharp."""
    at = np.arange(len(values)) if at is None else at
    if width < 2:
        return values[at]
    reach = np.minimum(at // 2, width // 2)
    low, high = at - reach, np.minimum(at + reach + 1, len(values))
    sums = np.cumsum(values)
    means: Floats = (sums[high - 1] - sums[low] + values[low]) / (high - low)
    return means
