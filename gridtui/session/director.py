"""The pace of a run that is left alone: slow at first, still for each new event, fast through practice, then a walk.

The director only says when steps are taken, so it cannot change what is learned.
"""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gridtui.options import EPISODES
from gridtui.runtime.loop import FOREVER
from gridtui.runtime.run import Run
from gridtui.session.frame import Topic
from gridtui.session.modes import Mode
from gridtui.session.pace import FOLLOWABLE
from gridtui.world.mdp import BUMPED, FELL, HURT, LOST, WALKED, WON, has_ending

FALLS, GOALS = 1 << FELL | 1 << LOST | 1 << HURT, 1 << WON
"""Sets of events, as `Run.advance` takes them."""
READING = 4
"""Seconds for which a sentence stays, at the least."""
WALK = 4
"""Steps a second."""
RUN_UP = 6
"""The steps that lead to an event, which are shown again slowly if they went by in a blur."""
TABLE_PRACTICE = 20_000
"""Episodes. A world with no map has no route by which to tell that it has been learned."""

# Steps a second, for one second each.
_SEARCH = 5, 8, 12, 20, 50, 100, 300, 1000, 10**4, 10**5, 10**6
_SPREAD = 10, 20, 30, 50, 80, 120, 200
_PRACTICE = 300, 500, 800, 1200, 2000, 3000, 10**4, 3 * 10**4, 10**5
_LAST_PUSH = 10**6, 10**7, 10**8, 10**8
_SWEEPS = 2, 2, 2, 3, 3, 5, 5, 10, 10, 20, 20, 50, 50, 100, 100, 300, 1000, 10**4, *[10**5] * 20


class Cue(NamedTuple):
    """A cue says what to do next. By default that is to stand still."""

    speed: int = 0
    most: int = FOREVER
    """Steps."""
    until: Mapping[str, int] = {}
    """As for `Run.advance`."""
    rewind: int = 0
    """Steps to go back first."""


Script = Iterator[Cue]


