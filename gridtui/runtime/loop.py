"""The one loop that drives every algorithm, in the app and in experiments, compiled or not."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import NO_ACTION, Agent, Step, Update
from gridtui.agents.policies import epsilon_greedy
from gridtui.agents.support.backup import is_current, look_ahead, score
from gridtui.compiling import jitable
from gridtui.world.mdp import FELL, LOST, MDP, WON, Floats, Ints, Maps, map_at
from gridtui.world.sampling import Stream, draw_start, seed_stream, take

FOREVER = 2**62
FADED = 1e-200
"""A rate that decays below this becomes 0. Left alone, it would stick among the subnormal numbers, which are slow."""

CLOCK = np.dtype(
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


class Learner(NamedTuple):
    """Everything that changes while an agent learns."""

    q: Floats
    visits: Ints
    rng: Stream
    """The agent's luck."""
    dice: Stream
    """The world's luck."""
    clock: NDArray[Any]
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
def begin(task: Task, learner: Learner, seed: int, run: int) -> None:
    """Make a fresh learner the `run`-th of a seed."""
    seed_stream(learner.rng, seed, 2 * run)
    seed_stream(learner.dice, seed, 2 * run + 1)
    new_episode(task, learner)


@jitable
def new_episode(task: Task, learner: Learner) -> None:
    clock = learner.clock[0]
    clock["state"] = draw_start(map_at(task.maps, clock["phase"]), learner.dice)
    clock["action"], clock["time"], clock["earned"] = NO_ACTION, 0, 0.0


@jitable
def as_agent(task: Task, learner: Learner, epsilon: float) -> Agent[Any]:
    clock = learner.clock[0]
    mdp, settings = task.maps.stacked, (clock["alpha"], epsilon, task.gamma)
    legal = mdp.legal[clock["phase"]]
    return Agent(learner.q, *settings, learner.memory, learner.rng, mdp.actions, legal, mdp.restricted)


@jitable
def _assert_widths(mdp: MDP, learner: Learner) -> None:
    """These always hold. Once told so, the compiler can find a row of a table without multiplying."""
    actions, moves = len(mdp.actions), len(mdp.moves)
    assert learner.q.shape[1] == actions and learner.visits.shape[1] == actions
    assert mdp.tickets.shape[1] == actions and mdp.tickets.shape[2] == moves
    assert mdp.next_state.shape[1] == moves and mdp.reward.shape[1] == moves and mdp.event.shape[1] == moves


@jitable
def act(learn: Rule, on_policy: bool, task: Task, learner: Learner, until: Until) -> tuple[Step, Update, bool]:
    """Act and learn, to the end of the episode at most. Gives the last step, its update, and whether to pause."""
    clock = learner.clock[0]
    mdp, agent = map_at(task.maps, clock["phase"]), as_agent(task, learner, clock["epsilon"])
    state, action, explored = int(clock["state"]), int(clock["action"]), bool(clock["explored"])
    time, earned, falls = int(clock["time"]), clock["earned"], clock["falls"]
    last_time = min(time + until.steps - clock["steps"], task.max_steps) - 1
    _assert_widths(mdp, learner)
    while True:
        if not on_policy or action < 0:
            action, explored = epsilon_greedy(agent, state)
        move, reward, next_state, event = take(mdp, state, action, learner.dice)
        ended = event >= LOST
        cut_off = time + 1 >= task.max_steps and not ended
        next_action, will_explore = NO_ACTION, False
        if on_policy and not ended:
            next_action, will_explore = epsilon_greedy(agent, next_state)

        step = Step(state, action, reward, next_state, next_action, ended, cut_off, time, explored, move, event)
        update = learn(agent, step)

        learner.visits[state, action] += 1
        earned += reward
        falls += event == FELL  # not on the clock, where the write would slow each step by a tenth
        pause = bool(until.events >> event & 1) or int(mdp.entered[state, move]) == until.cell
        if ended or pause or time >= last_time:
            clock["steps"] += time + 1 - int(clock["time"])
            clock["state"], clock["action"], clock["explored"] = next_state, next_action, will_explore
            clock["time"], clock["earned"], clock["falls"] = time + 1, earned, falls
            return step, update, pause
        state, action, explored, time = next_state, next_action, will_explore, time + 1


@jitable
def think(sweep: Rule, on_policy: bool, task: Task, learner: Learner, until: Until) -> tuple[Step, Update, bool]:
    """A planner's step, which is also its episode: one sweep, scored by the greedy policy."""
    clock = learner.clock[0]
    mdp, agent = map_at(task.maps, clock["phase"]), as_agent(task, learner, 0.0)
    if not is_current(agent, clock["phase"]):
        look_ahead(agent, mdp, agent.memory.sweeping)
    update = sweep(agent, mdp)
    clock["earned"], clock["time"] = score(agent, mdp, clock["phase"], task.max_steps, learner.dice)
    clock["steps"] += 1
    state = int(clock["state"])
    return Step(state, NO_ACTION, clock["earned"], state, NO_ACTION, False, True, 0, False, 0, 0), update, False


@jitable
def _decayed(rate: float, factor: float) -> float:
    return 0.0 if rate * factor < FADED else rate * factor


@jitable
def advance(
    drive: Driver, rule: Rule, on_policy: bool, task: Task, learner: Learner, until: Until, log: Log
) -> tuple[Step, Update, bool]:
    """Take one step or more. `drive` is `act` or `think`."""
    clock = learner.clock[0]
    while True:
        change = task.changes_at[clock["phase"]]
        leg = Until(min(until.steps, change), until.episodes, until.events, until.cell)
        step, update, pause = drive(rule, on_policy, task, learner, leg)
        if clock["steps"] >= change:
            clock["phase"] += 1
            if clock["action"] >= 0 and not task.maps.stacked.legal[clock["phase"], clock["state"], clock["action"]]:
                clock["action"] = NO_ACTION
        if step.ended or step.cut_off:
            log.episodes[0, clock["episodes"] - log.first] = clock["earned"]
            log.episodes[1, clock["episodes"] - log.first] = clock["time"]
            clock["episodes"] += 1
            clock["banked"] += clock["earned"]
            clock["wins"] += step.event == WON
            clock["falls"] += step.event == LOST
            clock["alpha"] = _decayed(clock["alpha"], task.alpha_decay)
            clock["epsilon"] = _decayed(clock["epsilon"], task.epsilon_decay)
            new_episode(task, learner)
        if pause or clock["steps"] >= until.steps or clock["episodes"] >= until.episodes:
            return step, update, pause
