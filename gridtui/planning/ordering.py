"""A good order in which to sweep a graph's nodes: outwards from the goals, along the cheapest routes."""

import numpy as np
from scipy import sparse
lazy from scipy.sparse.csgraph import dijkstra

from gridtui.planning.graph import Graph, Indexes
from gridtui.world.mdp import Bools, Floats

RISK = 100
"""How many steps a route would go out of its way to avoid an ending that is not a goal."""


def outwards(graph: Graph, allowed: Bools, can_rest: Bools) -> tuple[Indexes, int]:
    """Puts the nodes that have an allowed action in order. It also says about how many are equally far out."""
    acting = np.asarray(allowed.any(axis=1))
    goals = graph.by_a_goal if graph.by_a_goal.any() else graph.end | can_rest
    way_out = graph.can_reach(goals, allowed, compile=True)
    near, others = way_out.order[acting[way_out.order]], np.flatnonzero(acting & ~way_out.joined)
    if graph.is_big and not graph.tangled:
        costs = _costs(graph, allowed & ~goals[:, None])
        if costs[np.isfinite(costs)].max(initial=0) > 1.5:  # otherwise the fewest steps are the cheapest
            near = near[np.argsort(_distances(graph, costs, goals)[near], kind="stable")]
    return np.concatenate([near, others], dtype=np.int32), len(near) // max(int(way_out.depth.max()), 1)


def _costs(graph: Graph, allowed: Bools) -> Floats:
    """What each action costs, in plain steps. This only decides how soon the sweeps settle, so it can be rough."""
    loss = np.maximum(-graph.reward, 0)
    step = loss.min(where=allowed & (loss > 0), initial=np.inf)
    return np.where(allowed, np.maximum(loss / step, 1 + RISK * graph.expected(graph.end)), np.inf)


def _distances(graph: Graph, costs: Floats, goals: Bools) -> Floats:
    arrivals = graph.chances.tocsc()
    lengths = costs.ravel()[arrivals.indices] / arrivals.data**2  # a slip is a poor way to get anywhere
    backwards = sparse.csr_array((lengths, arrivals.indices // costs.shape[1], arrivals.indptr), (graph.nodes,) * 2)
    distances: Floats = dijkstra(backwards, indices=np.flatnonzero(goals), min_only=True)
    return distances
