"""The first step of a chaser's shortest path to the agent."""

import numpy as np

from gridtui.errors import TooManyStates
from gridtui.world.board import STAY, Board, is_open_ground
from gridtui.world.mdp import Bools, Ints
from gridtui.world.numbering import Numbering

MAX_ENTRIES = 200_000_000
"""Each place that a chaser can be in takes an entry, of one byte, for every cell of the map."""
MAX_SEARCHED = 25_000_000
"""Cells that the searches may come to, which takes a few seconds."""
_UNSEEN = 255


class Paths:
    """This table keeps, for each place of a chaser among the other things, its first step toward every cell."""

    def __init__(self) -> None:
        self._places: Numbering | None = None
        self._steps = np.zeros((0, 0), np.uint8)
        self._searched = 0

    def __getstate__(self) -> dict[str, object]:
        """A world is copied to other processes once it is built, and then this is no longer needed."""
        return vars(Paths())

    def next_cells(self, board: Board, chaser: Ints, agent: Ints, wanted: Bools) -> Ints:
        """Gives the cell that each chaser steps to. It stays if it has no path, or if that is not `wanted`."""
        ground, near, cells = board.ground, board.select(wanted), np.broadcast_to(chaser, wanted.shape).copy()
        keys = np.stack([cells[wanted], np.full(np.count_nonzero(wanted), ground.phase), *near.configurations.values()])
        self._places = self._places or Numbering(len(keys))
        known, places = len(self._places), self._places.numbers(keys)
        if len(self._places) > known:
            self._search(near, self._places.keys[:, known:], known)
        steps = self._steps[places, np.broadcast_to(agent, wanted.shape)[wanted]]
        cells[wanted] = ground.beside(keys[0], np.minimum(steps, STAY))
        return cells

    def _search(self, board: Board, keys: Ints, first: int) -> None:
        """Breadth first from each new place. A cell takes the earliest first step of those that reach it soonest."""
        ground, end = board.ground, first + keys.shape[1]
        width = len(ground.grid)
        self._check(end * width > MAX_ENTRIES)
        if end > len(self._steps):
            grown = np.empty((min(2 * end, MAX_ENTRIES // width), width), np.uint8)
            grown[:first] = self._steps[:first].reshape(first, width)
            self._steps = grown
        steps, places, cells = self._steps[first:end].reshape(-1), np.arange(end - first), keys[0]
        steps[:] = _UNSEEN
        steps[places * width + cells] = STAY
        directions = labels = np.arange(4)[:, None]
        is_open = ground.table.of(is_open_ground)
        while len(cells):  # as many times as the paths are long, so only NumPy's quickest calls are used
            self._searched += len(cells)
            self._check(self._searched > MAX_SEARCHED)
            reached = ground.beside(cells, directions)
            entries = places * width + reached
            others = {layer: own.take(places) for layer, own in zip(board.configurations, keys[2:], strict=True)}
            new = (steps.take(entries) == _UNSEEN) & is_open.take(Board(ground, others).at(reached))
            found = (4 * entries + labels).compress(new.ravel())
            found.sort()
            entries, earliest = found >> 2, np.ones(len(found), np.bool_)
            earliest[1:] = entries[1:] != entries[:-1]
            entries, labels = entries.compress(earliest), found.compress(earliest) & 3
            steps[entries] = labels
            places = entries // width
            cells = entries - places * width

    def _check(self, too_much: bool) -> None:
        if too_much:
            raise TooManyStates(
                "The map is too big for a guard that chases.", "Make it smaller, or let the guard patrol."
            )
