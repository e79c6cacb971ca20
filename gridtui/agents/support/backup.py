"""What the planners share: state values, and looking one step ahead from them through the true model.

A planner's memory has the fields `q` and `sweeping`.
"""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import Options, RuleContext, Update
from gridtui.agents.memory import ByState, Scratch, Sizes
from gridtui.agents.policies import best_value
from gridtui.compiling import jitable
from gridtui.text import number
from gridtui.world.mdp import FELL, MDP, ROUNDING, Bools, Floats, Ints, is_terminal


class Sweeping(NamedTuple):
    """A planner keeps its state values here, with how far the last sweep moved each."""

    values: ByState
    change: Floats
    looked_ahead: Scratch[Bools]
    """Whether Q looks one step ahead from these values in this world, as each sweep leaves it."""
    in_place: bool


def new_sweeping(sizes: Sizes, options: Options) -> Sweeping:
    """Makes state values that are all `initial_q`."""
    values = np.full(sizes.states, options["initial_q"])
    return Sweeping(values, np.zeros(sizes.states), np.zeros(1, np.bool_), options["in_place"])


@jitable
def begin_sweep(agent: RuleContext[Any], mdp: MDP) -> None:
    """Brings Q up to date, if this is the first sweep or the world has changed since the last."""
    if not agent.memory.sweeping.looked_ahead[0]:
        look_ahead(agent, mdp)


@jitable
def begin_update(agent: RuleContext[Any], mdp: MDP, state: int) -> None:
    """In a sweep in place, lets a state's Q-values see the values that the sweep has already changed."""
    if agent.memory.sweeping.in_place:
        _look_ahead_from(agent, mdp, state, state + 1)


@jitable
def look_ahead(agent: RuleContext[Any], mdp: MDP) -> None:
    """Sets Q(s, a) to the sum over s', r of p(s', r | s, a) [r + gamma V(s')], for every s and a."""
    _look_ahead_from(agent, mdp, 0, len(agent.memory.q))
    agent.memory.sweeping.looked_ahead[0] = True


@jitable
def _look_ahead_from(agent: RuleContext[Any], mdp: MDP, first: int, end: int) -> None:
    q, values, last_fall, after_fall = agent.memory.q, agent.memory.sweeping.values, -1, 0.0
    for state in range(first, end):
        if not mdp.live[state]:
            continue
        for action in range(len(agent.actions)):
            q[state, action] = 0.0
        for move in range(len(mdp.moves)):
            to, event = int(mdp.next_state[state, move]), mdp.event[state, move]
            if event == FELL and to != last_fall:  # neighbouring states fall to the same starts
                last_fall, after_fall = to, 0.0
                for offset in mdp.scatter:
                    after_fall += values[to + int(offset)] / len(mdp.scatter)
            next_value = 0.0 if is_terminal(event) else after_fall if event == FELL else values[to]
            worth = mdp.reward[state, move] + agent.gamma * next_value
            for action in range(len(agent.actions)):
                q[state, action] += mdp.chance[mdp.slip_class[state], action, move] * worth


@jitable
def policy_mean(agent: RuleContext[Any], policy: Any, state: int) -> float:
    """Gives the mean of a state's Q-values, weighted by a policy's chances or marks."""
    total, weights = 0.0, 0.0
    for action in range(len(agent.actions)):
        if policy[state, action] and agent.legal[state, action]:
            total += policy[state, action] * agent.memory.q[state, action]
            weights += policy[state, action]
    return total / weights if weights else best_value(agent, agent.memory.q, state)  # a new wall can rule out them all


@jitable
def set_value(sweeping: Sweeping, state: int, value: float) -> float:
    """Sets a state's value, and gives the size of the change."""
    sweeping.change[state] = abs(value - sweeping.values[state])
    sweeping.values[state] = value
    return float(sweeping.change[state])


@jitable
def mark_greedy(mdp: MDP, q: Floats, policy: Bools) -> bool:
    """Marks the best legal actions in `policy`, rounding aside, and says whether any mark changed."""
    changed = False
    for state in range(len(q)):
        best = -np.inf
        for action in range(len(mdp.actions)):
            if mdp.legal[state, action] and q[state, action] > best:
                best = q[state, action]
        for action in range(len(mdp.actions)):
            marked = mdp.legal[state, action] and not q[state, action] < best - ROUNDING * abs(best)
            changed |= marked != policy[state, action]
            policy[state, action] = marked
    return changed


def tell_order(options: Options) -> str:
    """Says in which order a sweep goes."""
    return "cell by cell, in place" if options["in_place"] else "in every cell at once"


def tell_change(update: Update, options: Options) -> str:
    """Says what a sweep's largest change was, and whether that was within theta."""
    change = f"The largest change was {number(update.largest_change)}."
    return change + " That is within theta, so it counts as settled." * bool(update.largest_change <= options["theta"])


def state_values(memory: Any) -> Floats:
    """Picks the state values from a planner's memory."""
    return np.asarray(memory.sweeping.values)


def glow(memory: Any) -> tuple[Ints, Floats]:
    """Lights up the states that the last sweep changed."""
    change = memory.sweeping.change
    states = np.flatnonzero(change > 1e-9 * np.abs(memory.sweeping.values))
    return states, 0.5 * change[states] / change.max()
