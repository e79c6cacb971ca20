"""Guards that patrol, chase or walk at random. Each moves one cell after the agent has."""

from math import prod

import numpy as np

from gridtui.text import count
from gridtui.world.board import Board, TileTable, is_open_ground
from gridtui.world.mdp import LOST, WON, Bools, Floats, Ints, is_terminal
from gridtui.world.mechanics.chasing import Paths
from gridtui.world.mechanics.mechanic import Moves
from gridtui.world.mechanics.pieces import Pieces
from gridtui.world.tiles import Tile


class Guards(Pieces):
    """Guards walk over open ground with no box on it, and ignore each other. Meeting one ends the episode."""

    effect = "guard"

    def __init__(self, table: TileTable) -> None:
        super().__init__(table)
        self.branches = prod((4 if tile.walks == "random" else 1) + bool(tile.slip) for tile in self.tiles)
        self._paths = Paths()

    def step(self, board: Board, configurations: Ints, moves: Moves) -> Ints:
        """Moves the guards in every way that chance allows, and catches the agent where one meets it."""
        others, going_on = board.without(self), ~is_terminal(moves.event)
        poses: Ints = np.zeros((0, 1, 1, 1), np.int64)
        chance: Floats = np.ones((1, 1, 1))
        for tile, pose in zip(self.tiles, self.poses(configurations), strict=True):
            options, chances = self._options(others, tile, pose[None], moves.landed, going_on)
            # Each of this guard's options goes with each of the ways that the guards before it can have gone.
            shape = len(options), len(chance), *np.broadcast_shapes(poses.shape[2:], options.shape[1:])
            parts = [np.broadcast_to(each, shape) for each in (*poses, options[:, None])]
            poses = np.stack(parts).reshape(len(parts), -1, *shape[2:])
            chance = chances[:, None] * chance
            chance = chance.reshape(-1, *chance.shape[2:])
        if self.branches > 1:
            moves.chance = chance
        else:
            poses = poses[:, 0]
        following = self.number(poses)
        for tile, cells in reversed(list(zip(self.tiles, poses >> 2, strict=True))):
            caught = going_on & (cells == moves.landed)
            moves.paid = np.where(caught, self.table.number(tile), moves.paid)
            moves.event = np.where(caught, np.uint8(LOST if tile.hurts(self.level.step_reward) else WON), moves.event)
        return np.where(going_on, following, configurations)

    def describe(self, configuration: int) -> str:
        """Says nothing, since the guards are on the board."""
        return ""

    def tally(self) -> str:
        """Counts the guards."""
        return count(len(self.tiles), "guard")

    def _options(self, board: Board, tile: Tile, pose: Ints, agent: Ints, going_on: Bools) -> tuple[Ints, Floats]:
        """Gives the poses that one guard can take next, and their chances, each with a first axis by option."""
        cell, heading = pose >> 2, pose & 3
        chances: Floats = np.ones((1, 1, 1))
        if tile.walks == "random":
            options, chances = _wander(board, cell)
        elif tile.walks == "chase":
            options = 4 * self._paths.next_cells(board, cell, agent, going_on)[None]
        else:
            options = _patrol(board, cell, heading)[None]
        if not tile.slip:
            return options, chances
        # An option that cannot happen must not bring in a state that nothing else leads to.
        resting = np.broadcast_to(pose, options.shape[1:])[None]
        options = np.concatenate([options if tile.slip < 1 else np.broadcast_to(resting, options.shape), resting])
        return options, np.concatenate([chances * (1 - tile.slip), np.full_like(chances[:1], tile.slip)])


def _is_free(board: Board, cells: Ints) -> Bools:
    return np.asarray(board.ground.table.of(is_open_ground).take(board.at(cells)))


def _patrol(board: Board, cell: Ints, heading: Ints) -> Ints:
    """Goes straight or, if that is blocked, turns round and steps the other way if it can."""
    ahead, behind = (board.ground.beside(cell, each) for each in (heading, heading ^ 2))
    turned = 4 * np.where(_is_free(board, behind), behind, cell) + (heading ^ 2)
    return np.where(_is_free(board, ahead), 4 * ahead + heading, turned)


def _wander(board: Board, cell: Ints) -> tuple[Ints, Floats]:
    """Picks evenly among the free neighbours. Those come first, so that the chances take few forms."""
    neighbours = board.ground.beside(cell, np.arange(4)[:, None, None])
    free = _is_free(board, neighbours)
    count, rank = free.sum(axis=0), np.arange(4)[:, None, None]
    order = np.argsort(~free, axis=0, kind="stable")
    possible = rank < np.maximum(count, 1)
    options = np.take_along_axis(np.where(free, neighbours, cell), np.where(possible, order, order[:1]), axis=0)
    return 4 * options, possible / np.maximum(count, 1)
