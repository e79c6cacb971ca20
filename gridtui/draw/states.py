"""Values and actions, state by state: what is printed in place of a board for a world with no map."""

from itertools import compress

import numpy as np
from rich.cells import cell_len

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look
from gridtui.runtime.snapshot import Snapshot
from gridtui.text import number
from gridtui.world.mdp import Bools, Floats, Ints
from gridtui.world.world import World

MAX_NAMED = 3
"""Of more tied actions than this, the rest are only counted."""


def learned(snapshot: Snapshot, states: Ints) -> tuple[Floats, Bools]:
    """Gives an agent's value of each state, and its greedy actions. Where it knows nothing, they are NaN and none."""
    best, greedy = snapshot.greedy(states)
    values = best if snapshot.values is None else snapshot.values[states]
    known = snapshot.known(states).any(axis=1) & snapshot.mdp.live[states]
    return np.where(known, values, np.nan), greedy & known[:, None]


def name_actions(world: World, state: int, marked: Bools) -> str:
    """Names a state's marked actions in a few words."""
    names, mdp = list(compress(world.actions, marked)), world.maps[0]
    if len(names) > 2 and (marked == mdp.legal[state]).all():
        return "any"
    return ", ".join(names[:MAX_NAMED]) + f" +{len(names) - MAX_NAMED}" * (len(names) > MAX_NAMED)


def state_list(
    world: World, values: Floats, marked: Bools, look: Look, width: int, *, missing: str
) -> list[list[Span]]:
    """Lists the first states' values and marked actions, in as many columns as fit. `missing` stands for NaN."""
    live, muted = world.maps[0].live, look.style(look.palette.muted)
    rows = [
        (str(state), missing if np.isnan(value) else number(value), name_actions(world, state, marked[state]))
        if live[state]
        else (str(state), "0", "terminal")
        for state, value in enumerate(values.tolist())
    ]
    heading = "state", "value", "action"
    widths = [max(map(cell_len, column)) for column in zip(heading, *rows, strict=True)]
    across = max(min((width + 4) // (sum(widths) + 8), -(-len(rows) // 8)), 1)
    down = -(-len(rows) // across)

    def spans(row: tuple[str, str, str], *, quiet: bool = False) -> list[Span]:
        state, value, actions = row
        return [
            (state.rjust(widths[0]), muted),
            (value.rjust(widths[1] + 2), muted if quiet else look.style(bold=True)),
            (f"  {actions}{' ' * (widths[2] - cell_len(actions) + 4)}", muted if quiet else look.style()),
        ]

    lines = [spans(heading, quiet=True) * len(rows[::down])]
    for first in range(down):
        states = range(first, len(rows), down)
        lines.append([span for state in states for span in spans(rows[state], quiet=not live[state])])
    return lines
