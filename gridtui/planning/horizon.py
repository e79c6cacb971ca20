"""The most that any player can get within the step limit, by working backwards from the last step."""

from functools import lru_cache

import numpy as np

from gridtui.planning.evaluation import evaluate_policy
from gridtui.planning.graph import as_graph
from gridtui.planning.optimum import optimal_solution, optimum
from gridtui.quantity import Quantity
from gridtui.world.mdp import MDP, ROUNDING, WON, Floats, expectation, is_terminal, row_max, start_mean
from gridtui.world.world import World

BUDGET = 400_000_000
"""Matrix entries to visit, about half a second. Past it, the best of a few good policies is the estimate."""


@lru_cache(maxsize=16)
def best_return(world: World, max_steps: int | None = None, phase: int = 0) -> Quantity:
    """Gives the best possible expected return of an episode, undiscounted. An estimate may be too low."""
    mdp, limit = world.maps[phase], max_steps or world.max_steps
    if (best := _backwards(mdp, expectation(mdp, mdp.reward), limit, world.space.cells)) is not None:
        return Quantity(start_mean(mdp, best[mdp.starts]))
    if patient := optimum(world, 1.0, limit, phase).stats:
        ceiling = _ceiling(world, limit, phase)
        if patient.total.exact and patient.total >= ceiling - ROUNDING * abs(ceiling):
            return patient.total
    others = (optimum(world, gamma, limit, phase).stats for gamma in {world.gamma, 1.0 if patient else 0.999})
    return Quantity(max((stats.total for stats in others if stats), default=np.nan), exact=False)


def _ceiling(world: World, max_steps: int, phase: int) -> float:
    """A return that no player can expect to beat, found without working backwards."""
    solution = optimal_solution(world, 1.0, phase)
    mdp, values, graph = solution.mdp, solution.state_values, as_graph(solution.mdp)
    if (values[mdp.live] >= 0).all():  # being truncated never helps
        return start_mean(mdp, values[mdp.starts])
    best_step = mdp.reward[mdp.live[:, None] & ~is_terminal(mdp.event)].max(initial=-np.inf)
    ceilings = np.full(len(mdp.starts), max_steps * best_step)  # for an episode that is truncated
    steps_to_end = graph.can_reach(graph.end, graph.legal).depth[mdp.starts]
    if (steps_to_end > max_steps).all() and graph.nodes == graph.states + 1:
        return start_mean(mdp, ceilings)
    return np.inf if mdp.chancy else start_mean(mdp, np.maximum(ceilings, values[mdp.starts]))


def best_chance(world: World, phase: int = 0) -> Quantity:
    """Gives the best possible chance of reaching a goal within the step limit. An estimate may be too low."""
    mdp = world.maps[phase]
    best = _backwards(mdp, expectation(mdp, mdp.event == WON), world.max_steps, world.space.cells)
    if best is not None:
        return Quantity(min(start_mean(mdp, best[mdp.starts]), 1.0))
    optimal = optimum(world, world.gamma, world.max_steps, phase).stats
    wins = optimal.wins if optimal else Quantity(0.0)
    if wins < 0.999:
        graph = as_graph(mdp)
        depth, winning = graph.can_reach(graph.by_a_goal, graph.legal).depth, graph.by_a_goal[: graph.states]
        distance = graph.expected(np.where(depth < 0, graph.nodes, depth))[: graph.states]
        distance[winning] = -expectation(mdp, mdp.event == WON)[winning]
        distance[~mdp.legal] = np.inf
        shortest = distance == distance.min(axis=1, keepdims=True)
        wins = max(wins, evaluate_policy(mdp, shortest, world.max_steps).wins)
    return Quantity(wins, exact=wins.exact and (wins >= 1 - ROUNDING or not mdp.chancy))


def _backwards(mdp: MDP, gain: Floats, steps: int, cells: int) -> Floats | None:
    if mdp.legal.size * min(steps, np.sqrt(cells)) > BUDGET:
        return None
    graph = as_graph(mdp)
    gain = np.where(graph.legal[: graph.states], gain, -np.inf)
    gain[~mdp.live] = 0
    values, hubs = np.zeros(graph.nodes), graph.chances[gain.size :: len(mdp.actions)]
    affordable = BUDGET // (graph.chances.nnz + 2 * gain.size + 10_000)
    for _ in range(min(steps, affordable)):
        longer = row_max(gain + graph.expected(values)[: graph.states])
        if (longer == values[: graph.states]).all():
            break
        values[: graph.states] = longer
        if hubs.nnz:
            values[graph.states :] = hubs @ values
    else:
        if affordable < steps:
            return None
    return values
