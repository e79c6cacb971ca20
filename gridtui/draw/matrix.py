"""A table of states by actions, as the Q and R matrices are printed in tutorials."""

from collections.abc import Callable

import numpy as np
from rich.cells import cell_len, set_cell_size

from gridtui.draw.canvas import Canvas, Span, compact
from gridtui.draw.look import ARROWS, Look
from gridtui.world.mdp import MDP, ROUNDING, Bools, Floats, Ints, best_actions
from gridtui.world.world import World

Rows = Callable[[Ints], tuple[Floats, Bools]]
"""For some states: their numbers by action, and which of those rest on anything."""


def rewards(mdp: MDP) -> Rows:
    """Gives the rows of the R matrix, which holds the expected reward for each state and action."""

    def rows(states: Ints) -> tuple[Floats, Bools]:
        return np.einsum("sam,sm->sa", mdp.chance[mdp.slip_class[states]], mdp.reward[states]), mdp.legal[states]

    return rows


def matrix_rows(
    world: World,
    mdp: MDP,
    states: Ints,
    rows: Rows,
    look: Look,
    width: int,
    here: int = -1,
    updated: tuple[int, int] | None = None,
    tie: float = ROUNDING,
) -> list[list[Span]]:
    """Gives a matrix's heading, then a row for each state. An illegal action is a dash, and an untried one a dot."""
    palette, label = look.palette, _label_width(world)
    names = "".join(_heading(name, width) for name in world.actions)
    lines: list[list[Span]] = [[("state".ljust(label) + names, look.style(palette.accent, bold=True))]]
    values, known = rows(states)
    best = best_actions(values, mdp.legal[states], tie)[1]
    styles = look.style(palette.muted), look.style(bold=True), look.chip(palette.route)
    for state, *facts in zip(
        *(each.tolist() for each in (states, values, known, best, mdp.legal[states])), strict=True
    ):
        name = world.space.name(state)
        line = [
            (name, look.chip(palette.agent) if state == here else styles[0]),
            (" " * max(label - len(name), 0), styles[0]),
        ]
        for action, (value, is_known, is_best, legal) in enumerate(zip(*facts, strict=True)):
            text = "–" if not legal else compact(value, min(width - 1, 7)) if is_known else "·"
            line += [
                (" " * (width - len(text)), styles[0]),
                (text, styles[2 if (state, action) == updated else is_best and is_known]),
            ]
        lines.append(line)
    return lines


def draw_matrix(
    canvas: Canvas,
    world: World,
    mdp: MDP,
    rows: Rows,
    here: int,
    updated: tuple[int, int] | None = None,
    tie: float = ROUNDING,
) -> None:
    """Draws a matrix in as many columns as fit, turned to the page that has the state `here`."""
    label, actions, per_column = _label_width(world), len(world.actions), max(canvas.height - 1, 1)
    states = np.flatnonzero(mdp.live)
    wanted = -(-len(states) // per_column)
    columns = max(min(wanted, (canvas.width + 3) // (label + 6 * actions + 3)), 1)
    width = max(min(((canvas.width + 3) // columns - label - 3) // actions, 10), 5)
    page = per_column * columns
    first = min(int(np.searchsorted(states, here)), len(states) - 1) // page * page
    pitch = label + width * actions + 3
    for column in range(columns):
        shown = states[first + column * per_column :][:per_column]
        for y, line in enumerate(
            matrix_rows(world, mdp, shown, rows, canvas.look, width, here, updated, tie) if len(shown) else ()
        ):
            canvas.write(max(canvas.width - pitch * columns + 3, 0) // 2 + column * pitch, y, line)


def column_width(world: World, least: int) -> int:
    """Gives a width for a column that holds any action's name, or arrow, unless that is very long."""
    return max([least, *(min(cell_len(name) + 2, 20) for name in world.actions if name not in ARROWS)])


def _heading(action: str, width: int) -> str:
    """An action's arrow and name, or as much of them as a column has room for."""
    if action in ARROWS:
        action = f"{ARROWS[action]} {action}" if len(action) + 3 <= width else ARROWS[action]
    elif cell_len(action) >= width:
        action = set_cell_size(action, width - 2) + "…"
    return " " * (width - cell_len(action)) + action


def _label_width(world: World) -> int:
    states = np.linspace(0, len(world.space) - 1, 2 if world.space.pairs is None else 30).astype(int)
    return max(*(len(world.space.name(state)) for state in states), 5) + 1
