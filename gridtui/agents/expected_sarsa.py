"""Expected SARSA. Sutton and Barto, section 6.6."""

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
from gridtui.agents.policies import expected_value
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Any], step: Step) -> Update:
    next_value = 0.0 if step.terminated else expected_value(agent, step.next_state)
    target = step.reward + agent.gamma * next_value
    return td_update(agent.q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("E[Q(next)]", step, update, options))


ALGORITHM = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    about="SARSA without the noise: it averages over the actions it might take next.",
    rule=learn,
    explain=explain,
    converges_to="epsilon-soft",
)
