"""What is in each cell, in whichever configuration. All questions are asked of whole arrays of cells."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import Bools, Ints
from gridtui.world.tiles import Tile

TileIds = NDArray[np.uint16]
STAY = list(DIRECTIONS).index("stay")
"""A direction's number is its place in `DIRECTIONS`."""


class TileTable:
    """This table numbers a world's tiles: first those that the level uses, then any that a mechanic makes of them."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.tiles = [_shut(tile) if tile.char in level.doors else tile for tile in level.used]
        self._facts: dict[Callable[[Tile, Level], Any], NDArray[Any]] = {}
        self.step = self.number(Tile("", "step"))
        self.bump = self.number(Tile("", "bump", level.bump_reward, "bump"))
        self.edge = self.number(Tile("", "edge", effect="wall"))

    def number(self, tile: Tile) -> np.uint16:
        """Gives a tile's number, adding the tile if it is new."""
        if tile not in self.tiles:
            self.tiles.append(tile)
            self._facts.clear()
        return np.uint16(self.tiles.index(tile))

    def of(self, fact: Callable[[Tile, Level], Any]) -> NDArray[Any]:
        """Gives a fact about every tile, by number."""
        if fact not in self._facts:
            self._facts[fact] = np.array([fact(tile, self.level) for tile in self.tiles])
        return self._facts[fact]

    def opening(self, door: str) -> TileIds:
        """Gives, by tile, what that tile turns into when this door opens."""
        level, drawn = self.level, self.level.tiles[door]
        opened = self.number(replace(drawn, effect="none") if drawn.effect == "wall" else drawn)
        changes = np.arange(len(self.tiles), dtype=np.uint16)
        changes[[index for index, tile in enumerate(level.used) if tile.char == door]] = opened
        return changes


def _shut(door: Tile) -> Tile:
    return replace(door, effect="wall")


class Ground:
    """The ground is one of a level's maps, with no box or guard on it and every door shut.

    Its cells are numbered `row * columns + column`. One more, `outside`, lies beyond every edge.
    """

    def __init__(self, table: TileTable, phase: int) -> None:
        self.table, self.level, self.phase = table, table.level, phase
        self.outside = self.level.grounds[phase].size
        self.grid: TileIds = np.append(self.level.grounds[phase], table.edge)
        rows, columns = self.level.shape
        cells = np.arange(self.outside, dtype=np.int32).reshape(rows, columns)
        self._fenced = np.pad(cells, 1, constant_values=self.outside).ravel()
        self._places = (cells + (2 * np.arange(rows, dtype=np.int32)[:, None] + columns + 3)).ravel()
        self._offsets = np.array([down * (columns + 2) + right for down, right in DIRECTIONS.values()])

    @cached_property
    def starts(self) -> NDArray[np.uint32]:
        is_start = np.array([self.level.is_start(tile) for tile in self.level.used])
        return np.flatnonzero(is_start[self.level.grids[self.phase]]).astype(np.uint32)

    @cached_property
    def landings(self) -> Ints:
        """By tile, among those that the level uses: the cell that it sends the agent to, if it sends it anywhere."""
        level, drawn = self.level, self.level.grids[self.phase].ravel()
        wanted = {tile.to for tile in level.used}
        cells = {tile.char: np.argmax(drawn == index) for index, tile in enumerate(level.used) if tile.char in wanted}
        return np.array([cells.get(tile.to or "", self.starts[0]) for tile in level.used], np.int64)

    def beside(self, cells: Ints, directions: Any) -> Ints:
        """Gives the next cell in each direction."""
        return np.asarray(self._fenced.take(self._places.take(cells) + self._offsets[directions]), np.int64)

    def where(self, is_wanted: Callable[[Tile], bool]) -> Bools:
        """Marks the cells whose tiles, as the level defines them, pass a test."""
        wanted = np.zeros(len(self.table.tiles), np.bool_)
        wanted[: len(self.level.used)] = list(map(is_wanted, self.level.used))
        return wanted.take(self.grid)


class Layer(Hashable, Protocol):
    """A layer is what a board needs of a `Mechanic`, where these methods are explained."""

    def look(self, ground: Ground, configurations: Ints, cells: Ints, tiles: TileIds) -> TileIds:
        """Gives what tiles have turned into."""

    def changes(self, ground: Ground) -> Bools:
        """Marks the ice that may change."""

    def pieces(self, configurations: Ints) -> Iterable[tuple[Ints, np.uint16]]:
        """Gives the things that stand on the ground."""


@dataclass(frozen=True)
class Board:
    """A board is the ground in many configurations at once. Its arrays broadcast with the cells that it is asked of."""

    ground: Ground
    configurations: Mapping[Layer, Ints]

    def terrain(self, cells: Ints) -> TileIds:
        """Gives the tile in each cell, whatever stands on it."""
        tiles = self.ground.grid.take(cells)
        for mechanic, configurations in self.configurations.items():
            tiles = mechanic.look(self.ground, configurations, cells, tiles)
        return tiles

    def at(self, cells: Ints) -> TileIds:
        """Gives the box or guard in each cell or, where there is none, the tile."""
        tiles = self.terrain(cells)
        for mechanic, configurations in self.configurations.items():
            for places, piece in mechanic.pieces(configurations):
                tiles = np.where(places == cells, piece, tiles)
        return tiles

    def blocks(self, tiles: TileIds, directions: Any) -> Bools:
        """Says whether each tile is a wall to a move in that direction."""
        table = self.ground.table
        walls = table.of(is_wall).take(tiles)
        if table.of(_only_way).max() >= 0:
            way = table.of(_only_way).take(tiles)
            walls = walls | ((way >= 0) & (way != directions))
        return np.asarray(walls)

    def changed(self, mechanic: Layer, configurations: Ints) -> Board:
        """Gives the board with one mechanic in other configurations."""
        return Board(self.ground, {**self.configurations, mechanic: configurations})

    def without(self, mechanic: Layer) -> Board:
        """Gives the board as if a mechanic were not there."""
        return Board(self.ground, {each: own for each, own in self.configurations.items() if each is not mechanic})

    def select(self, which: Bools) -> Board:
        """Gives the board in some of its configurations, as flat arrays."""
        kept = {each: np.broadcast_to(own, which.shape)[which] for each, own in self.configurations.items()}
        return Board(self.ground, kept)


def is_wall(tile: Tile, level: Level) -> bool:
    """Says whether a tile stops every move into it."""
    return tile.effect in ("wall", "box")


def is_open_ground(tile: Tile, level: Level) -> bool:
    """Says whether a box or a guard can move onto a tile. They never stand in a doorway."""
    return tile.is_open_ground and tile.char not in level.doors


def _only_way(tile: Tile, level: Level) -> int:
    return list(DIRECTIONS).index(tile.one_way) if tile.one_way else -1
