"""One format for all the numbers on a board, so that they can be compared at a glance."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gridtui.draw.canvas import compact
from gridtui.world.mdp import ROUNDING, Floats


class Format(NamedTuple):
    """A format is the room that a number has, and its decimals. With None, each number is fitted by itself."""

    room: int
    decimals: int | None
    percent: bool = False

    @classmethod
    def of(cls, numbers: Floats, room: int) -> Format:
        """Gives the larger numbers up to three figures. A few far larger ones, such as falls, do not count."""
        numbers = numbers[np.isfinite(numbers)]
        sizes = np.sort(np.abs(numbers[numbers != 0]))
        if not len(sizes) or (sizes[0] > 0.5 and np.abs(sizes - sizes.round()).max() < 1e-9 and sizes[-1] < 1000):
            return cls(room, 0)
        large = float(sizes[-1] if sizes[-1] < 8 * sizes[len(sizes) * 3 // 4] else sizes[len(sizes) * 3 // 4])
        whole = len(f"{large:.0f}") + bool(numbers.min() < 0)
        wanted = 2 - int(np.floor(np.log10(large)))
        decimals = max(min(wanted, room - whole - 1), 0)
        while decimals and np.abs(sizes - sizes.round(decimals - 1)).max() < 1e-9 * sizes[-1]:  # all end in 0
            decimals -= 1
        is_blurred = not round(large, decimals) or (not decimals and large < 2)  # -0.4 would read as 0
        return cls(room, decimals if whole <= room and not is_blurred else None)

    def write(self, value: float) -> str:
        """Writes a number. One that is too long for the room loses decimals, and only 0 reads as 0."""
        text = _percent(value) if self.percent else self.rounded(value)
        return "~0" if value and not text.strip("0.") else text

    def rounded(self, value: float) -> str:
        """Writes a number that may as well be 0 if it rounds to that."""
        return _write(value, self.room, self.decimals)


def _percent(chance: float) -> str:
    """Only what is certain or impossible reads so."""
    rounded = round(100 * chance)
    return (
        "<1%" if chance > 0 and not rounded else ">99%" if chance < 1 - ROUNDING and rounded == 100 else f"{rounded}%"
    )


@lru_cache(maxsize=4096)
def _write(value: float, room: int, decimals: int | None) -> str:
    for fewer in range(-1 if decimals is None else decimals, -1, -1):
        if len(text := f"{round(value, fewer) + 0.0:.{fewer}f}") <= room:
            return text
    return compact(value, room)
