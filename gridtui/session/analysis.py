"""What is worked out about a frame in the background: greedy routes, true values, and fresh runs to compare with."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import numpy as np

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.planning.evaluation import EpisodeStats, evaluate_policy
from gridtui.planning.route import Route, find_route, first_choices
from gridtui.runtime.history import EXACT
from gridtui.runtime.run import Run
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.frame import AgentFrame
from gridtui.session.review import is_success
from gridtui.session.slot import Belief
from gridtui.world.mdp import Floats, epsilon_greedy_chances
from gridtui.world.world import World
lazy from gridtui.experiments.result import Result
lazy from gridtui.experiments.training import train
lazy from gridtui.planning.graph import reachable_states
lazy from gridtui.planning.horizon import best_return
lazy from gridtui.planning.optimum import Optimum, optimal_solution, optimum
lazy from gridtui.planning.solution import Solution, solve
lazy from gridtui.quantity import Quantity

WHAT_IF_RUNS = 100
WHAT_IF_UPDATES = 50_000_000
"""About half a second's worth."""
SMALL = 20_000
"""States. On a bigger map, following a policy that has no route yet would take seconds."""


def greedy_stats(snapshot: Snapshot) -> EpisodeStats | None:
    """Gives what the greedy policy earns, with ties shared as the agent shares them."""
    if len(snapshot.q) > SMALL:
        route = snapshot.greedy_route()
        stuck = route.outcome == "loop" and route.total <= 0 and not snapshot.mdp.varies
        if stuck or route.outcome in ("unknown", "tie"):
            return None
    return evaluate_policy(snapshot.mdp, snapshot.greedy()[1], int(snapshot.options["max_steps"]))


class Yardstick(NamedTuple):
    """A yardstick is all that the optimal policy's return depends on."""

    world: World
    gamma: float
    max_steps: int
    phase: int
    start: int = -1

    def optimum(self) -> Optimum:
        """Works out what the optimal policy earns."""
        return optimum(*self)

    def route(self) -> Route:
        """Finds the optimal policy's route from the first start."""
        solution = optimal_solution(self.world, self.gamma, self.phase)
        return find_route(solution.mdp, first_choices(solution.state_policy), int(solution.mdp.starts[0]))

    def patient(self) -> Quantity | None:
        """Gives the most that a player who ignored the discount could expect, if there is a discount."""
        return best_return(self.world, self.max_steps, self.phase) if self.gamma < 1 else None


class Target(NamedTuple):
    """A target is all that an agent's answer key depends on."""

    world: World
    phase: int
    policy: Any
    """The one whose values the agent converges to, as `solve` takes it."""
    gamma: float
    epsilon: float
    max_steps: int

    @classmethod
    def of(cls, snapshot: Snapshot) -> Target:
        """Gives the target of the agent in a snapshot."""
        options = snapshot.options
        epsilon = options.get("epsilon", 0.0)
        if options.get("epsilon_decay", 1) < 1:  # or it would be solved again for every episode
            epsilon = round(epsilon, 2)
        return cls(
            snapshot.world,
            snapshot.phase,
            options["policy"] if snapshot.algorithm.predicts else snapshot.algorithm.converges_to,
            options["gamma"],
            epsilon,
            int(options["max_steps"]),
        )


class Truth(NamedTuple):
    """This is an agent's answer key."""

    solution: Solution
    values: Floats
    """By state: the true value, or NaN where the agent cannot get to or there is none."""
    errors: WeakKeyDictionary[Belief, float]
    """Those that have been worked out. A chart needs hundreds, many times a second."""


@lru_cache(maxsize=2)
def truth(target: Target) -> Truth:
    """Solves the world for the policy that the agent converges to."""
    solution = solve(target.world, target.policy, gamma=target.gamma, epsilon=target.epsilon, phase=target.phase)
    values = np.where(reachable_states(solution.mdp), solution.state_values, np.nan)
    return Truth(solution, values, WeakKeyDictionary())


