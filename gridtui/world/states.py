"""What a state is. Nothing else knows how states are numbered."""

import math
from dataclasses import dataclass, field
from itertools import product
from typing import Any, SupportsInt, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridtui.world.mdp import Bools, Ints
from gridtui.world.mechanics.mechanic import Mechanic

Place = tuple[int, ...]
"""A cell's row and column. In a world with no map it is just the state's number."""
Numbers = TypeVar("Numbers", int, Ints)


@dataclass(frozen=True, eq=False)
class StateSpace:
    """A state space numbers the states of a world.

    A state is the agent's cell and a configuration of everything else, numbered `configuration * cells + cell`.
    Configuration 0 is the one at the start.
    """

    shape: tuple[int, ...]
    mechanics: tuple[Mechanic, ...] = ()
    parts: Ints = field(default_factory=lambda: np.zeros((1, 0), np.int64))
    """By configuration and mechanic: that mechanic's own configuration."""

    @property
    def cells(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return len(self.parts) * self.cells

    def cell(self, state: Numbers) -> Numbers:
        """Gives the cell that the agent is in."""
        return state % self.cells

    def configuration(self, state: Numbers) -> Numbers:
        """Gives the configuration of everything but the agent."""
        return state // self.cells

    def state(self, configuration: Any, cell: Any) -> Any:
        """Gives the state with that configuration and cell, or an array of them."""
        return configuration * self.cells + cell

    def cell_at(self, place: Place) -> int:
        """Gives the number of the cell at a row and column."""
        return int(np.ravel_multi_index(place, self.shape))

    def place(self, state: SupportsInt) -> Place:
        """Gives the row and column of a state or a cell."""
        return tuple(map(int, np.unravel_index(self.cell(int(state)), self.shape)))

    def places(self, states: Bools) -> list[Place]:
        """Lists the cells of the marked states, whatever their configuration."""
        return list(map(tuple, np.argwhere(states.reshape(-1, *self.shape).any(axis=0)).tolist()))

    def anywhere(self, states: Bools) -> Bools:
        """Marks every state whose cell is that of a marked state."""
        return np.tile(states.reshape(-1, self.cells).any(axis=0), len(self.parts))

    def at_start(self, by_state: NDArray[Any]) -> NDArray[Any]:
        """Lays an array out by row and column, for the configuration at the start."""
        return by_state[: self.cells].reshape(*self.shape, *by_state.shape[1:])

    def address(self, state: int) -> str:
        """Writes a state's cell as "[2,3]"."""
        return f"[{','.join(map(str, self.place(state)))}]"

    def name(self, state: int) -> str:
        """Writes a state in short, as "[2,3] K·"."""
        marks = (each.abbreviate(own) for each, own in self._own(self.configuration(int(state))))
        return " ".join(filter(None, [self.address(state), *marks]))

    def describe(self, configuration: int = 0) -> list[str]:
        """Gives each mechanic's words for a configuration."""
        return list(filter(None, (each.describe(own) for each, own in self._own(configuration))))

    def is_numbered_like(self, other: "StateSpace") -> bool:
        """Says whether each number stands for the same state in both spaces."""
        if self is other or self.shape != other.shape or len(self) != len(other):
            return self is other
        return bool(np.array_equal(*self.counterparts(other)))

    def counterparts(self, old: "StateSpace") -> tuple[Ints, Ints]:
        """Gives the states that have a counterpart in another space, and those counterparts."""
        places = np.indices(np.minimum(old.shape, self.shape).tolist()).reshape(len(self.shape), -1)
        wanted = np.zeros((len(self.parts), len(old.mechanics)), np.int64)
        for (index, own), (before, other) in product(enumerate(self.mechanics), enumerate(old.mechanics)):
            if type(own) is type(other):
                wanted[:, before] = own.translate(self.parts[:, index], other)
        numbers = {tuple(part): number for number, part in enumerate(old.parts.tolist())}
        found = np.array([numbers.get(tuple(part), 0) for part in wanted.tolist()])
        ours, theirs = (
            space.state(configurations[:, None], np.ravel_multi_index(tuple(places), space.shape)).ravel()
            for space, configurations in ((self, np.arange(len(found))), (old, found))
        )
        return ours, theirs

    def _own(self, configuration: int) -> list[tuple[Mechanic, int]]:
        return list(zip(self.mechanics, self.parts[configuration].tolist(), strict=True))
