"""Double Q-learning. Sutton and Barto, section 6.7; van Hasselt, 2010."""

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
    td_update,
)
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import EPSILON_GREEDY, greedy
from gridtui.compiling import jitable
from gridtui.world.sampling import below


class Memory(NamedTuple):
    """Double Q-learning keeps two tables, Q1 and Q2, and their mean, which the agent acts on."""

    q: ByAction
    tables: ByAction


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Moves Q1(S, A) toward R + gamma Q2(S', argmax over a of Q1(S', a)). Half the time, Q1 and Q2 swap roles."""
    heads = below(agent.rng, 2)
    learner, judge = agent.memory.tables[heads], agent.memory.tables[1 - heads]
    next_value = 0.0 if step.terminated else judge[step.next_state, greedy(agent, learner, step.next_state)]
    target = step.reward + agent.gamma * next_value
    update = td_update(learner, step.state, step.action, agent.alpha, target, next_value, 1, heads)
    agent.memory.q[step.state, step.action] = (update.after + judge[step.state, step.action]) / 2
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a Double Q-learning update into words, naming the table that was updated."""
    learner, judge = ("Q2", "Q1") if update.table else ("Q1", "Q2")
    formula = one_step_target(f"{judge}(next, best by {learner})", step, update, options)
    return Explanation(
        formula, f"A coin chose to update {learner}. The board shows the mean of Q1 and Q2.", table=learner
    )


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes Q1, Q2 and their mean, with every value at `initial_q`."""
    q = q_table(sizes, options)
    return Memory(q, np.stack([q, q]))


ALGORITHM = Algorithm(
    name="double-q",
    title="Double Q",
    about="One table picks the best action and another values it, so luck is not taken for skill.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=TD_OPTIONS,
    memory=new_memory,
)
