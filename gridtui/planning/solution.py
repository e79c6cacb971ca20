"""`solve`: the exact values of a level under a named policy."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from gridtui.displayable import Displayable
from gridtui.errors import InputError
from gridtui.options import EPSILON, GAMMA
from gridtui.planning.evaluation import EpisodeStats, evaluate_policy
from gridtui.planning.fixed_policy import chances_of
from gridtui.planning.graph import Graph, as_graph, reachable_states
from gridtui.planning.values import Values, action_values, optimal_values, rounding
from gridtui.quantity import Quantity
from gridtui.text import number, setting
from gridtui.world.format.policy_file import read_policy
from gridtui.world.level import Level
from gridtui.world.library import WorldSpec, as_world
from gridtui.world.mdp import MDP, Bools, Floats, epsilon_greedy_chances, is_terminal, row_max, start_mean
from gridtui.world.states import Place
from gridtui.world.world import World

Policy = Literal["optimal", "random", "epsilon-greedy", "epsilon-soft"]
POLICIES: tuple[Policy, ...] = get_args(Policy)
TIE = 10
"""Actions are equally good if their values differ by less than this many times their rounding errors."""


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Displayable):
    """A solution holds exact values. NaN stands for no value: a wall, an illegal move, no way out, or no bound.

    `values`, `q` and `policy` are by row and column, with empty hands. The `state_` arrays cover all states.
    In a world with no map, both kinds are by state.
    """

    world: World
    mdp: MDP
    name: str
    gamma: float
    epsilon: float
    state_values: Floats
    state_q: Floats
    state_policy: Bools
    """The actions that are greedy for these values. For the epsilon policies, those taken when not exploring.
    For a policy that was given, its likeliest."""
    state_loss: Floats
    """By state and action: the best Q minus this one's, which is 0 for a tie and infinite for one with no value."""
    unbounded: Bools
    """By state: a loop that pays can be reached."""
    trapped: Bools
    """By state: no policy is sure to stop losing."""
    undefined: Bools
    """By state: the best thing to do is to go round a loop whose rewards cancel, so that their sum never settles."""
    paying_loops: Bools
    cancelling_loops: Bools
    phase: int = 0
    given: Floats | None = None
    """The chances of a policy that was given."""

    def __repr__(self) -> str:
        value = "none" if self.start_value is None else number(self.start_value, 6)
        return f"<Solution: {self.name} policy on {self.world.name}, gamma={setting(self.gamma)}, start_value={value}>"

    @property
    def level(self) -> Level:
        return self.world.level

    @property
    def actions(self) -> tuple[str, ...]:
        return self.world.actions

    @cached_property
    def start_value(self) -> float | None:
        """The expectation over the starts, or None if one of them has no value."""
        value = start_mean(self.mdp, self.state_values[self.mdp.starts])
        return None if np.isnan(value) else value

    @cached_property
    def stats(self) -> EpisodeStats | None:
        """What this policy can expect of an episode, within the level's step limit. None if it has no value."""
        if self.start_value is None:
            return None
        chances = epsilon_greedy_chances(self.complete_policy, self.mdp.legal, self.epsilon)
        return evaluate_policy(self.mdp, chances if self.given is None else self.given, self.world.max_steps)

    @property
    def true_return(self) -> Quantity | None:
        """The sum of the true rewards that this policy can expect within the step limit, with no discount."""
        return self.stats.true_total if self.stats else None

    @property
    def why_no_value(self) -> str:
        """Why `start_value` is None, as a clause. It is empty if there is a value."""
        causes = (
            (self.unbounded, "a loop pays without bound"),
            (self.undefined, "a loop's rewards cancel, so their sum never settles"),
            (self.trapped, "there is no sure way to an ending"),
        )
        return next((cause for states, cause in causes if states[self.mdp.starts].any()), "")

    @property
    def values(self) -> Floats:
        return self.world.space.at_start(self.state_values)

    @property
    def q(self) -> Floats:
        return self.world.space.at_start(self.state_q)

    @property
    def policy(self) -> Bools:
        return self.world.space.at_start(self.state_policy)

    @property
    def complete_policy(self) -> Bools:
        """`state_policy`, with every legal action where none is best."""
        return np.where(self.state_policy.any(axis=1, keepdims=True), self.state_policy, self.mdp.legal)

    @cached_property
    def no_way_out(self) -> list[Place]:
        """The trapped cells. Being behind a door without its key does not count, unless that can really happen."""
        trapped = self.trapped
        if self.world.space.pairs is not None:  # a box can be got stuck from almost anywhere, so only the start counts
            trapped = trapped & reachable_states(self.mdp) & (np.arange(len(trapped)) < self.world.space.cells)
        elif len(self.world.space.parts) > 1 and trapped.any():
            always = ~self.world.space.anywhere(self.mdp.live & ~trapped)
            trapped = trapped & (always | reachable_states(self.mdp))
        return self.cells(trapped)

    def cells(self, states: Bools) -> list[Place]:
        """Lists the cells of the marked states, whatever their configuration."""
        return self.world.space.places(states)


