"""A round of policy iteration that is quick but not exact, by incomplete Gaussian elimination.

Sweeps are slow wherever the agent goes round a small loop many times, and elimination solves such loops outright.
Taking the nodes farthest from a goal first, it rewrites each one's equation in terms of the nearer ones alone. Tiny
terms are dropped, which keeps the equations short. Values that are below the answer stay below it.
"""

from typing import NamedTuple

import numpy as np

from gridtui.compiling import jitable, kernel
from gridtui.planning.backups import Backups, Places, worth
from gridtui.world.mdp import Floats

ROOM, WIDEST = 8, 48
"""The most terms that the equations may have on average, and that one may have while it is rewritten."""

EFFORT = 10
"""The most substitutions for a place, on average. Without it, each fall to the start would lead over the whole map."""


class Equations(NamedTuple):
    """Each says that a place's value rises by its `gain`, and the sum of `weight` times the rise at `to`."""

    ends: Places
    """A place's terms run from the next place's end to its own."""
    to: Places
    weight: Floats
    gain: Floats
    draft: Floats
    """By place: its weight in the equation that is being rewritten."""
    terms: Places
    """The places that have a weight in `draft`."""


def improve(backups: Backups, values: Floats, discounted: bool, tiny: float) -> None:
    """Moves `values` to nearly those of their greedy policy. It drops the terms whose weight is below `tiny`."""
    size = len(values)
    equations = Equations(
        np.zeros(size, np.uint32),
        np.empty(ROOM * size, np.uint32),
        np.empty(ROOM * size),
        np.zeros(size),
        np.zeros(size),
        np.zeros(WIDEST, np.uint32),
    )
    arguments = backups, values, discounted, tiny, equations
    kernel(_improve, variant=str(len(backups.actions))).compile(*arguments)(*arguments)


@jitable
def _improve(backups: Backups, values: Floats, discounted: bool, tiny: float, equations: Equations) -> None:
    size, allowance = len(values) - 1, 0
    for place in range(size - 1, -1, -1):
        count = _draft_greedy(backups, values, discounted, place, equations)
        count, allowance = _substitute(equations, place, count, tiny, allowance + EFFORT)
        _keep(equations, place, count, tiny)
    for place in range(size):
        for term in range(equations.ends[place + 1], equations.ends[place]):
            equations.gain[place] += equations.weight[term] * equations.gain[equations.to[term]]
        values[place] += equations.gain[place]


@jitable
def _draft_greedy(backups: Backups, values: Floats, discounted: bool, place: int, equations: Equations) -> int:
    """Drafts the equation of a place's best action, and counts its terms."""
    best, greedy, count = backups.least[place], -1, 0
    for row in range(place * len(backups.actions), (place + 1) * len(backups.actions)):
        q = worth(backups, values, np.uint64(row))
        if q > best:
            best, greedy = q, row
    if greedy < 0:
        return 0
    # Summing differences keeps rounding from making a loop that is free look as if it paid.
    gain, onward = backups.reward[greedy], 0.0
    for entry in range(backups.starts[greedy], backups.starts[greedy + 1]):
        to, weight = backups.to[entry], backups.weight[entry]
        gain += weight * (values[to] - values[place])
        onward += weight
        if to < len(values) - 1:
            count = _add(equations, count, to, weight)
    equations.gain[place] = gain - (1 - onward) * values[place] if discounted else gain
    return count


@jitable
def _substitute(equations: Equations, place: int, count: int, tiny: float, allowance: int) -> tuple[int, int]:
    """Replaces the terms of places that are farther out by their equations, the farthest first."""
    terms = equations.terms
    while count:
        farthest = 0
        for term in range(1, count):
            if terms[term] > terms[farthest]:
                farthest = term
        other = terms[farthest]
        if other <= place:
            break
        count -= 1
        terms[farthest] = terms[count]
        weight, equations.draft[other] = equations.draft[other], 0
        equations.gain[place] += weight * equations.gain[other]
        if weight > tiny and allowance > 0:
            allowance -= 1
            for term in range(equations.ends[other + 1], equations.ends[other]):
                count = _add(equations, count, equations.to[term], weight * equations.weight[term])
    return count, allowance


@jitable
def _keep(equations: Equations, place: int, count: int, tiny: float) -> None:
    """Solves the draft for its own place, stores it, and clears it."""
    leaving = 1 - equations.draft[place]
    visits = 1 / leaving if leaving > 1e-9 else 0.0  # a loop with no way out is left to the sweeps
    equations.gain[place] *= visits
    end = int(equations.ends[place + 1])
    for term in range(count):
        other = equations.terms[term]
        weight, equations.draft[other] = visits * equations.draft[other], 0
        if other != place and weight > tiny and end < len(equations.to):
            equations.to[end], equations.weight[end] = other, weight
            end += 1
    equations.ends[place] = end


@jitable
def _add(equations: Equations, count: int, place: np.uint32, weight: float) -> int:
    if equations.draft[place] == 0:
        if count == WIDEST or weight == 0:
            return count
        equations.terms[count] = place
        count += 1
    equations.draft[place] += weight
    return count
