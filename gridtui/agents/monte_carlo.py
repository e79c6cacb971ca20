"""On-policy first-visit Monte Carlo control, with a constant step size. Sutton and Barto, sections 5.4 and 6.1."""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    no_update,
    q_table,
    td_update,
)
from gridtui.agents.memory import Actions, ByAction, Scratch, Sizes, States
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.compiling import jitable
from gridtui.text import count, number
from gridtui.world.mdp import Floats, Ints


class Memory(NamedTuple):
    """Monte Carlo control keeps the Q table, and the episode so far, by time step."""

    q: ByAction
    states: States
    actions: Actions
    rewards: Floats
    length: Ints
    first_visit: Scratch[Ints]
    """By state and action: a time. Only the episode's own pairs are ever set or read."""


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Records the step and, after the last one, moves each Q(S, A) toward the return G that followed its first visit.

    When an episode is truncated, the return is completed with the next Q-value.
    """
    q, states, actions, rewards, length, first_visit = agent.memory
    states[step.time], actions[step.time], rewards[step.time] = step.state, step.action, step.reward
    length[0] = step.time + 1
    update = no_update()
    if not (step.terminated or step.truncated):
        return update

    for time in range(step.time, -1, -1):
        first_visit[states[time], actions[time]] = time

    next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
    total, updated = next_value, 0
    for time in range(step.time, -1, -1):
        total = rewards[time] + agent.gamma * total
        if first_visit[states[time], actions[time]] == time:
            updated += 1
            update = td_update(q, states[time], actions[time], agent.alpha, total, next_value, updated)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an episode's updates into words, or says that they wait for its end."""
    if update.state < 0:
        return Explanation("", f"No update until the episode is over. It remembers {count(step.time + 1, 'step')}.")
    rest = "" if step.terminated else f", and {number(update.next_value)} for what was truncated"
    remark = f"{count(update.changed, 'value')} moved toward the return G that followed their first visit."
    return Explanation(f"all the episode's rewards, discounted{rest}", remark, target="G", error="G - Q")


def glow(memory: Any) -> tuple[Ints, Floats]:
    """Lights up the states of the episode so far."""
    states = memory.states[: memory.length[0]]
    return states, np.full(len(states), 0.35)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table, and arrays long enough for an episode of `max_steps`."""
    most = int(options["max_steps"])
    pairs = np.zeros(most, np.int64), np.zeros(most, np.int64)
    return Memory(
        q_table(sizes, options),
        *pairs,
        np.zeros(most),
        np.zeros(1, np.int64),
        np.zeros((sizes.states, sizes.actions), np.int64),
    )


ALGORITHM = Algorithm(
    name="monte-carlo",
    title="Monte Carlo",
    about="Waits for the end of the episode, and learns from what it really earned.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=TD_OPTIONS,
    memory=new_memory,
    on_policy=True,
    converges_to="epsilon-soft",
    glow=glow,
)
