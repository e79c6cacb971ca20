"""TD(lambda) prediction with accumulating traces. Sutton and Barto, section 12.2."""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    NO_ACTION,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    one_step_target,
)
from gridtui.agents.memory import ByState, Derived, Sizes, States
from gridtui.agents.sarsa_lambda import FADED
from gridtui.agents.support.prediction import PREDICTION_OPTIONS, PREDICTS, given_policy, v_table
from gridtui.compiling import jitable
from gridtui.options import LAMBDA
from gridtui.text import count, number, setting
from gridtui.world.mdp import Floats, Ints


class Memory(NamedTuple):
    """TD(lambda) keeps the values V, the policy, and a list of the states that have an eligibility trace."""

    v: ByState
    policy: Derived[Floats]
    states: States
    traces: Floats
    length: Ints
    lambda_: float

    def is_sound(self, time: int) -> bool:
        """Says whether a saved memory lists each state once and, in mid-episode, no more states than steps taken."""
        states = set(self.states[: self.length[0]])
        return bool(len(states) == self.length[0] and (not time or len(states) <= time))


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Decays the traces by gamma lambda, adds 1 to that of S, and adds alpha × TD error × trace to each V."""
    v, _policy, states, traces, length, lambda_ = agent.memory
    next_value = 0.0 if step.terminated else v[step.next_state]
    target = step.reward + agent.gamma * next_value
    before = v[step.state]
    error = target - before

    kept, own = 0, 1.0
    for index in range(length[0] if step.time > 0 else 0):  # traces do not outlive an episode
        state, trace = states[index], agent.gamma * lambda_ * traces[index]
        if state == step.state:
            own += trace
        elif trace > FADED:
            states[kept], traces[kept] = state, trace
            kept += 1
    states[kept], traces[kept] = step.state, own
    length[0] = kept + 1

    for index in range(length[0]):
        v[states[index]] += agent.alpha * error * traces[index]
    return Update(
        step.state, NO_ACTION, next_value, target, agent.alpha * own, before, v[step.state], kept + 1, 0, 0.0, False
    )


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a TD(lambda) update into words, and says how many earlier values shared its TD error."""
    remark = f"The error is shared with {count(update.changed - 1, 'earlier value')}, each by its trace."
    if options["alpha"] and (own := number(update.alpha / options["alpha"])) != "1":
        remark = f"α × trace = {setting(options['alpha'])} × {own}. {remark.partition(',')[0]}."
    return Explanation(one_step_target("V(next)", step, update, options), remark, table="V")


def glow(memory: Memory) -> tuple[Ints, Floats]:
    """Lights up each state that has a trace, as brightly as that trace."""
    return memory.states[: memory.length[0]], memory.traces[: memory.length[0]].clip(max=1)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh values and an empty list of traces."""
    most = min(sizes.states, int(options["max_steps"]))
    traces = np.zeros(most, np.int64), np.zeros(most), np.zeros(1, np.int64)
    return Memory(v_table(sizes, options), given_policy(sizes, options), *traces, options["lambda"])


ALGORITHM = Algorithm(
    name="td-lambda",
    title="TD(λ)",
    about="Follows a fixed policy, and shares each surprise along a fading trace.",
    rule=learn,
    explain=explain,
    options=(*PREDICTION_OPTIONS, LAMBDA),
    memory=new_memory,
    glow=glow,
    **PREDICTS,
)
