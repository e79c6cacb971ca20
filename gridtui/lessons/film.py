"""What a lesson's boards show: one shot at rest, or a film of a trial, worked out beforehand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import Step
from gridtui.draw.chart import Series
from gridtui.draw.scene import Scene, View, learner_scene, map_scene, solution_scene, with_walker
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.trial import Learners, Trial
from gridtui.planning.route import find_route
from gridtui.planning.solution import Solution
from gridtui.runtime.reference import take_step
from gridtui.runtime.run import TRAIL, Run
from gridtui.runtime.snapshot import Snapshot
from gridtui.text import count, number
from gridtui.world.mdp import BUMPED
from gridtui.world.sampling import draw_start, seed_rng
from gridtui.world.world import World

FIRST_STEPS, LONE_EPISODE, GLIMPSES, LAST_STEPS = 12, 400, 24, 40
"""The most shots of the first episode, of that if it is the only one, of the learning, and of the route at the end."""


class Pane(NamedTuple):
    """A pane is one board under its caption."""

    scene: Scene
    caption: str = ""
    title: str = ""


class Shot(NamedTuple):
    """A shot is the boards at one moment, and for how many seconds a film holds them."""

    panes: tuple[Pane, ...]
    seconds: float = 0.0
    curves: tuple[Series, ...] = ()


def shown(lesson: Lesson, world: World, phase: int, state: int, table: Snapshot | Solution | None) -> Scene:
    """Gives the map as it is in a state, with only as much of a table as the lesson shows."""
    views: dict[str, View] = {"q": "q", "values": "value", "visits": "visits", "arrows": "route"}
    view = next((view for name, view in views.items() if name in lesson.shows), None)
    configuration = world.space.configuration(state)
    if not view or not table:
        return map_scene(world, phase, configuration)
    if isinstance(table, Solution):
        scene = solution_scene(table, phase, configuration, "value" if view == "visits" else view)
    else:
        scene = learner_scene(table, view, configuration)
    return replace(scene, arrows="arrows" in lesson.shows)


def tell_progress(steps: int, score: float) -> str:
    """Says how an episode stands."""
    return f"{count(steps, 'step')}, score {number(score)}"


def film_of(lesson: Lesson, trials: Sequence[Trial], runs: Sequence[int], titles: Sequence[str] = ()) -> list[Shot]:
    """Films one run of each trial, side by side: its first steps, its learning, and then the route that it learned."""
    first, learning, last = zip(*(_acts(lesson, *each) for each in zip(trials, runs, strict=True)), strict=True)
    film: list[Shot] = []
    for act, slowest, fastest in (first, 0.35, 0.03), (learning, 0.14, 0.14), (last, 0.25, 0.1):
        length = max(map(len, act))
        for index in range(length):
            # A side that has finished waits for the others.
            panes = [
                own[min(index, len(own) - 1)] if own else _bare(each) for own, each in zip(act, trials, strict=True)
            ]
            titled = tuple(pane._replace(title=title) for pane, title in zip(panes, titles or [""], strict=False))
            glimpse = index if act is learning else GLIMPSES - 1 if act is last else -1
            seconds = max(slowest * 0.93**index, fastest) + 0.5 * (index == length - 1)
            film.append(Shot(titled, seconds, _curves(lesson, trials, titles, glimpse)))
    return film


def _glimpses(episodes: int) -> list[int]:
    """The episodes after which the learning is shown. Most of it happens early."""
    return [round(each) for each in np.geomspace(1, episodes, GLIMPSES).tolist()]


def _curves(lesson: Lesson, trials: Sequence[Trial], titles: Sequence[str], glimpse: int) -> tuple[Series, ...]:
    curves = []
    for index, trial in enumerate(trials if "chart" in lesson.shows else ()):
        if isinstance(learners := trial.source, Learners):
            means = learners.curve
            done, label = _glimpses(len(means))[glimpse] * (glimpse >= 0), titles[index] if titles else ""
            curves.append(Series(label, np.arange(1.0, done + 1), means[:done], index))
    return tuple(curves)


def _acts(lesson: Lesson, trial: Trial, index: int) -> tuple[list[Pane], list[Pane], list[Pane]]:
    if not isinstance(learners := trial.source, Learners):
        return [], [], _walk(lesson, trial, index, learners, "") if trial.figures else [_bare(trial)]
    run, episodes = Run(trial.world, learners.algorithm, learners.options, index), len(learners.curve)
    run.compile()
    first = [] if run.algorithm.plans else _first_episode(lesson, run, LONE_EPISODE if episodes == 1 else FIRST_STEPS)
    if episodes == 1 and run.episodes:
        return first, [], []
    learning = []
    for episode in _glimpses(episodes):
        run.advance(episodes=episode - run.episodes)
        scene = shown(lesson, run.world, run.phase, 0, replace(run.snapshot(), update=None))
        learning.append(Pane(scene, f"after {count(episode, run.algorithm.unit)}"))
    if run.algorithm.predicts:  # it has learned no route
        return first, learning, learning[-1:]
    return first, learning, _walk(lesson, trial, index, replace(run.snapshot(), update=None, glow=None), "route: ")


def _bare(trial: Trial) -> Pane:
    return Pane(map_scene(trial.world))


def _first_episode(lesson: Lesson, run: Run, most: int) -> list[Pane]:
    world, panes = run.world, list[Pane]()
    seen: dict[int, float | None] = {world.space.cell(int(run.counters["state"])): None}
    while not run.episodes and len(panes) < most:
        run.advance(1)
        snapshot = run.snapshot()
        step = snapshot.trail[-1]
        if step.event != BUMPED:
            seen[int(snapshot.mdp.entered[step.state, step.move])] = None
        scene = shown(lesson, world, run.phase, int(step.next_state), snapshot)
        scene = with_walker(scene, world, run.steps, int(step.next_state), snapshot.trail)
        caption = f"episode 1: {tell_progress(snapshot.time, snapshot.earned)}"
        panes.append(Pane(replace(scene, seen=dict(seen) if lesson.fog else None), caption))
    return panes


def _walk(lesson: Lesson, trial: Trial, index: int, table: Snapshot | Solution | None, heading: str) -> list[Pane]:
    """One episode of a run's greedy policy, or of the chances that it learned. What is random has a fixed seed."""
    world, mdp, policy = trial.world, trial.world.maps[trial.phase], trial.policies[index]
    env_rng, ties = np.zeros(1, np.uint64), np.random.default_rng(0)
    steps: list[Step] = []
    route: dict[int, tuple[int, int]] = {}
    panes = []
    chances = table.q if isinstance(table, Snapshot) and table.algorithm.scores_are_chances else None
    varies = chances is not None or mdp.varies or find_route(mdp, policy, int(mdp.starts[0])).outcome == "tie"
    heading = "one try: " if varies else heading
    with np.errstate(over="ignore"):
        seed_rng(env_rng, 0, 0)
        state = int(draw_start(mdp, env_rng))
        while len(steps) < LAST_STEPS and not (steps and steps[-1].is_last):
            if chances is None:
                action = int(ties.choice(np.flatnonzero(policy[state])))
            else:
                action = int(ties.choice(len(mdp.actions), p=chances[state]))
            steps.append(step := take_step(mdp, state, action, len(steps), world.max_steps, env_rng))
            route[world.space.cell(state)] = action, int(mdp.entered[state, step.move])
            state = int(step.next_state)
            clock = (0, *world.changes_at)[trial.phase] + 1  # any step on which that map is in force
            scene = with_walker(shown(lesson, world, trial.phase, state, table), world, clock, state, steps[-TRAIL:])
            caption = tell_progress(len(steps), sum(each.reward for each in steps))
            if len(steps) == LAST_STEPS and not step.is_last:
                caption = f"no end in {LAST_STEPS} steps"
            panes.append(Pane(replace(scene, route=dict(route)) if chances is None else scene, heading + caption))
    return panes
