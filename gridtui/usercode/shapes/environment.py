"""The `env` that users' code is given. It has the parts of Gymnasium's interface that tabular code uses."""

import random
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np

from gridtui.usercode.faults import Misfit
from gridtui.world.mdp import is_terminal, outcomes
from gridtui.world.world import World

Transitions = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


class Space(int):
    """This is a discrete space. It is also its own size, since courses use `action_space` for either."""

    start, shape = 0, ()

    @property
    def n(self) -> int:
        return int(self)

    def sample(self, mask: Any = None) -> int:
        """Draws one of its members."""
        return random.randrange(self) if mask is None else random.choice(np.flatnonzero(mask).tolist())

    def contains(self, member: int) -> bool:
        """Says whether a number is one of its members."""
        return 0 <= member < self

    def seed(self, seed: object = None) -> None:
        """Does nothing, since the draws follow the run's seed."""


class _Lacking(AttributeError):
    is_misfit = True


class Environment:
    """This environment describes a world. Only a training loop's can also be stepped."""

    def __init__(self, world: World) -> None:
        self._world = world
        self.nS = self.n_states = self.num_states = len(world.space)
        self.nA = self.n_actions = self.num_actions = len(world.actions)
        self.observation_space, self.action_space = Space(self.nS), Space(self.nA)

    def __getattr__(self, name: str) -> NoReturn:
        has = "reset, step, observation_space, action_space and P"
        raise _Lacking(f"env has no {name}. It has what Gymnasium's have: {has}.")

    @property
    def unwrapped(self) -> Self:
        return self

    env = unwrapped

    @property
    def np_random(self) -> np.random.Generator:
        return np.random.default_rng(random.getrandbits(64))

    @cached_property
    def P(self) -> Transitions:
        """`P[state][action]` lists `(chance, next state, reward, terminated)`."""
        return transitions(self._world)

    def legal_actions(self, state: int) -> list[int]:
        """Lists the actions on offer in a state."""
        return np.flatnonzero(self._world.maps[0].legal[state]).tolist() or list(range(self.nA))

    def step(self, action: int) -> Any:
        """Refuses, since gridtui takes an agent's steps for it."""
        raise Misfit("gridtui takes the steps, and tells the agent about each. Leave env.step to a training loop.")

    def reset(self, seed: object = None, options: object = None) -> Any:
        """Gives the first start, for code that wants to see a state."""
        return int(self._world.maps[0].starts[0]), {}

    def render(self, *_: object, **__: object) -> None:
        """Does nothing."""

    close = seed = render


def transitions(world: World) -> Transitions:
    """Gives a world's first map as Gymnasium's `P`. A terminal state leads to itself, and pays nothing."""
    mdp = world.maps[0]

    def results(state: int, action: int) -> list[tuple[float, int, float, bool]]:
        if not mdp.live[state]:
            return [(1.0, state, 0.0, True)]
        return [(chance, to, pay, bool(is_terminal(event))) for chance, to, pay, event in outcomes(mdp, state, action)]

    return {state: {action: results(state, action) for action in mdp.actions} for state in range(len(mdp.live))}
