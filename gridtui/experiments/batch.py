"""A batch of runs of one agent: the piece of work that a thread or a process is given."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.errors import InputError
from gridtui.experiments import watchers
from gridtui.experiments.moments import Moments
from gridtui.experiments.result import FINAL
from gridtui.experiments.truth import limit_of
from gridtui.planning.evaluation import STATS, evaluate_policies
from gridtui.runtime.loop import FOREVER, Until, measures, unwatched
from gridtui.runtime.run_state import Block
from gridtui.runtime.setup import Setup, set_up
from gridtui.runtime.soundness import is_plausible, step_size
from gridtui.world.mdp import Bools, Floats, Ints, best_actions
from gridtui.world.world import World

SLICE = 0.05
"""Seconds of learning, roughly, between looks at the signals."""


class Plan(NamedTuple):
    """A plan says what each run is to do."""

    episodes: int
    marks: Ints
    """For a run of so many steps: the steps at which it is measured, the last being its end. Otherwise empty."""
    must_try: Ints | None
    """For a run that stops when it is stable: the pairs that it must have tried by then."""
    keep_unfinished: bool
    """Whether a run that is stopped is handed in as far as it got."""
    errors: bool = False
    """Whether the error of its values is measured after each episode."""


@dataclass
class Signals:
    """A batch shares these signals with whoever waits for it, if that is a thread."""

    stop: bool = False
    begun: bool = False
    progress: int = 0
    """In episodes or, if the runs are of so many steps, in steps."""


@dataclass(frozen=True)
class Batch:
    """A batch is some runs of one algorithm with one set of options."""

    world: World
    algorithm: Algorithm
    options: Options
    plan: Plan
    runs: range
    resume: Block | None = None
    tiny: bool = False
    """Whether the whole job may well be over before compiled code could be loaded."""
    many: bool = False
    """Whether the whole job has so many runs that evaluating their policies needs compiled code too."""
    keep: bool = False
    """Whether every run is handed in as it finished, and not only the first."""
    signals: Signals = field(default_factory=Signals)


@dataclass(frozen=True)
class BatchResult:
    """This is what a batch's runs came to. The arrays are by run."""

    by_episode: Moments
    by_step: Moments
    steps: Ints
    episodes: Ints
    stable: Bools
    finals: Floats
    """The mean of each measure over its last episodes."""
    greedy: NDArray[Any]
    first: tuple[Block, Floats] | None
    """Run 0 as it finished, and the return and length of each of its episodes, if the batch had it."""
    learning: tuple[float, float]
    """When it began and ended."""
    blocks: Block | None


def run_batch(batch: Batch) -> BatchResult | None:
    """Make a batch's runs. Gives None if it was stopped before it had anything to hand in."""
    setup, plan, runs = set_up(batch.world, batch.algorithm, batch.options), batch.plan, len(batch.runs)
    blocks = np.tile(setup.block, (runs, 1)) if runs > 1 else setup.block[None]
    if batch.resume is None:
        setup.begin(blocks, batch.runs.start)
    else:
        blocks[:] = batch.resume
    counters = setup.across(setup.state.counters, blocks)[:, 0]
    first_step, first_episode = int(counters["steps"][0]), int(counters["episodes"][0])
    usual = measures(batch.world.maps[0])
    logs = np.empty((runs, usual + plan.errors, plan.episodes))
    marks = first_step + plan.marks, np.zeros(runs, np.int64), np.zeros((runs, 2, len(plan.marks)))
    calm = np.full(runs, np.array((first_episode, 0, -1), watchers.CALM))
    watch, probe_at = _watcher(setup, plan, marks, calm, logs, first_episode)

    kernel = setup.kernel(watch)
    began, steps, stride, slices = time.time(), first_step, 0, 0
    while (counters["steps"] == steps).any():  # a run that has finished falls behind
        if not kernel.is_compiled and (not batch.tiny or kernel.is_worth_compiling):
            batch.signals.begun = steps > first_step
            waited = time.time()
            kernel.compile(*setup.example(probe_at(steps)))
            began, stride = began + time.time() - waited, 0
        if batch.signals.stop:
            if plan.keep_unfinished and steps > first_step:
                break
            return None
        stride, sliced, batch.signals.begun = stride or _first_stride(setup, kernel.is_compiled), time.time(), True
        until = Until(
            min(steps + stride, *(step for step in (*batch.world.changes_at, FOREVER) if step > steps)),
            first_episode + plan.episodes,
        )
        setup.advance(blocks, logs, first_episode, until, watch, probe_at(steps))
        steps, stride = until.steps, max(min(int(stride * SLICE / max(time.time() - sliced, 1e-6)), 8 * stride), 1)
        done = counters["steps"] - first_step if len(plan.marks) else counters["episodes"] - first_episode
        batch.signals.progress, slices = int(done.sum()), slices + 1
        if slices.bit_count() == 1:  # ever more rarely, since a look at a large table takes as long as a slice
            _check_bounded(setup, blocks)
    learning, lengths = (began, time.time()), counters["episodes"] - first_episode

    _check_bounded(setup, blocks)
    greedy, finals = _evaluate_greedy(setup, blocks, batch.many), final_means(logs, lengths)
    # A lone run's log may be very long, so it is shared and not copied.
    first_log = logs if runs == 1 and lengths[0] == plan.episodes else logs[:1, :, : lengths[0]].copy()
    return BatchResult(
        by_episode=Moments.of(logs[:, :, : lengths.min()] if runs > 1 else first_log),
        by_step=Moments.of(marks[2][:, :, : marks[1].min()]),
        steps=counters["steps"] - first_step,
        episodes=lengths,
        stable=calm["quiet"] >= watchers.STABLE_FOR,
        finals=finals,
        greedy=greedy,
        first=None if batch.runs.start else (blocks[0], first_log[0, :usual]),
        learning=learning,
        blocks=blocks if batch.keep else None,
    )


