"""`train` and `compare`: many seeded runs, on all cores, added up in an order that the cores cannot change."""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from math import ceil, prod
from typing import Any

import numpy as np

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.errors import InputError
from gridtui.experiments.batch import Batch, Plan
from gridtui.experiments.result import Result
from gridtui.experiments.tally import Tally
from gridtui.experiments.workers import Progress, Workers
from gridtui.options import EPISODES, OVERRIDES, RUNS, STEPS, draw_seed, find_option
from gridtui.runtime.run import Run
from gridtui.runtime.saving import checked_run, load_run
from gridtui.runtime.setup import settle_options
from gridtui.text import plain, quoted, suggest
from gridtui.usercode.finding import AgentSpec, distinct_titles, find_algorithm
from gridtui.world.format.policy_file import NamedArray, read_policy
from gridtui.world.library import WorldSpec, as_world
from gridtui.world.world import World
lazy from gridtui.planning.graph import reachable_states

MAX_SETTINGS = 200
MARKS = 500
BATCH = 12_000_000
"""Roughly the most steps and table entries in a batch: enough that handing it over costs next to nothing."""
BATCH_BYTES = 1_500_000
"""Roughly the most that the logs and tables of a batch of many short runs take."""


class Interrupted(KeyboardInterrupt):
    """Ctrl+C raises this. `results` holds the runs that had finished, or a lone run as far as it got."""

    def __init__(self, results: list[Result]) -> None:
        super().__init__()
        self.results = results


@dataclass(frozen=True)
class _Setting:
    algorithm: Algorithm
    title: str
    options: Options
    overrides: Options


def train(
    level: WorldSpec,
    agent: AgentSpec = "q-learning",
    *,
    runs: int = 1,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    measure: str | None = None,
    **options: Any,
) -> Result:
    """Let one agent learn a level, `runs` times over.

    `agent` is a name, `"FILE.py[:function]"` or a function. `options` are `seed`, `alpha`, `epsilon`, `gamma`
    and the rest of docs/agents.md. Each run lasts `episodes` (500 unless the level suggests otherwise), or
    `steps`, or with `until_stable` until its table stops changing. The work goes to `jobs` threads, or to
    any `executor`; neither changes the result. `progress` is called now and then with the share that is done,
    and may raise to cancel. With `measure="error"`, the default for prediction, the result has `mean_error`.
    """
    if _is_list(agent) or any(_is_sweep(name, value) for name, value in options.items()):
        raise InputError("train takes one agent and one value for each option. For several, use gridtui.compare.")
    return compare(
        level, [agent], runs=runs, episodes=episodes, steps=steps, until_stable=until_stable,
        jobs=jobs, executor=executor, progress=progress, measure=measure, **options,
    )[0]  # fmt: skip


def compare(
    level: WorldSpec,
    agents: Sequence[AgentSpec] = ("q-learning", "sarsa"),
    *,
    runs: int = 1,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    measure: str | None = None,
    **options: Any,
) -> list[Result]:
    """As `train`, for each agent with each combination of options, on matched seeds. A list sweeps an option."""
    world = as_world(level)
    algorithms = list({each.source or each.name: each for each in map(find_algorithm, _listed(agents))}.values())
    sweeps = {"seed": [world.suggested.get("seed", draw_seed())]}
    for name, values in options.items():
        option = find_option(name, (option for each in algorithms for option in each.options))
        if values is not None:
            read = read_policy if option.name == "policy" else option.check
            sweeps[option.name] = list(dict.fromkeys(map(read, values if _is_sweep(name, values) else [values])))
    settings = _settings(world, algorithms, sweeps)
    swept = tuple(name for name, values in sweeps.items() if len(values) > 1)
    runs = int(RUNS.check(runs))
    results: list[Result] = []
    errors = _measures_errors(measure, algorithms, steps, until_stable)
    _check_has_values(measure, [each.options for each in settings])
    plans = [_plan(world, each, episodes, steps, until_stable, lone=runs == 1, errors=errors) for each in settings]
    tiny, progress = _is_tiny(world, len(settings) * runs * plans[0].episodes), _checked(progress)
    with Workers(executor, jobs) as workers:
        for done, (setting, plan) in enumerate(zip(settings, plans, strict=True)):
            own = as_world(world, **setting.overrides)
            tally = Tally(Run(own, setting.algorithm, setting.options), plan, setting.title, swept, setting.overrides)
            batches = _batches(own, setting, plan, runs, tiny, many=len(settings) * runs > 300)
            try:
                workers.run(batches, tally, lambda units: progress((done + units / runs) / len(settings)))  # noqa: B023
                results.append(tally.result())
            except KeyboardInterrupt:
                raise Interrupted([*results, tally.result()] if tally.runs else results) from None
    return results


