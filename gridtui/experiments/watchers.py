"""What the loop does between episodes: for a run of so many steps, one that stops when stable, and measuring errors."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import jitable
from gridtui.runtime.loop import Until
from gridtui.world.mdp import MDP, Floats, Ints

STABLE_FOR, STABLE_WITHIN = 100, 1e-9
"""Episodes, and a change in a value, which is scaled down in a world whose rewards are all tiny."""
CALM = np.dtype([("episode", "i8"), ("tried", "i8"), ("quiet", "i8")])
"""For one run: the episode last looked at, how many of `must_try` it has tried, and its quiet episodes or -1."""


class Beliefs(NamedTuple):
    """An agent's beliefs are the arrays that its value of a state is read from."""

    values: Floats
    """By state. It is empty if the value is that of the scores, under an epsilon-greedy policy."""
    scores: Floats
    epsilon: float


@jitable
def believed(beliefs: Beliefs, mdp: MDP, state: int) -> float:
    """Gives what an agent believes a state to be worth."""
    if len(beliefs.values):
        return float(beliefs.values[state])
    best, total, count = -np.inf, 0.0, 0
    for action in range(len(mdp.actions)):
        if mdp.legal[state, action]:
            score = beliefs.scores[state, action]
            best, total, count = max(best, score), total + score, count + 1
    return best + beliefs.epsilon * (total / count - best) if beliefs.epsilon else best


class Errors(NamedTuple):
    """These are the true values of some states, and each run's root mean square error after each episode."""

    states: Ints
    true: Floats
    beliefs: Beliefs
    mdp: MDP
    first_episode: int
    logs: Floats
    """By run, measure and episode. The error is the last measure."""


@jitable
def to_errors(errors: Errors, index: int, counters: Any, until: Until) -> Until:
    """Measure a run's error if it has just finished an episode."""
    episode = counters["episodes"] - errors.first_episode - 1
    if episode >= 0 and counters["time"] == 0:
        squares = 0.0
        for place in range(len(errors.states)):
            error = believed(errors.beliefs, errors.mdp, errors.states[place]) - errors.true[place]
            squares += error * error
        errors.logs[index, -1, episode] = math.sqrt(squares / len(errors.states))
    return until


class Marks(NamedTuple):
    """These are the steps at which runs are measured, and their measures."""

    steps: Ints
    reached: Ints
    """By run: how many marks it has passed."""
    measures: Floats
    """By run: the reward so far at each mark, and the best score at the start."""
    beliefs: Beliefs
    mdp: MDP
    next_mdp: MDP
    change: int


@jitable
def to_marks(marks: Marks, index: int, counters: Any, until: Until) -> Until:
    """Measure a run if it is at its next mark, and let it go no further than the one after."""
    mark = marks.reached[index]
    if mark < len(marks.steps) and counters["steps"] == marks.steps[mark]:
        mdp, total = marks.mdp if counters["steps"] < marks.change else marks.next_mdp, 0.0
        for place, start in enumerate(mdp.starts):
            total += believed(marks.beliefs, mdp, start) * (mdp.start_chances[place] if mdp.uneven else 1.0)
        marks.measures[index, 0, mark] = counters["banked"] + counters["earned"]
        marks.measures[index, 1, mark] = total if mdp.uneven else total / len(mdp.starts)
        marks.reached[index] = mark = mark + 1
    return Until(min(until.steps, marks.steps[mark]) if mark < len(marks.steps) else 0, until.episodes, 0, -1)


class Stability(NamedTuple):
    """This says what it takes for runs to be stable, and how near each is to that. The tables are flat."""

    must_try: Ints
    """The pairs, as `state * actions + action`, that a stable run has tried."""
    within: float
    last_change: int
    calm: NDArray[Any]
    references: Floats
    """By run: its scores when its quiet episodes began."""
    scores: Floats
    visits: Ints


@jitable
def until_stable(stability: Stability, index: int, counters: Any, until: Until) -> Until:
    """Count a run's quiet episodes, and stop it once there are enough."""
    calm, reference, scores = stability.calm[index], stability.references[index], stability.scores
    if counters["episodes"] > calm["episode"] and counters["steps"] >= stability.last_change:
        while calm["tried"] < len(stability.must_try) and stability.visits[stability.must_try[calm["tried"]]]:
            calm["tried"] += 1
        if calm["tried"] == len(stability.must_try):
            entry = 0
            while (
                calm["quiet"] >= 0 and entry < len(scores) and abs(scores[entry] - reference[entry]) <= stability.within
            ):
                entry += 1
            calm["quiet"] = calm["quiet"] + 1 if entry == len(scores) else 0
            for entry in range(len(scores) if calm["quiet"] == 0 else 0):
                reference[entry] = scores[entry]
    calm["episode"] = counters["episodes"]
    return Until(0 if calm["quiet"] >= STABLE_FOR else until.steps, until.episodes, 0, -1)
