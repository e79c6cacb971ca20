"""Drawing a policy on the board, an arrow at a time."""

from typing import Any

import numpy as np

from gridtui.options import DRAWING
from gridtui.planning.fixed_policy import ARROWS
from gridtui.runtime.run import Run
from gridtui.world.level import Cell
from gridtui.world.world import World

_CHARS = {direction: char for char, direction in ARROWS.items()}


def is_drawing(policy: Any) -> bool:
    """Says whether a value of the option `policy` is a drawing."""
    return isinstance(policy, str) and bool(DRAWING.fullmatch(policy))


def drawing_of(run: Run) -> list[list[str]]:
    """Gives the arrows of a prediction agent's policy, by row and column. Where it has a choice, there is a dot."""
    world, policy = run.world, run.setup.options["policy"]
    if is_drawing(policy):
        return list(map(list, policy.split("/")))
    chances = world.space.at_start(run.setup.state.memory.policy * run.mdp.live[:, None])
    chars = np.array([_CHARS.get(action, ".") for action in world.actions])
    fixed = chances.any(axis=2) if policy == "optimal" else chances.max(axis=2) == 1
    return list(np.where(fixed & (policy != "random"), chars[chances.argmax(axis=2)], ".").tolist())


def allowed(world: World, cell: Cell) -> str:
    """Gives the characters that a cell can have. An arrow must be legal there on every map, whatever is held."""
    here = world.space.cell(np.arange(len(world.space))) == world.space.cell_at(cell)
    legal = np.concatenate([mdp.legal[here & mdp.live] for mdp in world.maps])
    arrows = (_CHARS.get(action, "") for action, ok in zip(world.actions, legal.T, strict=True) if ok.all())
    return "." + "".join(arrows) * bool(len(legal))


def joined(rows: list[list[str]]) -> str:
    """Gives rows of arrows as a value of the option `policy`."""
    return "/".join(map("".join, rows))


def fitted(drawing: str, world: World) -> str:
    """Gives a drawing for an edited map: cut or filled out to its size, and with no arrow that has become illegal."""
    (height, width), old = world.level.shape, drawing.split("/")
    rows = np.array([list(row[:width].ljust(width, ".")) for row in [*old, *[""] * height][:height]])
    cells = world.space.cell(np.arange(len(world.space)))
    for char, direction in ARROWS.items():
        banned = np.full(rows.size, direction not in world.actions)
        for mdp in world.maps if direction in world.actions else ():
            banned[cells[mdp.live & ~mdp.legal[:, world.actions.index(direction)]]] = True
        rows[(rows == char) & banned.reshape(rows.shape)] = "."
    return joined(rows.tolist())
