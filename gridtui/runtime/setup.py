"""An algorithm, set up in a world with its options: what the loop is called with, for one run or for many."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Exploration, Options, Policy, RuleContext, Step, Update
from gridtui.agents.memory import Role, Sizes, arrays
from gridtui.compiling import Kernel, flag, kernel
from gridtui.errors import InputError
from gridtui.options import THETA
from gridtui.runtime.loop import FOREVER, Task, Until, act, make_loop, unwatched
from gridtui.runtime.run_state import COUNTERS, Block, RunState, across, pack
from gridtui.runtime.sweeping import new_scoring, sweep_once
from gridtui.world.mdp import FELL, MDP, Floats
from gridtui.world.sampling import draw_start, seed_rng
from gridtui.world.world import World


@dataclass(frozen=True, eq=False)
class Setup:
    """A setup is a run's arrays, with the world, algorithm and options that shaped them. Get one from `set_up`."""

    world: World
    algorithm: Algorithm
    given: Options
    options: Options
    state: RunState
    block: Block
    initial_score: float
    """What every action's score is before any learning."""

    @property
    def scores(self) -> Floats:
        """The algorithm's table of Q-values or other scores, by state and action."""
        return self.algorithm.scores(self.state.memory)

    @property
    def values(self) -> Floats | None:
        """The algorithm's state values, if it has any beside its scores."""
        return self.algorithm.values(self.state.memory) if self.algorithm.values else None

    @property
    def policy(self) -> Policy:
        return self.algorithm.policy.chosen(self.options)

    @cached_property
    def _exploration(self) -> Exploration:
        softmax, ucb = (flag(self.options.get("explore") == name) for name in ("softmax", "ucb"))
        rates = self.options.get("temperature", 1.0), self.options.get("bonus", 0.0)
        return Exploration(softmax, ucb, *rates, self.state.visits)

    def context(self, mdp: MDP) -> RuleContext[Any]:
        """Gives what the rule and the policy are called with."""
        counters, state = self.state.counters[0], self.state
        rates = counters["alpha"], counters["epsilon"], self.options["gamma"]
        return RuleContext(state.memory, *rates, state.rng, mdp.actions, mdp.legal, mdp.restricted, self._exploration)

    def across(self, array: NDArray[Any], blocks: Block) -> NDArray[Any]:
        """Gives one of the state's arrays for each run in `blocks`."""
        return across(array, self.block, blocks)

    def begin(self, blocks: Block, first_run: int) -> None:
        """Seed fresh blocks as the runs from `first_run` on, and put each at a start."""
        runs, seed = first_run + np.arange(len(blocks)), int(self.options["seed"])
        rng, env_rng = (self.across(each, blocks).T for each in (self.state.rng, self.state.env_rng))
        seed_rng(rng, seed, 2 * runs)
        seed_rng(env_rng, seed, 2 * runs + 1)
        self.across(self.state.counters, blocks)["state"][:, 0] = draw_start(self.world.maps[0], env_rng)

    def kernel(self, watch: Callable[..., Until] = unwatched) -> Kernel[tuple[Step, Update, bool] | None]:
        """Gives the loop, specialised to this algorithm and this kind of world."""
        algorithm = self.algorithm
        drive, choose = sweep_once if algorithm.plans else act, self.policy.choose
        return kernel(make_loop, drive, watch, choose, algorithm.rule, algorithm.on_policy, variant=self._variant)

    @cached_property
    def _variant(self) -> str:
        return f"{self.algorithm.on_policy} {self._exploration[:2]} {self.world.maps[0].variant}"

    def arguments(
        self, blocks: Block, logs: Floats, first_episode: int = 0, steps: int = 0, probe: Any = (), *,
        scored: bool = True,
    ) -> tuple[Any, ...]:  # fmt: skip
        """Gives all but the last of the kernel's arguments, for runs that have taken that many steps."""
        world, options, phase = self.world, self.options, self.world.phase_at(steps)
        decays = options.get("alpha_decay", 1.0), options.get("epsilon_decay", 1.0), options.get("epsilon_min", 0.0)
        change, next_starts = (
            (*world.changes_at, FOREVER)[phase],
            world.maps[min(phase + 1, len(world.maps) - 1)].starts,
        )
        task = Task(
            options["gamma"],
            int(options["max_steps"]) * scored,
            *decays,
            self._exploration,
            change,
            next_starts,
            first_episode,
        )
        return world.maps[phase], task, self.state, self.block, blocks if len(blocks) > 1 else blocks[:0], logs, probe

    def example(self, probe: Any = ()) -> tuple[Any, ...]:
        """Gives arguments of the types that the kernel takes, for compiling it."""
        return *self.arguments(self.block[None], np.zeros((0, 0, 0)), probe=probe), Until(0, 0)

    def advance(
        self, blocks: Block, logs: Floats, first_episode: int, until: Until, watch: Callable[..., Until] = unwatched,
        probe: Any = (), *, scored: bool = True,
    ) -> Any:  # fmt: skip
        """Take runs toward `until`, stopping early where the map changes. Those that are not finished must be in step.

        `blocks` has a row for each run. For a lone run it must be a view of `self.block`, which then needs no copying.
        """
        counters = self.state.counters if len(blocks) == 1 else self.across(self.state.counters, blocks)[:, 0]
        arguments = self.arguments(blocks, logs, first_episode, int(counters["steps"].max()), probe, scored=scored)
        change = arguments[1].change
        with self.algorithm.running(self.state.memory):
            last = self.kernel(watch)(*arguments, until._replace(steps=min(until.steps, change)))
        if (changed := counters["steps"] == change).any():
            self.enter(self.world.phase_at(change), blocks, changed)
        return last

    def enter(self, phase: int, blocks: Block, which: Any = ...) -> None:
        """Drop what runs had worked out for another map: scratch, what is derived, and an illegal next action."""
        counters, mdp = self.across(self.state.counters, blocks)[:, 0], self.world.maps[phase]
        illegal = ~mdp.legal[counters["state"], counters["action"]]
        counters["action"][which] = np.where(illegal, NO_ACTION, counters["action"])[which]
        for _, array, role in arrays(self.state):
            if role is Role.SCRATCH:
                self.across(array, blocks)[which] = 0
        kept = arrays(self.state.memory)
        if len(self.world.maps) > 1 and any(role is Role.DERIVED for _, _, role in kept):
            fresh = arrays(self.algorithm.memory(_sizes(self.world, phase), self.options))
            for (_, array, role), (_, derived, _) in zip(kept, fresh, strict=True):
                if role is Role.DERIVED:
                    self.across(array, blocks)[which] = derived


