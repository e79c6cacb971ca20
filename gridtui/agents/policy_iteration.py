"""Policy iteration from the random policy, one plain sweep at a time. Sutton and Barto, section 4.3.

Evaluation is cut short after `sweeps` sweeps (section 4.6), since at gamma 1 a policy that never ends has no value.
"""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Explanation, Options, RuleContext, Sizes, Step, Update
from gridtui.agents.policies import best_value
from gridtui.agents.support.backup import Sweeping, glow, look_ahead, set_value, sweeping
from gridtui.compiling import jitable
from gridtui.planning.evaluation import mark_greedy
from gridtui.text import number
from gridtui.world.mdp import MDP, ROUNDING, Bools, Ints

EVALUATING, IMPROVED, STABLE = range(3)


class Memory(NamedTuple):
    sweeping: Sweeping
    policy: Bools
    """Equally good actions share the choice, so the policy cannot flip between them."""
    swept: Ints
    """Sweeps spent on this policy."""
    sweeps: int
    theta: float


@jitable
def _policy_value(agent: RuleContext[Memory], state: int) -> float:
    total, count = 0.0, 0
    for action in range(len(agent.actions)):
        if agent.memory.policy[state, action] and agent.legal[state, action]:
            total, count = total + agent.q[state, action], count + 1
    return total / count if count else best_value(agent, agent.q, state)  # a new wall can rule out all of them


@jitable
def sweep(agent: RuleContext[Memory], mdp: MDP) -> Update:
    memory = agent.memory
    largest = 0.0
    for state in range(len(agent.q)):
        if mdp.live[state]:
            largest = max(largest, set_value(memory.sweeping, state, _policy_value(agent, state)))
    look_ahead(agent, mdp, memory.sweeping)
    memory.swept[0] += 1

    stage = EVALUATING
    if largest <= memory.theta or memory.swept[0] >= memory.sweeps:
        memory.swept[0] = 0
        if mark_greedy(mdp, agent.q, memory.policy, ROUNDING):
            stage = IMPROVED
        elif largest <= memory.theta:
            stage = STABLE
    return Update(-1, NO_ACTION, 0.0, 0.0, 0.0, 0.0, largest, stage)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    stages = "Still valuing this policy.", "Then the policy was made greedy.", "The policy is stable."
    remark = f"The largest change was {number(update.after)}. {stages[update.detail]}"
    return Explanation("V(s) ← the policy's mean of Σ p × (r + γ × V(next)), in every cell at once", remark)


def fresh(sizes: Sizes, options: Options) -> Memory:
    policy, swept = np.ones((sizes.states, sizes.actions), np.bool_), np.zeros(1, np.int64)
    return Memory(sweeping(sizes, options), policy, swept, int(options["sweeps"]), options["theta"])


ALGORITHM = Algorithm(
    name="policy-iteration",
    title="Policy iteration",
    about="Is given the map, and takes turns at valuing a policy and making it greedy.",
    rule=sweep,
    explain=explain,
    kind="planner",
    options=("sweeps", "theta"),
    memory=fresh,
    glow=glow,
    values=lambda memory: memory.sweeping.values,
)
