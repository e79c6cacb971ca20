"""Why a level with boxes or guards cannot be won."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
lazy from scipy.ndimage import label

from gridtui.errors import TooManyStates
from gridtui.planning.graph import reachable_states
from gridtui.text import count
from gridtui.world.build import build
from gridtui.world.level import Cell, Level
from gridtui.world.mdp import MDP, WON, Bools, Ints
from gridtui.world.mechanics.boxes import Boxes
from gridtui.world.tiles import Tile
from gridtui.world.world import World

TRIED = 6
"""So many pieces are each taken off the map in turn, to see whether that opens the way."""


class Obstacle(NamedTuple):
    """An obstacle is a cell, what is wrong there, and what to do about it."""

    cell: Cell
    cause: str
    fix: str


def stuck_boxes(world: World, phase: int, reachable: Bools) -> Iterator[Obstacle]:
    """Explains why the targets cannot all hold a box, if they cannot, and names each plate that none reaches."""
    level, ground, shape = world.level, world.grounds[phase], world.level.shape
    targets, plates = (ground.where(lambda tile: tile.effect == effect)[:-1] for effect in ("target", "plate"))  # noqa: B023
    places = _box_places(world, phase, reachable)
    visited = np.zeros(ground.outside, np.bool_)
    visited[places] = True

    def at(cell: int, cause: str, fix: str) -> Obstacle:
        return Obstacle(divmod(int(cell), shape[1]), cause, fix)

    room = "A box moves only over floor, starts, plates and targets, and the agent must be able to stand behind it."
    for cell in np.flatnonzero(plates & ~visited)[:5]:
        yield at(cell, "No box can ever reach this plate.", f"Put a box within reach of it. {room}")
    if not targets.any() or targets[places].sum(axis=0).max() == targets.sum():
        return
    first = int(np.argmax(targets))
    if len(places) < targets.sum():
        cause = f"There {'is' if targets.sum() == 1 else 'are'} {count(targets.sum(), 'target')}"
        yield at(first, f"{cause}, but {count(len(places), 'box')}.", "Add a box, or remove a target.")
        return
    regions = label(visited.reshape(shape))[0].ravel()
    boxes = [cell for cell, tile in level.pieces(phase) if tile.effect == "box"]
    stuck = [cell for cell in boxes if regions[cell] not in regions[targets]]
    if len(boxes) - len(stuck) < targets.sum():
        for cell in stuck[:5]:
            why = ", because it cannot be pushed at all" * bool(np.count_nonzero(regions == regions[cell]) == 1)
            yield at(cell, f"This box can never reach a target{why}.", f"Move it, or what is in its way. {room}")
    elif (targets & ~visited).any():
        yield at(int(np.argmax(targets & ~visited)), "No box can ever reach this target.", f"Move it. {room}")
    else:
        yield at(first, "The boxes can never be on all the targets at once.", "Give them more room to pass each other.")


def _box_places(world: World, phase: int, reachable: Bools) -> Ints:
    """By box, and by each configuration that can be reached: its cell."""
    mdp, space = world.maps[phase], world.space
    for index, mechanic in enumerate(space.mechanics):
        if isinstance(mechanic, Boxes):
            states = reachable.copy()
            states[mdp.next_state[reachable]] = True  # the last push ends the episode
            return mechanic.poses(np.unique(space.parts[space.configuration(np.flatnonzero(states)), index])) >> 2
    return np.zeros((0, 1), np.int64)


def blocker(level: Level, phase: int, goal: Cell | None) -> Obstacle | None:
    """Finds the guard or box that keeps the agent from a goal or, with none given, from finishing at all."""
    pieces = sorted(level.pieces(phase), key=lambda piece: piece[1].effect != "guard")
    guards = [piece for piece in pieces if piece[1].effect == "guard"]
    aim = "the goal at [{},{}]".format(*goal) if goal else "the last item or target"
    for removed in [*([piece] for piece in pieces[:TRIED]), *[guards] * (len(guards) > 1)]:
        if _can_win_at(_without(level, removed), phase, goal):
            cell, tile = removed[0]
            if tile.effect == "box":
                cause = f"This box cannot be pushed out of the way to {aim}."
                return Obstacle(divmod(cell, level.shape[1]), cause, "Leave open ground behind it, or move it.")
            who = "This guard" if len(removed) == 1 else "The guards"
            cause = f"{who} cannot be passed: whenever the agent tries for {aim}, it is caught."
            fix = "Give the agent a way round it, or start the guard where it cannot get in the way."
            resting = replace(level, tiles={**level.tiles, tile.char: replace(tile, slip=0.2)})
            if _can_win_at(resting, phase, goal):
                fix = f"Let it rest now and then, with slip = 0.2 among the settings of its tile, {tile.char}."
            return Obstacle(divmod(cell, level.shape[1]), cause, fix)
    return None


def lost_items(world: World, phase: int, reachable: Bools) -> Iterator[Obstacle]:
    """Names the first few items that must be collected to finish, and that the agent can never get to."""
    entered = set(np.unique(world.maps[phase].entered[reachable]).tolist())
    lost = [(cell, item) for cell, item in world.level.items if world.space.cell_at(cell) not in entered]
    for cell, item in [each for each in lost if each[1].finish is not None][:5]:
        yield Obstacle(cell, f"This {item.name} is out of reach, so the level cannot be finished.", "Open a way to it.")


def _without(level: Level, pieces: list[tuple[int, Tile]]) -> Level:
    maps = [list(map(list, rows)) for rows in level.maps]
    for rows in maps:
        for cell, tile in pieces:
            rows[cell // level.shape[1]][cell % level.shape[1]] = level.beneath(tile).char
    return replace(level, maps=tuple(tuple(map(tuple, rows)) for rows in maps))


def _can_win_at(level: Level, phase: int, goal: Cell | None) -> bool:
    try:
        world = build.__wrapped__(level)  # the cache is left to the level itself
    except TooManyStates:
        return False
    mdp = world.maps[phase]
    wins = (mdp.event == WON) & (mdp.entered == world.space.cell_at(goal) if goal else True)
    return bool(wins[reachable_states(mdp)].any())


def can_win(mdp: MDP) -> bool:
    """Says whether any policy has any chance of a win."""
    return bool((mdp.event == WON)[reachable_states(mdp)].any())
