"""A batch of runs of one agent: the piece of work that a thread or a process is given."""

import threading
import time
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Options
from gridtui.agents.catalogue import AgentSpec, find_algorithm
from gridtui.agents.policies import best_value
from gridtui.compiling import jitable
from gridtui.experiments.moments import Moments
from gridtui.experiments.result import FINAL
from gridtui.planning.evaluation import STATS, evaluate_policies
from gridtui.runtime.loop import FOREVER, Driver, Log, Rule, RunState, Task, Until, advance, begin, rule_context
from gridtui.runtime.run_state import Block, loop_kernel, make_state, make_task
from gridtui.world.level import Level
from gridtui.world.mdp import Floats, Ints, best_actions, map_at

STABLE_FOR, STABLE_WITHIN = 100, 1e-9
"""Episodes, and a change in a value, which is scaled down on a level whose rewards are all tiny."""
PATIENCE = 0.3
"""Seconds that a tiny job may run uncompiled, in the hope of finishing before Numba could be loaded."""

STOP, OUT_OF_PATIENCE, PROGRESS, BEGUN = range(4)

PER_RUN = np.dtype([(name, "i8") for name in ("steps", "episodes", "marks", "phase", "stable")])


class Plan(NamedTuple):
    """What each run is to do."""

    seed: int
    episodes: int
    marks: Ints
    """For a run of so many steps: the steps at which it is measured, the last being its end. Otherwise empty."""
    until_stable: bool
    must_try: Ints
    """The pairs, as `state * actions + action`, that a stable run has tried."""
    stable_within: float
    keep_unfinished: bool
    """Whether a run that is stopped is handed in as far as it got."""


class _Work(NamedTuple):
    block: Block
    fresh: Block
    first: Block
    logs: Floats
    """By run: the return of each episode, and its steps."""
    first_episode: int
    tables: Floats
    per_run: NDArray[Any]
    marked: Floats
    """By run: the reward so far at each mark, and the value at the start."""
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
    resume: Block | None = None
    tiny: bool = False
    signals: Ints = field(default_factory=lambda: np.zeros(4, np.int64))
    """Shared with whoever waits, if that is a thread: STOP goes in, PROGRESS in episodes or steps comes out."""


@dataclass(frozen=True)
class BatchResult:
    by_episode: Moments
    by_step: Moments
    per_run: NDArray[Any]
    finals: Floats
    """By run: the mean return and the mean steps of its last episodes."""
    greedy: NDArray[Any]
    first: tuple[Block, Floats] | None
    """Run 0 as it finished, and the return and length of each of its episodes, if the batch had it."""
    learning: tuple[float, float]
    """When it began and ended."""


