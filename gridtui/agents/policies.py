"""Policies over a Q table, and what their actions are worth."""

import math
from typing import Any

import numpy as np

from gridtui.agents.algorithm import Options, Policy, RuleContext
from gridtui.compiling import jitable
from gridtui.options import BONUS, EPSILON, EPSILON_DECAY, EPSILON_MIN, EXPLORE, TEMPERATURE
from gridtui.world.mdp import ROUNDING, Bools, Floats, Ints, best_actions, epsilon_greedy_chances
from gridtui.world.sampling import below, happens, uniform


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
    """Gives the expectation of Q(S, A) under the policy that the agent explores with."""
    if agent.exploration.softmax or agent.exploration.ucb:
        return _weighted_mean(agent, state)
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


@jitable
def _preference(agent: RuleContext[Any], state: int, action: int) -> float:
    """Q(S, A) and, for UCB, a bonus of c sqrt(ln N(S) / N(S, A)), which is infinite for an untried action."""
    q, visits = agent.memory.q, agent.exploration.visits
    if not is_legal(agent, state, action):
        return -np.inf
    if not agent.exploration.ucb:
        return float(q[state, action])
    if visits[state, action] == 0:
        return np.inf
    tried = 0
    for other in range(len(agent.actions)):
        tried += visits[state, other]
    return float(q[state, action] + agent.exploration.bonus * math.sqrt(math.log(tried) / visits[state, action]))


@jitable
def _top_preference(agent: RuleContext[Any], state: int) -> float:
    top = -np.inf
    for action in range(len(agent.actions)):
        top = max(top, _preference(agent, state, action))
    return top


@jitable
def _weight(agent: RuleContext[Any], state: int, action: int, top: float) -> float:
    """An action's chance, but for a common factor. Taking off the top preference keeps the powers from overflowing."""
    preference = _preference(agent, state, action)
    if agent.exploration.ucb:
        return 1.0 if preference == top else 0.0
    return math.exp((preference - top) / agent.exploration.temperature)


@jitable
def _weighted_mean(agent: RuleContext[Any], state: int) -> float:
    top, total, weights = _top_preference(agent, state), 0.0, 0.0
    for action in range(len(agent.actions)):
        weight = _weight(agent, state, action, top)
        total, weights = total + weight * agent.memory.q[state, action], weights + weight
    return total / weights


@jitable
def by_preference(agent: RuleContext[Any], state: int) -> tuple[int, bool]:
    """Chooses by softmax, in proportion to exp(Q / temperature), or by UCB, evenly among the top preferences."""
    top, weights, chosen = _top_preference(agent, state), 0.0, 0
    for action in range(len(agent.actions)):
        weight = _weight(agent, state, action, top)
        weights += weight
        if weight > 0 and uniform(agent.rng) * weights < weight:  # each replaces the last in proportion to its share
            chosen = action
    return chosen, agent.memory.q[state, chosen] < best_value(agent, agent.memory.q, state)


@jitable
def draw_action(agent: RuleContext[Any], chances: Floats, state: int) -> int:
    """Draws an action from a table of chances. On a map that has changed, it keeps to those that are legal now."""
    total, chosen = 0.0, -1
    for action in range(len(agent.actions)):
        total += chances[state, action] * is_legal(agent, state, action)
    left = uniform(agent.rng) * total
    for action in range(len(agent.actions)):
        if chances[state, action] > 0 and is_legal(agent, state, action) and (left >= 0 or chosen < 0):
            chosen, left = action, left - chances[state, action]
    return chosen if chosen >= 0 else _any_worth(agent, chances, state, -np.inf)


def _softmax_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    with np.errstate(invalid="ignore", over="ignore"):
        weights = np.where(legal, np.exp((q - best_actions(q, legal)[0][:, None]) / options["temperature"]), 0)
        return np.asarray(np.nan_to_num(weights / weights.sum(axis=1, keepdims=True)))


def ucb_bonuses(visits: Ints, options: Options) -> Floats:
    """Gives what UCB adds to each Q-value. For an untried action that is infinite."""
    tried = np.maximum(visits.sum(axis=1, keepdims=True), 1)
    return np.where(visits > 0, options["bonus"] * np.sqrt(np.log(tried) / np.maximum(visits, 1)), np.inf)


def _top_chances(preferences: Floats, legal: Bools, options: Options) -> Floats:
    return epsilon_greedy_chances(best_actions(preferences, legal, 0.0)[1], legal, 0.0)


def _epsilon_greedy_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    return epsilon_greedy_chances(best_actions(q, legal, 0.0)[1], legal, options["epsilon"])


def _greedy_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    return epsilon_greedy_chances(best_actions(q, legal, ROUNDING)[1], legal, 0.0)


SOFTMAX = Policy(by_preference, _softmax_chances)
UCB = Policy(by_preference, _top_chances, bonuses=ucb_bonuses)
EPSILON_GREEDY = Policy(
    epsilon_greedy,
    _epsilon_greedy_chances,
    (EXPLORE, EPSILON, EPSILON_DECAY, EPSILON_MIN, TEMPERATURE, BONUS),
    others={"softmax": SOFTMAX, "ucb": UCB},
)
GREEDY = Policy(epsilon_greedy, _greedy_chances)
"""A planner's policy. With no epsilon among its options, it never explores."""
NEVER_EXPLORES = Policy(epsilon_greedy, _top_chances)
"""The greedy policy of a learner, which acts on the least difference."""
