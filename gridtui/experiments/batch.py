"""A batch of runs of one agent: the piece of work that a thread or a process is given."""

import threading
import time
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.base import Options
from gridtui.agents.catalogue import AgentSpec, find_algorithm
from gridtui.agents.learner import Block, loop_kernel, make_learner, make_task
from gridtui.agents.loop import FOREVER, Driver, Learner, Log, Rule, Task, Until, advance, as_agent, begin
from gridtui.agents.policy import best_value
from gridtui.compiling import jitable
from gridtui.experiments.result import FINAL
from gridtui.planning.follow import greedy_returns
from gridtui.world.level import Level
from gridtui.world.mdp import Floats, Ints

STABLE_FOR, STABLE_WITHIN = 100, 1e-9
PATIENCE = 0.3
"""Seconds that a tiny job may run uncompiled, in the hope of finishing before Numba could be loaded."""

STOP, OUT_OF_PATIENCE, PROGRESS = range(3)

PER_RUN = np.dtype([("final", "f8"), ("steps", "i8"), ("episodes", "i8"), ("phase", "i8"), ("stable", "i8")])


class Plan(NamedTuple):
    """What each run is to do."""

    seed: int
    episodes: int
    marks: Ints
    """For a run of so many steps: the steps at which it is measured, the last being its end. Otherwise empty."""
    until_stable: bool
    must_try: Ints
    """The pairs, as `state * actions + action`, that a stable run has tried."""


class Sums(NamedTuple):
    """Over runs. Each has a row for every episode or mark."""

    by_episode: Floats
    """Runs, return, its square, steps, their square."""
    by_step: Floats
    """Runs, reward so far, its square, value at the start, its square."""


class _Work(NamedTuple):
    block: Block
    fresh: Block
    first: Block
    first_log: Floats
    log: Log
    tables: Floats
    per_run: NDArray[Any]
    marked: Floats
    signals: Ints
    first_run: int
    stride: int
    resumed: bool


@dataclass(frozen=True)
class Batch:
    level: Level
    agent: AgentSpec
    options: Options
    plan: Plan
    runs: range
    signals: Ints
    """Shared with whoever waits, if that is a thread: STOP goes in, PROGRESS in episodes or steps comes out."""
    resume: Block | None = None
    tiny: bool = False


@dataclass(frozen=True)
class Outcome:
    sums: Sums
    per_run: NDArray[Any]
    greedy_return: Floats
    first: tuple[Block, Floats] | None
    """Run 0 as it finished, and the return and length of each of its episodes, if the batch had it."""
    learning: tuple[float, float]
    """When it began and ended."""


