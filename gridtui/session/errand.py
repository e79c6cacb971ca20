"""Running until something happens, with the keys that were typed meanwhile waiting their turn."""

import time
from collections.abc import Callable

MOST_WAITING = 40
"""Keys. One that is held down must not leave a long queue behind it."""
HASTE = 1.0
"""Seconds. A step that is asked for any later means "stop here", and not "and then take a step"."""


class Errand:
    """An errand is a run up to a moment such as the next fall. `until` is as for `Run.advance`."""

    def __init__(self, until: dict[str, int]) -> None:
        self.until = until
        self.waiting: list[Callable[[], object]] = []
        self._last_key = time.perf_counter()

    @property
    def is_fresh(self) -> bool:
        return time.perf_counter() < self._last_key + HASTE

    def then(self, command: Callable[[], object]) -> None:
        """Keeps a command for when the errand is done."""
        self._last_key = time.perf_counter()
        if len(self.waiting) < MOST_WAITING:
            self.waiting.append(command)
