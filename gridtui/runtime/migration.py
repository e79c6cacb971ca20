"""Reading the arrays of a run that was saved in an earlier version of the format."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.support.structures import NONE

Reader = Callable[[str, Any, tuple[int, ...]], NDArray[Any]]
"""Gives the array of that name, type and shape, or raises."""


_OLD_NAMES = {"memory.q": "q", "env_rng": "dice", "memory.model.terminated": "memory.model.ended"}


def from_version_2(read: Reader) -> Reader:
    """Gives a reader of today's names, from a reader of the names that versions 1 and 2 used."""
    return lambda name, dtype, shape: read(_OLD_NAMES.get(name, name), dtype, shape)


def from_version_1(read: Reader) -> Reader:
    """Gives a reader of version 2, from a reader of version 1.

    Version 1's model kept only an action's last outcome. That becomes its first one, seen once.
    """

    outcomes = 1

    def migrated(name: str, dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
        nonlocal outcomes  # the model is read before the lists
        owner, _, field = name.rpartition(".")
        if owner == "memory.model" and len(shape) == 3:
            array, outcomes = np.zeros(shape, dtype), shape[2]
            array[..., 0] = (
                read(f"{owner}.known", np.bool_, shape[:2]) if field == "counts" else read(name, dtype, shape[:2])
            )
            return array
        if owner == "memory.leading_to":  # its lists were of pairs, and are now of their outcomes
            stride = 1 if field == "first" else outcomes
            array, links = np.full(shape, NONE, dtype), read(name, dtype, (shape[0] // stride,))
            array[::stride] = links if field == "owner" else np.where(links == NONE, NONE, links * outcomes)
            return array
        return read(name, dtype, shape)

    return migrated