def _sizes(world: World, phase: int) -> Sizes:
    mdp = world.maps[0]
    scatter = max(len(each.scatter) - 1 if each.chancy and (each.event == FELL).any() else 0 for each in world.maps)
    outcomes = int((mdp.chance > 0).sum(axis=2).max()) + scatter
    return Sizes(len(world.space), len(world.actions), outcomes, mdp.chancy, world, phase)


def set_up(world: World, algorithm: Algorithm, given: Options) -> Setup:
    """Make a fresh state for an algorithm in a world. It has yet to be seeded."""
    options, mdp, sizes = settle_options(world, algorithm, given), world.maps[0], _sizes(world, 0)
    counters, rng = np.zeros(1, COUNTERS), np.zeros(1, np.uint64)
    counters["alpha"], counters["epsilon"], counters["action"] = (
        options.get("alpha", 0),
        options.get("epsilon", 0),
        NO_ACTION,
    )
    visits, scoring = (
        np.zeros(mdp.legal.shape, np.int64),
        new_scoring(sizes.states, sizes.actions) if algorithm.plans else (),
    )
    state, block = pack(RunState(algorithm.memory(sizes, options), visits, rng, rng, counters, np.zeros(1), scoring))
    setup = Setup(world, algorithm, dict(given), options, state, block, float(algorithm.scores(state.memory)[0, 0]))
    # Compiled code reads them where they lie, so a copy would go out of date.
    if not all(table is None or np.may_share_memory(table, block) for table in (setup.scores, setup.values)):
        raise InputError(f"{algorithm.title}'s scores and values must be arrays of its memory, not worked out from it.")
    return setup


def settle_options(world: World, algorithm: Algorithm, given: Options) -> dict[str, Any]:
    """Gives the value of each option that counts: as it was given, or else suggested by the world, or the default."""
    theta = float(f"{THETA.default * world.reward_scale:.1g}")
    known = {"gamma": world.gamma, "max_steps": world.max_steps, "theta": theta, **world.suggested, **given}
    options = algorithm.all_options
    if algorithm.defaults:
        chosen = {name: option.check(known[name]) for name, option in options.items() if name in known}
        known = {**algorithm.defaults(world, chosen), **known}
    values = {name: option.check(known.get(name, option.default)) for name, option in options.items()}
    return {name: value for name, value in values.items() if options[name].counts(values)}
