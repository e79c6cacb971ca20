"""The yardstick: what the policy that is optimal at a gamma earns in an episode, within the step limit."""

from functools import lru_cache
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.planning.evaluation import EpisodeStats, evaluate_policy
from gridtui.planning.solution import Solution, solve
from gridtui.quantity import Quantity
from gridtui.world.world import World


class Optimum(NamedTuple):
    """An optimum is what the optimal policy can expect of an episode, or the reason why no policy is optimal."""

    stats: EpisodeStats | None
    """None if no policy is optimal."""
    why_none: str = ""


@lru_cache(maxsize=2)
def optimal_solution(world: World, gamma: float, phase: int) -> Solution:
    """Gives the optimal solution, and remembers it. Its arrays are shared, and must not be changed."""
    return solve(world, gamma=gamma, phase=phase)


@lru_cache(maxsize=16)
def optimum(world: World, gamma: float, max_steps: int, phase: int, start: int = -1) -> Optimum:
    """Evaluates the optimal policy within the step limit. Where several actions are optimal, each is as likely."""
    try:
        solution = optimal_solution(world, gamma, phase)
    except InputError:
        return Optimum(None, "its values cannot be computed")
    if solution.start_value is None:
        return Optimum(None, solution.why_no_value)
    return Optimum(evaluate_policy(solution.mdp, solution.complete_policy, max_steps, start))


class TrueFigures(NamedTuple):
    """These set what a policy is paid beside what was wanted. Each is None where a policy has no value."""

    paid_return: Quantity | None
    true_return: Quantity | None
    wanted_return: Quantity | None
    """The true return of the policy that is optimal for the true rewards."""


def wanted_return(world: World, gamma: float, max_steps: int, phase: int) -> Quantity | None:
    """Gives the true return of the policy that would be optimal if the true rewards were paid."""
    stats = optimum(world.as_wanted, gamma, max_steps, phase).stats
    return stats.total if stats else None


def true_figures(solution: Solution) -> TrueFigures:
    """Gives the figures for a solution's policy."""
    wanted = wanted_return(solution.world, solution.gamma, solution.world.max_steps, solution.phase)
    return TrueFigures(solution.stats.total if solution.stats else None, solution.true_return, wanted)
