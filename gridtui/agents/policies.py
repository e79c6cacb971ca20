"""Reading a Q table: the best action, the epsilon-greedy choice, and what each is worth."""

from typing import Any

import numpy as np

from gridtui.agents.algorithm import RuleContext
from gridtui.compiling import jitable
from gridtui.world.mdp import Floats
from gridtui.world.sampling import below, happens


@jitable
def is_legal(agent: RuleContext[Any], state: int, action: int) -> bool:
    return agent.legal[state, action] if agent.restricted else True


@jitable
def best_value(agent: RuleContext[Any], q: Floats, state: int) -> float:
    """max over a of Q(S, a)"""
    best = q[state, 0] if is_legal(agent, state, 0) else -np.inf
    for action in range(1, len(agent.actions)):
        if is_legal(agent, state, action) and q[state, action] > best:
            best = q[state, action]
    return best


@jitable
def expected_value(agent: RuleContext[Any], state: int) -> float:
    """The mean of Q(S, a) under the epsilon-greedy policy."""
    total, count = 0.0, 0
    for action in range(len(agent.actions)):
        if is_legal(agent, state, action):
            total += agent.q[state, action]
            count += 1
    return (1 - agent.epsilon) * best_value(agent, agent.q, state) + agent.epsilon * total / count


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
    """argmax over a of Q(S, a), with ties broken at random."""
    best, chosen, tied = q[state, 0] if is_legal(agent, state, 0) else -np.inf, 0, False
    for action in range(1, len(agent.actions)):
        # Not >= and ==, which compile to branches that the processor often guesses wrongly.
        if is_legal(agent, state, action) and not q[state, action] < best:
            best, chosen, tied = q[state, action], action, q[state, action] <= best
    return _any_worth(agent, q, state, best) if tied else chosen


@jitable
def epsilon_greedy(agent: RuleContext[Any], state: int) -> tuple[int, bool]:
    """An action, and whether it was explored. Exploring may well pick the best action too."""
    if happens(agent.rng, agent.epsilon):
        if agent.restricted:
            return _any_worth(agent, agent.q, state, -np.inf), True
        return below(agent.rng, len(agent.actions)), True
    return greedy(agent, agent.q, state), False
