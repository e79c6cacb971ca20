"""Policies over a Q table, and what their actions are worth."""

from typing import Any

import numpy as np

from gridtui.agents.algorithm import Options, Policy, RuleContext
from gridtui.compiling import jitable
from gridtui.options import EPSILON, EPSILON_DECAY
from gridtui.world.mdp import ROUNDING, Bools, Floats, best_actions, epsilon_greedy_chances
from gridtui.world.sampling import below, happens


@jitable
def is_legal(agent: RuleContext[Any], state: int, action: int) -> bool:
    """Says whether an action may be taken in a state."""
    return agent.legal[state, action] if agent.restricted else True


@jitable
def best_value(agent: RuleContext[Any], q: Floats, state: int) -> float:
    """Gives the max over legal actions a of Q(S, a)."""
    best = q[state, 0] if is_legal(agent, state, 0) else -np.inf
    for action in range(1, len(agent.actions)):
        if is_legal(agent, state, action) and q[state, action] > best:
            best = q[state, action]
    return best


@jitable
def expected_value(agent: RuleContext[Any], state: int) -> float:
    """Gives the expectation of Q(S, A) under the epsilon-greedy policy."""
    total, count = 0.0, 0
    for action in range(len(agent.actions)):
        if is_legal(agent, state, action):
            total += agent.memory.q[state, action]
            count += 1
    return (1 - agent.epsilon) * best_value(agent, agent.memory.q, state) + agent.epsilon * total / count


@jitable
def _any_worth(agent: RuleContext[Any], q: Floats, state: int, least: float) -> int:
    """One of the legal actions that are worth at least `least`, each as likely as the next."""
    count = chosen = 0
    for action in range(len(agent.actions)):
        count += int(is_legal(agent, state, action) and not q[state, action] < least)
    skip = below(agent.rng, count)
    for action in range(len(agent.actions)):
        chosen = action if skip >= 0 else chosen
        skip -= int(is_legal(agent, state, action) and not q[state, action] < least)
    return chosen


@jitable
def greedy(agent: RuleContext[Any], q: Floats, state: int) -> int:
    """Gives the argmax over legal actions a of Q(S, a), with ties broken at random."""
    best, chosen, tied = q[state, 0] if is_legal(agent, state, 0) else -np.inf, 0, False
    for action in range(1, len(agent.actions)):
        # Not >= and ==, which compile to branches that the processor often guesses wrongly.
        if is_legal(agent, state, action) and not q[state, action] < best:
            best, chosen, tied = q[state, action], action, q[state, action] <= best
    return _any_worth(agent, q, state, best) if tied else chosen


@jitable
def epsilon_greedy(agent: RuleContext[Any], state: int) -> tuple[int, bool]:
    """Chooses an action epsilon-greedily, and says whether it explored. Exploring may pick the greedy action too."""
    assert agent.memory.q.shape[1] == len(agent.actions)  # once told so, the compiler finds a row without multiplying
    if happens(agent.rng, agent.epsilon):
        if agent.restricted:
            return _any_worth(agent, agent.memory.q, state, -np.inf), True
        return below(agent.rng, len(agent.actions)), True
    return greedy(agent, agent.memory.q, state), False


def _epsilon_greedy_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    return epsilon_greedy_chances(best_actions(q, legal, 0.0)[1], legal, options["epsilon"])


def _greedy_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    return epsilon_greedy_chances(best_actions(q, legal, ROUNDING)[1], legal, 0.0)


EPSILON_GREEDY = Policy(epsilon_greedy, _epsilon_greedy_chances, (EPSILON, EPSILON_DECAY))
GREEDY = Policy(epsilon_greedy, _greedy_chances)
"""A planner's policy. With no epsilon among its options, it never explores."""
