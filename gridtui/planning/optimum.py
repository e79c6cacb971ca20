"""The yardstick: what the policy that is optimal at a gamma earns in an episode, within the step limit."""

from functools import lru_cache
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.planning.evaluation import EpisodeStats, evaluate_policy
from gridtui.planning.solution import Solution, solve
from gridtui.world.world import World


class Optimum(NamedTuple):
    stats: EpisodeStats | None
    """None if no policy is optimal."""
    why_none: str = ""


@lru_cache(maxsize=2)
def optimal_solution(world: World, gamma: float, phase: int) -> Solution:
    """`solve`, remembered. Its arrays are shared, and must not be changed."""
    return solve(world, gamma=gamma, phase=phase)


@lru_cache(maxsize=16)
def optimum(world: World, gamma: float, max_steps: int, phase: int, start: int = -1) -> Optimum:
    """Where several actions are optimal, the policy takes them equally often."""
    try:
        solution = optimal_solution(world, gamma, phase)
    except InputError:
        return Optimum(None, "its values cannot be computed")
    if solution.start_value is None:
        return Optimum(None, solution.why_no_value)
    return Optimum(evaluate_policy(solution.mdp, solution.complete_policy, max_steps, start))
