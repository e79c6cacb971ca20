"""One agent learning one level. A run owns all that changes; it knows nothing of screens or clocks."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Options, Step, Update
from gridtui.agents.catalogue import settle_options
from gridtui.agents.policies import epsilon_greedy
from gridtui.errors import InputError
from gridtui.runtime import loop
from gridtui.runtime.history import History
from gridtui.runtime.loop import FOREVER, Log, RunState, Task, Until
from gridtui.runtime.run_state import Block, arrays, loop_kernel, make_state, make_task
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.level import Level
from gridtui.world.mdp import MDP, Floats, Ints, map_at

TRAIL = 7
_LOG = 2**17


class Setup(NamedTuple):
    """What a run is made of. A change of level, options or rule makes a new one."""

    level: Level
    algorithm: Algorithm
    given: Options
    options: Options
    task: Task
    learner: RunState
    block: Block


class Recent(NamedTuple):
    history: History
    trail: tuple[Step, ...] = ()
    update: Update | None = None
    last_return: float = 0.0


class FrozenRun(NamedTuple):
    """A run as it once was. It keeps only what differs from a fresh run, which on a big map is very little."""

    level: Level
    algorithm: Algorithm
    given: Options
    changed: NDArray[np.uint8]
    """A bit for each word of the block."""
    words: Block
    recent: Recent
    every_episode: Floats | None

    def thaw(self) -> "Run":
        run = Run(self.level, self.algorithm, self.given)
        run.setup.block[np.unpackbits(self.changed, count=len(run.setup.block)).view(np.bool_)] = self.words
        run.recent, run.every_episode = self.recent, self.every_episode
        return run


class Run:
    """Run number `index` of the seed in `given`: it learns just as that run of `train` does."""

    def __init__(self, level: Level, algorithm: Algorithm, given: Options, index: int = 0) -> None:
        self.setup = _set_up(level, algorithm, given)
        self.recent = Recent(History())
        self.every_episode: Floats | None = np.zeros((2, 0))
        """The return and the length of each episode, for as long as only `train` has driven the run."""
        self.scored = True
        """If this is turned off, a planner's sweeps are given no score. Uncompiled, scoring one can take seconds."""
        with np.errstate(over="ignore"):
            loop.begin(self.setup.task, self.setup.learner, int(self.setup.options["seed"]), index)

    def freeze(self) -> FrozenRun:
        level, algorithm, given, *_, block = self.setup
        changed = block != Run(level, algorithm, given).setup.block
        return FrozenRun(level, algorithm, given, np.packbits(changed), block[changed], self.recent, self.every_episode)

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain copy would part the learner's arrays from the block that they are views of."""
        return FrozenRun.thaw, (self.freeze(),)

    @cached_property
    def _log(self) -> Floats:
        return np.zeros((2, _LOG))

    @property
    def counters(self) -> Any:
        return self.setup.learner.counters[0]

    @property
    def steps(self) -> int:
        return int(self.counters["steps"])

    @property
    def episodes(self) -> int:
        return int(self.counters["episodes"])

    @property
    def mdp(self) -> MDP:
        return map_at(self.setup.task.maps, int(self.counters["phase"]))

    @property
    def current_options(self) -> Options:
        """With alpha and epsilon as they have decayed."""
        options = self.setup.options
        return {**options, **{name: float(self.counters[name]) for name in ("alpha", "epsilon") if name in options}}

    def compile(self, *, wait: bool = True) -> bool:
        """Get the compiled loop, now or in the background. Says whether it is ready."""
        kernel = loop_kernel(loop.advance, self.setup.algorithm, self.setup.task)
        args = self.setup.task, self.setup.learner, Until(0, 0), Log(self._log, 0)
        (kernel.compile if wait else kernel.compile_in_background)(*args)
        return kernel.is_compiled

    def advance(self, steps: int = FOREVER, *, episodes: int = FOREVER, events: int = 0, cell: int = -1) -> bool:
        """Go on for that many steps or episodes. Says whether one of `events`, or entering `cell`, stopped it."""
        setup, paused, self.every_episode = self.setup, False, None
        kernel = loop_kernel(loop.advance, setup.algorithm, setup.task)
        task = setup.task if self.scored else setup.task._replace(max_steps=0)
        watched = setup.learner.q.copy() if steps == 1 and setup.algorithm.source else None
        last_step, last_episode = min(self.steps + steps, FOREVER - 1), min(self.episodes + episodes, FOREVER)
        while not paused and self.steps < last_step and self.episodes < last_episode:
            steps_before, first = self.steps, self.episodes
            until = Until(last_step, min(last_episode, first + _LOG), events, cell)
            try:
                with setup.algorithm.running(setup.learner.q):
                    step, update, paused = kernel(task, setup.learner, until, Log(self._log, first))
            except InputError:  # a user's rule failed in mid-episode
                self.new_episode()
                raise
            finally:
                log = self._log[:, : self.episodes - first]
                last_return = float(log[0, -1]) if log.size else self.recent.last_return
                self.recent = self.recent._replace(history=self.recent.history.extended(log), last_return=last_return)
            trail = self.recent.trail[1 - TRAIL :] if self.steps == steps_before + 1 and step.time else ()
            self.recent = self.recent._replace(trail=(*trail, step), update=self._observed(update, watched))
        return paused

    def _observed(self, update: Update, before: Floats | None) -> Update:
        """A user's rule does not say what it did, so the table is compared with a copy from before."""
        if before is None:
            return update
        others = self.setup.learner.q != before
        others[update.state, update.action] = False
        return update._replace(detail=int(others.sum()))

    def take_over(self, block: Block, episodes: Floats) -> None:
        """Become what a copy of this run has grown into, over episodes with these returns and lengths."""
        self.setup.block[:] = block
        self.recent = Recent(self.recent.history.extended(episodes))
        if self.every_episode is not None:
            earlier = self.every_episode
            self.every_episode = np.concatenate([earlier, episodes], axis=1) if earlier.size else episodes

    def teach(self, step: Step, phase: int | None = None) -> tuple[Step, Update]:
        """Learn from someone else's step. If the rule needs a next action and none is given, the agent picks one.

        `phase` is the map in force, if that is not the agent's own.
        """
        setup = self.setup
        agent = loop.rule_context(setup.task, setup.learner, self.counters["epsilon"])
        agent = agent._replace(legal=setup.task.maps.stacked.legal[self.counters["phase"] if phase is None else phase])
        watched = agent.q.copy() if setup.algorithm.source else None
        with np.errstate(all="ignore"), setup.algorithm.running(agent.q):
            if setup.algorithm.kind == "on-policy" and not step.terminated and step.next_action == NO_ACTION:
                step = step._replace(next_action=epsilon_greedy(agent, step.next_state)[0])
            update = setup.algorithm.rule(agent, step)
        setup.learner.visits[step.state, step.action] += 1
        if self.counters["time"]:  # the lesson has taken over the memory of the agent's own episode
            self.new_episode()
        return step, self._observed(update, watched)

    def new_episode(self) -> None:
        """Abandon the episode under way."""
        with np.errstate(over="ignore"):
            loop.new_episode(self.setup.task, self.setup.learner)
        self.recent = self.recent._replace(trail=(), update=None)

    def change(self, level: Level | None = None, algorithm: Algorithm | None = None, /, **options: float) -> None:
        """Go on with another level, edited rule or options, keeping all that has been learned and still applies."""
        old = self.setup
        self.setup = new = _set_up(level or old.level, algorithm or old.algorithm, {**old.given, **options})
        same_states = _numbering(new.level) == _numbering(old.level)
        whole = same_states and new.options["max_steps"] == old.options["max_steps"]
        same_memory = _shapes(old.learner.memory) == _shapes(new.learner.memory)
        pairs = None if same_states else _matching_pairs(old.level, new.level)
        for (name, source), (_, target) in zip(arrays(old.learner), arrays(new.learner), strict=True):
            if name in ("rng", "env_rng", "counters") or (same_states and (same_memory or name in ("q", "visits"))):
                target[...] = source
            elif pairs and name in ("q", "visits", "memory.tables"):
                target[..., pairs[1][0], pairs[1][1]] = source[..., pairs[0][0], pairs[0][1]]
            else:
                whole = False
        for name in ("alpha", "epsilon"):
            if name in options or old.options.get(name) != new.options.get(name):
                self.counters[name] = new.options.get(name, 0)
        self.counters["phase"] = new.level.phase_at(self.steps)
        if hasattr(new.learner.memory, "sweeping"):
            new.learner.memory.sweeping.score[:] = 0
        if not whole or not self.mdp.live[self.counters["state"]]:
            self.new_episode()
        elif not self.mdp.legal[self.counters["state"], self.counters["action"]]:
            self.counters["action"] = NO_ACTION
        # The last update was worked out with the old options, so it cannot be explained with the new ones.
        self.recent = self.recent._replace(trail=self.recent.trail if new.level == old.level else (), update=None)

    def snapshot(self) -> Snapshot:
        level, algorithm, learner = self.setup.level, self.setup.algorithm, self.setup.learner
        history, trail, update, last_return = self.recent
        finished = bool(trail) and (trail[-1].terminated or trail[-1].truncated)
        glow = algorithm.glow(learner.memory) if algorithm.glow else None
        return Snapshot(
            level=level,
            phase=int(self.counters["phase"]),
            mdp=self.mdp,
            algorithm=algorithm,
            options=self.current_options,
            q=learner.q.copy(),
            visits=learner.visits.copy(),
            values=algorithm.values(learner.memory).copy() if algorithm.values else None,
            glow=(glow[0].copy(), glow[1].copy()) if glow else None,
            state=int(self.counters["state"]),
            trail=trail,
            update=update,
            history=history,
            steps=self.steps,
            time=trail[-1].time + 1 if finished else int(self.counters["time"]),
            earned=last_return if finished else float(self.counters["earned"]),
            wins=int(self.counters["wins"]),
            falls=int(self.counters["falls"]),
            scored=self.scored,
        )


def _set_up(level: Level, algorithm: Algorithm, given: Options) -> Setup:
    options = settle_options(level, algorithm, given)
    task = make_task(level, options)
    return Setup(level, algorithm, dict(given), options, task, *make_state(task, algorithm, options))


def _shapes(memory: Any) -> list[tuple[int, ...]]:
    return [array.shape for _, array in arrays(memory)]


def _numbering(level: Level) -> object:
    return level.shape, level.actions, level.items


def _matching_pairs(old: Level, new: Level) -> list[tuple[Ints, ...]]:
    """Indexes into the old table and the new one for the cells and actions that both levels have."""
    rows, columns = np.indices(np.minimum(old.shape, new.shape).tolist()).reshape(2, -1)
    actions = [action for action in new.actions if action in old.actions]
    held = np.arange(1 << len(new.items))
    held_before = sum(
        ((held >> bit & 1) << old.items.index(item) for bit, item in enumerate(new.items) if item in old.items),
        0 * held,
    )
    return [
        np.ix_(
            ((layers[:, None] * level.shape[0] + rows) * level.shape[1] + columns).ravel(),
            np.array([level.actions.index(action) for action in actions]),
        )
        for level, layers in ((old, held_before), (new, held))
    ]