def final_means(logs: Floats, lengths: Ints) -> Floats:
    """Gives each run's mean of each measure over its last episodes, or NaN if it finished none."""
    finals = np.full(logs.shape[:2], np.nan)
    for length in set(lengths.tolist()) - {0}:
        finals[lengths == length] = logs[lengths == length, :, max(length - FINAL, 0) : length].mean(axis=2)
    return finals


def _check_bounded(setup: Setup, blocks: Block) -> None:
    """Raises `InputError` if any run has a value that no sum of rewards could come to."""
    tables = (setup.across(table, blocks) for table in (setup.scores, setup.values) if table is not None)
    if not all(is_plausible(np.array([table.min(), table.max()])) for table in tables):
        rate = step_size(setup)
        raise InputError(f"{setup.algorithm.title}'s values grew without bound. Use a smaller {rate} or gamma.")


def _first_stride(setup: Setup, compiled: bool) -> int:
    """Steps for each run that take no more than a slice, even for a slow algorithm. Later strides are timed."""
    slow = setup.algorithm.plans or setup.algorithm.source or not compiled
    return 1 if slow else max(100_000 // (1 + int(setup.options.get("planning", 0))), 1)


def _watcher(
    setup: Setup, plan: Plan, marks: tuple[Ints, Ints, Floats], calm: NDArray[Any], logs: Floats, first_episode: int
) -> tuple[Callable[..., Until], Callable[[int], Any]]:
    """Gives what the loop is to call between episodes, and a function that gives its probe at a step."""
    world, scores = setup.world, setup.scores
    # Chances say nothing of what a state is worth.
    no_values = np.full(len(scores) * setup.algorithm.scores_are_chances, np.nan)
    values = no_values if setup.values is None else setup.values

    def errors_at(steps: int) -> watchers.Errors:
        states, true, epsilon = limit_of(world, setup.algorithm, setup.options, phase := world.phase_at(steps))
        return watchers.Errors(
            states, true, watchers.Beliefs(values, scores, epsilon), world.maps[phase], first_episode, logs
        )

    def marks_at(steps: int) -> watchers.Marks:
        phase = world.phase_at(steps)
        mdps = world.maps[phase], world.maps[min(phase + 1, len(world.maps) - 1)]
        beliefs = watchers.Beliefs(values if setup.algorithm.scores_are_chances else values[:0], scores, 0.0)
        return watchers.Marks(*marks, beliefs, *mdps, (*world.changes_at, FOREVER)[phase])

    if plan.errors:
        return watchers.to_errors, errors_at
    if plan.must_try is None:
        return (watchers.to_marks, marks_at) if len(plan.marks) else (unwatched, lambda steps: ())
    limits = plan.must_try, watchers.STABLE_WITHIN * world.reward_scale, (0, *world.changes_at)[-1]
    learned = values if setup.algorithm.predicts else scores.reshape(-1)
    tables = np.empty((len(calm), learned.size)), learned, setup.state.visits.reshape(-1)
    stability = watchers.Stability(*limits, calm, *tables)
    return watchers.until_stable, lambda steps: stability


def _evaluate_greedy(setup: Setup, blocks: Block, many: bool) -> NDArray[Any]:
    """Gives the `STATS` of each run's greedy policy, on the map that it finished on."""
    world, tables, greedy = setup.world, setup.across(setup.scores, blocks), np.zeros(len(blocks), STATS)
    phases = np.searchsorted(world.changes_at, setup.across(setup.state.counters, blocks)["steps"][:, 0], "right")
    for phase in set(phases.tolist()):
        mdp, here = world.maps[phase], np.flatnonzero(phases == phase)
        scores, legal = tables[here].reshape(-1, len(mdp.actions)), np.tile(mdp.legal, (len(here), 1))
        policies = best_actions(scores, legal, setup.algorithm.tie)[1].reshape(len(here), *mdp.legal.shape)
        greedy[here] = evaluate_policies(mdp, policies, int(setup.options["max_steps"]), many=many)
    return greedy
