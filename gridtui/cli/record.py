"""`gridtui record`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import (
    FILE,
    AgentCommand,
    Name,
    agent_options,
    check_outputs,
    legend_option,
    level_argument,
    level_file,
    number_option,
    open_world,
    override_options,
    rules_option,
)
from gridtui.errors import InputError
from gridtui.options import EPISODES, draw_seed
from gridtui.text import plain
from gridtui.world.format.legend import Legend
lazy from gridtui.cli.racers import racers
lazy from gridtui.draw.look import Look
lazy from gridtui.pictures import raster, recording
lazy from gridtui.runtime.run import Run
lazy from gridtui.session.labels import labels_of
lazy from gridtui.usercode.watchdog import WATCHDOG
lazy from gridtui.world.library import as_world


@click.command(
    cls=AgentCommand,
    epilog="""\b
Two agents, or two values of an option, are shown side by side. Examples:
  gridtui record cliff cliff.gif --seed 1
  gridtui record cliff race.gif --agent q-learning,sarsa --light
""",
)
@level_argument()
@click.argument("out", metavar="OUT.gif", type=FILE)
@number_option(EPISODES, default="[500, or the level's]")
@click.option("--view", type=Name(["q", "value", "route", "visits"]), help="What the cells show.")
@click.option("--light", is_flag=True, help="Draw on white, for slides and paper.")
@agent_options
@override_options()
@rules_option
@legend_option
def record(
    level: str, out: Path, episodes: int | None, view: Any, light: bool, agent: str | None, slip: float | None,
    step_reward: float | None, rules: str | None, legend: Legend, **flags: list[Any] | None,
) -> None:  # fmt: skip
    """Record an agent learning, as a GIF. It needs no terminal."""
    if out.suffix.lower() != ".gif":
        raise InputError("A recording's name must end in .gif.")
    check_outputs([out], filter(None, [path := level_file(level)]))
    raster.font_folder()
    world = as_world(open_world(level, path, rules, legend), slip=slip, step_reward=step_reward)
    seed = world.suggested.get("seed", draw_seed())
    with progress_bar("Recording") as show, redirect_stdout(sys.stderr):  # a user's rule may print
        runs = [Run(world, each, {"seed": seed, **given}) for each, given in racers(world.drawn, agent, flags)]
        episodes = episodes or int(world.suggested.get("episodes", EPISODES.default))
        frames = recording.record(runs, labels_of(runs), episodes, Look(not light), view, show)
        WATCHDOG.apart(lambda: raster.save_gif(frames, out))
    click.echo(f"Wrote {plain(str(out))}, with seed {runs[0].setup.options['seed']}.")
