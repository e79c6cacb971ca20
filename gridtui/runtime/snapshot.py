"""A run at one moment, copied, for anything that draws it."""

from dataclasses import dataclass

from gridtui.agents.algorithm import Algorithm, Options, Step, Update
from gridtui.planning.route import LazyPolicy, Route, find_route
from gridtui.runtime.history import History
from gridtui.runtime.sweeping import is_scored_exactly
from gridtui.world.level import Level
from gridtui.world.mdp import MDP, Bools, Floats, Ints, best_actions, rows_of
from gridtui.world.world import World


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A snapshot is a run at one moment. Its arrays are its own."""

    world: World
    phase: int
    algorithm: Algorithm
    options: Options
    """With alpha and epsilon as they have decayed."""
    q: Floats
    """The algorithm's scores by state and action, which for most are Q-values."""
    initial_q: float
    visits: Ints
    values: Floats | None
    """By state, if the algorithm has values other than the best Q."""
    glow: tuple[Ints, Floats] | None
    state: int
    """Where the next step will be taken from."""
    trail: tuple[Step, ...]
    """The latest steps, oldest first."""
    update: Update | None
    history: History
    steps: int
    time: int
    earned: float
    """In this episode or, until the next has begun, the one that just finished."""
    wins: int
    falls: int
    scored: bool
    """False while a planner's sweeps wait for their scores."""

    @property
    def level(self) -> Level:
        return self.world.level

    @property
    def mdp(self) -> MDP:
        return self.world.maps[self.phase]

    @property
    def step(self) -> Step | None:
        return self.trail[-1] if self.trail else None

    @property
    def between_episodes(self) -> bool:
        return self.step is not None and self.step.is_last

    @property
    def episode(self) -> int:
        """The one on show, counted from 1."""
        return self.history.episodes + (not self.between_episodes)

    @property
    def is_sampled(self) -> bool:
        """Whether a planner's score is that of one episode, and not the exact expectation."""
        return self.algorithm.plans and not is_scored_exactly(self.mdp, int(self.options["max_steps"]))

    def greedy(self, states: Ints | slice = slice(None)) -> tuple[Floats, Bools]:
        """Gives each state's best score, and the actions that have it."""
        return best_actions(rows_of(self.q, states), rows_of(self.mdp.legal, states), self.algorithm.tie)

    def chances(self, states: Ints | slice) -> Floats:
        """Gives the chance that the agent takes each action in those states."""
        policy = self.algorithm.policy.chosen(self.options)
        bonuses = policy.bonuses(self.visits[states], self.options) if policy.bonuses else 0.0
        return policy.chances(self.q[states] + bonuses, self.mdp.legal[states], self.options)

    def known(self, states: Ints | slice | int = slice(None)) -> Bools:
        """Says whether each action's value rests on anything. Planning can change a value that was never tried."""
        swept = self.algorithm.plans and self.steps > 0
        known: Bools = (rows_of(self.visits, states) > 0) | (rows_of(self.q, states) != self.initial_q)
        return known | (swept or self.algorithm.scores_are_chances or self.algorithm.optimistic)

    def greedy_route(self) -> Route:
        """Gives the greedy policy's route from the first start, as far as the agent knows anything."""
        policy = LazyPolicy(self.q.shape, lambda rows: self.greedy(rows)[1] & self.known(rows).any(axis=1)[:, None])
        return find_route(self.mdp, policy, int(self.mdp.starts[0]))
