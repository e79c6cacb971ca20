"""Means and 95% intervals over runs, in a form that can be added up batch by batch."""

from typing import NamedTuple

import numpy as np
lazy from scipy.special import stdtrit

from gridtui.world.mdp import ROUNDING, Floats


class Moments(NamedTuple):
    """Moments sum up some measures at each of some points, such as return and steps by episode, over some runs."""

    runs: int
    totals: Floats
    """By measure and point."""
    squares: Floats | None
    """The sums of squared distances from the mean, or None for one run. Plain squares would lose precision."""

    @classmethod
    def of(cls, samples: Floats) -> Moments:
        """Gives the moments of `samples`, which is by run, measure and point, and is used up."""
        if len(samples) == 1:
            return cls(1, samples[0], None)
        totals = samples.sum(axis=0)
        samples -= totals / len(samples)
        return cls(len(samples), totals, np.einsum("rmp,rmp->mp", samples, samples))

    def merged(self, other: Moments) -> Moments:
        """Gives the moments of both sets of runs, at the points that both have (Chan, Golub and LeVeque, 1979)."""
        shared, runs = slice(min(self.totals.shape[1], other.totals.shape[1])), self.runs + other.runs
        squares = self.totals[:, shared] / self.runs
        squares -= other.totals[:, shared] / other.runs
        squares **= 2
        squares *= self.runs * other.runs / runs
        for part in self, other:
            squares += 0 if part.squares is None else part.squares[:, shared]
        return Moments(runs, self.totals[:, shared] + other.totals[:, shared], squares)

    def mean(self, measure: int) -> Floats:
        """Gives one measure's mean over the runs, at each point."""
        return np.asarray(self.totals[measure] / self.runs)

    def ci95(self, measure: int) -> Floats:
        """Gives the half-width of the mean's 95% interval at each point, by Student's t. It is NaN for one run."""
        if self.squares is None:
            return np.broadcast_to(np.nan, self.totals.shape[1])
        spread = np.sqrt(self.squares[measure] / (self.runs - 1))
        spread[spread <= ROUNDING * np.abs(self.mean(measure))] = 0  # equal runs differ only by rounding
        return np.asarray(spread * (stdtrit(self.runs - 1, 0.975) / np.sqrt(self.runs)))


def mean_and_ci95(values: Floats) -> tuple[float | None, float | None]:
    """Gives the mean, or None unless every run has a value, and its 95% interval's half-width, or None for one run."""
    if not len(values) or np.isnan(values).any():
        return None, None
    moments = Moments.of(values[:, None, None].copy())
    return float(moments.mean(0)[0]), float(moments.ci95(0)[0]) if len(values) > 1 else None
