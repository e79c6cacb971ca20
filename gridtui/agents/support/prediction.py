"""What the prediction agents share: following the policy that they are given.

Their memory has the fields `v` and `policy`.
"""

from typing import Any

import numpy as np

from gridtui.agents.algorithm import TD_OPTIONS, Options, Policy, RuleContext
from gridtui.agents.memory import Sizes
from gridtui.agents.policies import draw_action
from gridtui.compiling import jitable
from gridtui.options import POLICY
from gridtui.planning.fixed_policy import chances_of
from gridtui.world.mdp import Bools, Floats, epsilon_greedy_chances
lazy from gridtui.planning.optimum import optimal_solution


@jitable
def follow(agent: RuleContext[Any], state: int) -> tuple[int, bool]:
    """Draws an action from the agent's table of chances."""
    return draw_action(agent, agent.memory.policy, state), False


def _own_chances(chances: Floats, legal: Bools, options: Options) -> Floats:
    weights = np.where((chances * legal).any(axis=1, keepdims=True), chances, 1.0) * legal
    return np.asarray(weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny))


BY_CHANCES = Policy(follow, _own_chances)
"""The policy of an agent whose memory has a table of chances, called `policy`."""


def given_policy(sizes: Sizes, options: Options) -> Floats:
    """Gives each action's chance under the option `policy`. Optimal actions share theirs."""
    world, mdp = sizes.world, sizes.world.maps[sizes.phase]
    if options["policy"] != "optimal":
        return chances_of(options["policy"], world, mdp)
    return epsilon_greedy_chances(
        optimal_solution(world, options["gamma"], sizes.phase).complete_policy, mdp.legal, 0.0
    )


def v_table(sizes: Sizes, options: Options) -> Floats:
    """Makes a table with every state's value at `initial_q`."""
    return np.full(sizes.states, options["initial_q"])


def policy_of(memory: Any) -> Any:
    """Picks the policy's chances from a memory."""
    return memory.policy


def values_of(memory: Any) -> Any:
    """Picks the state values from a memory."""
    return memory.v


PREDICTS: dict[str, Any] = {
    "policy": BY_CHANCES, "converges_to": "given", "scores": policy_of, "score_name": "π", "values": values_of,
}  # fmt: skip
"""What every prediction agent declares alike."""
PREDICTION_OPTIONS = (*TD_OPTIONS, POLICY)
