"""The environment that a training loop is given. It notes each step, and what the loop's variables held just then."""

import re
import sys
from collections.abc import Callable, Iterator
from functools import lru_cache
from numbers import Integral
from random import Random
from types import FrameType
from typing import Any, NamedTuple

from gridtui.text import quoted
from gridtui.usercode.faults import Enough, RuleError, is_users
from gridtui.usercode.grading.cases import Experience, Trial
from gridtui.usercode.loading.bytecode import is_own
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.names import role_of
from gridtui.usercode.shapes.tables import as_table
from gridtui.usercode.watchdog import call
from gridtui.world.mdp import Floats

INTERFACES = (5, 4, 3)
"""How many things `step` returns: Gymnasium's five, the older Gym's four, or just state, reward and done."""
MOST_TEST_STEPS = 20_000

_LIKE_EPSILON = re.compile(r"eps(?!od)|explor|[εϵ]", re.IGNORECASE)
_OF_A_SCHEDULE = re.compile(r"decay|min|max|final|end|steps", re.IGNORECASE)

Site = tuple[tuple[str, int], ...]
"""Where in the user's code a step was asked for: the function and line of each call that led there."""


class Glimpse(NamedTuple):
    """A glimpse is what a loop's variables held when it asked for a step."""

    action: int
    time: int
    """How many steps its episode had had."""
    site: Site
    tables: dict[str, Floats]
    alphas: list[float]
    gammas: list[float]
    epsilons: list[float]


class Recorder(Environment):
    """A recorder can be stepped, until the trial's steps are used up. It may be limited to so many `episodes` too.

    Steps that are asked for at the sites in `tests` are taken, but neither noted nor counted.
    """

    def __init__(self, trial: Trial, interface: int, seed: int, episodes: int | None, tests: frozenset[Site]) -> None:
        super().__init__(trial.arena.world)
        self._trial, self.interface, self._rng, self._episodes = trial, interface, Random(seed), episodes
        self._state: int | None = None
        self._time = self._resets = self._episode = self._test_steps = 0
        self.tests = tests
        self.steps: list[Experience] = []
        self.glimpses: list[Glimpse] = []
        self.objects: dict[str, object] = {}
        """What each of the glimpses' tables was last copied from."""
        self._others: set[str] = set()

    def reset(self, seed: object = None, options: object = None) -> Any:
        """Begins an episode."""
        self._resets += 1
        if self._resets > 2 * self._trial.steps + 200 or self._episode == self._episodes:
            raise Enough
        self._state, self._time = self._trial.arena.start(self._rng), 0
        return (self._state, {}) if self.interface == 5 else self._state

    def step(self, action: int) -> Any:
        """Takes a step. Only Gymnasium's interface can tell truncating from terminating, so only it truncates."""
        if self._state is None:
            raise RuleError(
                "It calls env.step when no episode is under way. Call env.reset first, and after each ending."
            )
        is_whole = isinstance(action, Integral) or getattr(getattr(action, "dtype", None), "kind", "") == "i"
        if not is_whole or getattr(action, "size", 1) != 1 or not 0 <= action < self.nA:
            raise RuleError(f"env.step was given {quoted(action)}. The actions here are 0 to {self.nA - 1}.")
        state, action = self._state, int(getattr(action, "item", action.__index__)())
        is_test = (site := _site(frame := sys._getframe(1))) in self.tests
        self._test_steps += is_test
        if not is_test:
            self.glimpses.append(self._glimpse(action, site, frame))
        if self._test_steps > MOST_TEST_STEPS or (not is_test and len(self.steps) >= self._trial.steps):
            raise Enough
        next_state, reward, terminated = self._trial.arena.step(state, action, self._rng)
        self._episode, self._time = self._episode + (self._time == 0 and not is_test), self._time + 1
        truncated = self.interface == 5 and self._time >= self._trial.limit and not terminated
        if not is_test:
            when = self._episode, self._time
            self.steps.append(Experience(state, action, reward, next_state, None, terminated, truncated, when))
        self._state = None if terminated else next_state
        told: dict[int, tuple[object, ...]] = {5: (terminated, truncated, {}), 4: (terminated, {}), 3: (terminated,)}
        return next_state, reward, *told[self.interface]

    def _glimpse(self, action: int, site: Site, frame: FrameType) -> Glimpse:
        glimpse = Glimpse(action, self._time, site, {}, [], [], [])
        for path, name, value in _variables(frame):
            if isinstance(value, int | float):
                if role_of(name, ("alpha",)) and 0 < value <= 1:
                    glimpse.alphas.append(float(value))
                elif role_of(name, ("gamma",)) and 0 <= value <= 1:
                    glimpse.gammas.append(float(value))
                elif _is_epsilon(name) and 0 <= value <= 1:
                    glimpse.epsilons.append(float(value))
            elif path not in self._others and hasattr(value, "__len__"):
                if (table := as_table(value, (self.nS, self.nA))) is not None:
                    glimpse.tables[path], self.objects[path] = table, value
                elif isinstance(value, dict):
                    self._others.add(path)
        return glimpse


@lru_cache(1024)
def _is_epsilon(name: str) -> bool:
    return bool(role_of(name, ("epsilon",)) or (_LIKE_EPSILON.search(name) and not _OF_A_SCHEDULE.search(name)))


def _users_frames(frame: FrameType | None) -> Iterator[FrameType]:
    while frame and frame.f_code is not call.__code__:
        if is_users(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def _site(frame: FrameType) -> Site:
    return tuple((each.f_code.co_name, each.f_lineno) for each in _users_frames(frame))


def _variables(innermost: FrameType) -> Iterator[tuple[str, str, Any]]:
    """Yields the path, name and value of all that the user's frames can see, down to their objects' attributes."""
    for depth, frame in enumerate(_users_frames(innermost)):
        for name, value in (({} if depth else frame.f_globals) | dict(frame.f_locals)).items():
            if not name.startswith("__"):
                yield (path := f"{frame.f_code.co_name}.{name}"), name, value
                if _holds_attributes(type(value)):
                    yield from ((f"{path}.{key}", key, each) for key, each in getattr(value, "__dict__", {}).items())


_holds_attributes: Callable[[type], bool] = lru_cache(256)(is_own)
