"""Keys and coins. A configuration has a bit for each item, which is set once the item is held."""

from collections import Counter
from typing import Self

import numpy as np

from gridtui.text import count
from gridtui.world.board import Board, Ground, TileIds, TileTable
from gridtui.world.mdp import COLLECTED, Bools, Ints
from gridtui.world.mechanics.mechanic import Mechanic, Moves
from gridtui.world.tiles import BARE_FLOOR


class Items(Mechanic):
    """An item is collected once an episode. A door is a wall until one of its keys is held."""

    effect = "collect"

    def __init__(self, table: TileTable) -> None:
        super().__init__(table)
        items = self.level.items
        self.size = 1 << len(items)
        self._floor = table.number(BARE_FLOOR)
        self._bits = [self._bits_by_cell(phase) for phase in range(len(self.level.maps))]
        self._keys: Counter[str] = Counter()
        """By door: the bits of its keys."""
        self._sets: Counter[float] = Counter()
        """By `finish`: the bits of the items that have it, which make one set."""
        for bit, (_, item) in enumerate(items):
            if item.opens:
                self._keys[item.opens] += 1 << bit
            if item.finish is not None:
                self._sets[item.finish] += 1 << bit

    def look(self, ground: Ground, configurations: Ints, cells: Ints, tiles: TileIds) -> TileIds:
        """Opens each door whose key is held, and leaves floor where a held item lay."""
        for door, keys in self._keys.items():
            tiles = np.where(configurations & keys, self.table.opening(door).take(tiles), tiles)
        return np.where(configurations & self._bits[ground.phase].take(cells), self._floor, tiles)

    def changes(self, ground: Ground) -> Bools:
        """Marks the doors."""
        return ground.where(lambda tile: tile.char in self._keys)

    def step(self, board: Board, configurations: Ints, moves: Moves) -> Ints:
        """Gives the items that are held after every move."""
        held = configurations | np.where(
            moves.event == COLLECTED, self._bits[board.ground.phase].take(moves.entered), 0
        )
        for bonus, items in self._sets.items():
            moves.finish((held & items == items) & (configurations & items != items), bonus)
        return held

    def is_over(self, configurations: Ints) -> Bools | bool:
        """Marks the configurations in which a whole set that finishes the episode is held."""
        return np.asarray(np.any([configurations & items == items for items in self._sets.values()], axis=0))

    def describe(self, configuration: int) -> str:
        """Says what is held, as "has the red key" or "3 of 4 coins"."""
        items = [item.name for _, item in self.level.items]
        held = Counter(name for bit, name in enumerate(items) if configuration >> bit & 1)
        return ", ".join(
            f"{held[name]} of {count(total, name)}" if total > 1 else f"has the {name}" if held[name] else f"no {name}"
            for name, total in Counter(items).items()
        )

    def abbreviate(self, configuration: int) -> str:
        """Writes each item's character if it is held, and a dot if not."""
        return "".join(item.char if configuration >> bit & 1 else "·" for bit, (_, item) in enumerate(self.level.items))

    def tally(self) -> str:
        """Counts the items."""
        return count(len(self.level.items), "item") + " to collect"

    def translate(self, configurations: Ints, old: Self) -> Ints:
        """Gives each set of items as it was numbered before an edit, leaving out those that are new."""
        shared = [
            (bit, old.level.items.index(item)) for bit, item in enumerate(self.level.items) if item in old.level.items
        ]
        return sum(((configurations >> bit & 1) << before for bit, before in shared), 0 * configurations)

    def _bits_by_cell(self, phase: int) -> Ints:
        level = self.level
        bits = np.zeros(level.grounds[phase].size + 1, np.int64)
        for bit, ((row, column), item) in enumerate(level.items):
            if level.used[level.grounds[phase, row, column]] == item:
                bits[row * level.shape[1] + column] = 1 << bit
        return bits
