"""Boxes, with the plates and targets that they are pushed onto."""

import numpy as np

from gridtui.text import count
from gridtui.world.board import Board, Ground, TileIds, TileTable, is_open_ground
from gridtui.world.mdp import HURT, WALKED, Bools, Ints, is_terminal
from gridtui.world.mechanics.mechanic import Moves
from gridtui.world.mechanics.pieces import Pieces


class Boxes(Pieces):
    """A straight move pushes a box onto open ground. A box on a plate holds a door open."""

    effect = "box"

    def __init__(self, table: TileTable) -> None:
        super().__init__(table)
        grounds, used = [Ground(table, phase) for phase in range(len(self.level.maps))], self.level.used
        doors = sorted({tile.opens for tile in used if tile.effect == "plate" and tile.opens})
        self._plates = {
            door: [each.where(lambda tile: tile.effect == "plate" and tile.opens == door) for each in grounds]  # noqa: B023
            for door in doors
        }
        self._targets = [each.where(lambda tile: tile.effect == "target") for each in grounds]
        self._finish = next((tile.finish for tile in used if tile.effect == "target" and tile.finish is not None), None)

    def look(self, ground: Ground, configurations: Ints, cells: Ints, tiles: TileIds) -> TileIds:
        """Opens each door that has a box on one of its plates."""
        for door, plates in self._plates.items():
            is_open = self._boxes_on(plates[ground.phase], configurations) > 0
            tiles = np.where(is_open, self.table.opening(door).take(tiles), tiles)
        return tiles

    def make_way(self, board: Board, configurations: Ints, ahead: Ints, directions: Ints) -> Ints:
        """Pushes each box that is straight ahead, if there is open ground behind it."""
        pushing = np.zeros(ahead.shape, np.bool_)
        for cells, _ in self.pieces(configurations):
            pushing |= cells == ahead
        pushing &= directions < 4
        near, box, direction = board.select(pushing), ahead[pushing], np.broadcast_to(directions, ahead.shape)[pushing]
        behind = board.ground.beside(box, direction)
        moved = self.table.of(is_open_ground).take(near.at(behind)) & ~board.blocks(near.terrain(box), direction)
        pushing[pushing] = moved
        poses = self.poses(near.configurations[self][moved])
        after = np.broadcast_to(configurations, ahead.shape).copy()
        after[pushing] = self.number(np.where(poses == 4 * box[moved], 4 * behind[moved], poses))
        return after

    def step(self, board: Board, configurations: Ints, moves: Moves) -> Ints:
        """Pays for a push, if the box has a reward, and ends the episode once every target holds a box."""
        pushed = configurations != moves.before.configurations[self]
        for tile in dict.fromkeys(tile for tile in self.tiles if tile.reward or tile.true_reward):
            box = self.table.number(tile)
            pays = pushed & (moves.event == WALKED) & (moves.before.at(moves.ahead) == box)
            moves.paid = np.where(pays, box, moves.paid)
            moves.event = np.where(pays & tile.hurts(self.level.step_reward), np.uint8(HURT), moves.event)
        if self._finish is not None:
            moves.finish(self._is_solved(board.ground.phase, configurations) & ~is_terminal(moves.event), self._finish)
        return configurations

    def is_over(self, configurations: Ints) -> Bools | bool:
        """Marks the configurations in which every target holds a box, if that ends the episode."""
        if self._finish is None or len(self._targets) > 1:  # the targets may change under the boxes
            return False
        return np.asarray(self._is_solved(0, configurations) & (configurations > 0))

    def describe(self, configuration: int) -> str:
        """Says how many targets hold a box."""
        if len(self._targets) > 1 or not (targets := int(self._targets[0].sum())):
            return ""
        return f"{self._boxes_on(self._targets[0], np.array(configuration))} of {count(targets, 'target')} filled"

    def tally(self) -> str:
        """Counts the boxes."""
        return count(len(self.tiles), "box")

    def _boxes_on(self, marked: Bools, configurations: Ints) -> Ints:
        return np.asarray(sum(marked.take(cells) for cells, _ in self.pieces(configurations)))

    def _is_solved(self, phase: int, configurations: Ints) -> Bools:
        targets = np.count_nonzero(self._targets[phase])
        return np.asarray(self._boxes_on(self._targets[phase], configurations) == (targets or -1))
