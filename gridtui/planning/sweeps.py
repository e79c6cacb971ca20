"""Value iteration made quick: in place, from below, and in waves that spread outwards from the goals.

A node depends mostly on those nearer a goal. So a wave sweeps a band of nodes until it has settled, and then
moves on: each node is visited some thirty times, where plain sweeps need as many as the map is long.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import jitable, kernel
from gridtui.planning.graph import Graph, Indexes
from gridtui.world.mdp import Bools, Floats

Places = NDArray[np.uint32]

BAND = 50
"""The most times that one wave sweeps a node."""
STILL, SETTLED = 2e-14, 1e-12
"""Changes, as shares of the value: one small enough for a wave to move on, and one for it to be the last."""
CLOSE, SLOW = 5e-3, 0.03
"""Waves creep if one changes no value by this share of the largest, and yet by this share of what the last did."""


class Backups(NamedTuple):
    """The backups are the graph's rows, in the order in which they are swept."""

    nodes: Places
    starts: Places
    to: Places
    chance: Floats
    reward: Floats
    discount: Floats
    least: Floats
    actions: tuple[int, ...]


def is_ready(graph: Graph) -> bool:
    """Says whether the sweeps are already compiled for graphs like this one."""
    return kernel(_wave, variant=str(graph.reward.shape[1])).is_compiled


class Waves:
    """Waves do value iteration on one graph. Their `values` start below the answer, and rise to it."""

    def __init__(self, graph: Graph, gamma: float, allowed: Bools, can_rest: Bools) -> None:
        self._graph, self._discounts, self._can_rest = graph, graph.discounts(gamma), can_rest
        self._reward, acting = np.where(allowed, graph.reward, -np.inf), np.asarray(allowed.any(axis=1))
        goals = graph.by_a_goal if graph.by_a_goal.any() else graph.end | can_rest
        way_out = graph.can_reach(goals, allowed, compile=True)
        near, others = way_out.order[acting[way_out.order]], np.flatnonzero(acting & ~way_out.joined)
        self._backups = self._in_order(order := np.concatenate([near, others], dtype=np.int32))
        self._stride = 2 * len(order) // max(int(way_out.depth.max()), 1) + 1
        worst = min(float(graph.reward.min()), 0)
        self.values: Floats = np.where(acting, worst / (1 - gamma) if gamma < 1 else worst * graph.nodes, 0.0)

    def _in_order(self, order: Indexes) -> Backups:
        actions = self._reward.shape[1]
        rows = self._graph.chances[(order[:, None] * np.int32(actions) + np.arange(actions, dtype=np.int32)).ravel()]
        return Backups(
            order.view(np.uint32),
            rows.indptr.astype(np.uint32),
            rows.indices.astype(np.uint32),
            rows.data,
            self._reward.take(order, axis=0).ravel(),
            self._discounts[order],
            np.where(self._can_rest[order], 0.0, -np.inf),
            tuple(range(actions)),
        )

    def settle(self, waves: int) -> bool:
        """Sends up to that many waves, and says whether `values` are now the answer.

        It gives up once they only creep: the policy is then nearly right, and a linear solve is quicker.
        """
        wave, last = kernel(_wave, variant=str(len(self._backups.actions))), np.inf
        for _ in range(waves):
            before, arguments = self.values.copy(), (self._backups, self.values, self._stride)
            if wave.compile(*arguments)(*arguments):
                return True
            change = np.abs(self.values - before).max() / (np.abs(self.values).max() or 1)
            if SLOW * last < change < CLOSE:
                break
            if change > CLOSE and last < np.inf:  # the best routes wind, so the values tell best what is near a goal
                order = self._backups.nodes.view(np.int32)
                self._backups = self._in_order(order[np.argsort(-self.values[order], kind="stable")])
            last = change
        return False


@jitable
def _wave(backups: Backups, values: Floats, stride: int) -> bool:
    """Says whether all was settled already."""
    size, first, settled = len(backups.nodes), 0, True
    for front in range(stride, size + BAND * stride, stride):
        end = unsettled = min(front, size)
        for place in range(max(first, front - BAND * stride), end):
            node = backups.nodes[np.uint64(place)]
            best = _best(backups, values, np.uint64(place))
            change, scale = abs(best - values[node]), abs(best) + 1e-280
            if change > STILL * scale:
                unsettled = min(unsettled, place)
                settled &= change <= SETTLED * scale
            values[node] = best
        first = unsettled
    return settled


@jitable
def _best(backups: Backups, values: Floats, place: np.uint64) -> float:
    node, discount, best = backups.nodes[place], backups.discount[place], backups.least[place]
    for action in range(len(backups.actions)):
        row = place * np.uint64(len(backups.actions)) + np.uint64(action)
        onward = staying = 0.0
        for entry in range(backups.starts[row], backups.starts[row + np.uint64(1)]):
            if backups.to[entry] == node:
                staying += backups.chance[entry]
            else:
                onward += backups.chance[entry] * values[backups.to[entry]]
        worth = backups.reward[row] + discount * onward
        if staying:  # trying again until it works, in closed form
            leaving = 1 - discount * staying
            worth = worth / leaving if leaving > 1e-13 else -np.inf
        best = max(best, worth)
    return best  # type: ignore[no-any-return]
