"""Judging an episode played by hand, on its decisions and not on its luck.

A move's loss is V*(s) - Q*(s, a), at the level's gamma: what it gives away, on average, against the best move.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gridtui.agents.algorithm import Step
from gridtui.errors import InputError
from gridtui.world.mdp import LOST, MDP, ROUNDING, WON, has_ending
from gridtui.world.world import World
lazy from gridtui.planning.optimum import optimal_solution

CLOSE = 0.25
"""Two stars allow losses up to this share of the start's value."""
MARKED = 3


class Mistake(NamedTuple):
    """A mistake is a move that was worth less than the best one."""

    state: int
    action: int
    better: int
    loss: float
    time: int
    """The number of steps that came before it."""


class Review(NamedTuple):
    """A review is the verdict on one episode."""

    succeeded: bool
    stars: int
    loss: float | None
    """The sum over its moves, discounted to the start. None if the level has no optimal policy to judge them by."""
    discounted: float
    """The episode's return at the level's gamma."""
    promised: float
    """The value of its start."""
    mistakes: tuple[Mistake, ...]
    """The few that lost most, the worst first."""
    lucky: bool
    """It succeeded with moves that lose on average, and chance made up for all that they lost."""
    unlucky: bool
    """It failed by chance alone."""


def is_success(mdp: MDP, event: int) -> bool:
    """Says whether an episode that ended so reached a goal or, on a map that has none, lasted to the step limit."""
    return event == WON or (event != LOST and not has_ending(mdp, goal=True))


def review(world: World, episode: Sequence[Step], first_step: int) -> Review:
    """Judge an episode that began at the world's step `first_step`. Each move is judged on the map then in force."""
    mdp = world.maps[world.phase_at(first_step + len(episode) - 1)]
    succeeded = is_success(mdp, episode[-1].event)
    try:
        promised = float(
            optimal_solution(world, world.gamma, world.phase_at(first_step)).state_values[episode[0].state]
        )
    except InputError:
        promised = math.nan
    earned = sum(world.gamma**time * step.reward for time, step in enumerate(episode))
    if math.isnan(promised):
        return Review(succeeded, int(succeeded), None, earned, promised, (), lucky=False, unlucky=False)

    mistakes, total = [], 0.0
    for time, step in enumerate(episode):
        solution = optimal_solution(world, world.gamma, world.phase_at(first_step + time))
        if solution.state_policy[step.state].any() and (loss := float(solution.state_loss[step.state, step.action])):
            better = int(solution.state_policy[step.state].argmax())
            mistakes.append(Mistake(step.state, step.action, better, loss, time))
            total += world.gamma**time * loss if math.isfinite(loss) else loss
    stars = 0 if not succeeded else 3 if not mistakes else 2 if total <= CLOSE * abs(promised) else 1
    worst = {world.space.cell(each.state): each for each in sorted(mistakes, key=lambda each: each.loss)}  # one a cell
    marked = tuple(sorted(worst.values(), key=lambda each: -each.loss)[:MARKED])
    lucky = bool(mdp.chancy and succeeded and mistakes and earned >= promised - ROUNDING * abs(promised))
    return Review(
        succeeded,
        stars,
        total,
        earned,
        promised,
        marked,
        lucky,
        unlucky=bool(mdp.chancy and not succeeded and not mistakes),
    )
