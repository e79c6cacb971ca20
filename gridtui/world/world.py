"""A world: all that learning, solving and saving need to know. It need not have a map."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridtui.errors import InputError
from gridtui.text import plain
from gridtui.world.board import Board, Ground
from gridtui.world.level import Level
from gridtui.world.mdp import MDP, as_wanted
from gridtui.world.states import StateSpace
from gridtui.world.tiles import Tile


@dataclass(frozen=True, eq=False)
class World:
    """A world is a task's states, actions and dynamics. `build` makes one from a level, `tabular_world` from arrays."""

    name: str
    actions: tuple[str, ...]
    space: StateSpace
    maps: tuple[MDP, ...] = field(repr=False)
    """The dynamics in each phase. They share their numbering of states."""
    gamma: float
    max_steps: int
    changes_at: tuple[int, ...] = ()
    """The step at which each phase after the first begins."""
    suggested: Mapping[str, Any] = field(default_factory=dict)
    """Options for agents."""
    drawn: Level | None = field(default=None, repr=False)
    """The level that it was built from, if any."""
    grounds: tuple[Ground, ...] = field(default=(), repr=False)
    """That level's maps."""
    pictures: tuple[str, ...] = field(default=(), repr=False)
    """By state: a picture in text, if a world with no map has them. Its only escape codes are colours."""
    about: str = field(default="", repr=False)
    """A sentence or two that describe it."""

    @property
    def level(self) -> Level:
        """The level, for code that draws a map."""
        if not self.drawn:
            raise InputError(f"The world {plain(self.name)} has no map.")
        return self.drawn

    @property
    def title(self) -> str:
        """The name, with any preset that is in force."""
        return self.drawn.title if self.drawn else self.name

    @property
    def has_goal(self) -> bool:
        """Whether it is meant to be won. A table does not say which of its endings are goals."""
        return bool(self.drawn and self.drawn.has_goal)

    @property
    def pays_alike(self) -> bool:
        """Whether it is a level on which only an episode's length shows what has been learned."""
        return bool(self.drawn and self.drawn.pays_alike)

    @property
    def has_true_reward(self) -> bool:
        return bool(self.maps[0].has_true_reward)

    @cached_property
    def as_wanted(self) -> World:
        """The world that pays the true rewards."""
        return replace(self, maps=tuple(map(as_wanted, self.maps)))

    def board(self, phase: int, configuration: int) -> Board:
        """Gives a map as it is in one configuration."""
        parts = zip(self.space.mechanics, self.space.parts[configuration, :, None], strict=True)
        return Board(self.grounds[phase], dict(parts))

    def paid_by(self, phase: int, state: int, move: int) -> Tile:
        """Gives the tile whose reward a move pays, which may be a guard or a box."""
        return self.grounds[phase].table.tiles[int(self.maps[phase].reward_id[state, move])]

    def phase_at(self, steps: int) -> int:
        """Gives the phase that is in force, from 0, once that many steps have been taken."""
        return bisect_right(self.changes_at, steps)

    @cached_property
    def reward_scale(self) -> float:
        """The scale of the rewards: 1 or, if all are 0.1 or less in size, the power of ten that covers them."""
        largest = np.abs(self.maps[0].reward_values).max()
        return min(10.0 ** math.ceil(math.log10(largest)), 1.0) if largest else 1.0