def run_batch(batch: Batch) -> BatchResult | None:
    """Gives the runs that finished, which is all of them unless it was stopped. Gives None if none did."""
    algorithm, plan = find_algorithm(batch.agent), batch.plan
    task = make_task(batch.level, batch.options)
    learner, block = make_state(task, algorithm, batch.options)
    if batch.resume is not None:
        block[:] = batch.resume
    kernel = loop_kernel(_learn_all, algorithm, task)
    hopeful = batch.tiny and not kernel.is_compiled
    cost = 1 + int(batch.options.get("planning", 0)) + (10**6 if algorithm.kind == "planner" else 0)
    work = _Work(
        block=block,
        fresh=block.copy(),
        first=np.empty_like(block[: 0 if batch.runs.start else None]),
        logs=np.empty((len(batch.runs), 2, plan.episodes)),
        first_episode=int(learner.counters[0]["episodes"]),
        tables=np.empty((len(batch.runs), *learner.q.shape)),
        per_run=np.zeros(len(batch.runs), PER_RUN),
        marked=np.zeros((len(batch.runs), 2, len(plan.marks))),
        signals=batch.signals,
        first_run=batch.runs.start,
        stride=max((200 if hopeful else 20_000) // cost, 1),
        resumed=batch.resume is not None,
    )
    timer = threading.Timer(PATIENCE, batch.signals.put, (OUT_OF_PATIENCE, 1))
    if hopeful:
        timer.start()
    else:
        kernel.compile(task, learner, plan, work)
    began, batch.signals[BEGUN] = time.time(), 1
    with algorithm.running(learner.q):
        finished = kernel(task, learner, plan, work)
    learning = began, time.time()
    if hopeful:
        timer.cancel()
        timer.join()
        batch.signals[OUT_OF_PATIENCE] = 0
        if finished < len(batch.runs) and not batch.signals[STOP]:
            batch.signals[[PROGRESS, BEGUN]] = 0
            return run_batch(replace(batch, tiny=False))
    if not finished:
        return None

    per_run, greedy = work.per_run[:finished], np.zeros(finished, STATS)
    for phase in np.unique(per_run["phase"]).tolist():
        mdp, here = map_at(task.maps, phase), np.flatnonzero(per_run["phase"] == phase)
        tables, legal = work.tables[here].reshape(-1, len(mdp.actions)), np.tile(mdp.legal, (len(here), 1))
        policies = best_actions(tables, legal, algorithm.tie)[1].reshape(len(here), *mdp.legal.shape)
        greedy[here] = evaluate_policies(mdp, policies, task.max_steps)
    lengths = per_run["episodes"]
    finals = final_means(work.logs[:finished], lengths)
    # A lone run's log may be very long, so it is shared and not copied.
    logs = work.logs if len(batch.runs) == 1 and lengths[0] == plan.episodes else work.logs[:1, :, : lengths[0]].copy()
    by_episode = Moments.of(work.logs[:finished, :, : lengths.min()] if finished > 1 else logs)
    by_step = Moments.of(work.marked[:finished, :, : per_run["marks"].min()])
    return BatchResult(
        by_episode, by_step, per_run, finals, greedy, (work.first, logs[0]) if len(work.first) else None, learning
    )


def final_means(logs: Floats, lengths: Ints) -> Floats:
    """By run: the mean return and the mean steps of its last episodes, or NaN if it finished none."""
    finals = np.full((len(logs), 2), np.nan)
    for length in np.unique(lengths[lengths > 0]).tolist():
        finals[lengths == length] = logs[lengths == length, :, max(length - FINAL, 0) : length].mean(axis=2)
    return finals


@jitable
def _copy(source: Floats | Block, target: Floats | Block) -> None:
    for index in range(target.size):
        target.flat[index] = source.flat[index]


@jitable
def _learn_all(
    drive: Driver, rule: Rule, on_policy: bool, task: Task, learner: RunState, plan: Plan, work: _Work
) -> int:
    counters = learner.counters[0]
    for index in range(len(work.per_run)):
        _copy(work.fresh, work.block)
        if not work.resumed:
            begin(task, learner, plan.seed, work.first_run + index)
        began, mark, tried, quiet = counters["steps"], 0, 0, -1
        log, last_episode = Log(work.logs[index], work.first_episode), work.first_episode + plan.episodes
        while counters["episodes"] < last_episode and quiet < STABLE_FOR:
            next_mark = began + plan.marks[mark] if len(plan.marks) else FOREVER
            steps, episodes = counters["steps"], counters["episodes"]
            until = Until(
                min(next_mark, steps + work.stride), episodes + 1 if plan.until_stable else last_episode, 0, -1
            )
            advance(drive, rule, on_policy, task, learner, until, log)
            work.signals[PROGRESS] += counters["steps"] - steps if len(plan.marks) else counters["episodes"] - episodes
            if work.signals[OUT_OF_PATIENCE] or (work.signals[STOP] and not plan.keep_unfinished):
                return index
            if counters["steps"] == next_mark:
                work.marked[index, 0, mark] = counters["banked"] + counters["earned"]
                work.marked[index, 1, mark] = _start_value(task, learner)
                mark += 1
                if mark == len(plan.marks):
                    break
            if work.signals[STOP] and plan.keep_unfinished:
                break
            if plan.until_stable and counters["episodes"] > episodes and counters["phase"] == len(task.changes_at) - 1:
                while tried < len(plan.must_try) and learner.visits.flat[plan.must_try[tried]]:
                    tried += 1
                if tried == len(plan.must_try):
                    still = quiet >= 0 and _is_near(learner.q, work.tables[index], plan.stable_within)
                    quiet = quiet + 1 if still else 0
                    if quiet == 0:
                        _copy(learner.q, work.tables[index])
        record = work.per_run[index]
        record["steps"], record["episodes"] = counters["steps"] - began, counters["episodes"] - log.first
        record["marks"], record["phase"], record["stable"] = mark, counters["phase"], quiet >= STABLE_FOR
        _copy(learner.q, work.tables[index])
        if work.first_run + index == 0:
            _copy(work.block, work.first)
    return len(work.per_run)


@jitable
def _start_value(task: Task, learner: RunState) -> float:
    total, starts = 0.0, map_at(task.maps, learner.counters[0]["phase"]).starts
    for start in starts:
        total += best_value(rule_context(task, learner, 0.0), learner.q, int(start))
    return total / len(starts)


@jitable
def _is_near(q: Floats, reference: Floats, within: float) -> bool:
    for index in range(q.size):  # noqa: SIM110 - a generator would not compile
        if not abs(q.flat[index] - reference.flat[index]) <= within:
            return False
    return True
