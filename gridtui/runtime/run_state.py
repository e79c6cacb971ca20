"""Everything that changes while an agent learns. It all shares one block, so one copy resets or rewinds a run."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.memory import Role, Scratch, arrays
from gridtui.world.mdp import Floats, Ints
from gridtui.world.sampling import Rng

Block = NDArray[np.uint64]

COUNTERS = np.dtype(
    [
        ("steps", np.int64),
        ("episodes", np.int64),  # finished ones
        ("time", np.float64),  # steps in this episode; for a planner, their expected number
        ("earned", np.float64),  # in this episode
        ("banked", np.float64),  # in all finished ones
        ("alpha", np.float64),  # as decayed so far
        ("epsilon", np.float64),
        ("wins", np.int64),
        ("falls", np.int64),  # off a cliff or into a hole
        ("action", np.int64),  # already chosen for the next step, or NO_ACTION
        ("state", np.uint32),
        ("explored", np.bool_),
    ],
    align=True,
)


class RunState(NamedTuple):
    """A run's state is its algorithm's memory, and what the loop keeps beside that."""

    memory: Any
    visits: Annotated[Ints, Role.BY_ACTION]
    rng: Annotated[Rng, Role.CONSTANT_SHAPE]
    """The agent's random numbers. The world's are kept apart, so that matched agents meet the same world."""
    env_rng: Annotated[Rng, Role.CONSTANT_SHAPE]
    counters: Annotated[NDArray[Any], Role.CONSTANT_SHAPE]
    true_earned: Annotated[Floats, Role.CONSTANT_SHAPE]
    """The true reward of this episode so far. It is counted only in a world that has true rewards."""
    scoring: Scratch[Any]
    """Room to score a planner's sweeps in."""


def pack(apart: RunState) -> tuple[RunState, Block]:
    """Move a state's arrays into one block. Gives a state that is made of views of it, and the block."""
    margin = 16  # words at each end, so that runs on different cores share no cache line
    block = np.zeros(sum(-(-array.nbytes // 8) for _, array, _ in arrays(apart)) + 2 * margin, np.uint64)
    used = margin

    def move_in(array: NDArray[Any]) -> NDArray[Any]:
        nonlocal used
        view: NDArray[Any] = np.ndarray(array.shape, array.dtype, block, 8 * used)
        view[...] = array
        used += -(-array.nbytes // 8)
        return view

    return _mapped(move_in, apart), block


def across(array: NDArray[Any], block: Block, blocks: Block) -> NDArray[Any]:
    """Given a view of `block`, gives the same view of every row of `blocks`, with a first axis by row."""
    offset = array.ctypes.data - block.ctypes.data
    return np.ndarray((len(blocks), *array.shape), array.dtype, blocks, offset, (blocks.strides[0], *array.strides))


def _mapped(change: Callable[[NDArray[Any]], NDArray[Any]], tree: Any) -> Any:
    if isinstance(tree, np.ndarray):
        return change(tree)
    return type(tree)(*(_mapped(change, part) for part in tree)) if hasattr(tree, "_fields") else tree
