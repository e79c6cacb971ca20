"""`gridtui train`."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import (
    FILE,
    PLOTS,
    AgentCommand,
    Name,
    agent_options,
    ascii_option,
    check_outputs,
    check_plot,
    json_option,
    legend_option,
    level_argument,
    level_file,
    number_option,
    open_world,
    override_options,
    rules_option,
    split_agents,
)
from gridtui.errors import InputError
from gridtui.files import check_replaceable
from gridtui.options import JOBS, OPTIONS, OVERRIDES, RUNS, STEPS
from gridtui.text import count
from gridtui.world.format.legend import Legend
lazy import gridtui
lazy from gridtui.cli.report import print_results
lazy from gridtui.draw.figures import save_figure
lazy from gridtui.experiments import export
lazy from gridtui.experiments.export import write_trace
lazy from gridtui.experiments.result import Result
lazy from gridtui.runtime.run import Run
lazy from gridtui.runtime.saving import is_saved_run, load_run
lazy from gridtui.usercode.finding import find_algorithm
lazy from gridtui.usercode.loading.source import names_code, split_spec
lazy from gridtui.world.library import WorldSpec

SUFFIXES = {"csv": (".csv",), "plot": PLOTS, "trace": (".jsonl", ".ndjson"), "save": (".run",)}
_NO_TRACE = "A planner sweeps the states and takes no steps, so there is nothing for --trace to write."


@click.command(
    cls=AgentCommand,
    epilog="""\b
A comma list sweeps an option. Examples:
  gridtui train cliff --agent q-learning,sarsa --runs 1000
  gridtui train cliff --alpha 0.1,0.5,1 --runs 100 --plot sweep.png
  gridtui train snakes --until-stable --save snakes.run
  gridtui train gym:Taxi-v4 --episodes 2000
