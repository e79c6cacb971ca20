"""SARSA(lambda) with replacing traces. Sutton and Barto, section 12.7."""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    one_step_target,
    q_table,
)
from gridtui.agents.memory import Actions, ByAction, Sizes, States
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.compiling import jitable
from gridtui.options import LAMBDA
from gridtui.text import count
from gridtui.world.mdp import Floats, Ints

FADED = 1e-9
"""A smaller trace is dropped, so that a step costs the length of the trail and not the size of the table."""


class Memory(NamedTuple):
    """SARSA(lambda) keeps the Q table, and a list of the state-action pairs that have an eligibility trace."""

    q: ByAction
    states: States
    actions: Actions
    traces: Floats
    length: Ints
    lambda_: float

    def is_sound(self, time: int) -> bool:
        """Says whether a saved memory lists each pair once and, in mid-episode, no more pairs than steps taken."""
        pairs = set(zip(self.states[: self.length[0]], self.actions, strict=False))
        return bool(len(pairs) == self.length[0] and (not time or len(pairs) <= time))


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Decays the traces by gamma lambda, sets that of (S, A) to 1, and adds alpha × TD error × trace to each Q."""
    q, states, actions, traces, length, lambda_ = agent.memory
    next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
    target = step.reward + agent.gamma * next_value
    before = q[step.state, step.action]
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
        q[states[index], actions[index]] += agent.alpha * error * traces[index]
    return Update(
        step.state,
        step.action,
        next_value,
        target,
        agent.alpha,
        before,
        q[step.state, step.action],
        kept + 1,
        0,
        0.0,
        False,
    )


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a SARSA(lambda) update into words, and says how many earlier values shared its TD error."""
    formula = one_step_target("Q(next, {next_action})", step, update, options)
    return Explanation(
        formula, f"The error is shared with {count(update.changed - 1, 'earlier value')}, each by its trace."
    )


def glow(memory: Memory) -> tuple[Ints, Floats]:
    """Lights up each state that has a trace, as brightly as that trace."""
    return memory.states[: memory.length[0]], memory.traces[: memory.length[0]]


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table and an empty list of traces."""
    most = min(sizes.states * sizes.actions, int(options["max_steps"]))
    pairs = np.zeros(most, np.int64), np.zeros(most, np.int64)
    return Memory(q_table(sizes, options), *pairs, np.zeros(most), np.zeros(1, np.int64), options["lambda"])


ALGORITHM = Algorithm(
    name="sarsa-lambda",
    title="SARSA(λ)",
    about="Leaves a fading trace, and shares each surprise along it.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, LAMBDA),
    memory=new_memory,
    on_policy=True,
    converges_to="epsilon-soft",
    glow=glow,
)
