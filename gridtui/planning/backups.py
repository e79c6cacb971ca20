"""A graph's Bellman equations, laid out for sweeping them many times in one order."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import jitable, kernel
from gridtui.planning.graph import Graph, Indexes
from gridtui.world.mdp import Bools, Floats

Places = NDArray[np.uint32]


class Backups(NamedTuple):
    """Each row says that an action is worth its `reward`, and the sum of `weight` times the value at `to`.

    A node is known here by its place in the order. One more place, the last, stands for all that are worth 0.
    An action that may leave the agent where it is has been solved for trying again until it works.
    """

    starts: Places
    to: Places
    weight: Floats
    reward: Floats
    least: Floats
    """By place: 0 where the agent can rest for ever, and otherwise -inf."""
    actions: tuple[int, ...]


def arrange(graph: Graph, order: Indexes, gamma: float, allowed: Bools, can_rest: Bools) -> Backups:
    """Lays out the allowed actions of the nodes in `order`."""
    chances, rows = graph.chances, len(order) * allowed.shape[1]
    place = np.full(graph.nodes, len(order), np.uint32)
    place[order] = np.arange(len(order))
    backups = Backups(
        np.zeros(rows + 1, np.uint32),
        np.empty(chances.nnz, np.uint32),
        np.empty(chances.nnz),
        np.where(allowed, graph.reward, -np.inf).take(order, axis=0).ravel(),
        np.where(can_rest[order], 0.0, -np.inf),
        tuple(range(allowed.shape[1])),
    )
    matrix = chances.indptr, chances.indices, chances.data
    arguments = *matrix, graph.discounts(gamma), order, place, *backups[:4]
    kernel(_fill).compile(*arguments)(*arguments)
    return backups


@jitable
def _fill(
    bounds: Indexes,
    columns: Indexes,
    chances: Floats,
    discounts: Floats,
    order: Indexes,
    place: Places,
    starts: Places,
    to: Places,
    weight: Floats,
    reward: Floats,
) -> None:
    actions, row, filled = (len(bounds) - 1) // len(place), 0, 0
    for node in order:
        for source in range(node * actions, (node + 1) * actions):
            leaving = 1.0
            for entry in range(bounds[source], bounds[source + 1]):
                if columns[entry] == node:
                    leaving -= discounts[node] * chances[entry]
            stuck = leaving < 1e-13
            reward[row] = -np.inf if stuck else reward[row] / leaving
            # Entries of weight 0 stay, since the processor is quickest on rows of equal length.
            for entry in range(bounds[source], bounds[source + 1]):
                to[filled] = place[columns[entry]]
                weight[filled] = 0 if stuck or columns[entry] == node else discounts[node] * chances[entry] / leaving
                filled += 1
            row += 1
            starts[row] = filled


@jitable
def worth(backups: Backups, values: Floats, row: np.uint64) -> float:
    """Gives the Q-value of one row."""
    q: float = backups.reward[row]
    start, end = np.uint64(backups.starts[row]), np.uint64(backups.starts[row + np.uint64(1)])
    if end - start == 3:  # the usual slippery move takes half as long with no loop
        second, third = start + np.uint64(1), start + np.uint64(2)
        return q + _term(backups, values, start) + _term(backups, values, second) + _term(backups, values, third)
    for entry in range(start, end):
        q += _term(backups, values, np.uint64(entry))
    return q


@jitable
def _term(backups: Backups, values: Floats, entry: np.uint64) -> float:
    term: float = backups.weight[entry] * values[backups.to[entry]]
    return term
