"""What a state is. Nothing else knows how states are numbered."""

import math
from dataclasses import dataclass, field
from itertools import product
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

from gridtui.world.mdp import Bools, Ints
from gridtui.world.mechanics.mechanic import Mechanic
from gridtui.world.numbering import Numbering

Place = tuple[int, ...]
"""A cell's row and column. In a world with no map it is just the state's number."""


@dataclass(frozen=True, eq=False)
class StateSpace:
    """A state space numbers the states of a world.

    A state is the agent's cell and a configuration of everything else. States are in the order of their pairs,
    `configuration * cells + cell`. Configuration 0 is the one at the start, and has a state for every cell.
    """

    shape: tuple[int, ...]
    mechanics: tuple[Mechanic, ...] = ()
    parts: Ints = field(default_factory=lambda: np.zeros((1, 0), np.int64))
    """By configuration and mechanic: that mechanic's own configuration."""
    pairs: Ints | None = None
    """By state: its pair, where only some pairs are states. Otherwise a state's number is its pair."""

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return len(self.parts) * self.cells if self.pairs is None else len(self.pairs)

    def cell[Numbers: (int, Ints)](self, state: Numbers) -> Numbers:
        """Gives the cell that the agent is in."""
        return self._pair(state) % self.cells

    def configuration[Numbers: (int, Ints)](self, state: Numbers) -> Numbers:
        """Gives the configuration of everything but the agent."""
        return self._pair(state) // self.cells

    def state(self, configuration: Any, cell: Any) -> Any:
        """Gives the state with that configuration and cell, or an array of them. If there is none, it gives -1."""
        pair = configuration * self.cells + cell
        if self.pairs is None:
            return pair
        state = np.searchsorted(self.pairs, pair).clip(max=len(self.pairs) - 1)
        return np.where(self.pairs[state] == pair, state, -1)[()]

    def cell_at(self, place: Place) -> int:
        """Gives the number of the cell at a row and column."""
        return int(np.ravel_multi_index(place, self.shape))

    def place(self, state: SupportsInt) -> Place:
        """Gives the row and column of a state or a cell. The first states have the numbers of their cells."""
        return tuple(map(int, np.unravel_index(self.cell(int(state)), self.shape)))

    def places(self, states: Bools) -> list[Place]:
        """Lists the cells of the marked states, whatever their configuration."""
        return list(map(tuple, np.argwhere(self._cells_of(states).reshape(self.shape)).tolist()))

    def anywhere(self, states: Bools) -> Bools:
        """Marks every state whose cell is that of a marked state."""
        return self._cells_of(states)[self.cell(np.arange(len(self)))]

    def at_start(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """Lays an array out by row and column, for the configuration at the start."""
        return by_state[: self.cells].reshape(*self.shape, *by_state.shape[1:])

    def address(self, state: int) -> str:
        """Writes a state's cell as "[2,3]". In a world with no map, it writes the state's number."""
        place = self.place(state)
        return f"[{place[0]},{place[1]}]" if len(place) > 1 else str(state)

    def name(self, state: int) -> str:
        """Writes a state in short, as "[2,3] K·"."""
        marks = (each.abbreviate(own) for each, own in self._own(self.configuration(int(state))))
        return " ".join(filter(None, [self.address(state), *marks]))

    def describe(self, configuration: int = 0) -> list[str]:
        """Gives each mechanic's words for a configuration."""
        return list(filter(None, (each.describe(own) for each, own in self._own(configuration))))

    def is_numbered_like(self, other: StateSpace) -> bool:
        """Says whether each number stands for the same state in both spaces."""
        if self is other or self.shape != other.shape or len(self) != len(other):
            return self is other
        ours, theirs = self.counterparts(other)
        return len(ours) == len(self) and bool(np.array_equal(ours, theirs))

    def counterparts(self, old: StateSpace) -> tuple[Ints, Ints]:
        """Gives the states that have a counterpart in another space, and those counterparts."""
        wanted = np.zeros((1 + len(old.mechanics), len(self.parts)), np.int64)
        for (index, own), (before, other) in product(enumerate(self.mechanics), enumerate(old.mechanics, 1)):
            if type(own) is type(other):
                wanted[before] = own.translate(self.parts[:, index], other)
        known = Numbering(len(wanted))
        numbers = known.numbers(np.pad(old.parts.T, ((1, 0), (0, 0))))
        configurations = np.append(numbers.argsort(), -1)[known.find(wanted)]
        cells, shared = np.full(self.shape, -1), tuple(map(slice, np.minimum(old.shape, self.shape)))
        cells[shared] = np.arange(old.cells).reshape(old.shape)[shared]
        states = np.arange(len(self))
        configuration, cell = configurations[self.configuration(states)], cells.ravel()[self.cell(states)]
        theirs = np.where((configuration >= 0) & (cell >= 0), old.state(configuration, cell), -1)
        return states[theirs >= 0], theirs[theirs >= 0]

    def _pair[Numbers: (int, Ints)](self, state: Numbers) -> Numbers:
        if self.pairs is None:
            return state
        return self.pairs[state] if isinstance(state, np.ndarray) else int(self.pairs[state])

    def _cells_of(self, states: Bools) -> Bools:
        cells = np.zeros(self.cells, np.bool_)
        cells[self.cell(np.flatnonzero(states))] = True
        return cells

    def _own(self, configuration: int) -> list[tuple[Mechanic, int]]:
        return list(zip(self.mechanics, self.parts[configuration].tolist(), strict=True))
