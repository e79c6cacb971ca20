"""A picture of a board on which a slide over ice is shown cell by cell."""

import math
import time
from collections.abc import Sequence

from gridtui.agents.algorithm import Step
from gridtui.draw.scene import slid_over
from gridtui.tui.widgets.picture import Picture
from gridtui.world.world import World

SLIDE, LONGEST_SLIDE = 0.04, 0.4
"""Seconds for each cell of ice, and for any slide."""


class SlidingPicture(Picture):
    """It draws itself again for as long as a slide lasts."""

    is_sliding = False
    _last_step: tuple[object, float] = None, 0.0
    """Which step was drawn last, and when it first was."""

    def slid(self, walker: object, world: World, steps: int, trail: Sequence[Step], most: float = math.inf) -> float:
        """Gives the share of a walker's last step that is to be shown by now. It takes at most `most` seconds."""
        now = time.monotonic()
        if (walker, steps) != self._last_step[0]:
            self._last_step = (walker, steps), now
        seconds = min(SLIDE * len(slid_over(world, steps, trail[-1])), LONGEST_SLIDE, most) if trail else 0
        self.is_sliding = SLIDE <= seconds > now - self._last_step[1]
        if self.is_sliding:
            self.set_timer(SLIDE / 2, self.redraw)
        return (now - self._last_step[1]) / seconds if self.is_sliding else 1