def resume(
    run: Run | str | os.PathLike[str],
    agent: AgentSpec | None = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    progress: Progress | None = None,
    measure: str | None = None,
) -> Result:
    """Take a run further, just as if it had never stopped. `episodes` and `steps` count from here.

    `run` may be the path of a saved one. `agent` is needed only to open a saved run of a user's rule.
    """
    if isinstance(run, str | os.PathLike):
        run = load_run(run, agent=agent)
    setup = checked_run(run).setup
    given = setup.algorithm if agent is None or agent == setup.algorithm.source else find_algorithm(agent)
    if given.name != setup.algorithm.name:
        raise InputError(
            f"This run was learned by {plain(setup.algorithm.name)}, so {plain(given.name)} cannot go on with it."
        )
    errors, setting = (
        _measures_errors(measure, [given], steps, until_stable),
        _Setting(given, given.title, setup.options, {}),
    )
    _check_has_values(measure, [setup.options])
    plan = _plan(setup.world, setting, episodes, steps, until_stable, lone=True, errors=errors)
    tally, tiny = Tally(run, plan, given.title), not given.source and _is_tiny(setup.world, plan.episodes)
    batch = Batch(setup.world, given, setup.options, plan, range(1), setup.block, tiny)
    try:
        with Workers(None, 1) as workers:
            workers.run(iter([batch]), tally, _checked(progress))
    except KeyboardInterrupt:
        raise Interrupted([tally.result()] if tally.runs else []) from None
    return tally.result()


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _is_sweep(name: str, value: Any) -> bool:
    """An array is one policy, and only a list with a name or a path in it is several."""
    if name == "policy" and _is_list(value):
        return isinstance(value, list | tuple) and any(
            isinstance(each, str | os.PathLike | NamedArray) for each in value
        )
    return _is_list(value)


def _measures_errors(measure: str | None, algorithms: list[Algorithm], steps: int | None, until_stable: bool) -> bool:
    if measure is not None and measure not in tuple(Result.MEASURES):
        raise InputError(f"There is no measure {quoted(measure)}. {suggest(str(measure), Result.MEASURES)}")
    by_episodes = steps is None and not until_stable
    if measure == "error" and not by_episodes:
        raise InputError("The error is measured over so many episodes. Leave out steps and until_stable.")
    return measure == "error" or (not measure and by_episodes and all(each.predicts for each in algorithms))


def _check_has_values(measure: str | None, settings: list[Options]) -> None:
    if measure in ("error", "value") and not all(options.get("baseline", True) for options in settings):
        raise InputError(f"With no baseline, REINFORCE learns no values, so it has no {measure} to measure.")


def _listed(value: Any) -> list[Any]:
    return list(value) if _is_list(value) else [value]


def _checked(progress: Progress | None) -> Progress:
    if progress is not None and not callable(progress):
        raise InputError(f"progress must be a function of the share that is done, not {quoted(progress)}.")
    return progress or (lambda share: None)


def _is_tiny(world: World, episodes: int) -> bool:
    """Whether the job may well be over before compiled code could be loaded."""
    return episodes <= 2000 and len(world.space) <= 150


