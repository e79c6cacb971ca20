"""Taking the agents on show to another moment, a slice at a time."""

import time
from collections.abc import Sequence

from gridtui.runtime.timeline import Moment
from gridtui.session.pace import next_stride
from gridtui.session.slot import AgentSlot


class Seek:
    """A seek is a journey under way. One agent leads, and then any rival goes to the same step."""

    def __init__(self, lead: AgentSlot, rivals: Sequence[AgentSlot], to: Moment) -> None:
        self.to, self._lead, self._travellers, self._stride = to, lead, [lead, *rivals], 1
        lead.leap(to)

    def stop(self) -> None:
        """Go no further than the leader has come. A rival may still have to get there."""
        self.to = Moment(self._lead.run.steps)

    def go_on(self, seconds: float) -> bool:
        """Travel for about that long, and say whether all have arrived."""
        deadline = time.perf_counter() + seconds
        while self._travellers:
            slot, began = self._travellers[0], time.perf_counter()
            if began > deadline:
                return False
            slot.run.compile(wait=False)
            if slot.approach(self.to if slot is self._lead else Moment(self._lead.run.steps), self._stride):
                self._next_traveller()
            else:
                self._stride = next_stride(self._stride, self._stride, time.perf_counter() - began)
        return True

    def _next_traveller(self) -> None:
        run, self._stride = self._travellers.pop(0).run, 1
        if run is self._lead.run and run.episodes == self.to.episodes and not run.algorithm.plans:
            # With no trail, it is seen at the start of the next episode and not at the end of the last.
            run.recent = run.recent._replace(trail=(), update=None)
        if self._travellers:
            self._travellers[0].leap(Moment(self._lead.run.steps))
