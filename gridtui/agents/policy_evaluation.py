"""Iterative policy evaluation. Sutton and Barto, section 4.1."""

from typing import NamedTuple

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update, no_update, q_table
from gridtui.agents.memory import ByAction, Derived, Sizes
from gridtui.agents.policies import GREEDY
from gridtui.agents.support.backup import (
    Sweeping,
    begin_sweep,
    begin_update,
    glow,
    look_ahead,
    new_sweeping,
    policy_mean,
    set_value,
    state_values,
    tell_change,
    tell_order,
)
from gridtui.agents.support.prediction import given_policy
from gridtui.compiling import jitable
from gridtui.options import IN_PLACE, INITIAL_Q, POLICY, THETA
from gridtui.world.mdp import MDP, Floats


class Memory(NamedTuple):
    """Policy evaluation keeps the policy, its values so far, and the Q-values that look one step ahead from those."""

    q: ByAction
    sweeping: Sweeping
    policy: Derived[Floats]


@jitable
def sweep(agent: RuleContext[Memory], mdp: MDP) -> Update:
    """Sets V(s) to the policy's mean of the expected r + gamma V(s'), in every state."""
    q, sweeping, policy = agent.memory
    begin_sweep(agent, mdp)
    largest = 0.0
    for state in range(len(q)):
        if mdp.live[state]:
            begin_update(agent, mdp, state)
            largest = max(largest, set_value(sweeping, state, policy_mean(agent, policy, state)))
    look_ahead(agent, mdp)
    return no_update(largest)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a sweep into words, and says whether its largest change was within theta."""
    formula = f"V(s) ← the policy's mean of Σ p × (r + γ × V(next)), {tell_order(options)}"
    return Explanation(formula, tell_change(update, options))


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes state values and Q-values that are all `initial_q`."""
    return Memory(q_table(sizes, options), new_sweeping(sizes, options), given_policy(sizes, options))


ALGORITHM = Algorithm(
    name="policy-evaluation",
    title="Policy evaluation",
    about="Is given the map and a fixed policy, and works out what that policy is worth.",
    rule=sweep,
    explain=explain,
    policy=GREEDY,
    options=(INITIAL_Q, POLICY, THETA, IN_PLACE),
    memory=new_memory,
    plans=True,
    converges_to="given",
    glow=glow,
    values=state_values,
)
