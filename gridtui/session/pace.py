"""When to take the next steps, and how many."""

import time
from bisect import bisect_left, bisect_right

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 300, 1000, 10_000, 100_000)
"""Steps a second."""
FRAME = 1 / 35
SLICE = 0.008
"""Seconds of work between looks at the keyboard."""
FOLLOWABLE = 20
"""The most steps a second that the eye can follow."""
BEAT = 0.45
"""Seconds for which a fall or a goal is held, at speeds that the eye can follow."""


def next_stride(stride: int, steps: int, seconds: float) -> int:
    """Gives the steps that should fill a slice, given what some took. It grows gradually, in case they were lucky."""
    return max(min(int(steps * SLICE / max(seconds, 1e-6)), 2 * stride), 1)


class Pace:
    """The pace keeps the learning to the speed that was set, in slices that leave time for keys."""

    def __init__(self) -> None:
        self.running = False
        self.full = False
        self.auto: int | None = 1
        """The speed that the director has set, or None once the user has taken over."""
        self._speed = SPEEDS.index(10)
        self._due = 0.0
        self._stride = 1

    @property
    def speed(self) -> int:
        return self.auto or SPEEDS[self._speed]

    def change_speed(self, by: int) -> None:
        """Go up or down that many speeds. Full speed is the one above the fastest."""
        if self.auto:  # which may lie between two speeds
            self._speed = bisect_right(SPEEDS, self.auto) - 1 if by > 0 else bisect_left(SPEEDS, self.auto)
        rung = max((len(SPEEDS) if self.full else self._speed) + by, 0)
        self.full, self._speed, self.auto = rung >= len(SPEEDS), min(rung, len(SPEEDS) - 1), None
        self.restart()

    def restart(self) -> None:
        """Forget what a step costs, and any that are owed."""
        self._due, self._stride = min(self._due, time.perf_counter() + FRAME), 1
        self._due = max(self._due, time.perf_counter())

    def wait(self) -> float | None:
        """Gives the seconds until the next steps are due, or None when paused."""
        return max(self._due - time.perf_counter(), 0) if self.running else None

    def steps(self, *, flat_out: bool) -> int:
        """Gives the number of steps to take now."""
        return self._stride if flat_out else max(min(round(self.speed * FRAME), self._stride), 1)

    def took(self, steps: int, seconds: float, *, flat_out: bool, beat: bool = False, rest: float = 0) -> None:
        """Note what some steps took. A pause of `rest` times as long follows, which frees the interpreter."""
        now = time.perf_counter()
        self._stride = next_stride(self._stride, steps, seconds)
        self._due = now if flat_out else max(self._due + steps / self.speed, now - 2 * FRAME)
        if beat and not flat_out and self.speed <= FOLLOWABLE:
            self._due += BEAT
        if rest and (flat_out or self.speed > 1000):
            self._due = max(self._due, now + min(rest * seconds, 2 * FRAME))

    def hold(self, seconds: float) -> None:
        """Let the next steps be due in that many seconds."""
        self._due = time.perf_counter() + seconds
