"""On-policy first-visit Monte Carlo control, with a constant step size. Sutton and Barto, sections 5.4 and 6.1."""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Sizes,
    Step,
    Update,
    no_update,
    td_update,
)
from gridtui.compiling import jitable
from gridtui.text import count, number
from gridtui.world.mdp import Floats, Ints


class Memory(NamedTuple):
    """The episode so far, by time."""

    states: Ints
    actions: Ints
    rewards: Floats
    length: Ints
    first_visit: Ints
    """By state and action: a time. Only the episode's own pairs are ever set or read."""


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    states, actions, rewards, length, first_visit = agent.memory
    states[step.time], actions[step.time], rewards[step.time] = step.state, step.action, step.reward
    length[0] = step.time + 1
    update = no_update(length[0])
    if not (step.terminated or step.truncated):
        return update

    for time in range(step.time, -1, -1):
        first_visit[states[time], actions[time]] = time

    next_value = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    total, updated = next_value, 0
    for time in range(step.time, -1, -1):
        total = rewards[time] + agent.gamma * total
        if first_visit[states[time], actions[time]] == time:
            updated += 1
            update = td_update(agent.q, states[time], actions[time], agent.alpha, total, next_value, updated)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    if update.state < 0:
        return Explanation("", f"No update until the episode is over. It remembers {count(update.detail, 'step')}.")
    rest = "" if step.terminated else f", and {number(update.next_value)} for what was cut off"
    remark = f"{count(update.detail, 'value')} moved toward the return G that followed their first visit."
    return Explanation(f"all the episode's rewards, discounted{rest}", remark, target="G", error="G - Q")


def fresh(sizes: Sizes, options: Options) -> Memory:
    most = int(options["max_steps"])
    pairs = np.zeros(most, np.int64), np.zeros(most, np.int64)
    return Memory(*pairs, np.zeros(most), np.zeros(1, np.int64), np.zeros((sizes.states, sizes.actions), np.int64))


ALGORITHM = Algorithm(
    name="monte-carlo",
    title="Monte Carlo",
    about="Waits for the end of the episode, and learns from what it really earned.",
    rule=learn,
    explain=explain,
    kind="on-policy",
    converges_to="epsilon-soft",
    memory=fresh,
    glow=lambda memory: (memory.states[: memory.length[0]], np.full(memory.length[0], 0.35)),
)
