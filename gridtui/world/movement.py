"""The geometry of a level: which moves an action can turn into, and where each move ends."""

from functools import lru_cache

import numpy as np

from gridtui.world.board import STAY, Board, Ground, Layer
from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import Bools, Floats, Ints
from gridtui.world.tiles import Tile

_VECTORS = np.array(list(DIRECTIONS.values()))
_BY_SIGNS = np.array([[list(DIRECTIONS.values()).index((down, right)) for right in (0, 1, -1)] for down in (0, 1, -1)])
"""By the signs of a step down and of one to the right: its direction."""
OPPOSITE = _BY_SIGNS[tuple(-_VECTORS.T)]


def moves(level: Level) -> list[tuple[str, int]]:
    """Lists every move that can be made: a direction, and what a gust adds to the wind."""
    directions = dict.fromkeys([*level.actions, *_slips(level, level.actions[0])])
    gusts = (0, -1, 1) if level.gusts else (0,)
    return [(direction, gust) for gust in gusts for direction in directions]


def move_made(level: Level, move: int) -> tuple[str, int]:
    """Gives the direction and gust of one of an MDP's moves. The list repeats for each way that guards can go."""
    made = moves(level)
    return made[move % len(made)]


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
    if level.slip_to == "others":
        return [direction for direction in level.actions if direction not in (chosen, "stay")]
    return [other for other in list(DIRECTIONS)[:STAY] if np.dot(DIRECTIONS[other], DIRECTIONS[chosen]) == 0]


def blow(board: Board, cells: Ints, directions: Ints, gusts: Ints) -> tuple[Ints, Bools]:
    """Gives the cell where each move from a windy cell ends, and whether it bumped. The arrays are flat.

    It makes the move, then follows the wind cell by cell. Only walls stop either; edges clip the sum, once.
    """
    ground, (rows, columns), (row, column) = (
        board.ground,
        board.ground.level.shape,
        np.divmod(cells, board.ground.level.shape[1]),
    )
    wind = ground.table.of(_wind)[ground.grid[cells]].T
    wind, move = wind + gusts * np.sign(wind), _VECTORS[directions].T

    def clipped(down: Ints | int, right: Ints | int) -> Ints:
        return np.asarray((row + down).clip(0, rows - 1) * columns + (column + right).clip(0, columns - 1))

    def shift(down: Ints, right: Ints) -> Bools:
        free = ~board.blocks(board.at(clipped(down, right)), _BY_SIGNS[down, right])
        row[:] += free * down
        column[:] += free * right
        return free

    shift(*move)
    going = np.ones(len(cells), np.bool_)
    for done in range(int(np.abs(wind).max())):
        going &= shift(*(going * np.sign(wind) * (np.abs(wind) > done)))
    ends = clipped(0, 0)
    return ends, (ends == cells) & (wind != -move).any(axis=0)


def slide(board: Board, origins: Ints, cells: Ints) -> Ints:
    """Gives the cell where each agent stops, having come from its origin onto the ice in its cell."""
    ground, columns = board.ground, board.ground.level.shape[1]
    directions = _BY_SIGNS[np.sign(cells // columns - origins // columns), np.sign(cells % columns - origins % columns)]
    far, ends, going = _far_ends(ground, tuple(board.configurations)), cells.copy(), np.arange(len(cells))
    while len(going):
        here = far[directions, ends[going]].astype(np.int64)
        ahead = ground.beside(here, directions)
        tiles = board.at(ahead)
        blocked = board.blocks(tiles, directions)
        ends[going] = np.where(blocked, here, ahead)
        on = ~blocked & ground.table.of(is_ice).take(tiles)
        board, directions, going = board.select(on), directions[on], going[on]
    return ends


@lru_cache(maxsize=1)
def _far_ends(ground: Ground, mechanics: tuple[Layer, ...]) -> np.ndarray:
    """By direction and cell: the last cell of the bare ice that lies straight ahead, or the cell itself."""
    bare = ground.where(lambda tile: tile.effect == "slide" and not tile.one_way)
    for mechanic in mechanics:
        bare &= ~mechanic.changes(ground)
    cells = np.arange(ground.outside)
    far = np.empty((STAY, ground.outside), np.int32)
    for direction in range(STAY):
        ahead = ground.beside(cells, direction)
        ends = np.where(bare[ahead], ahead, cells).astype(np.int32)
        while ((further := ends[ends]) != ends).any():  # each round doubles the distance
            ends = further
        far[direction] = ends
    return far


def is_ice(tile: Tile, level: Level) -> bool:
    """Says whether an agent that moves onto a tile slides on."""
    return tile.effect == "slide"


def is_windy(tile: Tile, level: Level) -> bool:
    """Says whether a tile adds to a move that is made from it."""
    return any(tile.wind)


def _wind(tile: Tile, level: Level) -> tuple[int, int]:
    return tile.wind
