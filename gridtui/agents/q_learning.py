"""Q-learning. Sutton and Barto, section 6.5."""

from typing import Any

from gridtui.agents.algorithm import Agent, Algorithm, Explanation, Options, Step, Update, nudge, one_step_target
from gridtui.agents.policies import best_value
from gridtui.compiling import jitable


@jitable
def learn(agent: Agent[Any], step: Step) -> Update:
    ahead = 0.0 if step.ended else best_value(agent, agent.q, step.next_state)
    target = step.reward + agent.gamma * ahead
    return nudge(agent.q, step.state, step.action, agent.alpha, target, ahead)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    return Explanation(one_step_target("max Q(next)", step, update, options))


ALGORITHM = Algorithm(
    name="q-learning",
    title="Q-learning",
    about="Learns the best route, whatever it does while exploring.",
    rule=learn,
    explain=explain,
)
