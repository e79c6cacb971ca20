"""`train` and `compare`: many seeded runs, on all cores, added up in an order that the cores cannot change."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import product
from math import ceil, prod

import numpy as np

from gridtui.agents.base import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS, AgentSpec, find_algorithm, settle_options
from gridtui.agents.run import Run
from gridtui.errors import InputError
from gridtui.experiments.batch import Batch, Plan
from gridtui.experiments.result import Result
from gridtui.experiments.tally import Tally
from gridtui.experiments.workers import Progress, Workers
from gridtui.options import OPTIONS, RUNS, STEPS, draw_seed, find_option
from gridtui.world.build import build
from gridtui.world.level import Level

MAX_SETTINGS = 200
MARKS = 500
BATCH = 4_000_000
"""Roughly the most steps and table entries in a batch: enough that handing it over costs next to nothing."""


class Interrupted(KeyboardInterrupt):
    """Ctrl+C. `results` holds the runs that had finished."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results


@dataclass(frozen=True)
class _Setting:
    agent: AgentSpec
    algorithm: Algorithm
    options: Options


def train(
    level: Level,
    agent: AgentSpec = "q-learning",
    *,
    runs: int = 1,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: float,
) -> Result:
    """Let one agent learn a level, `runs` times over.

    `agent` is a name, `"FILE.py[:function]"` or a function. `options` are `seed`, `alpha`, `epsilon`, `gamma`
    and the rest of docs/agents.md. Each run lasts `episodes` (500 unless the level suggests otherwise), or
    `steps`, or with `until_stable` until its table stops changing. The work goes to `jobs` threads, or to
    any `executor`; neither changes the result. `progress` is called now and then with the share that is done,
    and may raise to cancel.
    """
    if (not isinstance(agent, str) and not callable(agent)) or any(np.ndim(value) for value in options.values()):
        raise InputError("train takes one agent and one value for each option. For several, use gridtui.compare.")
    return compare(
        level, [agent], runs=runs, episodes=episodes, steps=steps, until_stable=until_stable,
        jobs=jobs, executor=executor, progress=progress, **options,
    )[0]  # fmt: skip


def compare(
    level: Level,
    agents: Sequence[AgentSpec] = ("q-learning", "sarsa"),
    *,
    runs: int = 1,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    **options: float | Iterable[float],
) -> list[Result]:
    """As `train`, for each agent with each combination of options, on matched seeds. A list sweeps an option."""
    sweeps = {"seed": [level.agent.get("seed", draw_seed())]}
    for name, values in options.items():
        option = find_option(name)
        listed = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        if values is not None:
            sweeps[option.name] = list(dict.fromkeys(map(option.check, listed)))
    settings = _settings(level, [agents] if isinstance(agents, str) else agents, sweeps)
    swept = tuple(name for name, values in sweeps.items() if len(values) > 1)
    runs = int(RUNS.check(runs))
    results: list[Result] = []
    plans = [_plan(level, setting, episodes, steps, until_stable) for setting in settings]
    tiny = _is_tiny(level, len(settings) * runs * plans[0].episodes)
    with Workers(executor, jobs) as workers:
        for done, (setting, plan) in enumerate(zip(settings, plans, strict=True)):
            tally = Tally(Run(level, setting.algorithm, setting.options), plan, swept)
            batches = _batches(level, setting, plan, runs, tiny)
            try:
                workers.run(batches, tally, lambda units: progress and progress((done + units / runs) / len(settings)))  # noqa: B023
            except KeyboardInterrupt:
                raise Interrupted([*results, tally.result()] if tally.runs else results) from None
            results.append(tally.result())
    return results


