"""A world as one sparse matrix, and questions about what can reach what."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
lazy from scipy.sparse.csgraph import breadth_first_order, connected_components

from gridtui.compiling import jitable, kernel
from gridtui.world.mdp import FELL, MDP, WON, Bools, Floats, Ints, expectation, is_terminal

Indexes = NDArray[np.int32]

WORTH_COMPILING = 4000
"""A graph with fewer nodes is done before compiled code could be loaded."""


class Spread(NamedTuple):
    """A spread is the result of a search backwards from some nodes, which others join round by round."""

    order: Indexes
    """The nodes that joined, the earliest first."""
    depth: Indexes
    """By node: the round in which it joined, or -1."""

    @property
    def joined(self) -> Bools:
        return self.depth >= 0


@dataclass(frozen=True, eq=False)
class Graph:
    """A graph is an MDP as a sparse matrix of chances between nodes.

    The nodes are the states, then a hub for each fall that can lead to several starts, then the end.
    """

    chances: sparse.csr_array
    """From `node * actions + action` to the next node."""
    reward: Floats
    """By node and action."""
    legal: Bools
    states: int
    by_a_goal: Bools
    """By node: whether some action can win."""
    tangled: bool = False
    """Whether any node may lead to any other, as in a table. On a map they lead to their neighbours."""

    @property
    def nodes(self) -> int:
        return len(self.reward)

    @property
    def is_big(self) -> bool:
        return self.nodes > WORTH_COMPILING

    @cached_property
    def end(self) -> Bools:
        return np.asarray(np.arange(self.nodes) == self.nodes - 1)

    @cached_property
    def _arrivals(self) -> tuple[Indexes, Indexes]:
        marks = sparse.csr_array(
            (np.ones(self.chances.nnz, np.bool_), self.chances.indices, self.chances.indptr), self.chances.shape
        )
        columns = marks.tocsc()
        return columns.indptr, columns.indices

    def discounts(self, gamma: float) -> Floats:
        """Gives each node's discount. Passing through a hub takes no time."""
        return np.where(np.arange(self.nodes) < self.states, gamma, 1.0)

    def expected(self, values: Floats | Bools | Indexes) -> Floats:
        """Gives, by node and action, the mean of `values` over the next node."""
        means: Floats = (self.chances @ values.astype(np.float64, copy=False)).reshape(self.reward.shape)
        return means

    def under(self, policy: Floats) -> Graph:
        """Gives the graph whose actions are mixtures of this one's. `policy` is by node, new action and old action."""
        blocks = sparse.bsr_array((policy, np.arange(self.nodes), np.arange(self.nodes + 1)))
        chances = sparse.csr_array(blocks.tocsr() @ self.chances)
        chances.eliminate_zeros()
        chances.indices, chances.indptr = chances.indices.astype(np.int32), chances.indptr.astype(np.int32)
        reward = np.einsum("nij,nj->ni", policy, self.reward)
        return replace(self, chances=chances, reward=reward, legal=np.asarray(policy.any(axis=2)))

    def can_reach(self, targets: Bools, allowed: Bools, *, compile: bool = False) -> Spread:
        """Finds the nodes from which allowed actions may lead to a target."""
        return self._spread(targets, allowed, np.ones(self.nodes, np.int32), compile=compile)

    def cannot_avoid(self, targets: Bools, allowed: Bools) -> Bools:
        """Marks the nodes from which every policy of allowed actions risks a target."""
        choices = allowed.sum(axis=1, dtype=np.int32)
        return self._spread(targets, allowed, choices).joined

    def reachable(self, starts: NDArray[np.uint32], allowed: Bools) -> Bools:
        """Marks the states that allowed actions may lead to from a start."""
        end = self.nodes - 1  # one search from the end, as if it led to every start
        again = sparse.csr_array(
            (np.ones(len(starts), np.bool_), (np.full(len(starts), end), starts)), (self.nodes,) * 2
        )
        found = np.zeros(self.nodes, np.bool_)
        found[breadth_first_order(self._links(allowed) + again, end, return_predecessors=False)] = True
        return found[: self.states]

    def closer(self, depth: Indexes) -> Bools:
        """Marks, by node, the actions that can lead to a node that joined a spread earlier."""
        there, here = depth[self.chances.indices], depth[self._rows // self.reward.shape[1]]
        return self._any((there >= 0) & (there < here))

    def recurring(self, allowed: Bools) -> Bools:
        """Marks, by node, the actions after which allowed actions can always lead back to that node."""
        _, part = self._parts(allowed)
        return ~self._any(part[self.chances.indices] != part[self._rows // self.reward.shape[1]])

    def closed_loops(self, taken: Bools) -> Bools:
        """Marks the nodes that a policy comes back to for ever, once it is there."""
        count, part = self._parts(taken)
        leaks = (taken & ~self.recurring(taken)).any(axis=1) | ~taken.any(axis=1)
        closed: Bools = (np.bincount(part, leaks, count) == 0)[part]
        return closed

    @cached_property
    def _rows(self) -> Indexes:
        """The row of each entry of `chances`."""
        return np.repeat(np.arange(self.reward.size, dtype=np.int32), np.diff(self.chances.indptr))

    def _any(self, entries: Bools) -> Bools:
        found = np.zeros(self.reward.size, np.bool_)
        found[self._rows[entries]] = True
        return found.reshape(self.reward.shape)

    def _parts(self, allowed: Bools) -> tuple[int, Indexes]:
        return connected_components(self._links(allowed), connection="strong")  # type: ignore[no-any-return]

    def _links(self, allowed: Bools) -> sparse.csr_array:
        kept = allowed.ravel()[self._rows]
        edges = self._rows[kept] // self.reward.shape[1], self.chances.indices[kept]
        return sparse.csr_array((np.ones(len(edges[0]), np.bool_), edges), shape=(self.nodes, self.nodes))

    def _spread(self, seeds: Bools, allowed: Bools, needed: Indexes, *, compile: bool = False) -> Spread:
        order, depth = np.zeros(self.nodes, np.int32), np.where(seeds, np.int32(0), np.int32(-1))
        spread, arguments = kernel(_spread), (*self._arrivals, allowed.flatten(), needed, order, depth)
        size = (spread.compile(*arguments) if compile or self.is_big else spread)(*arguments)
        return Spread(order[:size], depth)


@jitable
def _spread(starts: Indexes, rows: Indexes, open_: Bools, needed: Indexes, order: Indexes, depth: Indexes) -> int:
    """Breadth first and backwards: a node joins once `needed` of its open actions can lead to one that has."""
    actions, size, done = np.uint32(len(open_) // len(needed)), 0, 0
    for node in range(len(depth)):
        if depth[node] == 0:
            order[size] = node
            size += 1
    while done < size:
        reached = order[done]
        done += 1
        for entry in range(starts[reached], starts[reached + 1]):
            row = np.uint32(rows[entry])
            if open_[row]:
                open_[row] = False
                node = int(row // actions)
                needed[node] -= 1
                if needed[node] == 0 and depth[node] < 0:
                    order[size], depth[node] = node, depth[reached] + 1
                    size += 1
    return size


def reachable_states(mdp: MDP) -> Bools:
    """Marks the states that legal actions can lead to from a start."""
    graph = as_graph(mdp)
    return graph.reachable(mdp.starts, graph.legal)


def as_graph(mdp: MDP) -> Graph:
    """Makes the graph of an MDP."""
    (states, actions), moves = mdp.legal.shape, len(mdp.moves)
    fell = mdp.event == FELL
    falls = np.unique(mdp.next_state[fell]) if len(mdp.scatter) > 1 else np.zeros(0, np.uint32)
    hubs, to = len(falls), mdp.next_state.astype(np.int32)
    nodes = states + hubs + 1
    if hubs:
        to[fell] = states + np.searchsorted(falls, mdp.next_state[fell])
    to[is_terminal(mdp.event)] = nodes - 1

    # Every action gets as many entries as the widest needs, and those that come out as zeros are then dropped.
    width = int((mdp.chance > 0).sum(axis=2).max())
    likely = np.argsort(mdp.chance == 0, axis=2, kind="stable")[..., :width]
    weights = np.take_along_axis(mdp.chance, likely, axis=2).reshape(len(likely), -1)
    likely = likely.reshape(len(likely), -1)
    if len(likely) == 1:
        columns = to.take(likely[0], axis=1)
    else:
        columns = to.ravel()[likely[mdp.slip_class] + np.arange(0, states * moves, moves)[:, None]]
    data = weights.take(mdp.slip_class, axis=0)
    data[~mdp.live] = 0
    rows = np.arange(0, data.size + 1, width, dtype=np.int32)

    landings: Ints = (falls[:, None].astype(np.int64) + mdp.scatter).ravel()
    hub_rows = np.zeros((hubs + 1, actions), np.int32)
    hub_rows[:-1, 0] = len(mdp.scatter)
    rows = np.append(rows, data.size + hub_rows.cumsum(dtype=np.int32))
    if hubs:
        data = np.append(data, np.full(len(landings), 1 / len(mdp.scatter)))
        columns = np.append(columns, landings.astype(np.int32))
    chances = sparse.csr_array((data.ravel(), columns.ravel(), rows), shape=(nodes * actions, nodes))
    if not (weights.all() and mdp.live.all()):
        chances.eliminate_zeros()

    reward = np.concatenate([expectation(mdp, mdp.reward), np.zeros((hubs + 1, actions))])
    if (mdp.slippery or mdp.noisy) and mdp.reward_values.min() < 0 < mdp.reward_values.max():
        # +1 and -1, half and half, is exactly free.
        sizes = expectation(mdp, np.abs(mdp.reward_values).max(axis=1)[mdp.reward_id])
        reward[:states][np.abs(reward[:states]) < 1e-15 * sizes] = 0
    by_a_goal = np.zeros(nodes, np.bool_)
    by_a_goal[np.flatnonzero(mdp.event == WON) // moves] = True
    by_a_goal[:states] &= mdp.live
    legal = np.concatenate([mdp.legal & mdp.live[:, None], hub_rows > 0])
    return Graph(chances, reward, legal, states, by_a_goal, bool(mdp.tabular))
