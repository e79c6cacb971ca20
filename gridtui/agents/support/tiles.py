"""Tile coding. Sutton and Barto, section 9.5.4.

A tiling cuts the map into squares. A state's features are 1 for its tile in each tiling and 0 for all the others, so
a linear function of them is the sum of one weight from each tiling. Weights are by tiling and state: a tile's is kept
at its first state, and so follows that cell when the map is edited.

The weights are what is learned. Each agent also keeps tables of what they add up to, for the board and the loop.
"""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import Options
from gridtui.agents.memory import Derived, Scratch, Sizes
from gridtui.agents.support.structures import NONE, Links
from gridtui.compiling import jitable
from gridtui.errors import InputError
from gridtui.text import plain
from gridtui.world.mdp import Bools, Floats, Ints
from gridtui.world.world import World


class Tiles(NamedTuple):
    """Tiles say which states share their weights."""

    first: Derived[Links]
    """By tiling and state: the first state of its tile."""
    after: Derived[Links]
    """By tiling and state: the next state of its tile, or NONE."""
    live: Derived[Bools]
    moved: Scratch[Links]
    """A list of the states that the last update moved. Its own comes first."""
    length: Scratch[Ints]
    up_to_date: Scratch[Bools]
    """Whether the agent's tables are what the weights come to on this map."""


def new_tiles(sizes: Sizes, options: Options) -> Tiles:
    """Lays `tilings` tilings of `tile` cells a side over a map."""
    shape = options["tilings"], sizes.states
    first, after = np.empty(shape, np.int32), np.full(shape, NONE, np.int32)
    for tiling in range(options["tilings"]):
        tile = _tile_of_each_state(sizes.world, options["tile"], *offset(tiling, options["tile"], options["tilings"]))
        _, firsts, which = np.unique(tile, return_index=True, return_inverse=True)
        first[tiling] = firsts[which]
        order = np.argsort(tile, kind="stable")
        after[tiling, order[:-1]] = np.where(tile[order[:-1]] == tile[order[1:]], order[1:], NONE)
    moved = np.zeros(sizes.states, np.int32), np.zeros(1, np.int64)
    return Tiles(first, after, sizes.world.maps[sizes.phase].live, *moved, np.ones(1, np.bool_))


def offset(tiling: int, tile: int, tilings: int) -> tuple[int, int]:
    """Gives the rows and columns that a tiling is shifted by: along the diagonal and, once that is full, beside it."""
    along = tiling * tile // min(tilings, tile)
    return along % tile, (along + tiling // tile) % tile


def _tile_of_each_state(world: World, tile: int, up: int, left: int) -> Ints:
    space, states = world.space, np.arange(len(world.space))
    if tile == 1:
        return states
    if not world.drawn:
        raise InputError(f"The world {plain(world.name)} has no map to lay tiles on. Leave out tile, or set it to 1.")
    rows, columns = np.unravel_index(space.cell(states), space.shape)
    corner = np.ravel_multi_index(((rows + up) // tile, (columns + left) // tile), space.shape)
    return np.asarray(space.configuration(states) * space.cells + corner)


def even_weights(table: Floats, options: Options) -> tuple[Floats, Floats]:
    """Shares out a table's entries among the tilings. Gives the weights, and what they add up to after rounding."""
    weights = np.stack([table / options["tilings"]] * options["tilings"])
    return weights, weights.cumsum(axis=0)[-1]


@jitable
def total(tiles: Tiles, weights: Floats, state: int) -> float:
    """Gives w · x(S), the sum of the weights of a state's tiles."""
    value = weights[0, tiles.first[0, state]]
    for tiling in range(1, len(weights)):
        value += weights[tiling, tiles.first[tiling, state]]
    return float(value)


@jitable
def add(tiles: Tiles, weights: Floats, state: int, amount: float) -> None:
    """Adds an amount to w · x(S), in equal shares to the weights of the state's tiles."""
    for tiling in range(len(weights)):
        weights[tiling, tiles.first[tiling, state]] += amount / len(weights)


@jitable
def list_sharing(tiles: Tiles, state: int) -> int:
    """Lists in `moved` the states that share a tile with one, itself first, and gives their number."""
    tiles.moved[0], length = state, 1
    for tiling in range(len(tiles.first)):
        other = int(tiles.first[tiling, state])
        while other != NONE:
            new = other != state and tiles.live[other]
            for earlier in range(tiling):
                new = new and tiles.first[earlier, other] != tiles.first[earlier, state]
            if new:
                tiles.moved[length] = other
                length += 1
            other = int(tiles.after[tiling, other])
    tiles.length[0] = length
    return length


@jitable
def list_out_of_date(tiles: Tiles) -> int:
    """Lists in `moved` every state if the world has just changed, or else none, and gives their number."""
    length = 0
    for state in range(0 if tiles.up_to_date[0] else len(tiles.live)):
        if tiles.live[state]:
            tiles.moved[length] = state
            length += 1
    tiles.up_to_date[0] = True
    return length


def glow(memory: Any) -> tuple[Ints, Floats]:
    """Lights up each state that the last update moved, by the share of that update that it got."""
    states = memory.tiles.moved[: memory.tiles.length[0]].astype(np.int64)
    return states, (memory.tiles.first[:, states] == memory.tiles.first[:, states[:1]]).mean(axis=0)
