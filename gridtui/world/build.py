"""`Level` to `World`: what each tile does to an agent that enters or leaves it, in every configuration."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridtui.compiling import flag
from gridtui.errors import InputError
from gridtui.world import movement
from gridtui.world.level import MAX_STATES, Level
from gridtui.world.mdp import BUMPED, COLLECTED, FELL, HURT, JUMPED, LOST, WALKED, WON, Bools, Ints, make_mdp
from gridtui.world.mechanics.catalogue import MECHANICS
from gridtui.world.mechanics.mechanic import Board, Mechanic, Moves
from gridtui.world.states import StateSpace
from gridtui.world.tiles import BARE_FLOOR, Tile
from gridtui.world.world import World

_STEP, _BUMP, _TILES = range(3)
"""The reward ids of a plain step, of a bump, and of the first tile."""


class _Layers(NamedTuple):
    """One map in some configurations. Every array is by configuration and cell, and some also by move or action."""

    tile: NDArray[np.uint16]
    live: Bools
    legal: Bools
    entered: NDArray[np.uint32]
    landed: NDArray[np.uint32]
    event: NDArray[np.uint8]
    reward_id: NDArray[np.uint16]
    next_code: Ints
    """The next configuration, with a digit for each mechanic."""


@lru_cache(maxsize=2)
def build(level: Level) -> World:
    """Makes a level's world, by working out every state and where each move leads from it."""
    mechanics, tiles = tuple(kind(level) for kind in MECHANICS if kind.is_in(level)), [*level.used, BARE_FLOOR]
    codes, phases = _explore(level, mechanics, tiles)
    space = StateSpace(level.shape, mechanics, _digits(codes, mechanics))
    order, starts = codes.argsort(), [_starts(level, phase) for phase in range(len(phases))]

    slips = [(level.slip if tile.slip is None else tile.slip, level.gusts and any(tile.wind)) for tile in tiles]
    classes = list(dict.fromkeys(slips))
    rewards = [
        level.step_reward,
        level.bump_reward or level.step_reward,
        *(tile.reward or level.step_reward for tile in tiles),
    ]
    scatters = any(len(first) > 1 and (each.event == FELL).any() for first, each in zip(starts, phases, strict=True))
    maps = []
    for first, layers in zip(starts, phases, strict=True):
        following = order[np.searchsorted(codes, layers.next_code, sorter=order)].astype(np.uint32)
        next_state = space.state(following, layers.landed)
        by_move = {
            "next_state": next_state,
            "entered": layers.entered,
            "event": layers.event,
            "reward_id": layers.reward_id,
        }
        mdp = make_mdp(
            np.array([movement.move_chances(level, *each) for each in classes]),
            rewards,
            slippery=any(slip or gusty for slip, gusty in classes),
            chancy=scatters,
            starts=first,
            live=layers.live.ravel(),
            legal=layers.legal.reshape(len(space), -1),
            slip_class=np.array(list(map(classes.index, slips)), np.uint16).take(layers.tile.ravel()),
            restricted=flag(level.blocked == "illegal"),
            **{name: array.reshape(len(space), -1) for name, array in by_move.items()},
        )
        maps.append(mdp)
    settings = level.gamma, level.max_steps, level.changes_at, level.agent
    return World(level.name, level.actions, space, tuple(maps), *settings, level)


@lru_cache(maxsize=4)
def board_of(world: World, phase: int, configuration: int) -> Board:
    """Gives the map as it looks in one configuration."""
    parts = world.space.parts[configuration : configuration + 1]
    return _board(world.level, phase, world.space.mechanics, parts, list(world.level.used))


def _explore(level: Level, mechanics: Sequence[Mechanic], tiles: list[Tile]) -> tuple[Ints, list[_Layers]]:
    """Gives the codes of the configurations that moves lead to, and each map's layers for them. It adds to `tiles`."""
    codes = frontier = np.zeros(1, np.int64)
    for mechanic in mechanics:
        codes = frontier = (codes[:, None] * mechanic.size + mechanic.numbered()).ravel()
    rounds = []
    while len(frontier):
        if len(codes) * level.grids.size > MAX_STATES:
            raise InputError(
                f"The level is past the limit of {MAX_STATES:,} states. Use a smaller map, or fewer things that change."
            )
        rounds.append([_layers(level, phase, mechanics, frontier, tiles) for phase in range(len(level.maps))])
        unknown = [each.next_code[~np.isin(each.next_code, codes)] for each in rounds[-1]]
        frontier = np.unique(np.concatenate(unknown))
        codes = np.concatenate([codes, frontier])
    if len(rounds) == 1:
        return codes, rounds[0]
    return codes, [_Layers(*map(np.concatenate, zip(*phase, strict=True))) for phase in zip(*rounds, strict=True)]