def exploring_return(target: Target) -> Quantity | None:
    """Gives what the answer's arrows earn in an episode, for an agent that explores as this one does."""
    solution = truth(target).solution
    if solution.start_value is None or not target.epsilon:
        return None
    policy = epsilon_greedy_chances(solution.complete_policy, solution.mdp.legal, target.epsilon)
    return evaluate_policy(solution.mdp, policy, target.max_steps).total


def has_values(snapshot: Snapshot) -> bool:
    """Says whether an agent estimates values at all. One that keeps only chances does not."""
    return snapshot.values is not None or not snapshot.algorithm.scores_are_chances


def errors(side: AgentFrame, true: Truth) -> tuple[Floats, Floats]:
    """Gives episodes, and at each the root mean square error of the states' values against today's truth."""
    values, snapshot, epsilon = true.values[side.sample], side.snapshot, true.solution.epsilon
    counted = ~np.isnan(values)
    if not counted.any() or not has_values(snapshot):
        return np.zeros(0), np.zeros(0)
    now = Belief.of(snapshot.history.episodes, snapshot.q, snapshot.values, snapshot.mdp.legal, side.sample)
    beliefs = [*(belief for belief in side.beliefs if belief.episode < now.episode), now]
    for each in beliefs:
        if each not in true.errors:
            believed = (1 - epsilon) * each.best + epsilon * each.mean
            true.errors[each] = float(np.sqrt(np.square(believed - values)[counted].mean()))
    finished, sizes = np.array([[each.episode, true.errors[each]] for each in beliefs]).T
    if not snapshot.algorithm.plans:
        return finished + 1, sizes  # the episode that was under way
    first = int(len(finished) > 1 and not finished[0])  # a logarithmic axis has no room for 0
    return finished[first:], sizes[first:]


def what_if(sides: Sequence[AgentFrame], give_way: Callable[[float], None]) -> list[Result]:
    """Makes fresh runs with each side's options: a hundred, or as many as there is time for."""
    results = []
    for side in sides:
        world, algorithm, options = side.snapshot.world, side.snapshot.algorithm, cast(dict[str, Any], side.given)
        trial = train(world, algorithm, progress=give_way, **options)
        cost = 1 + options.get("planning", 0) + 500 * bool(algorithm.source)
        runs = min(int(WHAT_IF_UPDATES / len(sides) / (trial.steps * cost + side.snapshot.q.size * 20)), WHAT_IF_RUNS)
        few = runs <= 1 or side.snapshot.algorithm.plans
        results.append(trial if few else train(world, algorithm, runs=runs, progress=give_way, **options))
    return results


class Needed(NamedTuple):
    """These are the episodes that a fresh agent takes. Each is None if it is more than `limit`."""

    title: str
    to_goal: int | None
    to_best: int | None
    limit: int


def episodes_needed(side: AgentFrame) -> Needed:
    """Counts a fresh agent's episodes, judged as the player's are. Q-learning stands in for a planner."""
    world, algorithm = side.snapshot.world, side.snapshot.algorithm
    run = Run(world, ALGORITHMS["q-learning"] if algorithm.plans else algorithm, side.given)
    run.compile()
    visits, to_goal, to_best = run.setup.state.visits, None, None
    budget, most = 3_000_000 // (1 + int(side.given.get("planning", 0))), min(EXACT, 100_000_000 // visits.size)
    while run.steps < budget and run.episodes < most and not to_best:
        episode, faultless = run.episodes, True
        while run.steps < budget and run.episodes == episode:  # once for each map that the episode meets
            phase, mdp = world.phase_at(run.steps), run.mdp
            losing = optimal_solution(world, world.gamma, phase).state_loss > 0
            before = visits[losing].sum()
            run.advance(min((*world.changes_at, budget)[phase], budget) - run.steps, episodes=1)
            faultless &= visits[losing].sum() == before
        if run.episodes > episode and is_success(mdp, run.recent.trail[-1].event):
            to_goal, to_best = to_goal or run.episodes, run.episodes if faultless else None
    return Needed(run.algorithm.title, to_goal, to_best, run.episodes)
