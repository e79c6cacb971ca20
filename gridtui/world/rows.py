"""Steps, in the form that an MDP keeps them: a row for each state and a column for each way that a step can go."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.world import movement
from gridtui.world.board import TileTable
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, Bools, Floats, Ints
from gridtui.world.numbering import Numbering
from gridtui.world.stepping import Steps
from gridtui.world.tiles import Tile

_BY_MOVE: tuple[type, ...] = np.uint32, np.uint32, np.uint8, np.uint16


class Rows(NamedTuple):
    """These are the arrays of an `MDP` that are by state, for some of its states."""

    live: Bools
    legal: Bools
    slip_class: NDArray[np.uint16]
    next_state: NDArray[np.uint32]
    entered: NDArray[np.uint32]
    event: NDArray[np.uint8]
    reward_id: NDArray[np.uint16]

    def put(self, states: slice, rows: Rows) -> None:
        """Overwrites the rows of some states."""
        for name in self._fields:
            getattr(self, name)[states] = getattr(rows, name)


class RowMaker:
    """It turns steps into rows, and keeps the tables of chances that they refer to."""

    def __init__(self, table: TileTable, starts: int, branches: int) -> None:
        self._table, self._starts = table, starts
        self._slips = list(dict.fromkeys(_slip(tile, table.level) for tile in table.tiles))
        self._classes: Numbering | None = None
        self._branches = branches
        self.columns = len(movement.moves(table.level)) * starts * branches

    @property
    def is_slippery(self) -> bool:
        """Whether chance has a part in which column an action comes to."""
        return any(slip or gusty for slip, gusty in self._slips) or self._starts * self._branches > 1

    def empty(self, states: int) -> Rows:
        """Gives room for the rows of that many states."""
        by_move: list[NDArray[Any]] = [np.empty((states, self.columns), dtype) for dtype in _BY_MOVE]
        legal = np.ones((states, len(self._table.level.actions)), np.bool_)
        return Rows(np.zeros(states, np.bool_), legal, np.zeros(states, np.uint16), *by_move)

    def blank(self, states: Ints, cells: Ints) -> Rows:
        """Gives rows for states in which the agent cannot stand, and every move bumps."""
        rows = self.empty(len(cells))
        rows.next_state.T[:], rows.entered.T[:] = states, cells
        rows.event[:], rows.reward_id[:] = BUMPED, self._table.bump
        return rows

    def rows(self, steps: Steps, live: Bools, next_state: Ints) -> Rows:
        """Gives the rows for some steps."""
        moves, slip_class = steps.moves, self._table.of(self._slip_class).take(steps.here)
        shape = self._branches, self.columns // self._branches, len(live)
        if moves.chance is not None:
            chances = np.broadcast_to(moves.chance, (*moves.chance.shape[:2], len(live))).reshape(-1, len(live))
            self._classes = self._classes or Numbering(1 + len(chances))
            slip_class = self._classes.numbers(np.concatenate([slip_class[None], chances.copy().view(np.int64)]))

        def by_state(array: NDArray[Any], dtype: type) -> NDArray[Any]:
            return np.broadcast_to(array.astype(dtype, copy=False), shape).reshape(self.columns, -1).T

        arrays: list[NDArray[Any]] = [next_state, moves.entered, moves.event, moves.paid]
        return Rows(live, steps.legal.T, slip_class.astype(np.uint16), *map(by_state, arrays, _BY_MOVE, strict=True))

    @property
    def classes(self) -> int:
        return len(self._classes or self._slips)

    def chances(self) -> Floats:
        """Gives, by slip class and action, the chance of each column."""
        slips = np.array([movement.move_chances(self._table.level, *each) for each in self._slips])
        slips = np.tile(slips, self._starts) / self._starts
        if not self._classes:
            return slips
        keys = self._classes.keys
        branches = keys[1:].T.copy().view(np.float64).reshape(len(self._classes), 1, self._branches, -1)
        return np.asarray(slips[keys[0], :, None] * branches).reshape(len(self._classes), -1, self.columns)

    def _slip_class(self, tile: Tile, level: Level) -> int:
        return self._slips.index(_slip(tile, level))


def _slip(tile: Tile, level: Level) -> tuple[float, bool]:
    """The chance of slipping from a tile, and whether there are gusts. A guard's slip is its own affair."""
    return level.slip if tile.slip is None or tile.is_piece else tile.slip, level.gusts and any(tile.wind)
