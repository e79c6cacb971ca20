"""What a mechanic is: a part of the state beside the agent's cell, with a look and a step."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridtui.world.level import Level
from gridtui.world.mdp import Ints
from gridtui.world.tiles import Tile


@dataclass
class Board:
    """A board is the map as it is in each of some configurations."""

    tiles: list[Tile]
    grid: NDArray[np.uint16]
    """By configuration and cell: the place in `tiles`."""

    def number(self, tile: Tile) -> int:
        """Gives the tile's place in `tiles`, adding it if it is new."""
        if tile not in self.tiles:
            self.tiles.append(tile)
        return self.tiles.index(tile)


class Moves(NamedTuple):
    """These arrays, by configuration, cell and move, say what the tiles make of every move. They may be changed."""

    entered: NDArray[np.uint32]
    """The cell that the move reached."""
    landed: NDArray[np.uint32]
    """The cell where the agent is afterwards, which differs after a fall or a jump."""
    event: NDArray[np.uint8]


class Mechanic(ABC):
    """A mechanic is a part of the state beside the agent's cell, such as the items held.

    It numbers its configurations from 0, the one at the start, to `size` - 1.
    Its methods work on many configurations at once. Only those that moves lead to become states.
    """

    effect: ClassVar[str]
    """The tile effect that brings it into a level."""
    size: int

    def __init__(self, level: Level) -> None:
        self.level = level

    @classmethod
    def is_in(cls, level: Level) -> bool:
        """Says whether the level needs this mechanic."""
        return any(tile.effect == cls.effect for tile in level.used)

    @abstractmethod
    def look(self, phase: int, configurations: Ints, board: Board) -> None:
        """Changes the board's tiles to what they are in each configuration. They are drawn so, and act so."""

    @abstractmethod
    def step(self, phase: int, configurations: Ints, moves: Moves) -> Ints:
        """Gives the configuration after every move. `configurations` has the shape (n, 1, 1), to broadcast."""

    @abstractmethod
    def describe(self, configuration: int) -> str:
        """Describes a configuration in a few words for a caption, such as "holding K"."""

    def abbreviate(self, configuration: int) -> str:
        """Writes a configuration in a few characters, to tell the rows of a table apart."""
        return str(configuration)

    def numbered(self) -> Ints:
        """Gives the configurations that are states, in this order, whether or not a move leads to them."""
        return np.zeros(1, np.int64)

    def translate(self, configurations: Ints, old: Self) -> Ints:
        """Gives each configuration's counterpart in the level as it was before an edit."""
        return configurations
