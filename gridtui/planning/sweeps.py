"""Value iteration made quick: in place, from below, and in waves that spread outwards from the goals.

A node depends mostly on those nearer a goal. So a wave sweeps a band of nodes until it has settled, and then
moves on: each node is visited some thirty times, where plain sweeps need as many as the map is long. Where the
best routes wind and double back, rounds of `elimination` come between the waves.
"""

import numpy as np

from gridtui.compiling import jitable, kernel
from gridtui.planning import elimination
from gridtui.planning.backups import Backups, arrange, worth
from gridtui.planning.graph import Graph
from gridtui.planning.ordering import outwards
from gridtui.world.mdp import Bools, Floats

FIRST_BAND, BAND = 60, 15
"""The most times that the first wave sweeps a node, and that a later one does."""
STILL, SETTLED = 2e-14, 1e-12
"""Changes, as shares of the value: one small enough for a wave to move on, and one for it to be the last."""
CLOSE, SLOW = 2e-3, 0.2
"""Waves creep if one changes no value by this share, and yet by this share of what the third last did."""
LONG = 1e8
"""Where a value is this many times any reward, a step is lost in its rounding, and a calm wave proves little."""


def is_ready(graph: Graph) -> bool:
    """Says whether the sweeps are already compiled for graphs like this one."""
    return kernel(_wave, variant=str(graph.reward.shape[1])).is_compiled


class Waves:
    """Waves do value iteration on one graph. Their `values` start from a low guess, and rise to the answer."""

    def __init__(self, graph: Graph, gamma: float, allowed: Bools, can_rest: Bools) -> None:
        self._order, abreast = outwards(graph, allowed, can_rest)
        self._backups = arrange(graph, self._order, gamma, allowed, can_rest)
        self._graph, self._gamma, self._stride, self._band = graph, gamma, 2 * abreast + 1, FIRST_BAND
        worst = min(float(graph.reward.min()), 0)
        self.values: Floats = np.zeros(graph.nodes)
        self.values[self._order] = worst / (1 - gamma) if gamma < 1 else worst * graph.nodes

    def settle(self, waves: int) -> bool:
        """Sends up to that many waves, and says whether `values` are now the answer.

        It gives up once they only creep: the policy is then nearly right, and a linear solve is quicker.
        """
        values, changes, settled = np.append(self.values[self._order], 0), [np.inf] * 3, False
        for wave in range(waves):
            before = values.copy()
            if wave > 1 and self._graph.is_big:  # most maps need only one wave, and one more to be sure
                elimination.improve(self._backups, values, self._gamma < 1, tiny=min(max(changes[-1], 1e-8), 1e-3))
            calm = self._send(values)
            change = float((np.abs(values - before) / (np.maximum(np.abs(values), np.abs(before)) + 1e-280)).max())
            settled = calm and change * change <= 0.2 * SETTLED * changes[-1]  # at this rate, the next change is nil
            if settled or SLOW * changes[-3] < change < CLOSE:
                break
            changes.append(change)
        self.values[self._order] = values[:-1]
        return settled and bool(np.abs(values).max() <= LONG * np.abs(self._graph.reward).max())

    def _send(self, values: Floats) -> bool:
        arguments, self._band = (self._backups, values, self._stride, self._band), BAND
        calm: bool = kernel(_wave, variant=str(len(self._backups.actions))).compile(*arguments)(*arguments)
        return calm


@jitable
def _wave(backups: Backups, values: Floats, stride: int, band: int) -> bool:
    """Says whether all was settled already."""
    size, actions, first, settled = len(backups.least), np.uint64(len(backups.actions)), 0, True
    for front in range(stride, size + band * stride, stride):
        end = unsettled = min(front, size)
        for place in range(max(first, front - band * stride), end):
            here = np.uint64(place)  # unsigned, which spares the test for counting from the end
            best = backups.least[here]
            for action in range(len(backups.actions)):
                best = max(best, worth(backups, values, here * actions + np.uint64(action)))
            change, scale = abs(best - values[here]), abs(best) + 1e-280
            if change > STILL * scale:
                unsettled = min(unsettled, place)
                settled &= change <= SETTLED * scale
            values[here] = best
        first = unsettled
    return settled
