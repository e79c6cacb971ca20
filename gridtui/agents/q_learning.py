"""Q-learning. Sutton and Barto, section 6.5."""

from typing import Any

from gridtui.agents.algorithm import (
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    one_step_target,
    td_update,
)
from gridtui.agents.policies import best_value
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Any], step: Step) -> Update:
    next_value = 0.0 if step.terminated else best_value(agent, agent.q, step.next_state)
    target = step.reward + agent.gamma * next_value
    return td_update(agent.q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("max Q(next)", step, update, options))


ALGORITHM = Algorithm(
    name="q-learning",
    title="Q-learning",
    about="Learns the best route, whatever it does while exploring.",
    rule=learn,
    explain=explain,
)
