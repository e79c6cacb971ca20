"""The updates that code is tested on, and the right answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from gridtui.usercode.faults import RuleError
from gridtui.usercode.grading import worlds
from gridtui.usercode.grading.worlds import Arena
from gridtui.world.mdp import Floats


class Trial(NamedTuple):
    """A trial is a run from a fresh table: where, with which rates, and for how many steps."""

    arena: Arena
    alpha: float
    gamma: float
    epsilon: float
    steps: int = 120
    limit: int = 25
    """An episode is truncated after this many steps."""

    def excuses(self, error: RuleError) -> bool:
        """Says whether an error is the code's own check, refusing a rate of exactly 0 or 1."""
        return bool({0, 1} & {self.alpha, self.gamma, self.epsilon}) and isinstance(
            error.__cause__, AssertionError | ValueError
        )


TRIALS = (
    Trial(worlds.PLAIN, 0.25, 0.9, 0.2),  # the friendliest numbers come first, as the first failure is shown
    Trial(worlds.SPARSE, 0.5, 0.95, 0.6),
    Trial(worlds.CLIFF, 0.1, 1.0, 0.4, limit=12),
    Trial(worlds.COSTLY, 0.8, 0.99, 0.3),
    Trial(worlds.FAINT, 0.3, 0.5, 0.05, 80, limit=6),
    Trial(worlds.CORRIDOR, 1.0, 0.8, 0.5, 60),
    Trial(worlds.DIAGONAL, 0.6, 0.7, 1.0, 80),
    Trial(worlds.WIDE, 0.95, 0.3, 0.8, 40),
    Trial(worlds.TINY, 0.02, 0.6, 0.0, 40),
    Trial(worlds.TINY, 0.4, 0.0, 0.1, 20),
)


class Experience(NamedTuple):
    """This is one step. `when` is its episode and its place in that, from 1, or None if it was made up."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int | None
    terminated: bool
    truncated: bool
    when: tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class Case:
    """A case is one update: a step, the table before it, and the rates."""

    arena: Arena
    step: Experience
    table: Floats
    alpha: float
    gamma: float
    epsilon: float

    @property
    def before(self) -> float:
        return float(self.table[self.step.state, self.step.action])

    @cached_property
    def row(self) -> list[float]:
        """The next state's values, which are all 0 after an ending."""
        row: list[float] = self.table[self.step.next_state].tolist()
        return [0.0] * len(row) if self.step.terminated else row

    def moved_toward(self, next_value: float) -> float:
        """Gives Q(S, A) after a correct update that takes the next state to be worth `next_value`."""
        return self.before + self.alpha * (self.step.reward + self.gamma * next_value - self.before)


NextValues = Callable[[Case], list[float]]


def mean(values: list[float]) -> float:
    """Gives the mean of a short list, far sooner than NumPy would."""
    return sum(values) / len(values)


NEXT_VALUES: dict[str, NextValues] = {
    "q-learning": lambda c: [max(c.row)],
    "sarsa": lambda c: c.row if c.step.next_action is None else [c.row[c.step.next_action]],
    "expected-sarsa": lambda c: [(1 - c.epsilon) * max(c.row) + c.epsilon * mean(c.row)],
}
"""What each algorithm takes the next state to be worth. There are several answers if the next action is not known."""


@dataclass(frozen=True, eq=False)
class Attempt:
    """An attempt is what some code made of one case: the table that it left, or its error."""

    case: Case
    table: Floats
    error: RuleError | None = None
    aside: float | None = None
    """A number that it returned as well."""

    @cached_property
    def value(self) -> float:
        return float(self.table[self.case.step.state, self.case.step.action])

    @cached_property
    def strays(self) -> list[list[int]]:
        """Entries that changed and should not have."""
        changed = self.table != self.case.table
        changed[self.case.step.state, self.case.step.action] = False
        if not changed.any():
            return []
        return np.argwhere(changed & ~np.isclose(self.table, self.case.table, rtol=1e-6, atol=0)).tolist()

    @cached_property
    def _rounding(self) -> float:
        """It allows for code that works in single precision."""
        case = self.case
        return 1e-12 + 1e-6 * max(abs(case.before), abs(case.step.reward), *map(abs, case.row))

    def gives(self, *values: float) -> bool:
        """Says whether the code ran, changed nothing else, and updated the entry to one of those values."""
        return not self.error and any(abs(self.value - each) <= self._rounding for each in values) and not self.strays

    def is_right(self, next_values: NextValues) -> bool:
        """Says whether it is a correct update, for an algorithm that looks ahead in that way."""
        return self.gives(*map(self.case.moved_toward, next_values(self.case)))


@cache
def episodes(trial: Trial) -> list[Experience]:
    """Gives the steps of real episodes, always the same. They are taken by Q-learning, which explores half the time."""
    arena, rng, steps = trial.arena, Random(TRIALS.index(trial)), list[Experience]()
    q, episode = np.zeros(arena.shape), 0

    def choose(state: int) -> int:
        best = np.flatnonzero(q[state] == q[state].max()).tolist()
        return int(rng.choice(best if rng.random() < 0.5 else range(arena.shape[1])))

    while len(steps) < trial.steps:
        episode, state = episode + 1, arena.start(rng)
        action = choose(state)
        for time in range(1, trial.limit + 1):
            next_state, reward, terminated = arena.step(state, action, rng)
            next_action, truncated = choose(next_state), time == trial.limit and not terminated
            steps.append(
                Experience(state, action, reward, next_state, next_action, terminated, truncated, (episode, time))
            )
            q[state, action] += 0.5 * (reward + 0.9 * q[next_state].max() - q[state, action])
            state, action = next_state, next_action
            if terminated:
                break
    return steps[: trial.steps]


@cache
def made_up(trial: Trial) -> list[tuple[Experience, Floats]]:
    """Gives single steps with tables that learning seldom makes: with ties, zeros, and rows that are all negative."""
    arena, rng, cases = trial.arena, Random(-1 - TRIALS.index(trial)), []
    pairs = [(state, action) for state in arena.live for action in range(arena.shape[1])]
    endings = [(state, action) for state, action in pairs if arena.P[state][action][0][3]]
    for index in range(8 if arena is worlds.WIDE else 32):
        state, action = rng.choice(endings if index % 8 == 3 else pairs)
        next_state, reward, terminated = arena.step(state, action, rng)
        table = np.random.default_rng(rng.getrandbits(32)).uniform(-20, 20, arena.shape).round(2 * (index % 2))
        table *= 1 if trial is TRIALS[0] else rng.choice([1, 1, 0.001, 0.03, 100, 100_000])
        table = -np.abs(table) - abs(table).max() if index % 5 == 4 else abs(table) if index % 5 == 2 else table
        if index % 7 == 5:
            table[next_state, rng.sample(range(arena.shape[1]), 2)] = table[next_state].max()
        if index % 7 == 2:
            table[next_state, rng.randrange(arena.shape[1])] = 0
        reward = rng.choice([reward, reward, -100.0, -1.0, 0.0, 0.5, 1.0, 10.0, 1000.0])
        next_action, truncated = rng.randrange(arena.shape[1]), index % 8 == 6 and not terminated
        cases.append((Experience(state, action, reward, next_state, next_action, terminated, truncated, None), table))
    return cases
