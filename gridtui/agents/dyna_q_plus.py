"""Dyna-Q+. Sutton and Barto, section 8.3."""

import math
from typing import NamedTuple

import numpy as np

from gridtui.agents import dyna_q, q_learning
from gridtui.agents.algorithm import TD_OPTIONS, Algorithm, Explanation, Options, RuleContext, Step, Update, q_table
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import EPSILON_GREEDY, is_legal
from gridtui.agents.support.model import Model, empty_model, forget, glow, plan, remember, sample_seen
from gridtui.compiling import jitable
from gridtui.options import KAPPA, PLANNING
from gridtui.text import setting
from gridtui.world.mdp import Ints


class Memory(NamedTuple):
    """Dyna-Q+ keeps what Dyna-Q does, and when each action was last tried."""

    q: ByAction
    model: Model
    last_tried: Ints
    now: Ints
    """Counts real steps, across episodes."""
    planning: int
    kappa: float


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Learns as Dyna-Q does, but plans with a bonus of kappa sqrt(tau) for an action last tried tau steps ago."""
    _q, model, last_tried, now, planning, kappa = agent.memory
    update = q_learning.learn(agent, step)

    # Untried actions are planned with too, as if they led back to the same state for nothing.
    for action in range(len(agent.actions)):
        if is_legal(agent, step.state, action) and not model.known[step.state, action]:
            remember(model, step.state, action, 0.0, step.state, False)
    if not last_tried[step.state, step.action]:
        forget(model, step.state, step.action)  # that was a guess, and must not be counted
    remember(model, step.state, step.action, step.reward, step.next_state, step.terminated)
    now[0] += 1
    last_tried[step.state, step.action] = now[0]

    for _ in range(planning):
        state, action = sample_seen(model, agent.rng)
        plan(agent, model, state, action, kappa * math.sqrt(now[0] - last_tried[state, action]))
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts the update into words as Dyna-Q does, and adds the exploration bonus."""
    formula, remark, *_ = dyna_q.explain(step, update, options)
    return Explanation(formula, f"{remark} Bonus: {setting(options['kappa'])} × √(steps untried).")


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table and an empty model, with no action tried yet."""
    clocks = np.zeros((sizes.states, sizes.actions), np.int64), np.zeros(1, np.int64)
    return Memory(q_table(sizes, options), empty_model(sizes), *clocks, int(options["planning"]), options["kappa"])


ALGORITHM = Algorithm(
    name="dyna-q-plus",
    title="Dyna-Q+",
    about="Dyna-Q that grows curious about what it has not tried lately, and so notices change.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, PLANNING, KAPPA),
    memory=new_memory,
    glow=glow,
)
