"""Trying a level out, with the optimal policy or with many seeded learners, so that luck decides nothing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.errors import InputError
from gridtui.experiments.batch import Batch, Plan, Signals, run_batch
from gridtui.lessons.lesson import MAX_EPISODES
from gridtui.options import EPISODES
from gridtui.planning.evaluation import evaluate_policies
from gridtui.planning.solution import Solution, solve
from gridtui.runtime.run import Run
from gridtui.runtime.setup import set_up
from gridtui.world.build import build
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, LOST, WON, Bools, Floats, best_actions, read_only
from gridtui.world.world import World

MAX_STATES = 10_000


class Abandoned(Exception):
    """This is raised in place of a trial that was told to stop."""


class Learners(NamedTuple):
    """These are the runs of a trial: what they are, and the mean of the figure that is charted, in each episode."""

    algorithm: Algorithm
    options: Options
    curve: Floats


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial is the policies that a level led to, one for each run, with each measure by run."""

    world: World
    phase: int
    policies: Bools
    figures: dict[str, Floats]
    source: Solution | Learners | None = None

    def chance_of(self, char: str) -> Floats:
        """Gives each policy's exact chance of entering a tile within the step limit, with its ties shared."""
        mdp, level = self.world.maps[self.phase], self.world.level
        cells = np.array([tile.char == char for tile in level.used])[level.grounds[self.phase].ravel()]
        enters = cells[mdp.entered] & (mdp.event != BUMPED)
        event = np.where(enters, WON, np.where(mdp.event == WON, LOST, mdp.event)).astype(np.uint8)
        stats = evaluate_policies(read_only(*mdp._replace(event=event)), self.policies, self.world.max_steps)
        return np.array(stats["wins"])


def world_of(level: Level) -> World:
    """Builds a lesson's world, or raises `InputError` if it is too big for a verdict to come at once."""
    if len((world := build(level)).space) > MAX_STATES:
        raise InputError(f"A lesson is past the limit of {MAX_STATES:,} states. Remove an item, a box or a guard.")
    return world


def first_run(level: Level, agent: str) -> Run:
    """Starts a run. Its seed is fixed, so a lesson is the same for everyone."""
    return Run(world_of(level), ALGORITHMS[agent], {})


def try_solver(level: Level) -> Trial:
    """Solves a level. If it has no optimal policy, the trial has no figures."""
    solution = solve(world := world_of(level))
    figures = {}
    if (stats := solution.stats) and solution.start_value is not None:
        figures = {"return": stats.total, "steps": stats.steps, "true": stats.true_total, "value": solution.start_value}
    by_run = {name: np.array([float(figure)]) for name, figure in figures.items()}
    return Trial(world, 0, solution.complete_policy[None], by_run, solution)


def try_learners(level: Level, agent: str, runs: int, measure: str, signals: Signals) -> Trial:
    """Lets an agent learn a level, `runs` times over. The chart is of the measure if that has a curve."""
    setup = set_up(world := world_of(level), ALGORITHMS[agent], {})
    episodes = min(int(level.agent.get("episodes", EPISODES.default)), MAX_EPISODES)
    plan = Plan(episodes, np.zeros(0, np.int64), None, keep_unfinished=False, errors=measure == "error")
    batch = Batch(world, setup.algorithm, setup.options, plan, range(runs), many=True, keep=True, signals=signals)
    if not (done := run_batch(batch)) or done.blocks is None:
        raise Abandoned
    tables, counters = setup.across(setup.scores, done.blocks), setup.across(setup.state.counters, done.blocks)[:, 0]
    mdp = world.maps[phase := world.phase_at(int(done.steps[0]))]
    values, best = best_actions(
        tables.reshape(-1, len(mdp.actions)), np.tile(mdp.legal, (runs, 1)), setup.algorithm.tie
    )
    values = values if setup.values is None else setup.across(setup.values, done.blocks)
    figures = {
        "return": counters["banked"] / episodes,
        "steps": done.steps / episodes,
        "falls": counters["falls"] * 1.0,
        "greedy": done.greedy["total"],
        "true": done.greedy["true_total"],
        "value": values.reshape(runs, -1)[:, mdp.starts].mean(axis=1),
    }
    figures |= {"error": done.finals[:, -1]} if plan.errors else {}
    learners = Learners(setup.algorithm, setup.options, done.by_episode.mean({"steps": 1, "error": -1}.get(measure, 0)))
    return Trial(world, phase, best.reshape(tables.shape), figures, learners)
