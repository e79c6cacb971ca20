"""What the two planners share: looking one step ahead through the true model, and scoring a sweep."""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import Options, RuleContext, Sizes
from gridtui.agents.policies import epsilon_greedy
from gridtui.compiling import jitable
from gridtui.planning.evaluation import Scratch, make_scratch, mark_greedy, push_forward
from gridtui.world.mdp import FELL, LOST, MDP, ROUNDING, Bools, Floats, Ints
from gridtui.world.sampling import Rng, draw_start, sample_step

EXACT_SCORING = 2_000_000
"""States x max_steps. Past it, an exact score would cost far more than the sweep, so one episode is played."""


class Sweeping(NamedTuple):
    values: Floats
    change: Floats
    """By state: how far the last sweep moved its value."""
    restart: Floats
    """By layer of items held: the mean value of the starts."""
    greedy: Bools
    score: Floats
    """The greedy policy's return and steps, and the map that they and Q hold for, counted from 1. 0 is for none."""
    scratch: Scratch


def sweeping(sizes: Sizes, options: Options) -> Sweeping:
    states = sizes.states
    values, greedy = np.full(states, options["initial_q"]), np.zeros((sizes.states, sizes.actions), np.bool_)
    return Sweeping(values, np.zeros(states), np.zeros(states), greedy, np.zeros(3), make_scratch(states))


@jitable
def is_current(agent: RuleContext[Any], phase: int) -> bool:
    """Whether Q looks one step ahead from V on this map, as each sweep leaves it."""
    return bool(agent.memory.sweeping.score[2] == phase + 1)


@jitable
def is_scored_exactly(states: int, max_steps: int) -> bool:
    return states * max_steps <= EXACT_SCORING


@jitable
def look_ahead(agent: RuleContext[Any], mdp: MDP, memory: Sweeping) -> None:
    """Q(s, a) <- the sum over s', r of p(s', r | s, a) [r + gamma V(s')], for every s and a."""
    for layer in range(len(agent.q) // mdp.cells):
        memory.restart[layer] = 0.0
        for start in mdp.starts:
            memory.restart[layer] += memory.values[layer * mdp.cells + int(start)] / len(mdp.starts)
    for state in range(len(agent.q)):
        if not mdp.live[state]:
            continue
        for action in range(len(agent.actions)):
            agent.q[state, action] = 0.0
        for move in range(len(mdp.moves)):
            to, event = int(mdp.next_state[state, move]), mdp.event[state, move]
            next_value = (
                0.0 if event >= LOST else memory.restart[to // mdp.cells] if event == FELL else memory.values[to]
            )
            worth = mdp.reward[state, move] + agent.gamma * next_value
            for action in range(len(agent.actions)):
                agent.q[state, action] += mdp.chance[mdp.slip_class[state], action, move] * worth


@jitable
def set_value(memory: Sweeping, state: int, value: float) -> float:
    """Gives the size of the change."""
    memory.change[state] = abs(value - memory.values[state])
    memory.values[state] = value
    return float(memory.change[state])


@jitable
def score(agent: RuleContext[Any], mdp: MDP, phase: int, max_steps: int, env_rng: Rng) -> tuple[float, float]:
    """The return and the length of an episode under the greedy policy. `agent` does not explore."""
    memory = agent.memory.sweeping
    current, memory.score[2] = is_current(agent, phase), phase + 1
    if is_scored_exactly(len(agent.q), max_steps):
        if mark_greedy(mdp, agent.q, memory.greedy, ROUNDING) or not current:
            found = push_forward(mdp, memory.greedy, 0.0, max_steps, -1, 0, memory.scratch)
            memory.score[0], memory.score[1] = found[0], found[1]
        return memory.score[0], memory.score[1]
    state, total, steps, event = draw_start(mdp, env_rng), 0.0, 0, 0
    while steps < max_steps and event < LOST:
        _, reward, state, event = sample_step(mdp, state, epsilon_greedy(agent, state)[0], env_rng)
        total, steps = total + reward, steps + 1
    return total, float(steps)


def glow(memory: Any) -> tuple[Ints, Floats]:
    change = memory.sweeping.change
    states = np.flatnonzero(change > 1e-9 * np.abs(memory.sweeping.values))
    return states, 0.5 * change[states] / change.max()