def resume(
    run: Run,
    agent: AgentSpec | None = None,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    until_stable: bool = False,
    progress: Progress | None = None,
) -> Result:
    """Take a run further, just as if it had never stopped. `episodes` and `steps` count from here.

    `agent` is needed only if it is a Python function.
    """
    setup = run.setup
    agent = agent or setup.algorithm.name
    plan = _plan(setup.level, _Setting(agent, setup.algorithm, setup.options), episodes, steps, until_stable)
    tally = Tally(run, plan, ())
    tiny = agent in ALGORITHMS and _is_tiny(setup.level, plan.episodes)
    batch = Batch(setup.level, agent, setup.options, plan, range(1), np.zeros(3, np.int64), setup.block, tiny)
    with Workers(None, 1) as workers:
        workers.run(iter([batch]), tally, lambda units: progress and progress(units))
    return tally.result()


def _is_tiny(level: Level, episodes: int) -> bool:
    """Whether the job may well be over before compiled code could be loaded."""
    return episodes <= 2000 and len(build(level)[0].live) <= 150


def _settings(level: Level, agents: Sequence[AgentSpec], sweeps: dict[str, list[float]]) -> list[_Setting]:
    algorithms = {agent: find_algorithm(agent) for agent in agents}
    if not algorithms or not all(sweeps.values()):
        raise InputError("There is nothing to train: a list of agents or of values is empty.")
    for name in sweeps:
        if not any(name in algorithm.option_names for algorithm in algorithms.values()):
            users = ", ".join(algorithm.name for algorithm in ALGORITHMS.values() if name in algorithm.option_names)
            raise InputError(f"No chosen agent has the option {name}. It is for: {users}.")
    settings: list[_Setting] = []
    for agent, algorithm in algorithms.items():
        own = {name: values for name, values in sweeps.items() if name in algorithm.option_names}
        if len(settings) + prod(map(len, own.values())) > MAX_SETTINGS:
            raise InputError(f"That is past the limit of {MAX_SETTINGS} combinations of agents and options.")
        for values in product(*own.values()):
            settings.append(
                _Setting(agent, algorithm, settle_options(level, algorithm, dict(zip(own, values, strict=True))))
            )
    return settings


def _plan(level: Level, setting: _Setting, episodes: int | None, steps: int | None, until_stable: bool) -> Plan:
    marks = must_try = np.zeros(0, np.int64)
    if steps is not None:
        if episodes is not None or until_stable:
            raise InputError("A run of so many steps cannot also stop at so many episodes, or when stable. Choose one.")
        episodes = steps = int(STEPS.check(steps))
        marks = np.arange(1, min(steps, MARKS) + 1) * steps // min(steps, MARKS)
    if until_stable and setting.algorithm.kind != "planner":
        from gridtui.planning.graph import as_graph

        mdp = build(level)[-1]
        graph = as_graph(mdp)
        must_try = np.flatnonzero(mdp.legal & graph.reachable(mdp.starts, graph.legal)[:, None])
    usual = level.agent.get("episodes", OPTIONS["episodes"].default)
    episodes = int(OPTIONS["episodes"].check(usual if episodes is None else episodes))
    return Plan(int(setting.options["seed"]), episodes, marks, bool(until_stable), must_try)


def _batches(level: Level, setting: _Setting, plan: Plan, runs: int, tiny: bool) -> Iterator[Batch]:
    """Their size must not depend on the number of threads, since it decides the order in which sums are rounded."""
    legal = build(level)[0].legal
    steps = plan.marks[-1] if len(plan.marks) else plan.episodes * min(len(legal), int(setting.options["max_steps"]))
    # Equal batches, in fours, so that no core is left to finish alone.
    count = min(runs, 4 * ceil(runs * int(steps + legal.size) / (4 * BATCH)))
    if setting.algorithm.name not in ALGORITHMS or not isinstance(setting.agent, str):
        count, tiny = runs, False  # the user's file is run afresh, so that what it keeps cannot leak from run to run
    for index in range(count):
        these = range(index * runs // count, (index + 1) * runs // count)
        yield Batch(level, setting.agent, setting.options, plan, these, np.zeros(3, np.int64), tiny=tiny)