def run_batch(batch: Batch) -> Outcome:
    """Gives the runs that finished, which is all of them unless it was stopped."""
    algorithm, plan = find_algorithm(batch.agent), batch.plan
    task = make_task(batch.level, batch.options)
    learner, block = make_learner(task, algorithm, batch.options)
    if batch.resume is not None:
        block[:] = batch.resume
    kernel = loop_kernel(_learn_all, algorithm, task)
    hopeful = batch.tiny and not kernel.is_compiled
    cost = 1 + int(batch.options.get("planning", 0)) + (10**6 if algorithm.kind == "planner" else 0)
    sums = Sums(np.zeros((plan.episodes, 5)), np.zeros((len(plan.marks), 5)))
    work = _Work(
        block=block,
        fresh=block.copy(),
        first=np.empty_like(block[: 0 if batch.runs.start else None]),
        first_log=np.empty((2, plan.episodes)),
        log=Log(np.empty((2, plan.episodes)), int(learner.clock[0]["episodes"])),
        tables=np.empty((len(batch.runs), *learner.q.shape)),
        per_run=np.zeros(len(batch.runs), PER_RUN),
        marked=np.zeros((len(plan.marks), 2)),
        signals=batch.signals,
        first_run=batch.runs.start,
        stride=max((200 if hopeful else 20_000) // cost, 1),
        resumed=batch.resume is not None,
    )
    timer = threading.Timer(PATIENCE, batch.signals.put, (OUT_OF_PATIENCE, 1))
    if hopeful:
        timer.start()
    else:
        kernel.compile(task, learner, plan, work, sums)
    began = time.time()
    with algorithm.running(learner.q):
        finished = kernel(task, learner, plan, work, sums)
    learning = began, time.time()
    if hopeful:
        timer.cancel()
        timer.join()
        batch.signals[OUT_OF_PATIENCE] = 0
        if finished < len(batch.runs) and not batch.signals[STOP]:
            return run_batch(replace(batch, tiny=False))

    per_run, greedy = work.per_run[:finished], np.full(finished, np.nan)
    for phase, mdp in enumerate(task.maps):
        if (here := per_run["phase"] == phase).any():
            tables = work.tables[:finished] if here.all() else work.tables[:finished][here]
            greedy[here] = greedy_returns(mdp, tables, task.max_steps, compile=not hopeful)
    longest = int(per_run["episodes"].max(initial=0))
    first = (work.first, work.first_log[:, : per_run["episodes"][0]]) if finished and len(work.first) else None
    return Outcome(sums._replace(by_episode=sums.by_episode[:longest]), per_run, greedy, first, learning)


@jitable
def _copy(source: Floats | Block, target: Floats | Block) -> None:
    for index in range(target.size):
        target.flat[index] = source.flat[index]


@jitable
def _learn_all(
    drive: Driver, rule: Rule, on_policy: bool, task: Task, learner: Learner, plan: Plan, work: _Work, sums: Sums
) -> int:
    clock = learner.clock[0]
    for index in range(len(work.per_run)):
        _copy(work.fresh, work.block)
        if not work.resumed:
            begin(task, learner, plan.seed, work.first_run + index)
        began, mark, tried, quiet = clock["steps"], 0, 0, -1
        last_episode = work.log.first + plan.episodes
        while clock["episodes"] < last_episode and quiet < STABLE_FOR:
            next_mark = began + plan.marks[mark] if len(plan.marks) else FOREVER
            steps, episodes = clock["steps"], clock["episodes"]
            until = Until(
                min(next_mark, steps + work.stride), episodes + 1 if plan.until_stable else last_episode, 0, -1
            )
            advance(drive, rule, on_policy, task, learner, until, work.log)
            work.signals[PROGRESS] += clock["steps"] - steps if len(plan.marks) else clock["episodes"] - episodes
            if work.signals[STOP] or work.signals[OUT_OF_PATIENCE]:
                return index
            if clock["steps"] == next_mark:
                work.marked[mark, 0], work.marked[mark, 1] = (
                    clock["banked"] + clock["earned"],
                    _start_value(task, learner),
                )
                mark += 1
                if mark == len(plan.marks):
                    break
            if plan.until_stable and clock["episodes"] > episodes and clock["phase"] == len(task.maps) - 1:
                while tried < len(plan.must_try) and learner.visits.flat[plan.must_try[tried]]:
                    tried += 1
                if tried == len(plan.must_try):
                    quiet = quiet + 1 if quiet >= 0 and _is_near(learner.q, work.tables[index]) else 0
                    if quiet == 0:
                        _copy(learner.q, work.tables[index])
        record = work.per_run[index]
        record["steps"], record["episodes"] = clock["steps"] - began, clock["episodes"] - work.log.first
        record["phase"], record["stable"] = clock["phase"], quiet >= STABLE_FOR
        record["final"] = _add_up(work, record["episodes"], sums)
        _copy(learner.q, work.tables[index])
        if work.first_run + index == 0:
            _copy(work.block, work.first)
            for episode in range(record["episodes"]):
                work.first_log[0, episode] = work.log.episodes[0, episode]
                work.first_log[1, episode] = work.log.episodes[1, episode]
    return len(work.per_run)


@jitable
def _start_value(task: Task, learner: Learner) -> float:
    total, starts = 0.0, task.maps[learner.clock[0]["phase"]].starts
    for start in starts:
        total += best_value(as_agent(task, learner, 0.0), learner.q, int(start))
    return total / len(starts)


@jitable
def _is_near(q: Floats, reference: Floats) -> bool:
    for index in range(q.size):  # noqa: SIM110 - a generator would not compile
        if not abs(q.flat[index] - reference.flat[index]) <= STABLE_WITHIN:
            return False
    return True


@jitable
def _add_pair(sums: Floats, row: int, first: float, second: float) -> None:
    sums[row, 0] += 1
    sums[row, 1] += first
    sums[row, 2] += first * first
    sums[row, 3] += second
    sums[row, 4] += second * second


@jitable
def _add_up(work: _Work, episodes: int, sums: Sums) -> float:
    """Add a finished run to the sums. Gives its final return."""
    final = 0.0
    for episode in range(episodes):
        earned = work.log.episodes[0, episode]
        _add_pair(sums.by_episode, episode, earned, work.log.episodes[1, episode])
        final += earned if episode >= episodes - FINAL else 0.0
    for mark in range(len(work.marked)):
        _add_pair(sums.by_step, mark, work.marked[mark, 0], work.marked[mark, 1])
    return final / min(episodes, FINAL) if episodes else np.nan
