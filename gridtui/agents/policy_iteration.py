"""Policy iteration from the random policy, one plain sweep at a time. Sutton and Barto, section 4.3.

Evaluation is truncated after `sweeps` sweeps (section 4.6), since at gamma 1 a policy that never ends has no value.
"""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update, no_update, q_table
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import GREEDY
from gridtui.agents.support.backup import (
    Sweeping,
    begin_sweep,
    begin_update,
    glow,
    look_ahead,
    mark_greedy,
    new_sweeping,
    policy_mean,
    set_value,
    state_values,
    tell_order,
)
from gridtui.compiling import jitable
from gridtui.options import IN_PLACE, INITIAL_Q, SWEEPS, THETA
from gridtui.text import number
from gridtui.world.mdp import MDP, Bools, Ints


class Memory(NamedTuple):
    """Policy iteration keeps the policy, its values so far, and the Q-values that look one step ahead from those."""

    q: ByAction
    sweeping: Sweeping
    policy: Bools
    """Equally good actions share the choice, so the policy cannot flip between them."""
    swept: Ints
    """Sweeps spent on this policy."""
    sweeps: int
    theta: float


@jitable
def sweep(agent: RuleContext[Memory], mdp: MDP) -> Update:
    """Makes one sweep of policy evaluation and, if that ends the evaluation, makes the policy greedy."""
    memory = agent.memory
    begin_sweep(agent, mdp)
    largest = 0.0
    for state in range(len(agent.memory.q)):
        if mdp.live[state]:
            begin_update(agent, mdp, state)
            largest = max(largest, set_value(memory.sweeping, state, policy_mean(agent, memory.policy, state)))
    look_ahead(agent, mdp)
    memory.swept[0] += 1

    improved = False
    if largest <= memory.theta or memory.swept[0] >= memory.sweeps:
        memory.swept[0] = 0
        improved = mark_greedy(mdp, memory.q, memory.policy)
    return no_update(largest, improved)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a sweep into words, and says whether the policy is being evaluated, was improved or is stable."""
    stage = "The policy is stable." if update.largest_change <= options["theta"] else "Still valuing this policy."
    stage = "Then the policy was made greedy." if update.improved else stage
    remark = f"The largest change was {number(update.largest_change)}. {stage}"
    return Explanation(f"V(s) ← the policy's mean of Σ p × (r + γ × V(next)), {tell_order(options)}", remark)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh values and the equiprobable random policy."""
    policy, swept = np.ones((sizes.states, sizes.actions), np.bool_), np.zeros(1, np.int64)
    return Memory(
        q_table(sizes, options), new_sweeping(sizes, options), policy, swept, int(options["sweeps"]), options["theta"]
    )


ALGORITHM = Algorithm(
    name="policy-iteration",
    title="Policy iteration",
    about="Is given the map, and takes turns at valuing a policy and making it greedy.",
    rule=sweep,
    explain=explain,
    policy=GREEDY,
    options=(INITIAL_Q, SWEEPS, THETA, IN_PLACE),
    memory=new_memory,
    plans=True,
    glow=glow,
    values=state_values,
)
