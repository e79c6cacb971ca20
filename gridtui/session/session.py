"""The agents of one sitting with one level, and all that a user can do to them. It lives on the engine's thread."""

import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS, distinct_titles, find_algorithm
from gridtui.errors import InputError
from gridtui.files import Watch
from gridtui.options import draw_seed
from gridtui.runtime.history import History
from gridtui.runtime.run import Run
from gridtui.session.frame import Frame, Learning, Side
from gridtui.session.game import Game
from gridtui.session.pace import Pace
from gridtui.session.slot import Lane
from gridtui.session.store import Store
from gridtui.text import setting
from gridtui.world.level import Level
from gridtui.world.mdp import HURT, map_at

UNDOABLE_RESETS = 3
QUICK_SWEEP = 20_000
"""States. A planner on a bigger map waits for the compiler, and the status line says so."""


class Entry(NamedTuple):
    spec: str
    algorithm: Algorithm
    given: Options


class Opening(NamedTuple):
    """How a session starts. Two entries make a race."""

    entries: Sequence[Entry] = (Entry("q-learning", ALGORITHMS["q-learning"], {}),)
    loaded: Run | None = None
    manual: bool = False
    paused: bool = False
    saved: Path | None = None
    """The saved run that `loaded`, or at least the level, came from."""

    @classmethod
    def of(cls, specs: Sequence[str], given: Sequence[Options], loaded: Run | None = None) -> "Opening":
        if loaded:
            return cls([Entry(loaded.setup.algorithm.name, loaded.setup.algorithm, given[0])], loaded)
        algorithms = list(map(find_algorithm, specs))
        return cls(
            [Entry(algorithm.name, algorithm, options) for algorithm, options in zip(algorithms, given, strict=True)]
        )


