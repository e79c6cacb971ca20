"""The optimal values of a graph, at any gamma up to and including 1.

Policy iteration with exact linear solves always gets there. On big maps, sweeps in place get there much sooner,
so they are tried first, and between solves. At gamma 1 the graph is first cleared of nodes that have no finite value.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridtui.errors import InputError
from gridtui.planning import sweeps
from gridtui.planning.graph import Graph
from gridtui.planning.linear import NOISE, REST, Evaluation, evaluate
from gridtui.world.mdp import Bools, Floats, Ints

SPARE_IMPROVEMENTS = 1000
"""Policy iteration may take this many rounds, and one more for each node. It usually takes under ten."""
FIRST_WAVES, WAVES_BETWEEN = 40, 4
SWEPT = 100
"""How much larger the errors of values are if they come from sweeps, and not from a linear solve."""


class Values(NamedTuple):
    """These arrays, all by node, hold a graph's optimal values and the reasons why some are not finite."""

    values: Floats
    """+inf where a loop pays without bound, and -inf where there is no way out or the value is undefined."""
    magnitudes: Floats
    """The size that each value's rounding error is in proportion to."""
    paying_loops: Bools
    cancelling_loops: Bools
    undefined: Bools
    """Going round a cancelling loop beats every ending, and its sum never settles."""


def optimal_values(graph: Graph, gamma: float) -> Values:
    """Computes the optimal value of every node."""
    nowhere = np.zeros(graph.nodes, np.bool_)
    if gamma < 1:
        return Values(*_solve(graph, gamma, graph.legal, nowhere), nowhere, nowhere, nowhere)
    paying, unbounded, cancelling = _loops(graph)
    allowed = graph.legal & ~unbounded[:, None]
    free = allowed & (graph.reward == 0)
    can_rest = ~graph.cannot_avoid(graph.end | ~free.any(axis=1), free) if free[: graph.states].any() else nowhere
    values, magnitudes = _solve_undiscounted(graph, allowed, can_rest)
    undefined = nowhere
    if cancelling.any():  # such a loop matters wherever being truncated on it would be worth more than any ending
        truncated = _solve_undiscounted(graph, allowed, can_rest | cancelling)
        undefined = truncated.values > values + 100 * NOISE * (magnitudes + truncated.magnitudes)
    values[undefined], values[unbounded] = -np.inf, np.inf
    return Values(values, magnitudes, paying, cancelling & undefined, undefined)


def warm_up(graph: Graph) -> None:
    """Loads the compiled sweeps, for a caller that will solve many graphs like this one."""
    sweeps.Waves(graph, 0.5, graph.legal, graph.end).settle(1)


def action_values(graph: Graph, gamma: float, values: Floats) -> Floats:
    """Gives the Q-values that look one step ahead from `values`, by node and action, with -inf for illegal ones."""
    with np.errstate(invalid="ignore"):
        q = graph.expected(values)
        q[: graph.states] *= gamma
    q += graph.reward
    q[~graph.legal] = -np.inf
    return q


def rounding(graph: Graph, gamma: float, magnitudes: Floats) -> Floats:
    """Gives, by node and action, how far rounding can have moved the Q-value."""
    return NOISE * (np.abs(graph.reward) + graph.discounts(gamma)[:, None] * graph.expected(magnitudes))


def _solve_undiscounted(graph: Graph, allowed: Bools, can_rest: Bools) -> Evaluation:
    while True:  # keep to actions that never risk a node from which there is no way out
        trapped = ~graph.can_reach(graph.end | can_rest, allowed).joined
        if not allowed[trapped].any():
            break
        trapped = graph.cannot_avoid(trapped, allowed)
        allowed = allowed & ~trapped[:, None] & (graph.expected(trapped) == 0)
    solved = _solve(graph, 1.0, allowed, can_rest)
    solved.values[trapped] = -np.inf
    return solved


