"""`gridtui solve`."""

from typing import TYPE_CHECKING, Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import (
    Name,
    Numbers,
    ascii_option,
    find_level,
    json_option,
    legend_option,
    level_argument,
    number_option,
    override_options,
    print_json,
    rules_option,
)
from gridtui.cli.yardstick import true_beside_wanted
from gridtui.options import OPTIONS, Option
from gridtui.text import count, number, setting
from gridtui.world.format.legend import Legend

if TYPE_CHECKING:
    from gridtui.cli.printer import Printer
    from gridtui.planning.solution import Solution

_ARROWS = {
    "random": "The values are the random policy's. The arrows are not: they are greedy for those values.",
    "epsilon-greedy": "The arrows are the optimal actions, which this policy takes when it does not explore.",
    "epsilon-soft": "The arrows are the actions that this policy takes when it does not explore.",
}
_OWN_ARROWS = "The arrows are the policy's own. In a cell with a dot, it picks a move at random."


@click.command(
    epilog="""\b
Examples:
  gridtui solve cliff
  gridtui solve cliff --policy epsilon-soft --epsilon 0.1
  gridtui solve snakes-tiny --show matrices
"""
)
@level_argument()
@click.option(
    "--policy",
    metavar="NAME|FILE",
    default="optimal",
    help="Whose values: optimal, random, epsilon-greedy, epsilon-soft, or a file of arrows. [optimal]",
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
    rules: str | None,
    legend: Legend,
    as_json: bool,
    ascii: bool,
    **overrides: float | None,
) -> None:
    """Print a level's exact values and best actions."""
    import gridtui

    if epsilon is not None and not policy.startswith("epsilon"):
        click.echo(f"The {policy} policy has no epsilon. Try --policy epsilon-greedy or epsilon-soft.", err=True)
    path = find_level(level)
    with progress_bar("Solving"):
        solution = gridtui.solve(
            gridtui.load(path, rules=rules, legend=legend).overridden(**overrides),
            policy,
            gamma=gamma,
            epsilon=epsilon,
            phase=which - 1,
        )
        if as_json:
            from gridtui.experiments.export import solution_json

            content = solution_json(solution)
    if as_json:
        print_json(content)
        return
    from gridtui.cli.printer import Printer

    _print(Printer(ascii), solution, show, which - 1)


def _print(out: "Printer", solution: "Solution", show: str, phase: int) -> None:
    import numpy as np

    from gridtui.draw.layout import Detail
    from gridtui.draw.matrix import Rows, matrix_rows, rewards
    from gridtui.draw.scene import solution_scene
    from gridtui.planning.optimum import true_figures

    level, mdp = solution.level, solution.mdp
    scene = solution_scene(solution, phase, view="q" if show == "q" else "value")
    detail = out.layout(scene, out.width).detail
    as_table = show == "matrices" or (show == "q" and detail < Detail.Q)
    facts = [
        f"{solution.name} policy" if solution.given is None else f"policy {solution.name}",
        f"gamma {setting(solution.gamma)}",
    ]
    facts += [f"epsilon {setting(solution.epsilon)}"] * (solution.name in ("epsilon-greedy", "epsilon-soft"))
    facts += [f"map {phase + 1} of {len(level.maps)}"] if len(level.maps) > 1 else []
    facts += [] if as_table else solution.world.space.describe()
    out.say((level.title, out.bold), ("  " + ", ".join(facts), out.muted))
    if as_table:
        states = np.flatnonzero(mdp.live)
        tables: dict[str, Rows] = {"Q": lambda these: (solution.state_q[these], mdp.legal[these]), "R": rewards(mdp)}
        for title in tables if show == "matrices" else "Q":
            remarks = ["the mean reward"] * bool(title == "R" and mdp.chancy)
            remarks += ["– marks an illegal move"] * bool(mdp.restricted)
            remarks += ["the terminal is too narrow for a board"] * (show == "q")
            out.say()
            out.say((f"{title} matrix", out.bold), (f"  {'; '.join(remarks)}", out.muted))
            out.lines(matrix_rows(solution.world, mdp, states, tables[title], out.look, 9))
        out.say()
    else:
        out.show(out.board(scene, out.width))
        if solution.name != "optimal" and detail > Detail.PIXELS:
            out.say((_ARROWS.get(solution.name, _OWN_ARROWS), out.muted))
        if not out.holds(level.shape):
            out.say(("That is the map's top left corner; --json has all of it.", out.muted))
    value, starts = solution.start_value, f" (the mean of {len(mdp.starts):,} starts)" * (len(mdp.starts) > 1)
    out.say("Value at the start: ", ("none" if value is None else number(value, 8), out.bold), starts)
    if solution.world.has_true_reward:
        paid, true, wanted = true_figures(solution)
        if paid is not None and true is not None:
            out.say(f"In an episode it is paid {number(paid)}, with no discount. {true_beside_wanted(true, wanted)}")
    if loop := solution.cells(solution.paying_loops):
        reach = count(len(solution.cells(solution.unbounded)), "cell")
        out.say(
            f"Unbounded: a loop through {_some(loop)} pays for ever, and {reach} can reach it. Use --gamma below 1."
        )
    if loop := solution.cells(solution.cancelling_loops):
        reach = count(len(solution.cells(solution.undefined)), "cell")
        out.say(f"Undefined: the rewards on a loop through {_some(loop)} cancel, so their sum never settles.")
        out.say(f"From {reach}, going round it for ever beats any ending. Use --gamma below 1.")
    if trapped := solution.no_way_out:
        out.say(f"No way out, and so no value: {_some(trapped)}.")


def _some(cells: list[tuple[int, ...]]) -> str:
    more = f" and {len(cells) - 8:,} more" if len(cells) > 8 else ""
    return " ".join(f"[{row},{column}]" for row, column in cells[:8]) + more
