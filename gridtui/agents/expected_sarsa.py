"""Expected SARSA. Sutton and Barto, section 6.6."""

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Table,
    Update,
    one_step_target,
    only_a_table,
    td_update,
)
from gridtui.agents.policies import EPSILON_GREEDY, expected_value
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Table], step: Step) -> Update:
    """Moves Q(S, A) toward R + gamma E[Q(S', A')], where the expectation is over the policy's next action."""
    next_value = 0.0 if step.terminated else expected_value(agent, step.next_state)
    target = step.reward + agent.gamma * next_value
    return td_update(agent.memory.q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an Expected SARSA update into words."""
    return Explanation(one_step_target("E[Q(next)]", step, update, options))


ALGORITHM = Algorithm(
    name="expected-sarsa",
    title="Expected SARSA",
    about="SARSA without the noise: it averages over the actions it might take next.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=TD_OPTIONS,
    memory=only_a_table,
    converges_to="epsilon-soft",
)
