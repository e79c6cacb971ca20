"""`gridtui solve`."""

from pathlib import Path
from typing import Any

import click
lazy import numpy as np

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import (
    FILE,
    Name,
    Numbers,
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
    print_json,
    rules_option,
)
from gridtui.cli.yardstick import true_beside_wanted
from gridtui.draw.solution_words import about_arrows, settings_of
from gridtui.errors import InputError
from gridtui.options import OPTIONS, Option
from gridtui.text import count, number
from gridtui.world.format.legend import Legend
lazy import gridtui
lazy from gridtui.cli.printer import Printer
lazy from gridtui.draw.layout import Detail
lazy from gridtui.draw.look import Look
lazy from gridtui.draw.matrix import Rows, column_width, matrix_rows, rewards
lazy from gridtui.draw.scene import solution_scene
lazy from gridtui.draw.states import state_list
lazy from gridtui.experiments.export import solution_json
lazy from gridtui.pictures.raster import save_still
lazy from gridtui.pictures.stills import solution_still
lazy from gridtui.planning.optimum import true_figures
lazy from gridtui.planning.solution import Solution

MAX_LISTED = 1000
"""The most states of a world with no map whose values are printed."""


@click.command(
    epilog="""\b
Examples:
  gridtui solve cliff
  gridtui solve cliff --policy epsilon-soft --epsilon 0.1
  gridtui solve snakes-tiny --show matrices
  gridtui solve windy --plot windy.png
  gridtui solve gym:Taxi-v4
"""
)
@level_argument()
@click.option(
    "--policy",
    metavar="NAME|FILE",
    default="optimal",
    help="Whose values: optimal, random, epsilon-greedy, epsilon-soft, or a file. [optimal]",
)
@number_option(OPTIONS["epsilon"])
@number_option(OPTIONS["gamma"])
@override_options()
@click.option(
    "--show",
    type=Name(["values", "q", "matrices"]),
    default="values",
    help="The board with values or with Q, or the Q and R matrices.",
)
@click.option(
    "--map",
    "which",
    type=Numbers(Option("map", 1, 1, 100, "", whole=True)),
    default="1",
    help="Which map of a level that changes. [1]",
)
@click.option("--plot", type=FILE, metavar="FILE", help="Draw the values and arrows, as PNG, SVG or PDF.")
@rules_option
@legend_option
@json_option
@ascii_option
def solve(
    level: str,
    policy: Any,
    epsilon: float | None,
    gamma: float | None,
    show: str,
    which: int,
    plot: Path | None,
    rules: str | None,
    legend: Legend,
    as_json: bool,
    ascii: bool,
    **overrides: float | None,
) -> None:
    """Print a level's exact values and best actions."""
    if epsilon is not None and not policy.startswith("epsilon"):
        click.echo(f"The {policy} policy has no epsilon. Try --policy epsilon-greedy or epsilon-soft.", err=True)
    path = level_file(level)
    check_plot(plot)
    check_outputs([plot], filter(None, [path]))
    with progress_bar("Solving"):
        solution = gridtui.solve(
            open_world(level, path, rules, legend),
            policy,
            gamma=gamma,
            epsilon=epsilon,
            phase=which - 1,
            **overrides,
        )
        if plot:
            _plot(solution, show, plot)
        if as_json:
            content = solution_json(solution)
    if as_json:
        print_json(content)
        return
    _print(Printer(ascii), solution, show, which - 1)


def _plot(solution: Solution, show: str, path: Path) -> None:
    if not solution.world.drawn:
        raise InputError(f"{solution.world.name} has no map to draw. Use --json to get its values.")
    save_still(solution_still(solution, Look(dark=False), "q" if show == "q" else "value"), path)


def _print(out: Printer, solution: Solution, show: str, phase: int) -> None:
    world, mdp = solution.world, solution.mdp
    scene = solution_scene(solution, phase, view="q" if show == "q" else "value") if world.drawn else None
    detail = out.layout(scene, out.width).detail if scene else Detail.PIXELS
    as_table = show == "matrices" or (show == "q" and detail < Detail.Q)
    facts = settings_of(solution) + ([] if as_table else world.space.describe())
    out.say((world.title, out.bold), ("  " + ", ".join(facts), out.muted))
    if as_table:
        _print_matrices(out, solution, show)
    elif scene:
        out.show(out.board(scene, out.width))
        if solution.name != "optimal" and detail > Detail.PIXELS:
            out.say((about_arrows(solution), out.muted))
        if not out.holds(solution.level.shape):
            out.say(("That is the map's top left corner; --json has all of it.", out.muted))
    else:
        _print_states(out, solution)
    value, mean = solution.start_value, "weighted mean" if mdp.uneven else "mean"
    starts = f" (the {mean} of {len(mdp.starts):,} starts)" * (len(mdp.starts) > 1)
    out.say("Value at the start: ", ("none" if value is None else number(value, 8), out.bold), starts)
    place = "cell" if world.drawn else "state"
    if solution.world.has_true_reward:
        paid, true, wanted = true_figures(solution)
        if paid is not None and true is not None:
            out.say(f"In an episode it is paid {number(paid)}, with no discount. {true_beside_wanted(true, wanted)}")
    if loop := solution.cells(solution.paying_loops):
        reach = count(len(solution.cells(solution.unbounded)), place)
        out.say(
            f"Unbounded: a loop through {_some(loop)} pays for ever, and {reach} can reach it. Use --gamma below 1."
        )
    if loop := solution.cells(solution.cancelling_loops):
        reach = count(len(solution.cells(solution.undefined)), place)
        out.say(f"Undefined: the rewards on a loop through {_some(loop)} cancel, so their sum never settles.")
        out.say(f"From {reach}, going round it for ever beats any ending. Use --gamma below 1.")
    if trapped := solution.no_way_out:
        out.say(f"No way out, and so no value: {_some(trapped)}.")


def _print_matrices(out: Printer, solution: Solution, show: str) -> None:
    world, mdp, states = solution.world, solution.mdp, np.flatnonzero(solution.mdp.live)
    tables: dict[str, Rows] = {"Q": lambda these: (solution.state_q[these], mdp.legal[these]), "R": rewards(mdp)}
    for title in tables if show == "matrices" else "Q":
        remarks = ["the mean reward"] * bool(title == "R" and mdp.chancy)
        remarks += ["– marks an illegal move"] * bool(mdp.restricted)
        remarks += ["the terminal is too narrow for a board"] * bool(show == "q" and world.drawn)
        remarks += ["terminal states are left out"] * bool(not world.drawn and not mdp.live.all())
        out.say()
        out.say((f"{title} matrix", out.bold), (f"  {'; '.join(remarks)}", out.muted))
        out.lines(matrix_rows(world, mdp, states, tables[title], out.look, column_width(world, 9)))
    out.say()


def _print_states(out: Printer, solution: Solution) -> None:
    values, policy = solution.state_values[:MAX_LISTED], solution.state_policy
    out.lines(state_list(solution.world, values, policy, out.look, out.width, missing="none"))
    if solution.name != "optimal":
        out.say((about_arrows(solution), out.muted))
    if len(policy) > MAX_LISTED:
        out.say((f"Those are the first {MAX_LISTED:,} of {len(policy):,} states; --json has them all.", out.muted))


def _some(places: list[tuple[int, ...]]) -> str:
    more = f" and {len(places) - 8:,} more" if len(places) > 8 else ""
    if len(places[0]) == 1:
        return f"state{'s' * (len(places) > 1)} {', '.join(str(state) for (state,) in places[:8])}{more}"
    return " ".join(f"[{row},{column}]" for row, column in places[:8]) + more