def _solve(graph: Graph, gamma: float, allowed: Bools, can_rest: Bools) -> Evaluation:
    waves = sweeps.Waves(graph, gamma, allowed, can_rest) if graph.is_big or sweeps.is_ready(graph) else None
    # On a small graph a linear solve has the last word, so the answer is the same with no sweeps.
    if waves and waves.settle(FIRST_WAVES) and graph.is_big:
        swept = Evaluation(waves.values, SWEPT * np.abs(waves.values))
        if gamma < 1 or _can_be_earned(graph, allowed, can_rest, swept):
            return swept

    # Head for the end: at gamma 1, only a policy that gets there has equations that can be solved.
    way_out = graph.can_reach(graph.end | can_rest, allowed)
    distance = graph.expected(np.where(way_out.joined, way_out.depth, graph.nodes))
    heading = allowed & (graph.closer(way_out.depth) | ~way_out.joined[:, None])
    policy = np.where(heading.any(axis=1) & ~can_rest, np.where(heading, distance, np.inf).argmin(axis=1), REST)

    def improved(evaluation: Evaluation, old: Ints) -> Ints:
        better = _improve(graph, gamma, allowed, old, evaluation)
        if gamma < 1:
            return better
        return np.where(_never_ends(graph, better), old, better)  # rounding must not talk it into a loop

    rounds = _rounds(graph)
    while True:
        next(rounds)
        if waves:
            policy = improved(Evaluation(waves.values, np.abs(waves.values)), policy)
        evaluation = evaluate(graph, gamma, policy)
        if ((better := improved(evaluation, policy)) == policy).all():
            return evaluation
        policy = better
        if waves:  # they pass an improvement on to the cells behind it, for much less than a solve costs
            waves.values[:] = evaluation.values
            if waves.settle(WAVES_BETWEEN) and graph.is_big:
                return Evaluation(waves.values, SWEPT * np.abs(waves.values))


def _can_be_earned(graph: Graph, allowed: Bools, can_rest: Bools, swept: Evaluation) -> bool:
    """At gamma 1 the sweeps' first guess can be too high, and a loop that costs nothing would keep it for ever.

    Values are right if the actions that have them lead from everywhere to an ending, or to a rest that is worth 0.
    """
    if not graph.reward.min() < 0 < graph.reward.max():
        return True
    q = action_values(graph, 1.0, swept.values) + 10 * rounding(graph, 1.0, swept.magnitudes)
    done = ~allowed.any(axis=1) | (can_rest & (swept.values == 0))
    return bool(graph.can_reach(done, allowed & (q >= swept.values[:, None])).joined.all())


def _rounds(graph: Graph) -> Iterator[int]:
    """Counts rounds of policy iteration. Running out of them is an error, since the values would not be optimal."""
    yield from range(SPARE_IMPROVEMENTS + graph.nodes)
    raise InputError("The values of this level do not settle. Use a smaller gamma, or rewards closer in size.")


def _improve(graph: Graph, gamma: float, allowed: Bools, policy: Ints, evaluation: Evaluation) -> Ints:
    """Switch only for a real gain, so that equal policies cannot take turns."""
    q = np.where(allowed, action_values(graph, gamma, evaluation.values), -np.inf)
    noise = rounding(graph, gamma, evaluation.magnitudes)
    nodes, best = np.arange(graph.nodes), (q - noise).argmax(axis=1)
    current = np.where(policy == REST, 0, (q + noise)[nodes, policy])
    return np.where((q - noise)[nodes, best] > current + 1e-300, best, policy)


def _taken(graph: Graph, policy: Ints) -> Bools:
    taken: Bools = policy[:, None] == np.arange(graph.reward.shape[1])
    return taken


def _never_ends(graph: Graph, policy: Ints) -> Bools:
    return ~graph.can_reach(policy == REST, _taken(graph, policy)).joined


def _loops(graph: Graph) -> tuple[Bools, Bools, Bools]:
    """The nodes on loops that pay, all from which one can be reached, and the nodes on loops whose rewards cancel.

    Let the agent stop anywhere for nothing. If improving its policy ever makes it go on for ever, that must pay.
    If in the end it can go on for ever at no loss, the rewards on its way must cancel.
    """
    paying, unbounded = np.zeros(graph.nodes, np.bool_), np.zeros(graph.nodes, np.bool_)
    allowed = graph.legal & (graph.expected(graph.end) == 0)
    if (graph.reward[allowed] > 0).any():
        allowed &= graph.recurring(allowed)
    if not (graph.reward[allowed] > 0).any():
        return paying, unbounded, paying
    policy = np.full(graph.nodes, REST)
    for _ in _rounds(graph):
        evaluation = evaluate(graph, 1.0, policy)
        if ((better := _improve(graph, 1.0, allowed, policy, evaluation)) == policy).all():
            break
        policy = better
        if (endless := _never_ends(graph, policy)).any():
            paying |= graph.closed_loops(_taken(graph, policy) & endless[:, None])
            unbounded = graph.can_reach(paying, graph.legal).joined
            allowed[unbounded], policy[endless | unbounded] = False, REST

    noise = rounding(graph, 1.0, evaluation.magnitudes) + NOISE * evaluation.magnitudes[:, None]
    lossless = allowed & (action_values(graph, 1.0, evaluation.values) >= evaluation.values[:, None] - noise)
    while ((kept := lossless & graph.recurring(lossless)) != lossless).any():
        lossless = kept
    rewarded = np.asarray((lossless & (graph.reward != 0)).any(axis=1))
    return paying, unbounded, graph.can_reach(rewarded, lossless).joined
