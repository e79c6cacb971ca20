"""The exact values that an agent converges to, for measuring its error."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.errors import InputError
from gridtui.world.mdp import Floats, Ints
from gridtui.world.world import World
lazy from gridtui.planning.graph import reachable_states
lazy from gridtui.planning.solution import solve


class Limit(NamedTuple):
    """A limit is the states that count in an error, their true values, and the epsilon that those allow for."""

    states: Ints
    values: Floats
    epsilon: float


def limit_of(world: World, algorithm: Algorithm, options: Options, phase: int) -> Limit:
    """Solves for what an agent converges to on one map. Raises `InputError` if that has no exact answer."""
    policy, epsilon = options["policy"] if algorithm.predicts else algorithm.converges_to, 0.0
    if policy == "epsilon-soft":
        if options.get("explore") == "softmax":
            raise InputError(f"With softmax, no exact values are known that {algorithm.title} converges to.")
        epsilon = options.get("epsilon", 0.0)
        epsilon = min(epsilon, options["epsilon_min"]) if options.get("epsilon_decay", 1) < 1 else epsilon
    return _limit(world, policy, options["gamma"], epsilon, phase)


@lru_cache(maxsize=8)
def _limit(world: World, policy: Any, gamma: float, epsilon: float, phase: int) -> Limit:
    solution = solve(world, policy, gamma=gamma, epsilon=epsilon, phase=phase)
    if solution.start_value is None:
        cause = f"Under that policy {solution.why_no_value}, so there are no true values to measure an error from."
        raise InputError(f"{cause} Set gamma below 1, or choose another measure.")
    states = np.flatnonzero(reachable_states(solution.mdp) & solution.mdp.live & ~np.isnan(solution.state_values))
    return Limit(states, solution.state_values[states], epsilon)
