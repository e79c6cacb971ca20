"""What a policy earns within the step limit, exactly: push its chances forward, step by step.

Only states that the policy can be in are touched, so a learned route costs its length, not the map's size.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import Kernel, jitable, kernel
from gridtui.quantity import Quantity
from gridtui.world.mdp import FELL, MDP, WON, Bools, Floats, Ints, is_terminal, start_chance, true_reward, visit_cost
from gridtui.world.sampling import Rng, uniform

NEGLIGIBLE = 1e-17
"""A chance of being somewhere that is too small to move a sum of doubles."""
BUDGET, WALKERS = 100_000_000, 32
"""After that many visits to states, which takes seconds, the rest is estimated by that many random walkers."""
FEW_VISITS = 16_000
"""So many visits to states take under half a second uncompiled, which is less than the wait for the compiler."""
REPEATS = 4e-15
"""Chances that differ by a smaller share are the same, when looking for a cycle."""
_FALLS, _MARKED = 2, 3

Weights = Floats | Bools
"""A policy, by state and action. Each action is taken in proportion to its weight."""


class EpisodeStats(NamedTuple):
    """These statistics say what a policy can expect of one episode, within the step limit."""

    total: Quantity
    """The undiscounted return."""
    steps: Quantity
    wins: Quantity
    """The chance of reaching a goal."""
    truncated: Quantity
    """The chance of running out of steps."""
    true_total: Quantity
    """The same as `total`, but of the true rewards."""
    ends: bool
    """Whether the policy can end an episode at all, however long it is given."""


STATS = np.dtype([(name, "f8") for name in EpisodeStats._fields[:-1]] + [("exact", "?"), ("ends", "?")])
"""The same, as a row of an array."""


class EvaluationScratch(NamedTuple):
    """An evaluation works in these arrays. Rows 0 and 1 take turns as now and next; 2 is for falls and 3 for a mark."""

    mass: Floats
    states: Ints
    rng: Rng


def make_scratch(states: int) -> EvaluationScratch:
    """Makes the arrays in which to evaluate policies over that many states."""
    # Unlike `np.zeros`, `np.full` lets the app's thread run while it clears a huge array.
    return EvaluationScratch(np.full((4, states), 0.0), np.full((4, states), 0, np.int64), np.zeros(1, np.uint64))


@jitable
def _add(scratch: EvaluationScratch, row: int, size: int, state: int, mass: float) -> int:
    if scratch.mass[row, state] == 0:
        scratch.states[row, size] = state
        size += 1
    scratch.mass[row, state] += mass
    return size


@jitable
def _clear(scratch: EvaluationScratch, row: int, size: int) -> None:
    for index in range(size):
        scratch.mass[row, scratch.states[row, index]] = 0


@jitable
def _chance_of_move(mdp: MDP, policy: Weights, state: int, move: int) -> float:
    if mdp.tabular and not policy[state, move // (len(mdp.moves) // len(mdp.actions))]:
        return 0.0
    total = weights = 0.0
    for action in range(len(mdp.actions)):
        weight = policy[state, action] * 1.0
        if weight:
            total, weights = total + weight * mdp.chance[mdp.slip_class[state], action, move], weights + weight
    return total / weights if total else 0.0


@jitable
def _can_end(mdp: MDP, policy: Weights, scratch: EvaluationScratch) -> bool:
    found = falls = visited = 0
    for start in mdp.starts:
        found = _add(scratch, 0, found, int(start), 1.0)
    ends = False
    while visited < found and not ends:
        state = scratch.states[0, visited]
        visited += 1
        for move in range(len(mdp.moves)):
            if _chance_of_move(mdp, policy, state, move) > 0:
                to = int(mdp.next_state[state, move])
                ends |= is_terminal(mdp.event[state, move])
                found = _add(scratch, 0, found, to, 1.0)
                if mdp.event[state, move] == FELL and scratch.mass[_FALLS, to] == 0:
                    falls = _add(scratch, _FALLS, falls, to, 1.0)
                    for offset in mdp.scatter:
                        found = _add(scratch, 0, found, to + int(offset), 1.0)
    _clear(scratch, 0, found)
    _clear(scratch, _FALLS, falls)
    return ends


@jitable
def _thin(scratch: EvaluationScratch, row: int, size: int) -> int:
    """Move all the mass onto a few of the states, each picked as often as its own mass deserves."""
    share, kept = 0.0, 0
    for index in range(size):
        share += scratch.mass[row, scratch.states[row, index]] / WALKERS
    owed = share * uniform(scratch.rng)
    for index in range(size):
        state = scratch.states[row, index]
        owed, scratch.mass[row, state] = owed + scratch.mass[row, state], 0
        while owed >= share:
            owed, kept = owed - share, _add(scratch, row, kept, state, share)
    return kept


@jitable
def _is_as_marked(scratch: EvaluationScratch, row: int, size: int) -> bool:
    for index in range(size):
        state = scratch.states[row, index]
        if abs(scratch.mass[row, state] - scratch.mass[_MARKED, state]) > REPEATS * scratch.mass[row, state]:
            return False
    return True


@jitable
def push_forward(
    mdp: MDP, policy: Weights, max_steps: int, first: int, budget: int, scratch: EvaluationScratch
) -> tuple[float, float, float, float, float, bool]:
    """Pushes a policy's chances through an episode. Gives the first five `EpisodeStats`, and whether they are exact.

    The episode begins in the state `first` or, if that is -1, at any start. After `budget` visits it estimates
    the rest or, if the budget is negative, gives up. A budget of 0 has no end.
    """
    total = steps = wins = losses = truncated = wanted = marked_total = marked_steps = marked_wanted = 0.0
    now = size = visits = time = marked = marked_time = scratch.rng[0] = 0
    exact = True
    for index, start in enumerate(mdp.starts):
        size = _add(scratch, now, size, int(start) if first < 0 else first, start_chance(mdp, index))
    while time < max_steps and size:
        # A policy that goes round in circles need not be followed for every lap (Brent's way of finding a cycle).
        if exact and size == marked and _is_as_marked(scratch, now, size):
            laps = (max_steps - time - 1) // (time - marked_time)
            total, steps = total + laps * (total - marked_total), steps + laps * (steps - marked_steps)
            wanted += laps * (wanted - marked_wanted)
            time += laps * (time - marked_time)
            _clear(scratch, _MARKED, marked)
            marked = 0
        elif time >= 2 * marked_time + 8:
            _clear(scratch, _MARKED, marked)
            marked, marked_time, marked_total, marked_steps, marked_wanted = 0, time, total, steps, wanted
            for index in range(size):
                state = scratch.states[now, index]
                marked = _add(scratch, _MARKED, marked, state, scratch.mass[now, state])
        visits += size * visit_cost(mdp)
        if visits > -budget > 0:
            exact = False
            break
        if visits > budget > 0 and size > WALKERS:
            size, exact = _thin(scratch, now, size), False

        following = falls = 0
        for index in range(size):
            state = scratch.states[now, index]
            mass, scratch.mass[now, state] = scratch.mass[now, state], 0
            steps += mass
            for move in range(len(mdp.moves)):
                share = mass * _chance_of_move(mdp, policy, state, move)
                if share < NEGLIGIBLE:
                    continue
                total += share * mdp.reward[state, move]
                if mdp.has_true_reward:
                    wanted += share * true_reward(mdp, state, move, mdp.reward[state, move])
                to, event = int(mdp.next_state[state, move]), mdp.event[state, move]
                if event == WON:
                    wins += share
                elif event == FELL:
                    falls = _add(scratch, _FALLS, falls, to, share)
                elif is_terminal(event):
                    losses += share
                else:
                    following = _add(scratch, 1 - now, following, to, share)
        for index in range(falls):
            fall = scratch.states[_FALLS, index]
            for offset in mdp.scatter:
                share = scratch.mass[_FALLS, fall] / len(mdp.scatter)
                following = _add(scratch, 1 - now, following, fall + int(offset), share)
        _clear(scratch, _FALLS, falls)
        now, size, time = 1 - now, following, time + 1
    for index in range(size):
        truncated += scratch.mass[now, scratch.states[now, index]]
    _clear(scratch, now, size)
    _clear(scratch, _MARKED, marked)
    wins = wins if wins < 0.5 else 1 - losses - truncated  # the smaller sums have gathered less rounding
    return total, steps, wins, min(truncated, 1.0), wanted if mdp.has_true_reward else total, exact


@jitable
def _evaluate(
    mdp: MDP, policies: Floats, max_steps: int, first: int, budget: int, scratch: EvaluationScratch, stats: NDArray[Any]
) -> None:
    for index in range(len(policies)):
        row, found = stats[index], push_forward(mdp, policies[index], max_steps, first, budget, scratch)
        row["total"], row["steps"], row["wins"], row["truncated"], row["true_total"], row["exact"] = found
        if budget < 0 and not row["exact"]:
            return
        row["ends"] = row["truncated"] < 0.5 or _can_end(mdp, policies[index], scratch)


def evaluation_kernel(mdp: MDP) -> tuple[Kernel[None], tuple[Any, ...]]:
    """Gives the kernel that evaluates policies on maps like this one, and arguments of the types that it takes."""
    example = mdp, np.zeros((0, 0, 0)), 0, 0, 0, make_scratch(0), np.zeros(0, STATS)
    return kernel(_evaluate, variant=mdp.variant), example


def evaluate_policies(
    mdp: MDP, policies: Weights, max_steps: int, start: int = -1, *, many: bool = False
) -> NDArray[Any]:
    """Gives a row of `STATS` for each of a stack of policies. `many` says that hundreds are to be evaluated."""
    count, states, _ = policies.shape
    evaluate, stats, scratch = evaluation_kernel(mdp)[0], np.zeros(count, STATS), make_scratch(states)
    task = mdp, np.require(policies, np.float64, ["C", "W"]), int(max_steps), int(start)
    if not (many or states > FEW_VISITS // 4 or evaluate.is_worth_compiling):
        evaluate.uncompiled(*task, -max(FEW_VISITS // count, 1), scratch, stats)
        if stats["exact"].all():
            return stats
    evaluate.compile(*task, BUDGET, scratch, stats)(*task, BUDGET, scratch, stats)
    return stats


def evaluate_policy(mdp: MDP, policy: Weights, max_steps: int, start: int = -1) -> EpisodeStats:
    """Works out what a policy can expect from the state `start` or, if none is given, on average over the starts."""
    *figures, exact, ends = evaluate_policies(mdp, policy[None], max_steps, start)[0].item()
    return EpisodeStats._make([*(Quantity(figure, exact) for figure in figures), ends])
