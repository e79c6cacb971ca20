"""The values of one policy, by solving V = r + gamma P V.

Rows are never swapped while solving. A node's rounding error then comes only from the nodes that it can lead to, so a
value of 0 is exactly 0, and one of 1e-9 is right to many digits beside one of 1e9.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
lazy from scipy.sparse.linalg import bicgstab, splu

from gridtui.errors import InputError
from gridtui.planning.graph import Graph
from gridtui.world.mdp import Floats, Ints

REST = -1
"""In a policy: stay for ever on a loop that costs nothing."""
DENSE = 300
"""Up to this many nodes, NumPy solves the equations before SciPy's solver could be imported."""
ITERATIONS = 300
"""The most that an iterative solve may take, before the equations are factored after all."""
NOISE = 1e-14
"""The share of its magnitude by which rounding can move a value."""


class Evaluation(NamedTuple):
    """An evaluation holds a policy's values and their magnitudes, both by node."""

    values: Floats
    magnitudes: Floats
    """What the values would be if no reward cancelled another. Rounding errors are in proportion to these."""


def evaluate(graph: Graph, gamma: float, policy: Ints) -> Evaluation:
    """Solves the Bellman equations of a policy that gives each node one action, or `REST`."""
    acting = np.flatnonzero(policy != REST)
    values, magnitudes = np.zeros(graph.nodes), np.zeros(graph.nodes)
    if not len(acting):
        return Evaluation(values, magnitudes)
    chances = graph.chances[acting * graph.reward.shape[1] + policy[acting]]
    discounts, reward = graph.discounts(gamma)[acting], graph.reward[acting, policy[acting]]
    try:
        if graph.nodes <= DENSE:
            system = np.eye(len(acting)) - discounts[:, None] * chances.toarray()[:, acting]
            solve = _dense_solver(system)
        else:
            system = (sparse.eye_array(len(acting)) - sparse.diags_array(discounts) @ chances[:, acting]).tocsc()
            solve = (_iterative_solver if graph.tangled and graph.is_big else _sparse_solver)(system)
        found, magnitudes[acting] = solve(np.stack([reward, np.abs(reward)], axis=1)).T
        residual = reward - system.astype(np.longdouble) @ found.astype(np.longdouble)
        values[acting] = found + solve(residual.astype(np.float64))
    except np.linalg.LinAlgError, RuntimeError:
        values[:] = np.nan
    if not np.abs(values).max() <= 1e13 * np.abs(reward).max():
        raise InputError("Episodes here last too long for their values to be computed. Use a smaller gamma.")
    values[np.abs(values) <= NOISE * magnitudes] = 0
    return Evaluation(values, np.abs(magnitudes))


def _dense_solver(system: Floats) -> Callable[[Floats], Floats]:
    # In the transpose, with earlier rows weighted up, each diagonal entry leads its column, so NumPy swaps no rows.
    weights = 0.999 ** np.arange(len(system))
    inverse: Floats = (np.linalg.inv(weights[:, None] * system.T) * weights).T
    return lambda rewards: inverse @ rewards


def _sparse_solver(system: sparse.csc_array) -> Callable[[Floats], Floats]:
    # A map's factors are so sparse that gathering their columns into blocks costs more than it saves.
    factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=2, options={"SymmetricMode": True})
    return lambda rewards: factors.solve(rewards)


def _iterative_solver(system: sparse.csc_array) -> Callable[[Floats], Floats]:
    """Factoring fills in a system whose nodes lead all over, and it is on just those that BiCGSTAB is quick."""
    factored = cache(partial(_sparse_solver, system))

    def solve(rewards: Floats) -> Floats:
        if rewards.ndim > 1:
            return np.stack(list(map(solve, rewards.T)), axis=1)
        scale = np.abs(rewards).max() or 1.0  # its tests for breaking down are absolute
        with np.errstate(all="ignore"):
            found: Floats = scale * bicgstab(system, rewards / scale, rtol=1e-11, maxiter=ITERATIONS)[0]
            return found if np.abs(system @ found - rewards).max() <= 1e-8 * scale else factored()(rewards)

    return solve
