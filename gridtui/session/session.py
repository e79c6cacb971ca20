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
from gridtui.session.frame import AgentFrame, Frame, Learning
from gridtui.session.game import Game
from gridtui.session.pace import Pace
from gridtui.session.slot import AgentSlot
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


class SessionConfig(NamedTuple):
    """How a session starts. Two entries make a race."""

    entries: Sequence[Entry] = (Entry("q-learning", ALGORITHMS["q-learning"], {}),)
    loaded: Run | None = None
    manual: bool = False
    paused: bool = False
    saved: Path | None = None
    """The saved run that `loaded`, or at least the level, came from."""

    @classmethod
    def of(cls, specs: Sequence[str], given: Sequence[Options], loaded: Run | None = None) -> "SessionConfig":
        if loaded:
            return cls([Entry(loaded.setup.algorithm.name, loaded.setup.algorithm, given[0])], loaded)
        algorithms = list(map(find_algorithm, specs))
        return cls(
            [Entry(algorithm.name, algorithm, options) for algorithm, options in zip(algorithms, given, strict=True)]
        )


class Session:
    def __init__(self, level: Level, config: SessionConfig, store: Store) -> None:
        self.level, self._store, self.pace = level, store, Pace()
        self.fault = self.printed = ""
        self.game: Game | None = None
        self.focus = 0
        self._until: dict[str, int] | None = None
        self._compiled = self._compiling = False
        self._resets: deque[tuple[dict[str, AgentSlot], list[AgentSlot]]] = deque(maxlen=UNDOABLE_RESETS)
        seed = {"seed": level.agent.get("seed", draw_seed())}
        entries = [entry._replace(given={**seed, **entry.given}) for entry in config.entries]
        self.current = entries[0].spec
        self.slots = {
            self.current: AgentSlot(self.current, config.loaded, 0) if config.loaded else self._slot(entries[0], 0)
        }
        self.racers = [self._slot(entry, side) for side, entry in enumerate(entries)] if len(entries) > 1 else []
        self.pace.running = not config.paused
        self.pace.hold(0.3)
        if config.manual:
            self.play_by_hand(True)

    @property
    def shown(self) -> list[AgentSlot]:
        return self.racers or [self.slots[self.current]]

    @property
    def slot(self) -> AgentSlot:
        return self.shown[self.focus]

    def own_rules(self) -> dict[str, Watch]:
        """The user's rules that are in use. Any thread may ask."""
        return {slot.spec: slot.watch for slot in (*self.racers, *self.slots.values()) if slot.watch}

    # Going forward and back

    @property
    def is_scoring(self) -> bool:
        """Whether a planner's sweeps are waiting for their scores."""
        return not all(slot.run.scored for slot in (*self.racers, *self.slots.values()))

    def score_sweeps(self) -> None:
        for slot in (*self.racers, *self.slots.values()):
            slot.score_sweeps()

    def wait(self) -> float | None:
        """Seconds until there may be something to do, or None if only a command can bring that about."""
        wait = self.pace.wait()
        return min(0.1 if wait is None else wait, 0.1) if self.is_scoring else wait

    def _must_compile(self, *, fast: bool) -> bool:
        planners = [slot.run for slot in self.shown if slot.run.setup.algorithm.kind == "planner"]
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
        self._compiled = all([slot.run.compile(wait=False) for slot in self.shown])  # noqa: C419 - each must be asked
        self._compiling = not self._compiled and (flat_out or waiting)
        if waiting:
            self.pace.hold(0.05)
            return
        steps, began = self.pace.steps(flat_out=flat_out), time.perf_counter()
        if self.advance(steps, **self._until or {}):
            self.pause()
        last = self.slot.run.recent.trail[-1:]
        beat = not self.racers and any(step.event >= HURT or step.truncated for step in last)
        rest = 5 if not self._compiled else any(slot.watch for slot in self.shown)
        self.pace.took(steps, time.perf_counter() - began, flat_out=flat_out, beat=beat, rest=rest)

    def advance(self, steps: int, **until: int) -> bool:
        """A rival takes as many steps as the agent in focus. Says whether `until` stopped them."""
        before = self.slot.run.steps
        stopped = self.slot.advance(steps, **until)
        for other in self.shown:
            if other is not self.slot:
                other.advance(self.slot.run.steps - before)
        if any(not abs(slot.run.recent.update.after) < 1e200 for slot in self.shown if slot.run.recent.update):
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
        if self.slot.run.setup.algorithm.kind == "planner" and self._must_compile(fast=False):
            self.go({"episodes": 1})
            self._compiling = True
        else:
            self.advance(1)

    def back(self) -> str | None:
        self.pause()
        self.fault = ""
        if self.slot.run.steps == 0 and self._resets:
            return self.undo_reset()
        if not self.slot.back():
            return "That is as far back as it goes."
        for other in self.shown:
            if other is not self.slot:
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
        entry = self._entry(self.slot)._replace(spec=spec, algorithm=find_algorithm(spec))
        self._settle()
        if self.racers:
            entries = [entry if slot is self.slot else self._entry(slot) for slot in self.racers]
            self._resets.append((dict(self.slots), self.racers))
            self.racers = [self._slot(each, side) for side, each in enumerate(entries)]
            return
        if spec not in self.slots:
            self.slots[spec] = self._slot(entry, len(self.slots))
        self.current = spec
        if self.game:
            self.game.hand.observer = self.slot.timeline

    def toggle_race(self) -> None:
        """A race starts from nothing, to be fair. The agents that were learning alone wait where they were."""
        self._settle()
        if self.racers:
            self._resets.append((dict(self.slots), self.racers))
            self.racers = []
        else:
            own = self._entry(self.slot)
            rival = "sarsa" if own.spec == "q-learning" else "q-learning"
            self.racers = [self._slot(own, 0), self._slot(Entry(rival, ALGORITHMS[rival], own.given), 1)]
        self.focus = 0

    def reset(self, *, new_seed: bool = False) -> str:
        self._settle()
        seed = {"seed": draw_seed()} if new_seed else {}

        def fresh(slot: AgentSlot) -> AgentSlot:
            entry = self._entry(slot)
            return self._slot(entry._replace(given={**entry.given, **seed}), slot.color)

        if self.racers:
            renewed = self.slots, list(map(fresh, self.racers))
        else:
            renewed = {spec: fresh(slot) for spec, slot in self.slots.items()}, []
        self._resets.append((dict(self.slots), self.racers))
        self.slots, self.racers = renewed
        return "Reset. Press u to undo."

    def undo_reset(self) -> str:
        if not self._resets:
            return "There is no reset to undo."
        self._settle()
        slots, self.racers = self._resets.pop()
        self.slots, self.focus = self.slots | slots, 0
        self.set_level(self.level)
        return "Undone."

    # Changing the rules

    def set_option(self, name: str, value: float, *, both: bool = True) -> None:
        """Agents that learn alone share their options, so that flipping between them is a fair comparison."""
        self._settle()
        slots = list(self.slots.values()) if not self.racers else self.racers if both else [self.slot]
        for slot in slots:
            slot.change(lambda run: run.change(**{name: value}))
        if self.game and name == "max_steps":
            self.game.retry()

    def set_level(self, level: Level) -> None:
        self._settle()
        changed, self.level = level != self.level, level
        for slot in (*self.slots.values(), *self.racers):
            if slot.run.setup.level != level:
                slot.change(lambda run: run.change(level))
        if self.game and changed:
            self.game = Game(self.slot.timeline, self._store)

    def reload_rule(self, spec: str) -> str:
        algorithm = find_algorithm(spec)
        self._settle()
        for slot in (*self.slots.values(), *self.racers):
            if slot.spec == spec:
                slot.change(lambda run: run.change(None, algorithm))
        self.printed = ""
        return "Reloaded your rule. The table is kept; r resets it."

    # Playing by hand

    def play_by_hand(self, on: bool) -> None:
        self._settle()
        if on and self.racers:
            self.toggle_race()
        self.pause()
        self.game = Game(self.slot.timeline, self._store) if on else None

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
        everyone = self.racers or list(self.slots.values())
        sides = [self._side(slot) for slot in self.shown]
        if player:
            mdp, update = map_at(self.slot.run.setup.task.maps, player.phase), player.lesson and player.lesson[1]
            sides[0] = sides[0]._replace(
                snapshot=replace(sides[0].snapshot, update=update, phase=player.phase, mdp=mdp)
            )
        curves = tuple(map(self._learning, everyone))
        flat_out = self.pace.full or self._until is not None
        speed, compiling = None if flat_out else self.pace.speed, self._compiling
        return Frame(
            tuple(sides), self.focus, curves, player, self.pace.running, speed, compiling, self.fault, self.printed
        )

    def _learning(self, slot: AgentSlot) -> Learning:
        history = slot.run.recent.history if slot.run.scored else History()
        return Learning(self.label(slot), slot.color, history, slot.run.setup.algorithm.unit)

    def _side(self, slot: AgentSlot) -> AgentFrame:
        state = slot.run.snapshot(), dict(slot.run.setup.options), slot.sample, slot.beliefs
        return AgentFrame(
            slot.key, slot.spec, self.label(slot), slot.color, *state, slot.timeline.untouched, slot.loaded
        )

    def label(self, slot: AgentSlot) -> str:
        """In a race, with whatever sets it apart from its rival."""
        own = slot.run.setup
        rivals = [other.run.setup.options for other in self.racers if other is not slot]
        apart = [
            f"{name} {setting(value)}"
            for name, value in own.options.items()
            for rival in rivals
            if rival.get(name, value) != value
        ]
        everyone = self.racers or list(self.slots.values())
        title = distinct_titles([each.run.setup.algorithm for each in everyone])[everyone.index(slot)]
        return ", ".join([title, *apart])

    def _slot(self, entry: Entry, color: int) -> AgentSlot:
        return AgentSlot(entry.spec, Run(self.level, entry.algorithm, entry.given), color)

    def _entry(self, slot: AgentSlot) -> Entry:
        return Entry(slot.spec, slot.run.setup.algorithm, slot.run.setup.given)

    def _settle(self) -> None:
        """Before any change of agent, level or option."""
        self.fault, self._compiled = "", False
        self.pace.restart()
        if self.game:
            self.game.hand.end_lesson()
