"""One step of a level, from many states at once: where every move ends, what it pays, and what else it changes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridtui.world import movement
from gridtui.world.board import STAY, Board, Ground, TileIds, is_wall
from gridtui.world.level import DIRECTIONS, Level
from gridtui.world.mdp import BUMPED, COLLECTED, FELL, HURT, JUMPED, LOST, WALKED, WON, Bools, Ints
from gridtui.world.mechanics.mechanic import Mechanic, Moves
from gridtui.world.tiles import Tile


class Steps(NamedTuple):
    """This is what every move from some states comes to."""

    here: TileIds
    """By state: the tile that the agent stands on."""
    legal: Bools
    """By action and state."""
    moves: Moves
    after: Board


class Stepper:
    """A stepper works out the steps on one map. Its moves come `copies` times over, each falling to the next start."""

    def __init__(self, ground: Ground, mechanics: Sequence[Mechanic], copies: int) -> None:
        self.ground, self.mechanics, self._table = ground, mechanics, ground.table
        made, starts = movement.moves(ground.level), np.resize(ground.starts, copies)
        self._directions = np.tile([list(DIRECTIONS).index(name) for name, _ in made], len(starts))[:, None]
        self._gusts = np.tile([gust for _, gust in made], len(starts))[:, None]
        self._starts = np.repeat(starts.astype(np.int64), len(made))[:, None]

    def steps(self, before: Board, cells: Ints) -> Steps:
        """Works out every move from the agent's cell in each of the board's configurations."""
        table, here, directions = self._table, before.terrain(cells), self._directions
        if table.of(_reverses).any():
            directions = np.where(table.of(_reverses).take(here), movement.OPPOSITE[directions], directions)
        ahead, board = self.ground.beside(cells, directions), before
        leaving = table.of(_acts_on_leaving).take(here)
        for mechanic in self.mechanics:
            configurations = before.configurations[mechanic]
            pushed = mechanic.make_way(board, configurations, ahead, directions)
            board = board.changed(mechanic, np.where(leaving, configurations, pushed) if leaving.any() else pushed)
        tiles = board.at(ahead)
        blocked = board.blocks(tiles, directions) & (directions != STAY)
        entered, tiles, bumped = self._travel(board, cells, directions, np.where(blocked, cells, ahead), tiles, blocked)

        # The tile that takes effect is the one entered or, if its effect was put off, the one that is being left.
        paid = np.where(bumped, table.bump, tiles)
        if table.of(_acts_on_leaving).any():
            paid = np.where(leaving, here, np.where(table.of(_acts_on_leaving).take(paid), table.step, paid))
            entered = np.where(leaving, cells, entered)
        event = table.of(_event).take(paid)
        moves = Moves(before, cells, ahead, entered, self._landed(entered, event), event, paid)
        for mechanic in self.mechanics:
            board = board.changed(mechanic, mechanic.step(board, board.configurations[mechanic], moves))

        legal = np.ones((len(self.ground.level.actions), len(cells)), np.bool_)
        if self.ground.level.blocked == "illegal":
            legal = ~blocked[: len(legal)]
            legal |= ~legal.any(axis=0)  # walled in, it can only bump
        return Steps(here, legal, moves, board)

    def live(self, board: Board, cells: Ints) -> Bools:
        """Says whether the agent can stand in each cell while an episode goes on."""
        table, tiles = self._table, board.at(cells)
        # A landing does nothing, whatever its tile. After a fall the agent can even be on a box.
        landing = self._is_landing.take(cells) & ~table.of(_is_guard).take(tiles)
        live = table.of(_can_be_stood_on).take(tiles) | landing
        for mechanic in self.mechanics:
            live &= np.logical_not(mechanic.is_over(board.configurations[mechanic]))
        return np.asarray(live)

    @cached_property
    def _is_landing(self) -> Bools:
        ground, landing = self.ground, np.zeros(self.ground.outside, np.bool_)
        for tile, cell, number in zip(ground.level.used, ground.landings, range(len(ground.landings)), strict=True):
            if tile.effect in ("jump", "restart") and (ground.grid == number).any():
                landing[ground.starts if tile.effect == "restart" else cell] = True
        return landing

    def _travel(
        self, board: Board, cells: Ints, directions: Ints, entered: Ints, tiles: TileIds, bumped: Bools
    ) -> tuple[Ints, TileIds, Bools]:
        """Lets wind and ice carry the agent on. Gives the cells where it stops, their tiles, and whether it bumped."""
        table, shape = self._table, entered.shape
        origins = np.broadcast_to(cells, shape)
        if table.of(movement.is_windy).any():
            windy = np.broadcast_to(table.of(movement.is_windy).take(self.ground.grid.take(cells)), shape)
            if windy.any():
                bumped, blown = (
                    bumped.copy(),
                    (np.broadcast_to(each, shape)[windy] for each in (directions, self._gusts)),
                )
                entered[windy], bumped[windy] = movement.blow(near := board.select(windy), origins[windy], *blown)
                tiles[windy] = near.at(entered[windy])
        if table.of(movement.is_ice).any():
            sliding = table.of(movement.is_ice).take(tiles) & (entered != origins)
            entered[sliding] = movement.slide(near := board.select(sliding), origins[sliding], entered[sliding])
            tiles[sliding] = near.at(entered[sliding])
        return entered, tiles, bumped

    def _landed(self, entered: Ints, event: np.ndarray) -> Ints:
        landed, does = entered, self._table.of(_event)
        if FELL in does:
            landed = np.where(event == FELL, self._starts, landed)
        if JUMPED in does:
            landed, jumped = landed.copy(), event == JUMPED
            landed[jumped] = self.ground.landings[self.ground.grid[entered[jumped]]]
        return landed


def _event(tile: Tile, level: Level) -> np.uint8:
    hurts = tile.hurts(level.step_reward)
    ending = LOST if hurts else WON
    events = {"end": ending, "guard": ending, "restart": FELL, "jump": JUMPED, "collect": COLLECTED, "bump": BUMPED}
    return np.uint8(events.get(tile.effect, HURT if hurts else WALKED))


def _acts_on_leaving(tile: Tile, level: Level) -> bool:
    return tile.when == "leave" and tile.effect != "wall"


def _can_be_stood_on(tile: Tile, level: Level) -> bool:
    return not is_wall(tile, level) and (_acts_on_leaving(tile, level) or _event(tile, level) in (WALKED, HURT))


def _reverses(tile: Tile, level: Level) -> bool:
    return tile.reverse


def _is_guard(tile: Tile, level: Level) -> bool:
    return tile.effect == "guard"