class Director:
    """A director takes up the story of the agents on show from wherever they are.

    `introduce` is for a viewer who may not know what the board shows. `afresh` says that the task has just changed,
    so that the practice so far does not count.
    """

    def __init__(self, mode: Mode, *, introduce: bool = False, afresh: bool = False) -> None:
        self._mode, self.shown = mode, list(mode.shown)
        self.cue = Cue()
        self.topic: Topic | None = None
        self._script = self._story(introduce=introduce, afresh=afresh)
        self._clock = self._topic_since = 0.0
        self._last_look = time.perf_counter()
        self._awaited = self._began = self._next_check = 0
        self._routes: list[tuple[int, float]] | None = None
        self._learned = False

    def follow(self) -> Cue:
        """Note that the cue has been carried out, and give the next."""
        now = time.perf_counter()
        self._clock += min(now - self._last_look, 1.5)  # any longer was a pause
        self._last_look, self.cue = now, next(self._script)
        return self.cue

    @property
    def _run(self) -> Run:
        return self._mode.slot.run

    def _story(self, *, introduce: bool, afresh: bool) -> Script:
        run = self._run
        self._awaited = 0 if run.counters["wins"] else GOALS | FALLS * (not run.counters["falls"])
        self._awaited *= bool(run.world.drawn)  # a table has neither
        self._began = run.episodes * afresh
        self._next_check = self._began + max(usual_episodes(run.world.suggested) // 2, 1)
        if not run.steps:
            yield from self._tell("opening")
            yield from self._stand(2)
        if run.algorithm.plans:
            yield from self._plan()
        elif afresh or run.episodes < (usual_episodes(run.world.suggested) if run.world.drawn else TABLE_PRACTICE):
            if not run.steps:
                yield from self._first_steps() if introduce else self._play("opening", [WALK] * 3)
            elif not afresh:
                yield from self._play(None, [WALK] * 8)
            yield from self._practise()
        yield from self._walk()

    def _plan(self) -> Script:
        if not self._run.steps:
            yield from self._stand(2)
            yield from self._play("numbers", [1] * 5)
        yield Cue(1)  # the last sweep may have been under other options
        if not self._has_converged():
            yield from self._play("spread", _SWEEPS, self._has_converged)

    def _first_steps(self) -> Script:
        yield from self._play("opening", [1] * 3)
        yield from self._play("rewards", [2] * READING)
        yield from self._play("numbers", [2] * READING)
        if len(self.shown) == 1:
            yield from self._play(self.topic, [2] * 3, self._has_just_updated)
            if self._has_just_updated():
                yield from self._dwell("update")

    def _practise(self) -> Script:
        if self._awaited & GOALS:
            search = _SEARCH if has_ending(self._run.mdp, goal=True) else _SEARCH[:READING]
            yield from self._play("search", search, lambda: not self._awaited & GOALS)
        yield from self._play("spread", _SPREAD, self._has_learned)
        yield from self._play("chart", _PRACTICE, self._has_learned)
        yield from self._play("chart", _LAST_PUSH, self._has_learned)

    def _walk(self) -> Script:
        """An episode takes some seconds, however long its route is."""
        run = self._run
        lengths = run.recent.history.curves()[2]
        speed = min(max(int(lengths[-10:].mean() / 8), WALK), FOLLOWABLE) if len(lengths) else WALK
        speed = 1 if run.algorithm.plans else speed
        asides: list[Topic] = ["explore"] * bool(run.current_options.get("epsilon"))
        for aside in *asides, "timeline":
            yield from self._play("route", [speed] * 12)
            yield from self._play(aside, [speed] * 6)
        while True:
            yield from self._play("route", [speed] * 60)

    def _play(self, topic: Topic | None, speeds: Sequence[int], done: Callable[[], bool] = lambda: False) -> Script:
        """Go at each speed for a second, and stop for whatever happens for the first time."""
        played = 0.0
        while played < len(speeds) and not done():
            yield from self._tell(topic)
            run, began, speed = self._run, self._clock, speeds[int(played)]
            before, change = run.steps, (*run.world.changes_at, FOREVER)[0]
            until = {"events": self._awaited}
            until |= {"episodes": self._next_check - run.episodes} if self._next_check > run.episodes else {}
            yield Cue(speed, change - before if change > before else FOREVER, {} if run.algorithm.plans else until)
            played += self._clock - began
            if run.steps > before and not run.algorithm.plans and (news := self._news(run, change)):
                # A user's rule may keep a count of its own, which going over steps again would upset.
                if speed > 2 * FOLLOWABLE and not any(slot.run.algorithm.source for slot in self.shown):
                    yield from self._run_up(run)
                yield from self._dwell(news)
                played = played if len(speeds) - played >= READING else len(speeds)

    def _news(self, run: Run, change: int) -> Topic | None:
        kinds: dict[Topic, int] = {"goal": GOALS, "fall": FALLS}
        for topic, events in kinds.items():
            if any((self._awaited & events) >> step.event & 1 for step in run.recent.trail[-1:]):
                self._awaited &= ~events
                return topic
        return "change" if run.steps == change else None

    def _run_up(self, run: Run) -> Script:
        event = run.steps
        yield Cue(WALK, 0, rewind=RUN_UP)
        while run.steps < event:
            yield Cue(WALK, 1)

    def _dwell(self, topic: Topic) -> Script:
        yield from self._tell(topic)
        yield from self._stand(READING)

    def _tell(self, topic: Topic | None) -> Script:
        if topic != self.topic:
            if self.topic:
                yield from self._stand(self._topic_since + READING - self._clock)
            self.topic, self._topic_since = topic, self._clock

    def _stand(self, seconds: float) -> Script:
        end = self._clock + seconds
        while self._clock < end:
            yield Cue()

    def _has_just_updated(self) -> bool:
        _, trail, update, _ = self._run.recent
        ordinary = bool(trail) and trail[-1].event in (WALKED, BUMPED)
        return ordinary and update is not None and update.state == trail[-1].state and update.after != update.before

    def _has_converged(self) -> bool:
        update, theta = self._run.recent.update, self._run.setup.options.get("theta", 0)
        return update is not None and update.largest_change <= theta and not update.improved

    def _has_learned(self) -> bool:
        """Whether every route is worth showing, and has stayed the same while the practice doubled."""
        run = self._run
        if run.algorithm.predicts:  # its route is given
            return run.episodes >= self._began + usual_episodes(run.world.suggested)
        if not run.world.drawn:
            return run.episodes >= self._began + TABLE_PRACTICE
        if not self._learned and run.episodes >= self._next_check:
            routes = [slot.run.snapshot().greedy_route() for slot in self.shown]
            found = [(len(each.legs), each.total) for each in routes]
            sound = all(each.outcome == "goal" or (each.outcome == "loop" and each.total > 0) for each in routes)
            # With a large alpha, a route may never stop changing.
            steady = found == self._routes or run.episodes - self._began >= 4 * usual_episodes(run.world.suggested)
            self._learned = sound and steady and run.steps >= 2 * max(run.world.changes_at, default=0)
            self._routes, self._next_check = found, 2 * run.episodes - self._began
        return self._learned


def usual_episodes(suggested: Mapping[str, float]) -> int:
    """Gives the episodes that a level's author expects learning to take."""
    return int(suggested.get("episodes", EPISODES.default))