def _settings(world: World, algorithms: list[Algorithm], sweeps: dict[str, list[Any]]) -> list[_Setting]:
    if not algorithms or not all(sweeps.values()):
        raise InputError("There is nothing to train: a list of agents or of values is empty.")
    for name in sweeps.keys() - OVERRIDES:
        if not any(name in algorithm.all_options for algorithm in algorithms):
            users = ", ".join(algorithm.name for algorithm in ALGORITHMS.values() if name in algorithm.all_options)
            near = [each for each in algorithms[0].all_options if each.endswith(f"_{name}")]
            advice = f"{algorithms[0].title} has {' and '.join(near)}." if near else f"It is for: {users}."
            raise InputError(f"No chosen agent has the option {name}. {advice}")
    settings: list[_Setting] = []
    for algorithm, title in zip(algorithms, distinct_titles(algorithms), strict=True):
        own = {name: values for name, values in sweeps.items() if name in algorithm.all_options or name in OVERRIDES}
        if len(settings) + prod(map(len, own.values())) > MAX_SETTINGS:
            raise InputError(f"That is past the limit of {MAX_SETTINGS} combinations of agents and options.")
        for values in product(*own.values()):
            given = dict(zip(own, values, strict=True))
            overrides = {name: given.pop(name) for name in OVERRIDES if name in given}
            options = settle_options(as_world(world, **overrides), algorithm, given)  # slip can change a default
            setting = _Setting(algorithm, title, options, overrides)
            if setting not in settings:  # a sweep of epsilon leaves softmax as it is
                settings.append(setting)
    for name in sweeps.keys() - OVERRIDES - {name for setting in settings for name in setting.options}:
        other, value = find_option(name).needs or ("", "")
        raise InputError(f"The option {name} counts only with --{other}{'' if value is True else f' {value}'}.")
    return settings


def _plan(
    world: World,
    setting: _Setting,
    episodes: int | None,
    steps: int | None,
    until_stable: bool,
    *,
    lone: bool,
    errors: bool,
) -> Plan:
    marks, must_try = np.zeros(0, np.int64), np.zeros(0, np.int64) if until_stable else None
    if steps is not None:
        if episodes is not None or until_stable:
            raise InputError("A run of so many steps cannot also stop at so many episodes, or when stable. Choose one.")
        episodes = steps = int(STEPS.check(steps))
        marks = np.arange(1, min(steps, MARKS) + 1) * steps // min(steps, MARKS)
    if until_stable and not setting.algorithm.plans:
        must_try = np.flatnonzero(world.maps[-1].legal & reachable_states(world.maps[-1])[:, None])
    usual = world.suggested.get("episodes", EPISODES.default)
    return Plan(int(EPISODES.check(usual if episodes is None else episodes)), marks, must_try, lone, errors)


def _batches(world: World, setting: _Setting, plan: Plan, runs: int, tiny: bool, *, many: bool) -> Iterator[Batch]:
    """Their size must not depend on the number of threads, since it decides the order in which sums are rounded."""
    legal = world.maps[0].legal
    steps = plan.marks[-1] if len(plan.marks) else plan.episodes * min(len(legal), int(setting.options["max_steps"]))
    steps *= 1 + int(setting.options.get("planning", 0))
    most_runs = max(BATCH_BYTES // (16 * plan.episodes + 24 * legal.size), 32)
    # Equal batches, in fours, so that no core is left to finish alone.
    count = min(runs, 4 * ceil(max(runs * int(steps + 32 * legal.size) / BATCH, runs / most_runs) / 4))
    if setting.algorithm.source:
        count, tiny = runs, False  # each batch starts the user's code afresh
    for index in range(count):
        these = range(index * runs // count, (index + 1) * runs // count)
        yield Batch(world, setting.algorithm, setting.options, plan, these, tiny=tiny, many=many)
