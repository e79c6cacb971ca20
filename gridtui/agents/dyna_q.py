"""Tabular Dyna-Q. Sutton and Barto, section 8.2."""

from typing import NamedTuple

from gridtui.agents import q_learning
from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update
from gridtui.agents.support.model import Model, empty_model, glow, plan, remember, sample_seen
from gridtui.compiling import jitable
from gridtui.text import count


class Memory(NamedTuple):
    model: Model
    planning: int


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    model, planning = agent.memory
    update = q_learning.learn(agent, step)
    remember(model, step.state, step.action, step.reward, step.next_state, step.terminated)
    for _ in range(planning):
        state, action = sample_seen(model, agent.rng)
        plan(agent, model, state, action, 0.0)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    remark = f"Then it made {count(options['planning'], 'update')} from its model, in the lit cells."
    return Explanation(q_learning.explain(step, update, options).formula, remark)


ALGORITHM = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    about="Q-learning that also replays remembered steps between the real ones.",
    rule=learn,
    explain=explain,
    options=("planning",),
    memory=lambda sizes, options: Memory(empty_model(sizes), int(options["planning"])),
    glow=glow,
)
