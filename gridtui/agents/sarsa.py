"""SARSA. Sutton and Barto, section 6.4."""

from typing import Any

from gridtui.agents.algorithm import Agent, Algorithm, Explanation, Options, Step, Update, nudge, one_step_target
from gridtui.compiling import jitable


@jitable
def learn(agent: Agent[Any], step: Step) -> Update:
    ahead = 0.0 if step.ended else agent.q[step.next_state, step.next_action]
    target = step.reward + agent.gamma * ahead
    return nudge(agent.q, step.state, step.action, agent.alpha, target, ahead)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("Q(next, {next_action})", step, update, options))


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    about="Learns from the action it takes next, so it allows for its own exploring.",
    rule=learn,
    explain=explain,
    kind="on-policy",
    heads_for="epsilon-soft",
)