""",
)
@level_argument(required=False)
@number_option(RUNS, default="[1]")
@number_option(OPTIONS["episodes"], default="[500, or the level's]")
@number_option(STEPS)
@click.option(
    "--until-stable", is_flag=True, help="Stop once all has been tried and 100 episodes have changed nothing."
)
@number_option(JOBS)
@agent_options
@override_options(several=True)
@click.option(
    "--measure",
    type=Name(["return", "steps", "true", "error", "reward", "value"]),
    help="What the curves show. The last two are by step, and need --steps.",
)
@json_option
@click.option("--csv", type=FILE, metavar="FILE", help="Write the curves.")
@click.option("--plot", type=FILE, metavar="FILE", help="Write a figure, as PNG, SVG or PDF.")
@click.option("--trace", type=FILE, metavar="FILE", help="Write a line of JSON for each step of the first run.")
@click.option("--save", type=FILE, metavar="RUN", help="Save the run.")
@click.option("--load", type=FILE, metavar="RUN", help="Go on from a saved run, for --episodes more.")
@click.option("--force", is_flag=True, help="Replace a file even if its name does not fit what is written.")
@rules_option
@legend_option
@ascii_option
def train(
    level: str | None, agent: str | None, runs: int | None, episodes: int | None, steps: int | None, until_stable: bool,
    jobs: int | None, measure: str | None, as_json: bool, csv: Path | None, plot: Path | None, trace: Path | None,
    save: Path | None, load: Path | None, force: bool, rules: str | None, legend: Legend, ascii: bool,
    **flags: list[float] | None,
) -> int:  # fmt: skip
    """Train agents over many runs, and compare them."""
    agents = split_agents(agent)
    options: dict[str, Any] = {name: values for name, values in flags.items() if values}
    single = len(agents) <= 1 and (runs or 1) == 1 and all(len(values) == 1 for values in options.values())
    if not level and not load:
        raise click.UsageError("Missing argument 'LEVEL'.")
    if (save or load) and not single:
        raise InputError(
            "A saved run is one run of one agent. With --save or --load, leave out --runs and comma lists."
        )
    if load and OVERRIDES.keys() & options:
        raise InputError("A saved run goes on in its own level. With --load, leave out --slip and --step-reward.")
    if measure in ("reward", "value") and not steps:
        raise InputError(f"--measure {measure} is measured by step. Add --steps, such as --steps 3000.")
    if trace and agents and not names_code(agents[0]) and find_algorithm(agents[0]).plans:
        raise InputError(_NO_TRACE)
    source = level_file(level) if level else None
    inputs = [*filter(None, [source]), *(split_spec(name)[0] for name in agents if names_code(name))]
    check_outputs([csv, plot, trace], [*inputs, *filter(None, [save, load])])
    check_outputs([save], inputs)
    check_plot(plot)
    for kind, path in {"csv": csv, "plot": plot, "trace": trace, "save": save}.items():
        if path and not force and not (kind == "save" and path.is_file() and is_saved_run(path)):
            check_replaceable(path, SUFFIXES[kind], "add --force")

    world = open_world(level, source, rules, legend) if level else None
    length: dict[str, Any] = {"episodes": episodes, "steps": steps, "until_stable": until_stable, "measure": measure}
    interrupted = False
    with progress_bar("Learning") as progress, redirect_stdout(sys.stderr):  # a user's rule may print
        from_start = _saved(load, world, agents, options) if load and trace else None
        if from_start and from_start.algorithm.plans:
            raise InputError(_NO_TRACE)
        try:
            if load:
                run = _saved(load, world, agents, options)
                results = [gridtui.resume(run, progress=progress, **length)]
            else:
                assert world
                results = gridtui.compare(
                    world, agents or ["q-learning"], runs=runs or 1, jobs=jobs, progress=progress, **length, **options
                )
        except gridtui.Interrupted as stop:
            results, interrupted = stop.results, True
    if not results:
        click.echo("Stopped before any run had finished.", err=True)
        return 130
    for remark in filter(None, dict.fromkeys(result.frozen.algorithm.remark for result in results)):
        click.echo(remark, err=True)

    measure = measure or "error" * (results[0].final_errors is not None)
    drawn = results[0].world.drawn
    measure = measure or ("reward" if steps else "steps" if drawn and drawn.pays_alike else "return")
    writers: list[tuple[Path | None, Callable[[Path], object]]] = [
        (save, lambda path: gridtui.save_run(results[0].first_run, path, force=True)),
        (csv, partial(export.write_csv, results)),
        (trace, partial(_trace, results[0], from_start)),
        (plot, partial(_plot, results, measure)),
    ]
    faults = _write_all([partial(write, path) for path, write in writers if path])
    if interrupted:
        finished = f"{count(sum(result.runs for result in results), 'run')} had finished"
        click.echo(f"Stopped. {finished if (runs or 1) > 1 else 'This is as far as it got'}.", err=True)
    try:
        with progress_bar("Solving"):
            for result in results:
                result.estimates  # noqa: B018 - this works out the yardsticks, which on a big map takes a while
        if as_json:
            export.write_json(results, interrupted, sys.stdout)
        else:
            print_results(results, measure, ascii)
    finally:
        if faults:
            raise faults[0]
    return 130 if interrupted else 0


def _write_all(writers: list[Callable[[], object]]) -> list[Exception]:
    """Files come before anything is printed, and one that fails does not cost the others. Gives what went wrong."""
    faults: list[Exception] = []
    with progress_bar("Writing"), redirect_stdout(sys.stderr):
        for write in writers:
            try:
                write()
            except (InputError, BrokenPipeError) as fault:
                faults.append(fault)
    return faults


def _plot(results: list[Result], measure: str, path: Path) -> None:
    save_figure(results, path, measure)


def _saved(path: Path, level: WorldSpec | None, agents: list[str], options: dict[str, list[float]]) -> Run:
    return load_run(path, level, agents[0] if agents else None, **{name: values[0] for name, values in options.items()})


def _trace(result: Result, run: Run | None, path: Path) -> None:
    """The first run is made again, a step at a time. It repeats exactly."""
    run = run or Run(result.world, result.frozen.algorithm, result.params)
    write_trace(run, result.first_run.steps - run.steps, path)
