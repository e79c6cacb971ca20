"""Tabular Dyna-Q. Sutton and Barto, section 8.2."""

from typing import NamedTuple

from gridtui.agents import q_learning
from gridtui.agents.algorithm import TD_OPTIONS, Algorithm, Explanation, Options, RuleContext, Step, Update, q_table
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.agents.support.model import Model, empty_model, glow, plan, remember, sample_seen
from gridtui.compiling import jitable
from gridtui.options import PLANNING
from gridtui.text import count


class Memory(NamedTuple):
    """Dyna-Q keeps the Q table, the model, and the number of planning updates for each step."""

    q: ByAction
    model: Model
    planning: int


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Makes a Q-learning update from the real step, adds the step to the model, and then plans from the model."""
    _q, model, planning = agent.memory
    update = q_learning.learn(agent, step)
    remember(model, step.state, step.action, step.reward, step.next_state, step.terminated)
    for _ in range(planning):
        state, action = sample_seen(model, agent.rng)
        plan(agent, model, state, action, 0.0)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts the update from the real step into words, and says how many planning updates followed."""
    remark = f"Then it made {count(options['planning'], 'update')} from its model, in the lit cells."
    return Explanation(q_learning.explain(step, update, options).formula, remark)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table and an empty model."""
    return Memory(q_table(sizes, options), empty_model(sizes), int(options["planning"]))


ALGORITHM = Algorithm(
    name="dyna-q",
    title="Dyna-Q",
    about="Q-learning that also replays remembered steps between the real ones.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, PLANNING),
    memory=new_memory,
    glow=glow,
)
