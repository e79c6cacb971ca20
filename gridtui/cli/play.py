"""`gridtui`, `gridtui play` and `gridtui edit`: the commands that open the app."""

import os
import sys
from pathlib import Path

import click

from gridtui.cli.shared import (
    AgentCommand,
    agent_options,
    ascii_option,
    legend_option,
    level_argument,
    open_world,
    override_options,
    rules_option,
    split_agents,
)
from gridtui.errors import InputError
from gridtui.world.format.legend import Legend
lazy from gridtui.cli.racers import given_options, racers
lazy from gridtui.cli.shared import check_outputs
lazy from gridtui.runtime.saving import load_run, saved_world
lazy from gridtui.session.config import SessionConfig
lazy from gridtui.tui.app import GridApp
lazy from gridtui.world.level_file import LevelFile
lazy from gridtui.world.library import ambiguity, as_world, environment_id, find, need_map
lazy from gridtui.world.world import World


@click.command(
    cls=AgentCommand,
    epilog="""\b
With no --agent, the level opens with the agents that show its lesson.
Two agents, or two values of an option, make a race. Examples:
  gridtui play levels/cliff.txt
  gridtui play cliff --agent q-learning,sarsa
  gridtui play key-and-door --manual
  gridtui play gym:Taxi-v4
""",
)
@level_argument(required=False)
@click.option("--manual", is_flag=True, help="Start by playing it yourself.")
@click.option("--paused", is_flag=True, help="Start paused.")
@click.option("--load", type=click.Path(path_type=Path, readable=False), metavar="RUN", help="Open a saved run.")
@click.option("--fresh", is_flag=True, help="With --load, take only the saved run's level, and start afresh.")
@agent_options
@override_options()
@rules_option
@legend_option
@ascii_option
def play(
    level: str | None,
    agent: str | None,
    manual: bool,
    paused: bool,
    load: Path | None,
    fresh: bool,
    rules: str | None,
    legend: Legend,
    ascii: bool,
    slip: float | None,
    step_reward: float | None,
    **flags: list[float] | None,
) -> int:
    """Watch an agent learn a level, or play it by hand."""
    if not level and not load:
        raise click.UsageError("Missing argument 'LEVEL'. Bare `gridtui` lets you pick one.")
    if fresh and not load:
        raise click.UsageError("--fresh goes with --load.")
    resuming = load if not fresh else None
    overrides = {name: value for name, value in {"slip": slip, "step_reward": step_reward}.items() if value is not None}
    if resuming and overrides:
        raise InputError("A saved run opens in its own level. Add --fresh, or change the level with p once it is open.")
    agents, given = split_agents(agent), given_options(agent, flags)
    if resuming and len(given) > 1:
        raise InputError("A saved run is one agent with one setting.")
    source, run = _open(level, rules, legend) if level else None, None
    if load:
        if resuming:
            wanted = source.level if isinstance(source, LevelFile) else source
            run = load_run(load, wanted, agents[0] if agents else None, **given[0])
        if not source:
            world = run.world if run else saved_world(load)
            source = LevelFile.unsaved(world.drawn) if world.drawn else world
    assert source
    drawn = source.level if isinstance(source, LevelFile) else None
    if isinstance(source, World):
        as_world(source, **overrides)  # it refuses them
        if manual:
            raise InputError(
                f"Playing by hand needs a map, and {source.name} has none. Leave out --manual to watch it."
            )
    sides = [(run.algorithm, given[0])] if run else racers(drawn, agent, flags, manual=manual)
    config = SessionConfig(sides, run, manual, paused, load, overrides, None if drawn else level)
    need_terminal()
    return GridApp(source, config, ascii=ascii, remark=ambiguity(level) if level and drawn else "").run_to_exit()


def _open(level: str, rules: str | None, legend: Legend) -> LevelFile | World:
    if environment_id(level) is None:
        return LevelFile.open(find(level), rules, legend)
    return as_world(open_world(level, None, rules, legend))


@click.command(epilog="\b\nExamples:\n  gridtui edit mine.txt\n  gridtui edit cliff")
@level_argument("file")
@rules_option
@legend_option
@ascii_option
def edit(file: str, rules: str | None, legend: Legend, ascii: bool) -> int:
    """Draw a level, with its best route solved as you go."""
    need_map(file)
    try:
        path, remark = find(file), ambiguity(file)
    except InputError:
        remark = ""
        check_outputs([path := Path(file)])
    opened = LevelFile.open(path, rules, legend, draft=True) if os.path.exists(path) else LevelFile.new(path)
    need_terminal()
    return GridApp(opened, editing=True, ascii=ascii, remark=remark).run_to_exit()


def browse(ascii: bool) -> None:
    """Run the app, starting at the home screen."""
    need_terminal()
    click.get_current_context().exit(GridApp(ascii=ascii).run_to_exit())


def need_terminal() -> None:
    """Raises `InputError` unless the app has a terminal to run in."""
    if (
        not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        or os.environ.get("TERM") == "dumb"
    ):
        raise InputError("This needs a terminal. Without one, use gridtui train, solve or levels; see gridtui --help.")
