"""A policy that someone has given, as each action's chance in each state."""

from typing import Any

import numpy as np

from gridtui.errors import InputError
from gridtui.text import count, number
from gridtui.world.mdp import MDP, Bools, Floats
from gridtui.world.world import World

ARROWS = {"^": "up", ">": "right", "v": "down", "<": "left"}


def chances_of(policy: Any, world: World, mdp: MDP) -> Floats:
    """Gives the chances of "random", a drawing, or an array. Raises `InputError` if that does not fit the world."""
    if policy == "random":
        weights = mdp.legal * 1.0
    else:
        weights = _drawn(policy, world, mdp) * 1.0 if isinstance(policy, str) else _listed(policy, mdp)
    if (banned := (weights * ~mdp.legal).any(axis=1) & mdp.live).any():
        state = int(banned.argmax())
        action = world.actions[int((weights[state] * ~mdp.legal[state]).argmax())]
        if not world.drawn:
            raise InputError(f"The policy takes action {action} in state {state}, which does not have it. Change it.")
        raise InputError(
            f"At {world.space.address(state)} the policy goes {action}, which is illegal there. Change it."
        )
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def _drawn(drawing: str, world: World, mdp: MDP) -> Bools:
    """A cell's arrow holds whatever the agent is carrying, and wherever the boxes and guards are."""
    if not world.drawn:
        fix = "Give an action, or each action's chance, for each state: as an array, or in a .json or .npy file."
        raise InputError(f"A policy of arrows needs a map, and {world.name} has none. {fix}")
    rows, shape = drawing.split("/"), world.level.shape
    if (len(rows), *set(map(len, rows))) != shape:
        sizes = f"The policy is {len(rows)} x {max(map(len, rows))}, but the map is {shape[0]} x {shape[1]}."
        raise InputError(f"{sizes} Give it a character for each cell, with dots where it has no arrow.")
    arrows = np.array(list("".join(rows)))[world.space.cell(np.arange(len(world.space)))]
    marked = mdp.legal & (arrows == ".")[:, None]
    for char, direction in ARROWS.items():
        if direction in world.actions:
            marked[:, world.actions.index(direction)] |= arrows == char
        elif (stray := (arrows == char) & mdp.live).any():
            place = world.space.address(int(stray.argmax()))
            raise InputError(f"At {place} the policy goes {direction}, but the level has no such move. Use > or <.")
    return np.asarray(marked)


def _listed(policy: tuple[Any, ...], mdp: MDP) -> Floats:
    states, actions = mdp.legal.shape
    if len(policy) != states or (isinstance(policy[0], tuple) and set(map(len, policy)) != {actions}):
        wanted = f"an action, or {count(actions, 'chance')}, for each of the {count(states, 'state')}"
        hint = "" if mdp.tabular else " An array by row and column must be reshaped first."
        raise InputError(f"The policy needs {wanted}.{hint}")
    given = np.array(policy, np.float64)
    if given.ndim == 1:
        if (wrong := ~np.isin(given, range(actions)) & mdp.live).any():
            state = int(wrong.argmax())
            raise InputError(
                f"The policy's action for state {state} is {number(given[state])}. Use 0 to {actions - 1}."
            )
        return np.asarray((given[:, None] == np.arange(actions)) * 1.0)
    given[~mdp.live] = 0
    if (wrong := ~((given >= 0).all(axis=1) & np.isclose(given.sum(axis=1), 1, atol=1e-6)) & mdp.live).any():
        raise InputError(f"The policy's chances for state {int(wrong.argmax())} must be 0 or more, and add up to 1.")
    return given
