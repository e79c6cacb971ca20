"""`Level` to `MDP`: what each tile does to an agent that enters or leaves it."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridtui.compiling import flag
from gridtui.world import movement
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, COLLECTED, FELL, HURT, JUMPED, LOST, MDP, WALKED, WON, Maps, map_at
from gridtui.world.tiles import FLOOR, Tile


def build(level: Level) -> tuple[MDP, ...]:
    """One MDP for each of the level's maps. They share their numbering of states."""
    maps = build_maps(level)
    return tuple(map_at(maps, phase) for phase in range(len(level.maps)))


@lru_cache(maxsize=2)
def build_maps(level: Level) -> Maps:
    built = [_build(level, phase) for phase in range(len(level.maps))]
    arrays: dict[str, Any] = {"starts": np.concatenate([mdp.starts for mdp in built])}
    for name in "live", "legal", "slip_class", "next_state", "entered", "event", "reward", "reward_id":
        parts = [getattr(mdp, name) for mdp in built]
        arrays[name] = np.stack(parts) if len(parts) > 1 else parts[0][None]
    stacked = built[0]._replace(**arrays, chancy=flag(any(mdp.chancy for mdp in built)))
    for array in stacked:
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    return Maps(stacked, np.cumsum([0, *(len(mdp.starts) for mdp in built)], dtype=np.int64))


@lru_cache(maxsize=4)
def layers(level: Level, phase: int) -> tuple[list[Tile], NDArray[np.uint16]]:
    """The map as it is for each set of items held: items taken are floor, and their doors are open.

    Gives the tiles, and each state's place among them, by layer and cell.
    """
    tiles = [replace(tile, effect="wall") if tile.char in level.doors else tile for tile in level.used]
    tiles.append(Tile(FLOOR, "floor", role="floor"))
    taken = len(tiles) - 1
    flat = level.grids[phase].ravel()
    held = np.arange(1 << len(level.items))
    grid = np.tile(flat, (len(held), 1))
    for index, door in enumerate(level.used):
        if keys := sum(1 << bit for bit, (_, item) in enumerate(level.items) if item.opens == door.char):
            tiles.append(replace(door, effect="none") if door.effect == "wall" else door)
            grid[np.ix_(held & keys != 0, flat == index)] = len(tiles) - 1
    for bit, ((row, column), item) in enumerate(level.items):
        if level.maps[phase][row][column] == item.char:
            grid[held >> bit & 1 == 1, row * level.shape[1] + column] = taken
    return tiles, grid


def _event(level: Level, tile: Tile) -> int:
    hurts = tile.hurts(level.step_reward)
    events = {"end": LOST if hurts else WON, "restart": FELL, "jump": JUMPED, "collect": COLLECTED}
    return events.get(tile.effect, HURT if hurts else WALKED)


def _build(level: Level, phase: int) -> MDP:
    tiles, grid = layers(level, phase)
    flat, cells = level.grids[phase].ravel(), grid.shape[1]

    def table(fact: Callable[[Tile], Any], dtype: DTypeLike) -> NDArray[Any]:
        """A fact about each state's tile."""
        return np.array([fact(tile) for tile in tiles], dtype).take(grid.ravel())

    starts = np.flatnonzero(np.array([level.is_start(tile) for tile in level.used])[flat]).astype(np.uint32)
    landings = {
        tile.char: int(np.argmax(flat == index))
        for index, tile in enumerate(level.used)
        if any(other.to == tile.char for other in level.used)
    }
    rewards = list(
        dict.fromkeys(
            [
                level.step_reward,
                level.bump_reward or level.step_reward,
                *(tile.reward or level.step_reward for tile in tiles),
            ]
        )
    )

    # What each tile does when it takes effect: its event, its prize, and the state that follows.
    states = np.arange(grid.size, dtype=np.uint32)
    layer = np.repeat(states[::cells], cells)
    does = table(lambda tile: _event(level, tile), np.uint8)
    pays = table(lambda tile: rewards.index(tile.reward or level.step_reward), np.uint16)
    sends = states.copy()
    moved = (does == FELL) | (does == JUMPED)
    sends[moved] = layer[moved] + table(lambda tile: landings.get(tile.to or "", starts[0]), np.uint32)[moved]
    for bit, ((row, column), item) in enumerate(level.items):
        if level.maps[phase][row][column] == item.char:
            here = slice(row * level.shape[1] + column, None, cells)
            sends[here][does[here] == COLLECTED] += cells << bit
    late = table(lambda tile: tile.when == "leave" and tile.effect != "wall", np.bool_)

    walls = table(lambda tile: tile.effect == "wall", np.bool_).reshape(-1, *level.shape)
    wind = np.array([tile.wind for tile in level.used], np.int32).T.take(flat, axis=1)
    ends, bumps = zip(*(movement.destinations(walls, wind, *move) for move in movement.moves(level)), strict=True)
    entered = np.stack(ends, axis=-1).view(np.uint32).reshape(grid.size, -1)
    bumped = np.stack(bumps, axis=-1).reshape(grid.size, -1)
    reached = entered + layer[:, None]
    next_state = np.where(late, states, sends).take(reached)
    event = np.where(late, np.uint8(WALKED), does).take(reached)
    reward_id = np.where(late, np.uint16(0), pays).take(reached)
    next_state[bumped], event[bumped] = reached[bumped], BUMPED
    reward_id[bumped] = rewards.index(level.bump_reward or level.step_reward)
    for outcome, effect in ((next_state, sends), (event, does), (reward_id, pays), (entered, states - layer)):
        outcome[late] = effect[late, None]

    live = ~walls.ravel() & (late | (does <= HURT))
    live[sends[(does == JUMPED)]] = True  # a landing does nothing to the agent, whatever its tile

    legal = np.ones((grid.size, len(level.actions)), np.bool_)
    if level.blocked == "illegal":
        legal = ~np.stack([movement.blocked(walls, action).ravel() for action in level.actions], axis=-1)
        legal[~legal.any(axis=1)] = True  # walled in, it can only bump

    def slip_class_of(tile: Tile) -> tuple[float, bool]:
        return level.slip if tile.slip is None else tile.slip, level.gusts and any(tile.wind)

    slip_classes = list(dict.fromkeys(map(slip_class_of, tiles)))
    chance = np.array([movement.move_chances(level, *slip_class) for slip_class in slip_classes])
    reward_values = np.zeros((len(rewards), max(map(len, rewards))))
    for index, reward in enumerate(rewards):
        reward_values[index, : len(reward)] = reward

    slippery, noisy = any(slip or gusty for slip, gusty in slip_classes), reward_values.shape[1] > 1
    return MDP(
        actions=tuple(range(len(level.actions))),
        moves=tuple(range(event.shape[1])),
        cells=cells,
        starts=starts,
        live=live,
        legal=legal,
        slip_class=table(lambda tile: slip_classes.index(slip_class_of(tile)), np.uint16),
        chance=chance,
        thresholds=movement.thresholds(chance),
        next_state=next_state,
        entered=entered,
        event=event,
        reward=np.array([fmean(reward) for reward in rewards]).take(reward_id),
        reward_id=reward_id,
        reward_values=reward_values,
        reward_counts=np.array([len(reward) for reward in rewards], np.int64),
        restricted=flag(level.blocked == "illegal"),
        slippery=flag(slippery),
        noisy=flag(noisy),
        chancy=flag(slippery or noisy or (len(starts) > 1 and (event == FELL).any())),
    )
