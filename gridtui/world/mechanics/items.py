"""Keys and coins. A configuration has a bit for each item, which is set once the item is held."""

from dataclasses import replace
from typing import Self

import numpy as np

from gridtui.world.level import Level
from gridtui.world.mdp import COLLECTED, Ints
from gridtui.world.mechanics.mechanic import Board, Mechanic, Moves
from gridtui.world.tiles import BARE_FLOOR


class Items(Mechanic):
    """An item is collected once an episode. A door is a wall until one of its keys is held."""

    effect = "collect"

    def __init__(self, level: Level) -> None:
        super().__init__(level)
        self.size = 1 << len(level.items)

    @classmethod
    def is_in(cls, level: Level) -> bool:
        """Says whether the level has an item or a door."""
        return super().is_in(level) or any(tile.char in level.doors for tile in level.used)

    def look(self, phase: int, configurations: Ints, board: Board) -> None:
        """Opens each door whose key is held, shuts the others, and leaves floor where a held item lay."""
        level = self.level
        for index, door in enumerate(level.used):
            if door.char in level.doors:
                keys = sum(1 << bit for bit, (_, item) in enumerate(level.items) if item.opens == door.char)
                shut, open_ = (
                    replace(door, effect="wall"),
                    replace(door, effect="none") if door.effect == "wall" else door,
                )
                looks = np.where(configurations & keys, board.number(open_), board.number(shut))
                board.grid[:, level.grids[phase].ravel() == index] = looks[:, None]
        for cell, bit in self._bits(phase).items():
            board.grid[configurations & bit != 0, cell] = board.number(BARE_FLOOR)

    def step(self, phase: int, configurations: Ints, moves: Moves) -> Ints:
        """Gives the items that are held after every move."""
        bits = np.zeros(moves.entered.shape[1], np.int64)
        bits[list(self._bits(phase))] = list(self._bits(phase).values())
        return configurations | np.where(moves.event == COLLECTED, bits[moves.entered], 0)

    def describe(self, configuration: int) -> str:
        """Says which items are held, as "holding K·" or "empty-handed"."""
        return f"holding {self.abbreviate(configuration)}" if configuration else "empty-handed" * (self.size > 1)

    def abbreviate(self, configuration: int) -> str:
        """Writes each item's character if it is held, and a dot if not."""
        return "".join(item.char if configuration >> bit & 1 else "·" for bit, (_, item) in enumerate(self.level.items))

    def numbered(self) -> Ints:
        """Gives every set of items, since Gymnasium's observations and saved tables rely on each having a place."""
        return np.arange(self.size)

    def translate(self, configurations: Ints, old: Self) -> Ints:
        """Gives each set of items as it was numbered before an edit, leaving out those that are new."""
        shared = [
            (bit, old.level.items.index(item)) for bit, item in enumerate(self.level.items) if item in old.level.items
        ]
        return sum(((configurations >> bit & 1) << before for bit, before in shared), 0 * configurations)

    def _bits(self, phase: int) -> dict[int, int]:
        """By cell: the bit of the item that lies there on this map."""
        return {
            row * self.level.shape[1] + column: 1 << bit
            for bit, ((row, column), item) in enumerate(self.level.items)
            if self.level.maps[phase][row][column] == item.char
        }
