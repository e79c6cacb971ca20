"""When to take the next steps, and how many."""

import time

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 300, 1000, 10_000, 100_000)
"""Steps a second."""
FRAME = 1 / 35
SLICE = 0.008
"""Seconds of work between looks at the keyboard."""
BEAT = 0.45
"""Seconds for which a fall or a goal is held, at speeds that the eye can follow."""


class Pace:
    """The pace keeps the learning to the speed that was set, in slices that leave time for keys."""

    def __init__(self) -> None:
        self.running = False
        self.full = False
        self._speed = SPEEDS.index(10)
        self._due = 0.0
        self._stride = 1

    @property
    def speed(self) -> int:
        return SPEEDS[self._speed]

    def change_speed(self, by: int) -> None:
        """Go up or down that many speeds. Full speed is the one above the fastest."""
        rung = max((len(SPEEDS) if self.full else self._speed) + by, 0)
        self.full, self._speed = rung >= len(SPEEDS), min(rung, len(SPEEDS) - 1)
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
        self._stride = max(min(int(steps * SLICE / max(seconds, 1e-6)), 2 * self._stride), 1)
        self._due = now if flat_out else max(self._due + steps / self.speed, now - 2 * FRAME)
        if beat and not flat_out and self.speed <= 20:
            self._due += BEAT
        if rest and (flat_out or self.speed > 1000):
            self._due = max(self._due, now + min(rest * seconds, 2 * FRAME))

    def hold(self, seconds: float) -> None:
        """Let the next steps be due in that many seconds."""
        self._due = time.perf_counter() + seconds
