"""One agent learning in one world. A run owns all that changes; it knows nothing of screens or of time."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Options, Step, Update
from gridtui.agents.memory import Role, arrays
from gridtui.errors import InputError
from gridtui.runtime.history import History
from gridtui.runtime.loop import FOREVER, Until, measures
from gridtui.runtime.run_state import Block
from gridtui.runtime.setup import Setup, set_up
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.mdp import MDP, Floats
from gridtui.world.sampling import draw_start
from gridtui.world.world import World

TRAIL = 7
_LOG = 2**17


class Recent(NamedTuple):
    """This is what a run remembers of its past, for drawing."""

    history: History
    trail: tuple[Step, ...] = ()
    update: Update | None = None
    last_return: float = 0.0


class FrozenRun(NamedTuple):
    """This is a run as it once was. It keeps only what differs from a fresh run, which on a big map is very little."""

    world: World
    algorithm: Algorithm
    given: Options
    changed: NDArray[np.uint8]
    """A bit for each word of the block."""
    words: Block
    recent: Recent
    every_episode: Floats | None

    def thaw(self) -> Run:
        """Gives a new run in that state."""
        run = Run(self.world, self.algorithm, self.given)
        run.setup.block[np.unpackbits(self.changed, count=len(run.setup.block)).view(np.bool_)] = self.words
        run.recent, run.every_episode = self.recent, self.every_episode
        return run


class Run:
    """A run is one agent learning. It learns just as run number `index` of `train` does, with the seed in `given`."""

    def __init__(self, world: World, algorithm: Algorithm, given: Options, index: int = 0) -> None:
        self.setup = set_up(world, algorithm, given)
        self.setup.begin(self.setup.block[None], index)
        self.recent = Recent(History().with_measures(measures(self.mdp)))
        self.every_episode: Floats | None = np.zeros((measures(self.mdp), 0))
        """The measures of each episode, for as long as only `train` has driven the run."""
        self.scored = True
        """If this is turned off, a planner's sweeps are given no score. Uncompiled, scoring one can take seconds."""

    def freeze(self) -> FrozenRun:
        """Gives a copy that will never change."""
        made_of, block = (self.world, self.algorithm, self.setup.given), self.setup.block
        changed = block != Run(*made_of).setup.block
        return FrozenRun(*made_of, np.packbits(changed), block[changed], self.recent, self.every_episode)

    def __reduce__(self) -> tuple[Any, ...]:
        """A plain copy would part the state's arrays from the block that they are views of."""
        return FrozenRun.thaw, (self.freeze(),)

    @cached_property
    def _log(self) -> Floats:
        return np.zeros((1, 3, _LOG))

    @property
    def world(self) -> World:
        return self.setup.world

    @property
    def algorithm(self) -> Algorithm:
        return self.setup.algorithm

    @property
    def counters(self) -> Any:
        return self.setup.state.counters[0]

    @property
    def steps(self) -> int:
        return int(self.setup.state.counters["steps"].item())  # twice as quick as by way of `counters`

    @property
    def episodes(self) -> int:
        return int(self.setup.state.counters["episodes"].item())

    @property
    def phase(self) -> int:
        return self.world.phase_at(self.steps)

    @property
    def mdp(self) -> MDP:
        return self.world.maps[self.phase]

    @property
    def current_options(self) -> Options:
        """The options, with alpha and epsilon as they have decayed."""
        options = self.setup.options
        return {**options, **{name: float(self.counters[name]) for name in ("alpha", "epsilon") if name in options}}

    def compile(self, *, wait: bool = True) -> bool:
        """Get the compiled loop, now or in the background, and say whether it is ready."""
        kernel = self.setup.kernel()
        if not kernel.is_compiled:
            (kernel.compile if wait else kernel.compile_in_background)(*self.setup.example())
        return kernel.is_compiled

    def advance(self, steps: int = FOREVER, *, episodes: int = FOREVER, events: int = 0, cell: int = -1) -> bool:
        """Go on for that many steps or episodes. Says whether one of `events`, or entering `cell`, stopped it."""
        setup, paused, self.every_episode = self.setup, False, None
        watched = setup.scores.copy() if steps == 1 and self.algorithm.source else None
        last_step, last_episode = min(self.steps + steps, FOREVER - 1), min(self.episodes + episodes, FOREVER)
        while not paused and self.steps < last_step and self.episodes < last_episode:
            steps_before, first = self.steps, self.episodes
            until = Until(last_step, min(last_episode, first + _LOG), events, cell)
            try:
                step, update, paused = setup.advance(setup.block[None], self._log, first, until, scored=self.scored)
            except InputError:  # a user's rule failed in mid-episode
                self.new_episode()
                raise
            finally:
                log = self._log[0, : measures(self.mdp), : self.episodes - first]
                last_return = float(log[0, -1]) if log.size else self.recent.last_return
                self.recent = self.recent._replace(history=self.recent.history.extended(log), last_return=last_return)
            trail = self.recent.trail[1 - TRAIL :] if self.steps == steps_before + 1 and step.time else ()
            self.recent = self.recent._replace(trail=(*trail, step), update=self._observed(update, watched))
        return paused

    def _observed(self, update: Update, before: Floats | None) -> Update:
        """A user's rule does not say what it did, so the table is compared with a copy from before."""
        if before is None:
            return update
        changed = self.setup.scores != before
        changed[update.state, update.action] = True
        return update._replace(changed=int(changed.sum()))

    def take_over(self, block: Block, episodes: Floats) -> None:
        """Become what a copy of this run has grown into, over episodes with these returns and lengths."""
        self.setup.block[:] = block
        self.recent = Recent(self.recent.history.extended(episodes))
        if (earlier := self.every_episode) is not None:
            self.every_episode = np.concatenate([earlier, episodes], axis=1) if earlier.size else episodes

    def teach(self, step: Step, phase: int | None = None) -> tuple[Step, Update]:
        """Learn from someone else's step. If the rule needs a next action and none is given, the agent picks one.

        `phase` is the map in force, if that is not the agent's own.
        """
        algorithm, agent = self.algorithm, self.setup.context(self.mdp if phase is None else self.world.maps[phase])
        watched = self.setup.scores.copy() if algorithm.source else None
        with np.errstate(all="ignore"), algorithm.running(agent.memory):
            if algorithm.on_policy and not step.terminated and step.next_action == NO_ACTION:
                step = step._replace(next_action=self.setup.policy.choose(agent, step.next_state)[0])
            update = algorithm.rule(agent, step)
        self.setup.state.visits[step.state, step.action] += 1
        if self.counters["time"]:  # the lesson has taken over the memory of the agent's own episode
            self.new_episode()
        return step, self._observed(update, watched)

    def new_episode(self) -> None:
        """Abandon the episode under way."""
        with np.errstate(over="ignore"):
            self.counters["state"] = draw_start(self.mdp, self.setup.state.env_rng)
        self.counters["action"], self.counters["time"], self.counters["earned"] = NO_ACTION, 0, 0
        self.setup.state.true_earned[0] = 0
        self.recent = self.recent._replace(trail=(), update=None)

    def change(self, world: World | None = None, algorithm: Algorithm | None = None, /, **options: Any) -> None:
        """Go on with another world, edited rule or options, keeping all that has been learned and still applies."""
        old = self.setup
        self.setup = new = set_up(world or old.world, algorithm or old.algorithm, {**old.given, **options})
        whole = _carry_over(old, new) and new.options["max_steps"] == old.options["max_steps"]
        if new.algorithm is old.algorithm and new.world is old.world:
            old.algorithm.outside(old.state.memory)(new.state.memory)
        for name in ("alpha", "epsilon"):
            if name in options or old.options.get(name) != new.options.get(name):
                self.counters[name] = new.options.get(name, 0)
        if not whole or not self.mdp.live[self.counters["state"]]:
            self.new_episode()
        new.enter(self.phase, new.block[None])
        if new.world.has_true_reward != old.world.has_true_reward:
            self.new_episode()
            history, self.every_episode = self.recent.history.with_measures(measures(self.mdp)), None
            self.recent = self.recent._replace(history=history)
        # The last update was worked out with the old options, so it cannot be explained with the new ones.
        self.recent = self.recent._replace(trail=self.recent.trail if new.world is old.world else (), update=None)

    def snapshot(self) -> Snapshot:
        """Gives a copy of all that there is to draw."""
        setup, values, (history, trail, update, last_return) = self.setup, self.setup.values, self.recent
        finished = bool(trail) and trail[-1].is_last
        glow = self.algorithm.glow(setup.state.memory) if self.algorithm.glow else None
        return Snapshot(
            world=self.world,
            phase=self.phase,
            algorithm=self.algorithm,
            options=self.current_options,
            q=setup.scores.copy(),
            initial_q=setup.initial_score,
            visits=setup.state.visits.copy(),
            values=None if values is None else values.copy(),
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


def _carry_over(old: Setup, new: Setup) -> bool:
    """Copy each array as its role allows. Says whether all were copied whole."""
    pairs = [
        (source, target, role)
        for (_, source, role), (_, target, _) in zip(arrays(old.state), arrays(new.state), strict=True)
    ]
    same = old.world.actions == new.world.actions and old.world.space.is_numbered_like(new.world.space)
    whole = same and all(source.shape == target.shape for source, target, role in pairs if role is not Role.DERIVED)
    if not same:
        ours, theirs = new.world.space.counterparts(old.world.space)
        actions = [action for action in new.world.actions if action in old.world.actions]
        our_actions, their_actions = ([each.world.actions.index(action) for action in actions] for each in (new, old))
    for source, target, role in pairs:
        if role is Role.DERIVED:
            continue
        if whole or role is Role.CONSTANT_SHAPE or (same and role in (Role.BY_STATE, Role.BY_ACTION)):
            target[...] = source
        elif role is Role.BY_STATE:
            target[..., ours] = source[..., theirs]
        elif role is Role.BY_ACTION:
            target[..., ours[:, None], our_actions] = source[..., theirs[:, None], their_actions]
    return whole
