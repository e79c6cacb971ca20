"""Q-learning. Sutton and Barto, section 6.5."""

from typing import Any

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    one_step_target,
    only_a_table,
    td_update,
)
from gridtui.agents.policies import EPSILON_GREEDY, best_value
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Any], step: Step) -> Update:
    """Moves Q(S, A) toward R + gamma max over a of Q(S', a)."""
    q = agent.memory.q
    next_value = 0.0 if step.terminated else best_value(agent, q, step.next_state)
    target = step.reward + agent.gamma * next_value
    return td_update(q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a Q-learning update into words."""
    return Explanation(one_step_target("max Q(next)", step, update, options))


ALGORITHM = Algorithm(
    name="q-learning",
    title="Q-learning",
    about="Learns the best route, whatever it does while exploring.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=TD_OPTIONS,
    memory=only_a_table,
)
