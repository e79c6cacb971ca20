"""Expected SARSA. Sutton and Barto, section 6.6."""

from typing import Any

from gridtui.agents.algorithm import Agent, Algorithm, Explanation, Options, Step, Update, nudge, one_step_target
from gridtui.agents.policies import expected_value
from gridtui.compiling import jitable


@jitable
def learn(agent: Agent[Any], step: Step) -> Update:
    ahead = 0.0 if step.ended else expected_value(agent, step.next_state)
    target = step.reward + agent.gamma * ahead
    return nudge(agent.q, step.state, step.action, agent.alpha, target, ahead)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("E[Q(next)]", step, update, options))


ALGORITHM = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    about="SARSA without the noise: it averages over the actions it might take next.",
    rule=learn,
    explain=explain,
    heads_for="epsilon-soft",
)
