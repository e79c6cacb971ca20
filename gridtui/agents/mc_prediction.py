"""Every-visit Monte Carlo prediction, with a constant step size. Sutton and Barto, sections 5.1 and 6.1."""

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
    td_update_value,
)
from gridtui.agents.memory import ByState, Derived, Sizes, States
from gridtui.agents.monte_carlo import glow
from gridtui.agents.support.prediction import PREDICTION_OPTIONS, PREDICTS, given_policy, v_table
from gridtui.compiling import jitable
from gridtui.text import count, number
from gridtui.world.mdp import Floats, Ints


class Memory(NamedTuple):
    """Monte Carlo prediction keeps the values V, the policy, and the episode so far, by time step."""

    v: ByState
    policy: Derived[Floats]
    states: States
    rewards: Floats
    length: Ints


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Records the step and, after the last one, moves V(S) toward the return G that followed each visit.

    When an episode is truncated, the return is completed with the next state's value.
    """
    v, _policy, states, rewards, length = agent.memory
    states[step.time], rewards[step.time], length[0] = step.state, step.reward, step.time + 1
    update = no_update()
    if not (step.terminated or step.truncated):
        return update

    next_value = 0.0 if step.terminated else v[step.next_state]
    total = next_value
    for time in range(step.time, -1, -1):
        total = rewards[time] + agent.gamma * total
        update = td_update_value(v, states[time], agent.alpha, total, next_value, step.time + 1)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an episode's updates into words, or says that they wait for its end."""
    if update.state < 0:
        return Explanation("", f"No update until the episode is over. It remembers {count(step.time + 1, 'step')}.")
    rest = "" if step.terminated else f", and {number(update.next_value)} for what was truncated"
    remark = f"That was the last of {count(update.changed, 'update')}, one for each visit, working backwards."
    return Explanation(f"all the episode's rewards, discounted{rest}", remark, "G", "G - V", "V")


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh values, and arrays long enough for an episode of `max_steps`."""
    most = int(options["max_steps"])
    episode = np.zeros(most, np.int64), np.zeros(most), np.zeros(1, np.int64)
    return Memory(v_table(sizes, options), given_policy(sizes, options), *episode)


ALGORITHM = Algorithm(
    name="mc-prediction",
    title="MC prediction",
    about="Follows a fixed policy, and learns each cell's value from what episodes really earned.",
    rule=learn,
    explain=explain,
    options=PREDICTION_OPTIONS,
    memory=new_memory,
    glow=glow,
    **PREDICTS,
)
