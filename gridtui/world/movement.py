"""The geometry of a level: which moves an action can turn into, and where each move ends."""

import numpy as np
from numpy.typing import NDArray

from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import Bools, Floats

Cells = NDArray[np.int32]


def moves(level: Level) -> list[tuple[str, int]]:
    """Lists every move that can be made: a direction, and what a gust adds to the wind."""
    directions = level.actions + (("stay",) if level.slip_to == "stay" and not level.stay else ())
    gusts = (0, -1, 1) if level.gusts else (0,)
    return [(direction, gust) for gust in gusts for direction in directions]


def move_chances(level: Level, slip: float, windy: bool) -> Floats:
    """Gives, by action and move, the chance that the action turns into the move."""
    made = moves(level)
    gusts = (0, -1, 1) if level.gusts and windy else (0,)
    chances = np.zeros((len(level.actions), len(made)))
    for action, chosen in enumerate(level.actions):
        slips = _slips(level, chosen)
        for direction, chance in [(chosen, 1 - slip), *((other, slip / len(slips)) for other in slips)]:
            for gust in gusts:
                chances[action, made.index((direction, gust))] += chance / len(gusts)
    return chances


def _slips(level: Level, chosen: str) -> list[str]:
    if "stay" in (chosen, level.slip_to):
        return ["stay"]
    others = [direction for direction in level.actions if direction not in (chosen, "stay")]
    if level.slip_to == "others":
        return others
    return [other for other in others if np.dot(DIRECTIONS[other], DIRECTIONS[chosen]) == 0]


def blocked(walls: Bools, direction: str) -> Bools:
    """Says, by layer and cell, whether a wall or an edge is in the way. `walls` is by layer, row and column."""
    down, right = DIRECTIONS[direction]
    layers, rows, columns = walls.shape
    if direction == "stay":
        return np.zeros((layers, rows * columns), np.bool_)
    fenced = np.pad(walls, ((0, 0), (1, 1), (1, 1)), constant_values=True)
    return fenced[:, 1 + down : 1 + down + rows, 1 + right : 1 + right + columns].reshape(layers, -1)


def destinations(walls: Bools, wind: Cells, direction: str, gust: int) -> tuple[Cells, Bools]:
    """Gives, by layer and cell, the cell where a move ends and whether it bumped. `wind` is by axis and cell."""
    down, right = DIRECTIONS[direction]
    _, rows, columns = walls.shape
    cells = np.arange(rows * columns, dtype=np.int32)
    bumped = blocked(walls, direction).copy()
    ends = np.where(bumped, cells, cells + (down * columns + right))
    windy = np.flatnonzero(wind[0] | wind[1])
    if len(windy):
        blowing = wind[:, windy] + gust * np.sign(wind[:, windy])
        ends[:, windy] = _blown(walls, windy, (down, right), blowing)
        bumped[:, windy] = (ends[:, windy] == windy) & ((blowing[0] != -down) | (blowing[1] != -right))
    return ends, bumped


def _blown(walls: Bools, cells: NDArray[np.intp], move: tuple[int, int], wind: Cells) -> Cells:
    """Make the move, then follow the wind cell by cell. Only walls stop either; edges clip the sum, once."""
    layers, rows, columns = walls.shape
    layer = np.arange(layers)[:, None]
    row, column = (np.tile(axis, (layers, 1)) for axis in np.divmod(cells, columns))

    def shift(down: Cells | int, right: Cells | int) -> Bools:
        free: Bools = ~walls[layer, (row + down).clip(0, rows - 1), (column + right).clip(0, columns - 1)]
        row[:] += free * down
        column[:] += free * right
        return free

    shift(*move)
    going = np.ones(row.shape, np.bool_)
    for done in range(int(np.abs(wind).max())):
        down, right = np.sign(wind) * (np.abs(wind) > done)
        going &= shift(going * down, going * right)
    ends: Cells = row.clip(0, rows - 1) * columns + column.clip(0, columns - 1)
    return ends
