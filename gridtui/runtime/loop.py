"""The one loop that drives every algorithm, in the app and in experiments, compiled or not."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import NO_ACTION, RuleContext, Step, Update
from gridtui.agents.policies import epsilon_greedy
from gridtui.agents.support.backup import is_current, look_ahead, score
from gridtui.compiling import jitable
from gridtui.world.mdp import FELL, LOST, MDP, WON, Floats, Ints, Maps, map_at
from gridtui.world.sampling import Rng, draw_start, sample_step, seed_rng

FOREVER = 2**62
FADED = 1e-200
"""A rate that decays below this becomes 0. Left alone, it would stick among the subnormal numbers, which are slow."""

COUNTERS = np.dtype(
    [
        ("steps", np.int64),
        ("episodes", np.int64),  # finished ones
        ("time", np.float64),  # steps in this episode; for a planner, their expected number
        ("earned", np.float64),  # in this episode
        ("banked", np.float64),  # in all finished ones
        ("alpha", np.float64),  # as decayed so far
        ("epsilon", np.float64),
        ("wins", np.int64),
        ("falls", np.int64),  # off a cliff or into a hole
        ("phase", np.int64),  # which map is in force
        ("action", np.int64),  # already chosen for the next step, or NO_ACTION
        ("state", np.uint32),
        ("explored", np.bool_),
    ],
    align=True,
)


class RunState(NamedTuple):
    """Everything that changes while an agent learns."""

    q: Floats
    visits: Ints
    rng: Rng
    """The agent's luck."""
    env_rng: Rng
    """The world's luck."""
    counters: NDArray[Any]
    memory: Any


class Task(NamedTuple):
    """Everything that stays as it is."""

    maps: Maps
    changes_at: Ints
    """By map: the step at which it gives way."""
    gamma: float
    max_steps: int
    alpha_decay: float
    epsilon_decay: float


class Until(NamedTuple):
    """The loop stops at whichever of these comes first."""

    steps: int
    episodes: int
    events: int = 0
    """A bit for each event to stop after."""
    cell: int = -1


class Log(NamedTuple):
    episodes: Floats
    """The return of each finished episode, and its steps."""
    first: int
    """The episode that goes at index 0."""


Rule = Callable[..., Update]
Driver = Callable[..., tuple[Step, Update, bool]]


@jitable
def begin(task: Task, learner: RunState, seed: int, run: int) -> None:
    """Make a fresh learner the `run`-th of a seed."""
    seed_rng(learner.rng, seed, 2 * run)
    seed_rng(learner.env_rng, seed, 2 * run + 1)
    new_episode(task, learner)


@jitable
def new_episode(task: Task, learner: RunState) -> None:
    counters = learner.counters[0]
    counters["state"] = draw_start(map_at(task.maps, counters["phase"]), learner.env_rng)
    counters["action"], counters["time"], counters["earned"] = NO_ACTION, 0, 0.0


@jitable
def rule_context(task: Task, learner: RunState, epsilon: float) -> RuleContext[Any]:
    counters = learner.counters[0]
    mdp, settings = task.maps.stacked, (counters["alpha"], epsilon, task.gamma)
    legal = mdp.legal[counters["phase"]]
    return RuleContext(learner.q, *settings, learner.memory, learner.rng, mdp.actions, legal, mdp.restricted)


@jitable
def _assert_widths(mdp: MDP, learner: RunState) -> None:
    """These always hold. Once told so, the compiler can find a row of a table without multiplying."""
    actions, moves = len(mdp.actions), len(mdp.moves)
    assert learner.q.shape[1] == actions and learner.visits.shape[1] == actions
    assert mdp.thresholds.shape[1] == actions and mdp.thresholds.shape[2] == moves
    assert mdp.next_state.shape[1] == moves and mdp.reward.shape[1] == moves and mdp.event.shape[1] == moves


