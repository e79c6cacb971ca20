"""What the planning learners remember of the world.

In a world with no chance, it is the last thing that each action did. In one with chance, it is how often each action
led to each state, and planning makes expected updates (Sutton and Barto, sections 8.4 and 8.5).
"""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import RuleContext, Update, td_update
from gridtui.agents.memory import Sizes, States
from gridtui.agents.policies import best_value
from gridtui.compiling import Flag, jitable
from gridtui.world.mdp import Bools, Floats, Ints
from gridtui.world.sampling import Rng, below

LIT = 64
"""How many of a step's planned updates the board lights up."""
MAX_OUTCOMES = 4_000_000
"""Only a fall to one of very many starts can need more outcomes, and then the model keeps the recent ones."""
_STATES, _PLANNED = range(2)


class Model(NamedTuple):
    """A model holds the outcomes that each action has been seen to have."""

    counts: Floats
    """By state, action and outcome, like the three below. Outcomes that have not been seen come last, with 0."""
    reward: Floats
    """The mean of those that were seen."""
    next_state: States
    terminated: Bools
    known: Bools
    """By state and action."""
    states: States
    """A list of the states that have a known action."""
    planned: States
    """A list of the states that were planned in since the last real step."""
    lengths: Ints
    """The lengths of those two lists."""
    chancy: Flag

    def is_sound(self, time: int) -> bool:
        """Says whether the counts, known actions and list of states of a saved model agree with each other."""
        seen = np.flatnonzero(self.known.any(axis=1))
        counted = (self.counts >= 0).all() and ((self.counts > 0).any(axis=2) == self.known).all()
        listed = self.lengths[_STATES] == len(seen) and (np.sort(self.states[: len(seen)]) == seen).all()
        return bool(counted and listed and self.lengths[_PLANNED] >= 0)


def empty_model(sizes: Sizes) -> Model:
    """Makes a model that has seen nothing yet."""
    pairs = sizes.states, sizes.actions
    shape = *pairs, min(sizes.outcomes, max(MAX_OUTCOMES // (sizes.states * sizes.actions), 3 * sizes.actions))
    outcomes = np.zeros(shape), np.zeros(shape), np.zeros(shape, np.int32), np.zeros(shape, np.bool_)
    lists = np.zeros(sizes.states, np.int64), np.zeros(LIT, np.int64), np.zeros(2, np.int64)
    return Model(*outcomes, np.zeros(pairs, np.bool_), *lists, sizes.chancy)


@jitable
def known_actions(model: Model, state: int) -> int:
    """Counts the actions that the model knows in a state."""
    total = 0
    for action in range(model.known.shape[1]):
        total += int(model.known[state, action])
    return total


@jitable
def forget(model: Model, state: int, action: int) -> None:
    """Clears the counts of an action's outcomes. The action stays known, so `remember` must follow."""
    for outcome in range(model.counts.shape[2]):
        model.counts[state, action, outcome] = 0


@jitable
def remember(model: Model, state: int, action: int, reward: float, next_state: int, terminated: bool) -> int:
    """Records a step, Model(S, A) <- R, S', and gives the number of that outcome."""
    if not known_actions(model, state):
        model.states[model.lengths[_STATES]] = state
        model.lengths[_STATES] += 1
    model.known[state, action], model.lengths[_PLANNED] = True, 0
    outcome = _place(model, state, action, next_state, terminated) if model.chancy else 0
    at = state, action, outcome
    count = model.counts[at] + 1 if model.chancy else 1.0
    model.reward[at] = model.reward[at] + (reward - model.reward[at]) / count if count > 1 else reward
    model.counts[at], model.next_state[at], model.terminated[at] = count, next_state, terminated
    return outcome


@jitable
def _place(model: Model, state: int, action: int, next_state: int, terminated: bool) -> int:
    for outcome in range(model.counts.shape[2]):
        at = state, action, outcome
        if not model.counts[at] or (model.next_state[at] == next_state and model.terminated[at] == terminated):
            return outcome
    forget(model, state, action)  # more outcomes than an action can have mean that the map has changed
    return 0


@jitable
def sample_seen(model: Model, rng: Rng) -> tuple[int, int]:
    """Draws a state that has been seen, and an action that is known there."""
    state = model.states[below(rng, model.lengths[_STATES])]
    skip, chosen = below(rng, known_actions(model, state)), 0
    for action in range(model.known.shape[1]):
        chosen = action if skip == 0 and model.known[state, action] else chosen
        skip -= int(model.known[state, action])
    return state, chosen


@jitable
def tries(model: Model, state: int, action: int) -> float:
    """Adds up the counts of an action's outcomes."""
    total = 0.0
    for outcome in range(model.counts.shape[2]):
        total += model.counts[state, action, outcome]
    return total


@jitable
def expectations(agent: RuleContext[Any], model: Model, state: int, action: int) -> tuple[float, float]:
    """Gives the model's mean of an action's reward, and of the best Q-value that follows it."""
    total = reward = next_value = 0.0
    for outcome in range(model.counts.shape[2] if model.chancy else 1):
        at = state, action, outcome
        count = model.counts[at] if model.chancy else 1.0
        total, reward = total + count, reward + count * model.reward[at]
        if count and not model.terminated[at]:
            next_value += count * best_value(agent, agent.memory.q, int(model.next_state[at]))
    return reward / total, next_value / total


@jitable
def model_target(agent: RuleContext[Any], model: Model, state: int, action: int, bonus: float) -> tuple[float, float]:
    """Gives the Q-learning target that the model expects, with `bonus` added, and the next value that is in it."""
    reward, next_value = expectations(agent, model, state, action)
    return reward + bonus + agent.gamma * next_value, next_value


@jitable
def light(model: Model, state: int) -> None:
    """Notes that a state has been planned in, for `glow`."""
    model.planned[model.lengths[_PLANNED] % LIT] = state
    model.lengths[_PLANNED] += 1


@jitable
def plan(agent: RuleContext[Any], model: Model, state: int, action: int, bonus: float) -> Update:
    """Makes one Q-learning update from the model, with `bonus` added to the reward."""
    light(model, state)
    target, next_value = model_target(agent, model, state, action, bonus)
    return td_update(agent.memory.q, state, action, agent.alpha, target, next_value, model.lengths[_PLANNED])


def glow(memory: Any) -> tuple[Ints, Floats]:
    """Lights up the states that were planned in since the last real step."""
    states = memory.model.planned[: memory.model.lengths[_PLANNED]]
    return states, np.full(len(states), 0.8)
