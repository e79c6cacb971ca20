"""SARSA(lambda) with replacing traces. Sutton and Barto, section 12.7."""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Sizes, Step, Update, one_step_target
from gridtui.compiling import jitable
from gridtui.text import count
from gridtui.world.mdp import Floats, Ints

FADED = 1e-9
"""A smaller trace is dropped, so that a step costs the length of the trail and not the size of the table."""


class Memory(NamedTuple):
    """A list of the pairs that have a trace."""

    states: Ints
    actions: Ints
    traces: Floats
    length: Ints
    lambda_: float


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    states, actions, traces, length, lambda_ = agent.memory
    next_value = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    target = step.reward + agent.gamma * next_value
    before = agent.q[step.state, step.action]
    error = target - before

    kept = 0
    for index in range(length[0] if step.time > 0 else 0):  # traces do not outlive an episode
        state, action, trace = states[index], actions[index], agent.gamma * lambda_ * traces[index]
        replaced = state == step.state and action == step.action
        if trace > FADED and not replaced:
            states[kept], actions[kept], traces[kept] = state, action, trace
            kept += 1
    states[kept], actions[kept], traces[kept] = step.state, step.action, 1.0
    length[0] = kept + 1

    for index in range(length[0]):
        agent.q[states[index], actions[index]] += agent.alpha * error * traces[index]
    return Update(
        step.state, step.action, next_value, target, agent.alpha, before, agent.q[step.state, step.action], kept
    )


def explain(step: Step, update: Update, options: Options) -> Explanation:
    formula = one_step_target("Q(next, {next_action})", step, update, options)
    return Explanation(formula, f"The same error moved {count(update.detail, 'earlier value')}, each by its trace.")


def fresh(sizes: Sizes, options: Options) -> Memory:
    most = min(sizes.states * sizes.actions, int(options["max_steps"]))
    pairs = np.zeros(most, np.int64), np.zeros(most, np.int64)
    return Memory(*pairs, np.zeros(most), np.zeros(1, np.int64), options["lambda"])


ALGORITHM = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    about="Leaves a fading trace, and shares each surprise along it.",
    rule=learn,
    explain=explain,
    kind="on-policy",
    converges_to="epsilon-soft",
    options=("lambda",),
    memory=fresh,
    glow=lambda memory: (memory.states[: memory.length[0]], memory.traces[: memory.length[0]]),
)
