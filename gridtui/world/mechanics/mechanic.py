"""What a mechanic is: a part of the state beside the agent's cell, with a look and a step."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from gridtui.world.board import Board, Ground, TileIds, TileTable
from gridtui.world.level import Level
from gridtui.world.mdp import WON, Bools, Floats, Ints
from gridtui.world.tiles import Reward, Tile


@dataclass
class Moves:
    """These arrays, by move and state, say what has come of every move so far. A mechanic may replace them."""

    before: Board
    origin: Ints
    """By state alone: the cell that the agent moves from."""
    ahead: Ints
    """The next cell in the direction of the move."""
    entered: Ints
    """The cell that the move reached, after any wind or slide."""
    landed: Ints
    """The cell where the agent is afterwards, which differs after a fall or a jump."""
    event: NDArray[np.uint8]
    paid: TileIds
    """The tile whose reward is paid."""
    chance: Floats | None = None
    """If a mechanic has a chance of its own, this and the other arrays gain a first axis, by what that can bring."""

    def finish(self, where: Bools, bonus: float) -> None:
        """Ends the episode with a win after the marked moves, and adds the bonus to their rewards."""
        table = self.before.ground.table
        if not (where := np.broadcast_to(where, self.paid.shape)).any():
            return
        self.event = np.where(where, np.uint8(WON), self.event)
        paid, self.paid = self.paid, self.paid.copy()
        for number in np.unique(paid[where]):
            tile = table.tiles[number]
            reward, true_reward = tile.reward or table.level.step_reward, tile.true_reward
            raised = replace(tile, reward=_plus(reward, bonus), true_reward=true_reward and _plus(true_reward, bonus))
            self.paid[where & (paid == number)] = table.number(replace(raised, finish=bonus, effect="finish"))


def _plus(reward: Reward, bonus: float) -> Reward:
    return tuple(value + bonus for value in reward)


class Mechanic(ABC):
    """A mechanic is a part of the state beside the agent's cell, such as the items held.

    It numbers its own configurations, and 0 is the one at the start. Its methods work on whole arrays.
    """

    effect: ClassVar[str]
    """The tile effect that brings it into a level."""
    size: int | None = None
    """How many configurations it has, if all may be listed. Otherwise only those that can be reached become states."""
    branches = 1
    """How many ways its own chance can go in one step."""

    def __init__(self, table: TileTable) -> None:
        self.table, self.level = table, table.level

    @classmethod
    def is_in(cls, level: Level) -> bool:
        """Says whether the level needs this mechanic."""
        return any(tile.effect == cls.effect for tile in level.used)

    def look(self, ground: Ground, configurations: Ints, cells: Ints, tiles: TileIds) -> TileIds:
        """Gives what the tiles in these cells have turned into. They are drawn so, and act so."""
        return tiles

    def changes(self, ground: Ground) -> Bools:
        """Marks the cells of ice that may not always be bare ice. A slide crosses all others without looking."""
        return np.ones(len(ground.grid), np.bool_)

    def pieces(self, configurations: Ints) -> Iterable[tuple[Ints, np.uint16]]:
        """Gives the cells and the tile of each thing that stands on the ground."""
        return ()

    def standing(self, configuration: int) -> list[tuple[int, Tile]]:
        """Lists the same things for drawing, in one configuration."""
        return []

    def make_way(self, board: Board, configurations: Ints, ahead: Ints, directions: Ints) -> Ints:
        """Gives the configurations once the agent has pushed toward the cells ahead, and before it moves."""
        return configurations

    @abstractmethod
    def step(self, board: Board, configurations: Ints, moves: Moves) -> Ints:
        """Gives the configuration after every move."""

    def is_over(self, configurations: Ints) -> Bools | bool:
        """Marks the configurations that are only ever reached as an episode ends."""
        return False

    @abstractmethod
    def describe(self, configuration: int) -> str:
        """Describes a configuration in a few words for a caption, such as "has the key"."""

    def abbreviate(self, configuration: int) -> str:
        """Writes a configuration in a few characters, to tell the rows of a table apart."""
        return str(configuration)

    def tally(self) -> str:
        """Says how many of its things the level has, for a message about too many states."""
        return f"the {self.effect} tiles"

    def sort_keys(self, configurations: Ints) -> Ints:
        """Gives rows of numbers that put configurations in a fixed order, which saved runs rely on."""
        return configurations[None]

    def translate(self, configurations: Ints, old: Self) -> Ints:
        """Gives each configuration's counterpart in the level as it was before an edit, or -1."""
        return configurations