def _digits(codes: Ints, mechanics: Sequence[Mechanic]) -> Ints:
    """By code and mechanic: that mechanic's own configuration."""
    return np.stack(np.unravel_index(codes, [1, *(each.size for each in mechanics)]), axis=1)[:, 1:]


def _board(level: Level, phase: int, mechanics: Sequence[Mechanic], parts: Ints, tiles: list[Tile]) -> Board:
    board = Board(tiles, np.tile(level.grids[phase].ravel(), (len(parts), 1)))
    for mechanic, own in zip(mechanics, parts.T, strict=True):
        mechanic.look(phase, own, board)
    return board


def _starts(level: Level, phase: int) -> NDArray[np.uint32]:
    return np.flatnonzero(np.array([level.is_start(tile) for tile in level.used])[level.grids[phase]]).astype(np.uint32)


def _event(level: Level, tile: Tile) -> int:
    hurts = tile.hurts(level.step_reward)
    events = {"end": LOST if hurts else WON, "restart": FELL, "jump": JUMPED, "collect": COLLECTED}
    return events.get(tile.effect, HURT if hurts else WALKED)


def _layers(level: Level, phase: int, mechanics: Sequence[Mechanic], codes: Ints, tiles: list[Tile]) -> _Layers:
    parts, flat = _digits(codes, mechanics), level.grids[phase].ravel()
    grid = _board(level, phase, mechanics, parts, tiles).grid

    def table(fact: Callable[[Tile], Any], dtype: DTypeLike) -> NDArray[Any]:
        """Gives a fact about the tile in each configuration and cell."""
        return np.array([fact(tile) for tile in tiles], dtype).take(grid)

    # What each tile does when it takes effect: its event, its reward, and the cell that it sends the agent to.
    targets = {tile.to for tile in level.used}
    landings = {
        tile.char: int(np.argmax(flat == index)) for index, tile in enumerate(level.used) if tile.char in targets
    }
    cells, start = np.broadcast_to(np.arange(len(flat), dtype=np.uint32), grid.shape), _starts(level, phase)[0]
    does, pays = table(lambda tile: _event(level, tile), np.uint8), grid + np.uint16(_TILES)
    sends = np.where(
        (does == FELL) | (does == JUMPED), table(lambda tile: landings.get(tile.to or "", start), np.uint32), cells
    )
    late = table(lambda tile: tile.when == "leave" and tile.effect != "wall", np.bool_)

    walls = table(lambda tile: tile.effect == "wall", np.bool_).reshape(-1, *level.shape)
    wind = np.array([tile.wind for tile in level.used], np.int32).T.take(flat, axis=1)
    ends, bumps = zip(*(movement.destinations(walls, wind, *move) for move in movement.moves(level)), strict=True)
    entered, bumped = np.stack(ends, axis=-1).view(np.uint32), np.stack(bumps, axis=-1)
    reached = entered + np.arange(0, grid.size, len(flat))[:, None, None]
    landed = np.where(late, cells, sends).take(reached)
    event = np.where(late, np.uint8(WALKED), does).take(reached)
    reward_id = np.where(late, np.uint16(_STEP), pays).take(reached)
    landed[bumped], event[bumped], reward_id[bumped] = entered[bumped], BUMPED, _BUMP
    for outcome, effect in ((landed, sends), (event, does), (reward_id, pays), (entered, cells)):
        outcome[late] = effect[late, None]

    live = ~walls.reshape(grid.shape) & (late | (does == WALKED) | (does == HURT))
    live[np.nonzero(does == JUMPED)[0], sends[does == JUMPED]] = True  # a landing does nothing, whatever its tile

    legal = np.ones((*grid.shape, len(level.actions)), np.bool_)
    if level.blocked == "illegal":
        legal = ~np.stack([movement.blocked(walls, action) for action in level.actions], axis=-1)
        legal[~legal.any(axis=2)] = True  # walled in, it can only bump

    next_code = np.zeros((len(codes), 1, 1), np.int64)
    for mechanic, own in zip(mechanics, parts.T, strict=True):
        following = mechanic.step(phase, own[:, None, None], Moves(entered, landed, event))
        next_code = next_code * mechanic.size + np.broadcast_to(following, entered.shape)
    return _Layers(grid, live, legal, entered, landed, event, reward_id, next_code)
