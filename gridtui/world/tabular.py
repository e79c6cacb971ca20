"""Worlds that are no map, made from arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridtui.compiling import flag
from gridtui.errors import InputError
from gridtui.options import GAMMA, LARGEST_REWARD, MAX_STEPS
from gridtui.text import plain
from gridtui.world.mdp import WALKED, WON, make_mdp
from gridtui.world.states import StateSpace
from gridtui.world.world import World

ARRAYS = ("starts", "chance", "next_state", "reward", "terminated")


def tabular_world(
    name: str, actions: Sequence[str], *, starts: ArrayLike, chance: ArrayLike, next_state: ArrayLike,
    reward: ArrayLike, terminated: ArrayLike, gamma: float = 1.0, max_steps: int = 1000,
) -> World:  # fmt: skip
    """Makes a world from four arrays by state, action and outcome. An episode starts in any of `starts`."""
    first, chances, to, rewards, ends = map(np.asarray, (starts, chance, next_state, reward, terminated))
    if (
        to.ndim != 3
        or to.shape[1] != len(actions)
        or not to.size
        or {chances.shape, rewards.shape, ends.shape} != {to.shape}
    ):
        raise InputError("chance, next_state, reward and terminated must all be by state, action and outcome.")
    states, _, outcomes = to.shape
    if first.ndim != 1 or not len(first) or not all(np.isin(each, range(states)).all() for each in (first, to)):
        raise InputError(f"Every start and next state must be from 0 to {states - 1}.")
    if not ((chances >= 0).all() and np.allclose(chances.sum(axis=2), 1, rtol=0, atol=1e-9)):
        raise InputError("The chances of each action's outcomes must add up to 1.")
    # Each outcome of each action is a move. States with the same chances share a slip class.
    classes, slip_class = np.unique(chances, axis=0, return_inverse=True)
    values, reward_id = np.unique(rewards, return_inverse=True)
    if not (np.abs(values) <= LARGEST_REWARD).all() or max(len(classes), len(values)) > 2**16:
        raise InputError("Rewards must be within a billion, and rewards and chances can take at most 65,536 forms.")
    mdp = make_mdp(
        (np.eye(len(actions))[:, :, None] * classes[:, :, None]).reshape(len(classes), len(actions), -1),
        values[:, None].tolist(),
        slippery=outcomes > 1,
        starts=first.astype(np.uint32),
        scatter=np.zeros(1, np.uint32),
        live=np.ones(states, np.bool_),
        legal=np.ones((states, len(actions)), np.bool_),
        slip_class=slip_class.astype(np.uint16).ravel(),
        next_state=to.astype(np.uint32).reshape(states, -1),
        entered=to.astype(np.uint32).reshape(states, -1),
        event=np.where(ends, WON, WALKED).astype(np.uint8).reshape(states, -1),
        reward_id=reward_id.astype(np.uint16).reshape(states, -1),
        restricted=flag(False),
    )
    limits = GAMMA.check(gamma), int(MAX_STEPS.check(max_steps))
    return World(plain(name), tuple(map(plain, actions)), StateSpace((states,)), (mdp,), *limits)


def as_arrays(world: World) -> dict[str, NDArray[Any]]:
    """Gives back the arrays that `tabular_world` was given."""
    mdp = world.maps[0]
    shape = *mdp.legal.shape, -1
    chance = mdp.chance.sum(axis=1)[mdp.slip_class]
    by_outcome = (array.reshape(shape) for array in (chance, mdp.next_state, mdp.reward, mdp.event == WON))
    return dict(zip(ARRAYS, (mdp.starts, *by_outcome), strict=True))
