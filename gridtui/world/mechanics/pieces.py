"""What boxes and guards share: a configuration says where each of them stands."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np

from gridtui.world.board import Ground, TileTable
from gridtui.world.level import DIRECTIONS
from gridtui.world.mdp import Bools, Ints
from gridtui.world.mechanics.mechanic import Mechanic
from gridtui.world.numbering import Numbering
from gridtui.world.tiles import Tile

HEADINGS = tuple(DIRECTIONS)[:4]


class Pieces(Mechanic):
    """A piece's pose is `4 * cell + heading`. Pieces that are alike can swap places and make no new configuration."""

    def __init__(self, table: TileTable) -> None:
        super().__init__(table)
        kinds: dict[Tile, list[tuple[int, Tile]]] = {}
        for cell, tile in self.level.pieces():
            if tile.effect == self.effect:
                kinds.setdefault(_kind(tile), []).append((cell, tile))
        self.tiles = [alike[0][1] for alike in kinds.values() for _ in alike]
        self._ids = list(map(table.number, self.tiles))
        self._alike = np.cumsum([0, *map(len, kinds.values())]).tolist()
        self._first = [4 * cell + _heading(tile) for alike in kinds.values() for cell, tile in alike]
        self._poses = Numbering(len(self.tiles))
        self.number(np.array(self._first)[:, None])

    def poses(self, configurations: Ints) -> Ints:
        """Gives the poses, with a first axis by piece."""
        return self._poses.keys[:, configurations]

    def number(self, poses: Ints) -> Ints:
        """Gives the configurations that have these poses. It sorts them in place."""
        for first, end in zip(self._alike, self._alike[1:], strict=False):
            for last in range(end - 1, first, -1):  # a bubble sort, since NumPy is slow to sort many short columns
                for piece in range(first, last):
                    one, other = poses[piece], poses[piece + 1]
                    poses[piece], poses[piece + 1] = np.minimum(one, other), np.maximum(one, other)
        return self._poses.numbers(poses.reshape(len(poses), -1)).reshape(poses.shape[1:])

    def changes(self, ground: Ground) -> Bools:
        """Marks the doors, and the cells where pieces begin, since none can move onto ice."""
        marked = ground.where(lambda tile: tile.char in self.level.doors)
        marked[np.array(self._first) >> 2] = True
        return marked

    def pieces(self, configurations: Ints) -> Iterable[tuple[Ints, np.uint16]]:
        """Gives each piece's cells and tile. Of those that share a cell, the last counts."""
        cells = [poses.take(configurations) >> 2 for poses in self._poses.keys]
        return zip(cells[::-1], self._ids[::-1], strict=True)

    def standing(self, configuration: int) -> list[tuple[int, Tile]]:
        """Lists each piece's cell and tile. A patrol's tile has its present heading."""
        return [
            (pose >> 2, replace(tile, walks=HEADINGS[pose & 3]) if tile.walks in HEADINGS else tile)
            for tile, pose in zip(self.tiles, self.poses(np.array(configuration)).tolist(), strict=True)
        ]

    def abbreviate(self, configuration: int) -> str:
        """Writes each piece's character, row and column, and a patrol's heading, as "B1,2 E0,3↓"."""
        columns, arrows = self.level.shape[1], dict(zip(HEADINGS, "↑→↓←", strict=True))
        return " ".join(
            f"{tile.char}{cell // columns},{cell % columns}{arrows.get(tile.walks or '', '')}"
            for cell, tile in self.standing(configuration)
        )

    def sort_keys(self, configurations: Ints) -> Ints:
        """Gives the poses."""
        return self.poses(configurations)

    def translate(self, configurations: Ints, old: Self) -> Ints:
        """Gives the old configuration with the pieces in the same rows and columns, if there were as many."""
        if len(old.tiles) != len(self.tiles):
            return np.full(len(configurations), -1)
        poses, (rows, columns) = self.poses(configurations), old.level.shape
        row, column = np.divmod(poses >> 2, self.level.shape[1])
        found = old._poses.find(4 * (row * columns + column) + (poses & 3))
        return np.where(((row < rows) & (column < columns)).all(axis=0), found, -1)


def _kind(tile: Tile) -> Tile:
    return replace(tile, char="", name="", under=None, walks="up" if tile.walks in HEADINGS else tile.walks)


def _heading(tile: Tile) -> int:
    return HEADINGS.index(tile.walks) if tile.walks in HEADINGS else 0
