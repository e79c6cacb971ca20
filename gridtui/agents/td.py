"""n-step TD prediction, which at n = 1 is TD(0). Sutton and Barto, sections 6.1 and 7.1."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    no_update,
    one_step_target,
    td_update_value,
)
from gridtui.agents.memory import ByState, Derived, Sizes, States
from gridtui.agents.support.prediction import PREDICTION_OPTIONS, PREDICTS, given_policy, v_table
from gridtui.compiling import jitable
from gridtui.options import N
from gridtui.text import number
from gridtui.world.mdp import Floats


class Memory(NamedTuple):
    """TD keeps the values V, the policy, and the last n steps. The step of time t is at t mod n."""

    v: ByState
    policy: Derived[Floats]
    states: States
    rewards: Floats


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Records the step, and moves V(S) toward the n-step return G for each step whose return is now complete."""
    v, _policy, states, rewards = agent.memory
    n, now = len(states), step.time
    states[now % n], rewards[now % n] = step.state, step.reward

    # The step of n - 1 steps ago is due. When the episode is over, so are all the later ones.
    first_due = max(now - n + 1, 0)
    last_due = now if step.terminated or step.truncated else now - n + 1
    update = no_update()
    for due in range(first_due, last_due + 1):
        next_value = 0.0 if step.terminated else v[step.next_state]
        target = next_value
        for time in range(now, due - 1, -1):
            target = rewards[time % n] + agent.gamma * target
        update = td_update_value(v, states[due % n], agent.alpha, target, next_value, due - first_due + 1)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an update into words, or says how many of the n rewards have come."""
    n = options["n"]
    if update.state < 0:
        return Explanation("", f"No update yet: it has {step.time + 1} of the {n} rewards it waits for.")
    if n == 1 or step.is_last:  # at the end of an episode, the last update is of the last step
        remark = "Every step that was still waiting got its update too." * (update.changed > 1)
        return Explanation(one_step_target("V(next)", step, update, options), remark, table="V")
    formula = f"the last {n} rewards, discounted, + γ^{n} × V(next) of {number(update.next_value)}"
    return Explanation(formula, target="G", error="G - V", table="V")


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh values, and arrays for the last n steps."""
    n = int(options["n"])
    return Memory(v_table(sizes, options), given_policy(sizes, options), np.zeros(n, np.int64), np.zeros(n))


ALGORITHM = Algorithm(
    name="td",
    title="TD",
    about="Follows a fixed policy, and learns each cell's value from the value of the next.",
    rule=learn,
    explain=explain,
    options=(*PREDICTION_OPTIONS, replace(N, default=1)),
    memory=new_memory,
    **PREDICTS,
)
