"""What the planners share: state values, and looking one step ahead from them through the true model.

A planner's memory has the fields `q` and `sweeping`.
"""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import Options, RuleContext
from gridtui.agents.memory import ByState, Scratch, Sizes
from gridtui.compiling import jitable
from gridtui.world.mdp import FELL, MDP, ROUNDING, Bools, Floats, Ints, is_terminal


class Sweeping(NamedTuple):
    """A planner keeps its state values here, with how far the last sweep moved each."""

    values: ByState
    change: Floats
    looked_ahead: Scratch[Bools]
    """Whether Q looks one step ahead from these values in this world, as each sweep leaves it."""


def new_sweeping(sizes: Sizes, options: Options) -> Sweeping:
    """Makes state values that are all `initial_q`."""
    return Sweeping(np.full(sizes.states, options["initial_q"]), np.zeros(sizes.states), np.zeros(1, np.bool_))


@jitable
def begin_sweep(agent: RuleContext[Any], mdp: MDP) -> None:
    """Brings Q up to date, if this is the first sweep or the world has changed since the last."""
    if not agent.memory.sweeping.looked_ahead[0]:
        look_ahead(agent, mdp)


@jitable
def look_ahead(agent: RuleContext[Any], mdp: MDP) -> None:
    """Sets Q(s, a) to the sum over s', r of p(s', r | s, a) [r + gamma V(s')], for every s and a."""
    q, values, last_fall, after_fall = agent.memory.q, agent.memory.sweeping.values, -1, 0.0
    for state in range(len(q)):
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
    agent.memory.sweeping.looked_ahead[0] = True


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


def state_values(memory: Any) -> Floats:
    """Picks the state values from a planner's memory."""
    return np.asarray(memory.sweeping.values)


def glow(memory: Any) -> tuple[Ints, Floats]:
    """Lights up the states that the last sweep changed."""
    change = memory.sweeping.change
    states = np.flatnonzero(change > 1e-9 * np.abs(memory.sweeping.values))
    return states, 0.5 * change[states] / change.max()
