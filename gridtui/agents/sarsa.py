"""SARSA. Sutton and Barto, section 6.4."""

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
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.compiling import jitable


@jitable
def learn(agent: RuleContext[Table], step: Step) -> Update:
    """Moves Q(S, A) toward R + gamma Q(S', A'), where A' is the action that will be taken next."""
    q = agent.memory.q
    next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
    target = step.reward + agent.gamma * next_value
    return td_update(q, step.state, step.action, agent.alpha, target, next_value)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a SARSA update into words."""
    return Explanation(one_step_target("Q(next, {next_action})", step, update, options))


ALGORITHM = Algorithm(
    name="sarsa",
    title="SARSA",
    about="Learns from the action it takes next, so it allows for its own exploring.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=TD_OPTIONS,
    memory=only_a_table,
    on_policy=True,
    converges_to="epsilon-soft",
)
