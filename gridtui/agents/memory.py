"""How an algorithm declares its memory: a named tuple whose type annotations say what each array holds.

That is all that resetting, stepping back, saving and editing the map need to know. An array with a plain type is
saved, and is kept for as long as the states stay the same. If its contents must agree with each other, give the tuple
a method `is_sound(time)`, which a saved run must pass before compiled code trusts it.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import Flag
from gridtui.world.mdp import Floats
from gridtui.world.world import World


class Role(Enum):
    """A role says what an array of an algorithm's memory is for."""

    BY_STATE = auto()
    BY_ACTION = auto()
    STATES = auto()
    ACTIONS = auto()
    SCRATCH = auto()
    CONSTANT_SHAPE = auto()
    """It has nothing to do with the world, and is always kept."""
    DERIVED = auto()


Kept = TypeVar("Kept")
ByState = Annotated[Floats, Role.BY_STATE]
"""Its last axis is the state. Its entries follow their cells when the map is edited."""
ByAction = Annotated[Floats, Role.BY_ACTION]
"""Its last two axes are the state and the action. Its entries follow their cells too."""
States = Annotated[NDArray[Any], Role.STATES]
"""It holds the numbers of states, which are checked when a saved run is opened."""
Actions = Annotated[NDArray[Any], Role.ACTIONS]
"""It holds the numbers of actions, which are checked too."""
Scratch = Annotated[Kept, Role.SCRATCH]
"""It is scratch space. It is not saved, and any change of world or option clears it."""
Derived = Annotated[Kept, Role.DERIVED]
"""It follows from the map and the options, and learning leaves it alone. It is made afresh when they change."""


class Sizes(NamedTuple):
    """The sizes of a world are what an algorithm needs to know to allocate its memory."""

    states: int
    actions: int
    outcomes: int
    """The most states that one action can lead to."""
    chancy: Flag
    """Whether an action's reward or next state can vary."""
    world: World
    """For what depends on the map's shape, or is given and not learned."""
    phase: int
    """The map in force."""


def parts(tree: Any, path: str = "", role: Role | None = None) -> Iterator[tuple[str, Any, Role | None]]:
    """Yields all that nested named tuples hold, each with a name such as `memory.model.reward` and its role."""
    yield path, tree, role
    for name in getattr(tree, "_fields", ()):
        declared = getattr(type(tree).__annotations__[name], "__metadata__", [role])[0]
        yield from parts(getattr(tree, name), f"{path}.{name}" if path else name, declared)


def arrays(tree: Any) -> list[tuple[str, NDArray[Any], Role | None]]:
    """Lists the `parts` that are arrays."""
    return [part for part in parts(tree) if isinstance(part[1], np.ndarray)]


def all_within(array: NDArray[Any], low: int, end: int) -> bool:
    """Says whether every entry is from `low` up to, but not including, `end`."""
    return bool(((array >= low) & (array < end)).all())