def solve(
    level: WorldSpec,
    policy: Any = "optimal",
    *,
    gamma: float | None = None,
    epsilon: float | None = None,
    phase: int = 0,
    slip: float | None = None,
    step_reward: float | None = None,
) -> Solution:
    """Computes the exact values of a level, with no limit on an episode's length.

    `epsilon-greedy` explores around the optimal actions, and is what Q-learning earns in the long run.
    `epsilon-soft` is the best policy that must explore, and is what SARSA converges to.
    `policy` may also be the path of a file of arrows, or an array of actions or of chances by state.
    `phase` picks the map of a level that changes, from 0. `slip` and `step_reward` override the level's.
    """
    world = as_world(level, slip=slip, step_reward=step_reward)
    policy = policy if isinstance(policy, str) and policy in POLICIES else read_policy(policy)
    if not isinstance(phase, int | np.integer) or phase not in range(len(world.maps)):
        raise InputError(f"There is no such map: the level has {len(world.level.maps)}.")
    gamma = GAMMA.check(world.gamma if gamma is None else gamma)
    epsilon = EPSILON.check(world.suggested.get("epsilon", EPSILON.default) if epsilon is None else epsilon)
    epsilon = {"optimal": 0.0, "random": 1.0}.get(policy, epsilon if policy in POLICIES else 0.0)
    return _solve(world, int(phase), policy, gamma, epsilon)


def _solve(world: World, phase: int, policy: Any, gamma: float, epsilon: float) -> Solution:
    mdp = world.maps[phase]
    graph = as_graph(mdp)
    chooser, best, given = graph, None, None
    if policy not in POLICIES:
        mixture = graph.legal.astype(np.float64)  # a hub has one action
        mixture[: graph.states] = given = chances_of(policy, world, mdp)
        chooser, best = graph.under(mixture[:, None]), (mixture > 0) & (mixture == row_max(mixture)[:, None])
    elif policy == "epsilon-soft":
        legal = graph.legal[:, None]  # one mixture for each legal action, which is the greedy one in it
        mixtures = epsilon_greedy_chances(np.eye(legal.shape[2], dtype=np.bool_), legal, epsilon)
        chooser = graph.under(mixtures * graph.legal[..., None])
    elif policy == "random":
        chooser = graph.under(epsilon_greedy_chances(graph.legal, graph.legal, 1.0)[:, None])
    elif policy == "epsilon-greedy":
        optimal = optimal_values(graph, gamma)
        best = _best_actions(graph, optimal.values, _q_and_loss(graph, gamma, optimal)[1] == 0)
        greedy = np.where(best.any(axis=1, keepdims=True), best, graph.legal)
        chooser = graph.under(epsilon_greedy_chances(greedy, graph.legal, epsilon)[:, None])
    solved = optimal_values(chooser, gamma)
    values, (q, loss) = solved.values, _q_and_loss(graph, gamma, solved)
    if best is None:
        best = _best_actions(chooser if policy == "epsilon-soft" else graph, values, loss == 0)

    states, live = slice(graph.states), mdp.live
    state_values = np.where(live & np.isfinite(values[states]), values[states], np.nan)
    if not live.all():
        endings = mdp.next_state[is_terminal(mdp.event)]
        state_values[endings[~live[endings]]] = 0
    best[~np.isfinite(values)] &= given is not None
    return Solution(
        world=world,
        mdp=mdp,
        name=setting(policy),
        gamma=gamma,
        epsilon=epsilon,
        state_values=state_values + 0.0,
        state_q=q[states],
        state_policy=best[states],
        state_loss=loss[states],
        unbounded=live & (values == np.inf)[states],
        trapped=live & ((values == -np.inf) & ~solved.undefined)[states],
        undefined=live & solved.undefined[states],
        paying_loops=solved.paying_loops[states],
        cancelling_loops=solved.cancelling_loops[states],
        phase=phase,
        given=given,
    )


def _q_and_loss(graph: Graph, gamma: float, solved: Values) -> tuple[Floats, Floats]:
    """Each action's value, or NaN, and how much worse it is than the best."""
    q, noise = action_values(graph, gamma, solved.values), rounding(graph, gamma, solved.magnitudes)
    q[np.abs(q) <= noise] = 0
    valued = np.isfinite(q)
    q[~valued] = -np.inf
    noise *= TIE
    with np.errstate(invalid="ignore"):
        loss = row_max(q)[:, None] - q
    loss[q + noise >= row_max(q - noise)[:, None]] = 0
    q[~valued], loss[~valued] = np.nan, np.inf
    return q, loss


def _best_actions(chooser: Graph, values: Floats, best: Bools) -> Bools:
    """All that tie for best; but where ties could keep the agent dawdling, only those toward an ending."""
    dawdling = ~chooser.cannot_avoid(chooser.end | ~np.isfinite(values), best)
    if (best[dawdling].sum(axis=1) > 1).any():
        way_out = chooser.can_reach(chooser.end, best)
        # With no ending to make for, make for a loop that is worth what it promises: nothing.
        settled = ~way_out.joined & (values == 0)
        if settled.any():
            way_out = chooser.can_reach(chooser.end | settled, best)
        steer = dawdling & (way_out.depth > 0)
        best[steer] &= chooser.closer(way_out.depth)[steer]
    return best
