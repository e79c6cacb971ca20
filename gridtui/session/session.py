"""The agents of one sitting with one level, and all that a user can do to them. It lives on the engine's thread."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from gridtui.agents.algorithm import Algorithm
from gridtui.errors import InputError
from gridtui.options import OVERRIDES, draw_seed
from gridtui.runtime.loop import FOREVER
from gridtui.runtime.run import Run
from gridtui.runtime.soundness import is_plausible, step_size
from gridtui.runtime.timeline import Moment
from gridtui.session.config import SessionConfig, opening_agents
from gridtui.session.director import Director
from gridtui.session.drawing import fitted, is_drawing
from gridtui.session.errand import Errand
from gridtui.session.game import Game
from gridtui.session.modes import Mode, Race, Solo
from gridtui.session.pace import FOLLOWABLE, SLICE, Pace
from gridtui.session.seek import Seek
from gridtui.session.slot import AgentSlot
from gridtui.session.store import Store
from gridtui.text import setting
from gridtui.usercode.finding import find_algorithm
from gridtui.world.build import build
from gridtui.world.level import Level
from gridtui.world.library import as_world
from gridtui.world.mdp import BUMPED, WALKED
from gridtui.world.world import World
lazy from gridtui.planning.obstacles import can_win

UNDOABLE_RESETS = 3
QUICK_SWEEP = 2000
"""States. A planner on a bigger map waits for the compiler, and the status line says so."""
SHORT_SEEK = 0.05
"""Seconds. A journey that takes no longer is made at once, and none of it is shown."""


class Session:
    """A session's methods are the commands that keys send. If one gives text, that is shown to the user."""

    def __init__(self, source: Level | World, config: SessionConfig, store: Store) -> None:
        self._store, self.pace = store, Pace()
        self.fault = self.printed = ""
        self._errand: Errand | None = None
        self.compiling = False
        self._seek: Seek | None = None
        self._resets: deque[tuple[Solo, Mode]] = deque(maxlen=UNDOABLE_RESETS)
        self._level, self._overrides = source if isinstance(source, Level) else None, dict(config.overrides)
        self.world = config.loaded.world if config.loaded else as_world(source, **self._overrides)
        seed = {"seed": self.world.suggested.get("seed", draw_seed())}
        agents = config.agents or [(each, {}) for each in opening_agents(self._level, manual=config.manual)]
        runs = (
            [config.loaded] if config.loaded else [Run(self.world, each, {**seed, **given}) for each, given in agents]
        )
        slots = [AgentSlot(run, color) for color, run in enumerate(runs)]
        self.solo = Solo([slots[0].afresh()] if len(slots) > 1 else slots)
        """The agents that learn alone. During a race they wait where they were."""
        self.mode: Mode = Race(slots) if len(slots) > 1 else self.solo
        self._director = Director(self.mode, introduce=True)
        self.pace.running = not config.paused
        self.pace.hold(0.3)
        if config.manual:
            self.play_by_hand(True)

    @property
    def everyone(self) -> list[AgentSlot]:
        """The agents of this mode, and those that wait meanwhile."""
        return list(dict.fromkeys([*self.mode.slots, *self.solo.slots]))

    @property
    def runs_user_code(self) -> bool:
        return any(slot.run.algorithm.source for slot in self.mode.shown)

    # Going forward and back

    @property
    def is_scoring(self) -> bool:
        """Whether a planner's sweeps are waiting for their scores."""
        return not all(slot.run.scored for slot in self.everyone)

    def wait(self) -> float | None:
        """Gives the seconds until `tick` may have something to do, or None if only a command can bring that about."""
        wait = 0 if self._seek else self.pace.wait()
        return min(0.1 if wait is None else wait, 0.1) if self.is_scoring else wait

    def tick(self) -> None:
        """Take the steps that are due."""
        for slot in self.everyone:
            slot.score_sweeps()
        if self._seek:
            self._travel()
            return
        if self.pace.wait() != 0:
            return
        if isinstance(game := self.mode, Game):
            game.step_demonstration()
            self.pace.running = game.is_demonstrating
            self.pace.hold(max(0.2 * 0.985 ** game.player().time, 0.02))
            return
        flat_out, shown = self.speed is None, self.mode.shown
        waiting = self._must_compile(fast=flat_out or self.pace.speed > FOLLOWABLE)
        compiled = all([slot.run.compile(wait=False) for slot in shown])  # noqa: C419 - each must be asked
        self.compiling = not compiled and (flat_out or waiting)
        if waiting:
            self.pace.hold(0.05)
            return
        rest = self.runs_user_code if compiled else 5
        if self.pace.auto and not flat_out:
            self._follow_director(rest)
            return
        errand = self._errand or Errand({})
        if self._take(self.pace.steps(flat_out=flat_out), errand.until, flat_out=flat_out, rest=rest):
            self.pause()
            for command in errand.waiting:
                command()

    def _take(self, steps: int, until: Mapping[str, int], *, flat_out: bool, rest: float) -> bool:
        began, before, shown = time.perf_counter(), self.mode.slot.run.steps, self.mode.shown
        stopped, taken = self.advance(steps, **until), self.mode.slot.run.steps - before
        last = shown[0].run.recent.trail[-1:] if len(shown) == 1 and not shown[0].run.algorithm.plans else ()
        beat = any(step.event not in (WALKED, BUMPED) or step.truncated for step in last)
        self.pace.took(taken, time.perf_counter() - began, flat_out=flat_out, beat=beat, rest=rest)
        return stopped

    def _follow_director(self, rest: float) -> None:
        if (cue := self.director.cue).speed and cue.most:
            self._take(min(self.pace.steps(flat_out=False), cue.most), cue.until, flat_out=False, rest=rest)
        else:
            self.pace.hold(0.1)
        cue = self.director.follow()
        self.pace.auto = cue.speed or 1
        if cue.rewind:
            self._set_out(Moment(max(self.mode.slot.run.steps - cue.rewind, 0)))

    @property
    def director(self) -> Director:
        if self._director.shown != self.mode.shown:
            self._director = Director(self.mode)
        return self._director

    def advance(self, steps: int, **until: int) -> bool:
        """Take steps, and say whether `until` stopped them. A rival takes as many as the agent in focus."""
        slot = self.mode.slot
        before, stopped = slot.run.steps, slot.advance(steps, **until)
        for other in self._rivals:
            other.advance(slot.run.steps - before)
        for run in (each.run for each in self.mode.shown):
            if run.recent.update and not is_plausible(run.recent.update.after):
                rate = step_size(run.setup)
                raise InputError(
                    f"The values have grown without bound. Lower {rate} or gamma with p, and reset with r."
                )
        return stopped

    def pause(self) -> None:
        """Stop running."""
        self.pace.running, self._errand = False, None
        if self._seek:
            self._seek.stop()

    def go(self, until: dict[str, int] | None = None) -> None:
        """Start running. `until` is as for `Run.advance`, and until then it goes at full speed."""
        if until and self._errand:
            self._errand.then(partial(self.go, until))
            return
        self.fault, self.pace.running, self._errand = "", True, Errand(until) if until else None
        self.pace.hold(0)
        if until:
            self._director = Director(self.mode)

    def go_auto(self) -> None:
        """Let the director set the speed again."""
        if not self.pace.auto:
            self.pace.auto, self.pace.full, self._director = 1, False, Director(self.mode, introduce=True)
        self.go()

    def toggle_running(self) -> None:
        """Run or pause."""
        self.pause() if self.pace.running else self.go()

    def toggle_full_speed(self) -> None:
        """Run at full speed or, if it is doing so, go back to the speed that was set."""
        self.pace.full, self.pace.auto = not (self.pace.full and self.pace.running), None
        if self.pace.full:
            self.go()

    def step(self) -> None:
        """Pause, and take one step."""
        if self._errand and self._errand.is_fresh:
            self._errand.then(self.step)
            return
        self.pause()
        self.fault, self._director = "", Director(self.mode)
        if self._seek:
            return
        if self.mode.slot.run.algorithm.plans and self._must_compile(fast=False):
            self.go({"episodes": 1})
            self.compiling = True
        else:
            self.advance(1)

    def back(self) -> str | None:
        """Pause, and undo one step or, at the very start, a reset."""
        slot = self.mode.slot
        steps = self._seek.to.steps if self._seek and self._seek.to.steps < FOREVER else slot.run.steps
        if steps == 0 and self._resets:
            self.pause()
            return self.undo_reset()
        self.seek(Moment(max(steps - 1, slot.timeline.first_step)))
        return "That is as far back as it goes." if steps <= slot.timeline.first_step else None

    def seek(self, to: Moment) -> None:
        """Pause, and go to a moment. If that takes long, `tick` goes on with it, and keys are heard meanwhile."""
        self.pause()
        self.fault = ""
        self._set_out(to)
        self._director = Director(self.mode, introduce=True)

    def seek_episode(self, choose: Callable[[int], int]) -> str | None:
        """Go to the start of an episode, or to a planner's sweep. `choose` makes its number from the one on show."""
        run = self.mode.slot.run
        under_way = int(not run.algorithm.plans)
        finished = run.episodes - under_way * any(step.is_last for step in run.recent.trail[-1:])
        finished = self._seek.to.episodes if self._seek and self._seek.to.episodes < FOREVER else finished
        wanted = max(choose(finished + under_way) - under_way, 0)
        self.seek(Moment(episodes=wanted))
        return "The run was saved here, so this is as far back as it goes." if run.episodes > wanted else None

    def seek_furthest(self) -> None:
        """Go as far as the agent in focus has ever been."""
        self.seek(Moment(self.mode.slot.timeline.furthest.steps))

    def _set_out(self, to: Moment) -> None:
        self._seek = Seek(self.mode.slot, self._rivals, to)
        self._travel(SHORT_SEEK)

    def _travel(self, seconds: float = SLICE) -> None:
        seek, self._seek = self._seek, None  # so that it is given up if a user's rule fails
        if seek and not seek.go_on(seconds):
            self._seek = seek

    # Choosing agents

    def toggle_agent(self) -> None:
        """Turn to the other agent."""
        self._settle()
        self.mode.switch()

    def choose(self, algorithm: Algorithm) -> None:
        """Put an algorithm in focus."""
        self._settle()
        if (mode := self.mode.choose(algorithm)) is not self.mode:
            self._start(mode)

    def toggle_race(self) -> None:
        """Start a race, or leave one."""
        self._settle()
        if isinstance(self.mode, Race):
            self._start(self.solo)
        else:
            self.mode = Race.against_rival(self.mode.slot)

    def reset(self, *, new_seed: bool = False) -> str:
        """Forget all that the agents of this mode have learned."""
        self._settle()
        self._start(self.mode.afresh({"seed": draw_seed()} if new_seed else {}))
        self._director = Director(self.mode, introduce=True)
        return "Reset. Press u to undo."

    def undo_reset(self) -> str:
        """Bring back the agents as they were before the last reset, or the race that was last left."""
        if not self._resets:
            return "There is no reset to undo."
        self._settle()
        solo, mode = self._resets.pop()
        self.solo = Solo([*self.solo.slots, *solo.slots], self.solo.slot.name)
        self.mode = mode if isinstance(mode, Race) else self.solo
        if self._level:
            self.set_level(self._level)
        return "Undone."

    # Changing the rules

    def set_option(self, name: str, value: Any, *, both: bool = True) -> str | None:
        """Change an option in mid-run. `both` says whether it is meant for both sides of a race."""
        if name in OVERRIDES and self._level:
            self._set_world(self._level, {**self._overrides, name: value})
            return None
        option = self.mode.slot.run.algorithm.all_options.get(name)
        if option and not option.live:
            return self._start_with(name, value, both=both)
        self._settle()
        for slot in self.mode.tuned(both=both):
            slot.change(**{name: value})
        for slot in self.mode.shown:  # a rival cannot go on alone
            slot.forget_future()
        self._director = Director(self.mode, afresh=True)
        if name == "max_steps":
            self.in_game(Game.retry)
        return None

    def _start_with(self, name: str, value: Any, *, both: bool) -> str | None:
        """Such an option has its effect before the first step. The agents of a race must stay in step."""
        self._settle()
        mode, untried = self.mode.afresh({}), not any(slot.run.steps for slot in self.mode.slots)
        tuned = mode.tuned(both=both)
        slots = [slot.afresh(options={name: value}) if slot in tuned else slot for slot in mode.slots]
        self._start(
            Race(slots, mode.focus) if isinstance(mode, Race) else Solo(slots, mode.slot.name), undoable=not untried
        )
        return None if untried else f"Learning starts again with {name} {setting(value)}. Press u to undo."

    def set_level(self, level: Level) -> None:
        """Go on in an edited level. An edit of its slip or its step reward beats any override."""
        kept = {
            name: value for name, value in self._overrides.items() if getattr(level, name) == getattr(self._level, name)
        }
        self._set_world(level, kept)

    def reload_level(self, level: Level) -> str | None:
        """Go on in a level whose file has changed. A text editor gives no warning of a goal that is walled in."""
        self.set_level(level)
        is_blocked = level.has_goal and not any(map(can_win, self.world.maps))
        return "Reloaded the level, but now no goal can be reached from the start." if is_blocked else None

    def _set_world(self, level: Level, overrides: dict[str, float]) -> None:
        self._settle()
        changed = (played := level.overridden(**overrides)) != self.world.level
        self.world, self._level, self._overrides = build(played) if changed else self.world, level, overrides
        for slot in self.everyone:
            if slot.world is not self.world:
                policy = slot.run.setup.given.get("policy")
                slot.change(self.world, **{"policy": fitted(str(policy), self.world)} if is_drawing(policy) else {})
                self._director = Director(self.mode, afresh=True)
        if changed and isinstance(self.mode, Game):
            self.mode = self.mode.afresh({})

    def reload_rule(self, name: str) -> str:
        """Run a user's file again, and go on with the rule as it now is."""
        algorithm = find_algorithm(name)
        self._settle()
        for slot in self.everyone:
            if slot.name == name:
                slot.change(None, algorithm)
        self.printed, self._director = "", Director(self.mode, afresh=True)
        return "Reloaded your rule. The table is kept; r resets it."

    # Playing by hand

    def play_by_hand(self, on: bool) -> None:
        """Start a new game, or hand back to the agent."""
        self._settle()
        self.pause()
        if on and isinstance(self.mode, Race):
            self.toggle_race()
        if on:
            self.mode = self.mode.afresh({}) if isinstance(self.mode, Game) else Game(self.solo, self._store)
        elif isinstance(self.mode, Game):
            self.mode = self.solo

    def in_game(self, command: Callable[[Game], str | None]) -> str | None:
        """Give a command to the game, if one is being played."""
        if not isinstance(game := self.mode, Game):
            return None
        demonstrating, self.fault = game.is_demonstrating, ""
        reply = command(game)
        self.pace.running = game.is_demonstrating
        if self.pace.running and not demonstrating:
            self.pace.hold(0.3)
        return reply

    # What a frame needs to know

    @property
    def is_seeking(self) -> bool:
        return self._seek is not None

    @property
    def speed(self) -> int | None:
        """The steps a second, or None at full speed."""
        return None if self.pace.full or self._errand else self.pace.speed

    @property
    def _rivals(self) -> list[AgentSlot]:
        return [slot for slot in self.mode.shown if slot is not self.mode.slot]

    def _must_compile(self, *, fast: bool) -> bool:
        planners = [slot.run for slot in self.mode.shown if slot.run.algorithm.plans]
        return any(not run.compile(wait=False) and (fast or len(run.world.space) > QUICK_SWEEP) for run in planners)

    def _start(self, mode: Mode, *, undoable: bool = True) -> None:
        """Go on in another mode, in a way that can be undone."""
        if undoable:
            self._resets.append((self.solo, self.mode))
        self.mode, self.solo = mode, mode if isinstance(mode, Solo) else self.solo

    def _settle(self) -> None:
        """Get ready for a change of agent, world or option."""
        self.fault = ""
        if self._seek:
            self._seek.stop()
        self.pace.restart()
        self.mode.settle()
