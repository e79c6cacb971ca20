"""SARSA. Sutton and Barto, section 6.4."""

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
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Any], step: Step) -> Update:
    next_value = 0.0 if step.terminated else agent.q[step.next_state, step.next_action]
    target = step.reward + agent.gamma * next_value
    return td_update(agent.q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("Q(next, {next_action})", step, update, options))


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    about="Learns from the action it takes next, so it allows for its own exploring.",
    rule=learn,
    explain=explain,
    kind="on-policy",
    converges_to="epsilon-soft",
)
