"""One-step actor-critic. Sutton and Barto, section 13.5.

The book also scales the actor's step by gamma^t. That is left out here, as it usually is in practice, because a goal
that is first found after hundreds of steps would then teach nothing.
"""

from typing import NamedTuple

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update, one_step_target
from gridtui.agents.memory import ByAction, ByState, Sizes
from gridtui.agents.support.policy_gradient import (
    FOLLOWS_GRADIENT,
    GRADIENT_OPTIONS,
    add_log_gradient,
    catch_up,
    new_weights,
    tabulate_around,
    tell_policy,
)
from gridtui.agents.support.prediction import values_of
from gridtui.agents.support.tiles import Tiles, add, glow
from gridtui.compiling import jitable
from gridtui.options import POLICY_ALPHA, VALUE_ALPHA
from gridtui.text import setting


class Memory(NamedTuple):
    """Actor-critic keeps the actor's weights theta and the critic's weights w, each with the table that it comes to."""

    theta: ByAction
    policy: ByAction
    w: ByState
    v: ByState
    tiles: Tiles
    policy_alpha: float
    value_alpha: float


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Moves V(S) toward R + gamma V(S'), and makes A more likely if that target was above V(S), or else less."""
    _theta, policy, w, v, tiles, policy_alpha, value_alpha = agent.memory
    state, action = step.state, step.action
    catch_up(agent)
    next_value = 0.0 if step.terminated else v[step.next_state]
    target, before, chance = step.reward + agent.gamma * next_value, v[state], policy[state, action]

    error = target - before
    add(tiles, w, state, value_alpha * error)
    add_log_gradient(agent, state, action, policy_alpha * error)

    tabulate_around(agent, state)
    chances = chance, policy[state, action]
    return Update(state, action, next_value, target, value_alpha, before, v[state], 1, 0, 0.0, False, chances)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts the critic's update into words, and then the actor's."""
    formula = one_step_target("V(next)", step, update, options)
    remark = tell_policy(update, f"{setting(options['policy_alpha'])} × δ")
    return Explanation(formula, remark, error="TD error δ", table="V")


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh weights."""
    return Memory(*new_weights(sizes, options), options["policy_alpha"], options["value_alpha"])


ALGORITHM = Algorithm(
    name="actor-critic",
    title="Actor-critic",
    about="A critic learns each cell's value, and an actor favours the moves that beat it.",
    rule=learn,
    explain=explain,
    options=(POLICY_ALPHA, VALUE_ALPHA, *GRADIENT_OPTIONS),
    memory=new_memory,
    values=values_of,
    glow=glow,
    **FOLLOWS_GRADIENT,
)