class Session:
    def __init__(self, level: Level, opening: Opening, store: Store) -> None:
        self.level, self._store, self.pace = level, store, Pace()
        self.fault = self.printed = ""
        self.game: Game | None = None
        self.focus = 0
        self._until: dict[str, int] | None = None
        self._compiled = self._compiling = False
        self._resets: deque[tuple[dict[str, Lane], list[Lane]]] = deque(maxlen=UNDOABLE_RESETS)
        seed = {"seed": level.agent.get("seed", draw_seed())}
        entries = [entry._replace(given={**seed, **entry.given}) for entry in opening.entries]
        self.current = entries[0].spec
        self.lanes = {
            self.current: Lane(self.current, opening.loaded, 0) if opening.loaded else self._lane(entries[0], 0)
        }
        self.racers = [self._lane(entry, side) for side, entry in enumerate(entries)] if len(entries) > 1 else []
        self.pace.running = not opening.paused
        self.pace.hold(0.3)
        if opening.manual:
            self.play_by_hand(True)

    @property
    def shown(self) -> list[Lane]:
        return self.racers or [self.lanes[self.current]]

    @property
    def lane(self) -> Lane:
        return self.shown[self.focus]

    def own_rules(self) -> dict[str, Watch]:
        """The user's rules that are in use. Any thread may ask."""
        return {lane.spec: lane.watch for lane in (*self.racers, *self.lanes.values()) if lane.watch}

    # Going forward and back

    @property
    def is_scoring(self) -> bool:
        """Whether a planner's sweeps are waiting for their scores."""
        return not all(lane.run.scored for lane in (*self.racers, *self.lanes.values()))

    def score_sweeps(self) -> None:
        for lane in (*self.racers, *self.lanes.values()):
            lane.score_sweeps()

    def wait(self) -> float | None:
        """Seconds until there may be something to do, or None if only a command can bring that about."""
        wait = self.pace.wait()
        return min(0.1 if wait is None else wait, 0.1) if self.is_scoring else wait

    def _must_compile(self, *, fast: bool) -> bool:
        planners = [lane.run for lane in self.shown if lane.run.setup.algorithm.kind == "planner"]
        return any(not run.compile(wait=False) and (fast or len(run.mdp.live) > QUICK_SWEEP) for run in planners)

    def tick(self) -> None:
        """Take the steps that are due."""
        if self.game:
            self.game.step_demonstration()
            self.pace.running = self.game.is_demonstrating
            self.pace.hold(max(0.2 * 0.985 ** self.game.player().time, 0.02))
            return
        flat_out = self.pace.full or self._until is not None
        waiting = self._must_compile(fast=flat_out or self.pace.speed > 20)
        self._compiled = all([lane.run.compile(wait=False) for lane in self.shown])  # noqa: C419 - each must be asked
        self._compiling = not self._compiled and (flat_out or waiting)
        if waiting:
            self.pace.hold(0.05)
            return
        steps, began = self.pace.steps(flat_out=flat_out), time.perf_counter()
        if self.advance(steps, **self._until or {}):
            self.pause()
        last = self.lane.run.recent.trail[-1:]
        beat = not self.racers and any(step.event >= HURT or step.cut_off for step in last)
        rest = 5 if not self._compiled else any(lane.watch for lane in self.shown)
        self.pace.took(steps, time.perf_counter() - began, flat_out=flat_out, beat=beat, rest=rest)

    def advance(self, steps: int, **until: int) -> bool:
        """A rival takes as many steps as the agent in focus. Says whether `until` stopped them."""
        before = self.lane.run.steps
        stopped = self.lane.advance(steps, **until)
        for other in self.shown:
            if other is not self.lane:
                other.advance(self.lane.run.steps - before)
        if any(not abs(lane.run.recent.update.after) < 1e200 for lane in self.shown if lane.run.recent.update):
            raise InputError("The values have grown without bound. Lower alpha or gamma with p, and reset with r.")
        return stopped

    def pause(self) -> None:
        self.pace.running, self._until = False, None

    def toggle_running(self) -> None:
        if self.pace.running:
            self.pause()
        else:
            self.go()

    def go(self, until: dict[str, int] | None = None) -> None:
        """`until` is as for `Run.advance`. Until then it goes at full speed."""
        self.fault, self.pace.running, self._until = "", True, until
        self.pace.hold(0)

    def toggle_full_speed(self) -> None:
        self.pace.full = not self.pace.full
        if self.pace.full:
            self.go()

    def step(self) -> None:
        self.pause()
        self.fault = ""
        if self.lane.run.setup.algorithm.kind == "planner" and self._must_compile(fast=False):
            self.go({"episodes": 1})
            self._compiling = True
        else:
            self.advance(1)

    def back(self) -> str | None:
        self.pause()
        self.fault = ""
        if self.lane.run.steps == 0 and self._resets:
            return self.undo_reset()
        if not self.lane.back():
            return "That is as far back as it goes."
        for other in self.shown:
            if other is not self.lane:
                other.back()
        return None

    # Choosing agents

    def toggle_agent(self) -> None:
        if self.racers:
            self.focus = 1 - self.focus
        else:
            self.choose("sarsa" if self.current == "q-learning" else "q-learning")

    def choose(self, spec: str) -> None:
        """In a race, it replaces the side in focus, and the race starts again."""
        entry = self._entry(self.lane)._replace(spec=spec, algorithm=find_algorithm(spec))
        self._settle()
        if self.racers:
            entries = [entry if lane is self.lane else self._entry(lane) for lane in self.racers]
            self._resets.append((dict(self.lanes), self.racers))
            self.racers = [self._lane(each, side) for side, each in enumerate(entries)]
            return
        if spec not in self.lanes:
            self.lanes[spec] = self._lane(entry, len(self.lanes))
        self.current = spec
        if self.game:
            self.game.hand.pupil = self.lane.timeline

    def toggle_race(self) -> None:
        """A race starts from nothing, to be fair. The agents that were learning alone wait where they were."""
        self._settle()
        if self.racers:
            self._resets.append((dict(self.lanes), self.racers))
            self.racers = []
        else:
            own = self._entry(self.lane)
            rival = "sarsa" if own.spec == "q-learning" else "q-learning"
            self.racers = [self._lane(own, 0), self._lane(Entry(rival, ALGORITHMS[rival], own.given), 1)]
        self.focus = 0

    def reset(self, *, new_seed: bool = False) -> str:
        self._settle()
        seed = {"seed": draw_seed()} if new_seed else {}

        def fresh(lane: Lane) -> Lane:
            entry = self._entry(lane)
            return self._lane(entry._replace(given={**entry.given, **seed}), lane.color)

        if self.racers:
            renewed = self.lanes, list(map(fresh, self.racers))
        else:
            renewed = {spec: fresh(lane) for spec, lane in self.lanes.items()}, []
        self._resets.append((dict(self.lanes), self.racers))
        self.lanes, self.racers = renewed
        return "Reset. Press u to undo."

    def undo_reset(self) -> str:
        if not self._resets:
            return "There is no reset to undo."
        self._settle()
        lanes, self.racers = self._resets.pop()
        self.lanes, self.focus = self.lanes | lanes, 0
        self.set_level(self.level)
        return "Undone."

    # Changing the rules

    def set_option(self, name: str, value: float, *, both: bool = True) -> None:
        """Agents that learn alone share their options, so that flipping between them is a fair comparison."""
        self._settle()
        lanes = list(self.lanes.values()) if not self.racers else self.racers if both else [self.lane]
        for lane in lanes:
            lane.change(lambda run: run.change(**{name: value}))
        if self.game and name == "max_steps":
            self.game.retry()

    def set_level(self, level: Level) -> None:
        self._settle()
        changed, self.level = level != self.level, level
        for lane in (*self.lanes.values(), *self.racers):
            if lane.run.setup.level != level:
                lane.change(lambda run: run.change(level))
        if self.game and changed:
            self.game = Game(self.lane.timeline, self._store)

    def reload_rule(self, spec: str) -> str:
        algorithm = find_algorithm(spec)
        self._settle()
        for lane in (*self.lanes.values(), *self.racers):
            if lane.spec == spec:
                lane.change(lambda run: run.change(None, algorithm))
        self.printed = ""
        return "Reloaded your rule. The table is kept; r resets it."

    # Playing by hand

    def play_by_hand(self, on: bool) -> None:
        self._settle()
        if on and self.racers:
            self.toggle_race()
        self.pause()
        self.game = Game(self.lane.timeline, self._store) if on else None

    def new_game(self) -> None:
        if self.game:
            teaching = self.game.hand.teaching
            self.play_by_hand(True)
            self.game.hand.teaching = teaching

    def move(self, direction: str) -> None:
        if self.game and direction in self.level.actions:
            self.fault = ""
            self.game.move(self.level.actions.index(direction))

    def retry(self) -> None:
        if self.game:
            self.pause()
            self.game.retry()

    def toggle_teaching(self) -> None:
        if self.game:
            self._settle()
            self.game.hand.teaching = not self.game.hand.teaching

    def show_best(self) -> str | None:
        refusal = self.game.demonstrate() if self.game else None
        if self.game and not refusal:
            self.pace.running = True
            self.pace.hold(0.3)
        return refusal

    def frame(self) -> Frame:
        player = self.game.player() if self.game else None
        everyone = self.racers or list(self.lanes.values())
        sides = [self._side(lane) for lane in self.shown]
        if player:
            mdp, update = map_at(self.lane.run.setup.task.maps, player.phase), player.lesson and player.lesson[1]
            sides[0] = sides[0]._replace(
                snapshot=replace(sides[0].snapshot, update=update, phase=player.phase, mdp=mdp)
            )
        curves = tuple(map(self._learning, everyone))
        flat_out = self.pace.full or self._until is not None
        speed, compiling = None if flat_out else self.pace.speed, self._compiling
        return Frame(
            tuple(sides), self.focus, curves, player, self.pace.running, speed, compiling, self.fault, self.printed
        )

    def _learning(self, lane: Lane) -> Learning:
        history = lane.run.recent.history if lane.run.scored else History()
        return Learning(self._label(lane), lane.color, history, lane.run.setup.algorithm.unit)

    def _side(self, lane: Lane) -> Side:
        state = lane.run.snapshot(), dict(lane.run.setup.options), lane.sample, lane.beliefs
        return Side(lane.key, lane.spec, self._label(lane), lane.color, *state, lane.timeline.untouched, lane.loaded)

    def _label(self, lane: Lane) -> str:
        """In a race, with whatever sets it apart from its rival."""
        own = lane.run.setup
        rivals = [other.run.setup.options for other in self.racers if other is not lane]
        apart = [
            f"{name} {setting(value)}"
            for name, value in own.options.items()
            for rival in rivals
            if rival.get(name, value) != value
        ]
        everyone = self.racers or list(self.lanes.values())
        title = distinct_titles([each.run.setup.algorithm for each in everyone])[everyone.index(lane)]
        return ", ".join([title, *apart])

    def _lane(self, entry: Entry, color: int) -> Lane:
        return Lane(entry.spec, Run(self.level, entry.algorithm, entry.given), color)

    def _entry(self, lane: Lane) -> Entry:
        return Entry(lane.spec, lane.run.setup.algorithm, lane.run.setup.given)

    def _settle(self) -> None:
        """Before any change of agent, level or option."""
        self.fault, self._compiled = "", False
        self.pace.restart()
        if self.game:
            self.game.hand.end_lesson()
