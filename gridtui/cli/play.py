"""`gridtui`, `gridtui play` and `gridtui edit`: the commands that open the app."""

import os
import sys
from pathlib import Path

import click

from gridtui.cli.shared import (
    agent_options,
    ascii_option,
    legend_option,
    level_argument,
    override_options,
    rules_option,
    split_agents,
)
from gridtui.errors import InputError
from gridtui.world.format.legend import Legend


@click.command(
    epilog="""\b
With no --agent, the level opens with the agents that show its lesson.
Two agents, or two values of an option, make a race. Examples:
  gridtui play levels/cliff.txt
  gridtui play cliff --agent q-learning,sarsa
  gridtui play key-and-door --manual
"""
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
    from gridtui.cli.racers import given_options, racers
    from gridtui.session.session import SessionConfig
    from gridtui.world.level_file import LevelFile
    from gridtui.world.library import ambiguity, find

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
    file, run = LevelFile.open(find(level), rules, legend) if level else None, None
    if load:
        from gridtui.runtime.saving import load_run, saved_level

        if resuming:
            run = load_run(load, file.level if file else None, agents[0] if agents else None, **given[0])
        file = file or LevelFile.unsaved(run.world.level if run else saved_level(load))
    assert file
    sides = [(run.algorithm, given[0])] if run else racers(file.level, agent, flags, manual=manual)
    config = SessionConfig(sides, run, manual, paused, load, overrides)
    need_terminal()
    from gridtui.tui.app import GridApp

    return GridApp(file, config, ascii=ascii, remark=ambiguity(level) if level else "").run_to_exit()


@click.command(epilog="\b\nExamples:\n  gridtui edit mine.txt\n  gridtui edit cliff")
@level_argument("file")
@rules_option
@legend_option
@ascii_option
def edit(file: str, rules: str | None, legend: Legend, ascii: bool) -> int:
    """Draw a level, with its best route solved as you go."""
    from gridtui.cli.shared import check_outputs
    from gridtui.world.level_file import LevelFile
    from gridtui.world.library import ambiguity, find

    try:
        path, remark = find(file), ambiguity(file)
    except InputError:
        remark = ""
        check_outputs([path := Path(file)])
    opened = LevelFile.open(path, rules, legend, draft=True) if os.path.exists(path) else LevelFile.new(path)
    need_terminal()
    from gridtui.tui.app import GridApp

    return GridApp(opened, editing=True, ascii=ascii, remark=remark).run_to_exit()


def browse(ascii: bool) -> None:
    """Run the app, starting at the home screen."""
    need_terminal()
    from gridtui.tui.app import GridApp

    click.get_current_context().exit(GridApp(ascii=ascii).run_to_exit())


def need_terminal() -> None:
    """Raises `InputError` unless the app has a terminal to run in."""
    if (
        not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        or os.environ.get("TERM") == "dumb"
    ):
        raise InputError("This needs a terminal. Without one, use gridtui train, solve or levels; see gridtui --help.")