@jitable
def act(learn: Rule, on_policy: bool, task: Task, learner: RunState, until: Until) -> tuple[Step, Update, bool]:
    """Act and learn, to the end of the episode at most. Gives the last step, its update, and whether to pause."""
    counters = learner.counters[0]
    mdp, agent = map_at(task.maps, counters["phase"]), rule_context(task, learner, counters["epsilon"])
    state, action, explored = int(counters["state"]), int(counters["action"]), bool(counters["explored"])
    time, earned, falls = int(counters["time"]), counters["earned"], counters["falls"]
    last_time = min(time + until.steps - counters["steps"], task.max_steps) - 1
    _assert_widths(mdp, learner)
    while True:
        if not on_policy or action < 0:
            action, explored = epsilon_greedy(agent, state)
        move, reward, next_state, event = sample_step(mdp, state, action, learner.env_rng)
        terminated = event >= LOST
        truncated = time + 1 >= task.max_steps and not terminated
        next_action, will_explore = NO_ACTION, False
        if on_policy and not terminated:
            next_action, will_explore = epsilon_greedy(agent, next_state)

        step = Step(state, action, reward, next_state, next_action, terminated, truncated, time, explored, move, event)
        update = learn(agent, step)

        learner.visits[state, action] += 1
        earned += reward
        falls += event == FELL  # not on the clock, where the write would slow each step by a tenth
        pause = bool(until.events >> event & 1) or int(mdp.entered[state, move]) == until.cell
        if terminated or pause or time >= last_time:
            counters["steps"] += time + 1 - int(counters["time"])
            counters["state"], counters["action"], counters["explored"] = next_state, next_action, will_explore
            counters["time"], counters["earned"], counters["falls"] = time + 1, earned, falls
            return step, update, pause
        state, action, explored, time = next_state, next_action, will_explore, time + 1


@jitable
def sweep_once(sweep: Rule, on_policy: bool, task: Task, learner: RunState, until: Until) -> tuple[Step, Update, bool]:
    """A planner's step, which is also its episode: one sweep, scored by the greedy policy."""
    counters = learner.counters[0]
    mdp, agent = map_at(task.maps, counters["phase"]), rule_context(task, learner, 0.0)
    if not is_current(agent, counters["phase"]):
        look_ahead(agent, mdp, agent.memory.sweeping)
    update = sweep(agent, mdp)
    counters["earned"], counters["time"] = score(agent, mdp, counters["phase"], task.max_steps, learner.env_rng)
    counters["steps"] += 1
    state = int(counters["state"])
    return Step(state, NO_ACTION, counters["earned"], state, NO_ACTION, False, True, 0, False, 0, 0), update, False


@jitable
def _decayed(rate: float, factor: float) -> float:
    return 0.0 if rate * factor < FADED else rate * factor


@jitable
def advance(
    drive: Driver, rule: Rule, on_policy: bool, task: Task, learner: RunState, until: Until, log: Log
) -> tuple[Step, Update, bool]:
    """Take one step or more. `drive` is `act` or `sweep_once`."""
    counters = learner.counters[0]
    while True:
        change = task.changes_at[counters["phase"]]
        leg = Until(min(until.steps, change), until.episodes, until.events, until.cell)
        step, update, pause = drive(rule, on_policy, task, learner, leg)
        if counters["steps"] >= change:
            counters["phase"] += 1
            if (
                counters["action"] >= 0
                and not task.maps.stacked.legal[counters["phase"], counters["state"], counters["action"]]
            ):
                counters["action"] = NO_ACTION
        if step.terminated or step.truncated:
            log.episodes[0, counters["episodes"] - log.first] = counters["earned"]
            log.episodes[1, counters["episodes"] - log.first] = counters["time"]
            counters["episodes"] += 1
            counters["banked"] += counters["earned"]
            counters["wins"] += step.event == WON
            counters["falls"] += step.event == LOST
            counters["alpha"] = _decayed(counters["alpha"], task.alpha_decay)
            counters["epsilon"] = _decayed(counters["epsilon"], task.epsilon_decay)
            new_episode(task, learner)
        if pause or counters["steps"] >= until.steps or counters["episodes"] >= until.episodes:
            return step, update, pause
