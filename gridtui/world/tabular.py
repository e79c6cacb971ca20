"""Worlds that are no map, made from arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridtui.compiling import flag
from gridtui.errors import InputError
from gridtui.options import GAMMA, LARGEST_REWARD, MAX_STEPS
from gridtui.text import count, plain
from gridtui.world.mdp import ENDED, WALKED, Floats, is_terminal, make_mdp
from gridtui.world.pictures import MAX_PICTURES, cleaned
from gridtui.world.states import StateSpace
from gridtui.world.world import World

MAX_ACTIONS = 256
MAX_ENTRIES = 4_000_000
"""States x actions x the most outcomes that an action has."""
MAX_CHANCES = 8 * MAX_ENTRIES
"""The same, times the actions again: an `MDP` has the chance of every move under every action."""


def check_size(states: int, actions: int, outcomes: int) -> None:
    """Raises `InputError` if a table with actions of that many outcomes is past a limit."""
    if actions > MAX_ACTIONS:
        raise InputError(f"The table has {actions:,} actions, which is past the limit of {MAX_ACTIONS}.")
    if states * actions * outcomes > (limit := min(MAX_ENTRIES, MAX_CHANCES // actions)):
        raise InputError(
            f"The table is too large: {count(states, 'state')} x {count(actions, 'action')} x "
            f"{count(outcomes, 'outcome')} of one action is past the limit of {limit:,} for that many actions."
        )


def tabular_world(
    name: str, actions: Sequence[str], *, starts: ArrayLike, chance: ArrayLike, next_state: ArrayLike,
    reward: ArrayLike, terminated: ArrayLike, start_chances: ArrayLike = (), gamma: float = 1.0, max_steps: int = 1000,
    pictures: Sequence[str] = (), about: str = "",
) -> World:  # fmt: skip
    """Makes a world from four arrays by state, action and outcome.

    An action whose chances are all 0 is not on offer. A state with none on offer is terminal, and entering it ends the
    episode. The `starts` are equally likely, unless there are `start_chances`. `pictures` are by state.
    """
    first, to, ends = np.asarray(starts), np.asarray(next_state), np.asarray(terminated, np.bool_)
    chances, rewards, first_chances = (np.array(each, np.float64) for each in (chance, reward, start_chances))
    shapes = {chances.shape, rewards.shape, ends.shape}
    if to.ndim != 3 or to.shape[1] != len(actions) or not to.size or shapes != {to.shape}:
        raise InputError("chance, next_state, reward and terminated must all be by state, action and outcome.")
    check_size(*to.shape)
    states, offered = len(to), np.asarray(chances.any(axis=2))
    if first.ndim != 1 or not len(first) or not all(_are_states(each, states) for each in (first, to)):
        raise InputError(f"Every start and next state must be from 0 to {states - 1}.")
    if not _add_up(chances[offered]):
        raise InputError("The chances of each action's outcomes must add up to 1.")
    if first_chances.size and not (
        first_chances.shape == first.shape and _add_up(first_chances) and first_chances.all()
    ):
        raise InputError("Each start must have a chance above 0, and they must add up to 1.")
    if not (np.abs(rewards) <= LARGEST_REWARD).all():
        raise InputError("Rewards must be within a billion.")
    if len(pictures) not in (0, states) or sum(map(len, pictures)) > MAX_PICTURES:
        raise InputError(
            f"There must be a picture for every state or for none, in {MAX_PICTURES:,} characters at most."
        )
    live = np.asarray(offered.any(axis=1))
    if len(stuck := first[~live[first]]):
        raise InputError(f"An episode cannot start in state {stuck[0]}, which has no actions. Give other starts.")

    # What is not on offer stays where it is, for nothing. What cannot happen copies its action's likeliest outcome,
    # so that it adds no ending or reward to those that the world has.
    here, taken = np.arange(states)[:, None, None], offered[..., None]
    to, rewards = np.where(taken, to, here).astype(np.uint32), np.where(taken, rewards, 0.0)
    ends = (taken & ends) | ~live[to]
    chances[~offered, 0] = 1
    likeliest = chances.argmax(axis=2, keepdims=True)
    to, rewards, ends = (
        np.where(chances > 0, each, np.take_along_axis(each, likeliest, 2)).reshape(states, -1)
        for each in (to, rewards, ends)
    )
    # Each outcome of each action is a move. States with the same chances share a slip class.
    rows = np.ascontiguousarray(chances).reshape(states, -1)
    _, examples, slip_class = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    by_move = np.eye(len(actions))[:, :, None] * chances[examples][:, :, None]
    values, reward_id = np.unique(rewards, return_inverse=True)
    mdp = make_mdp(
        np.ascontiguousarray(by_move).reshape(len(examples), len(actions), -1),
        values,
        slippery=chances.shape[2] > 1,
        tabular=True,
        starts=first.astype(np.uint32),
        start_chances=first_chances.ravel(),
        scatter=np.zeros(1, np.uint32),
        live=live,
        legal=np.ascontiguousarray(offered | ~live[:, None]),
        slip_class=_indexes(slip_class),
        next_state=np.ascontiguousarray(to),
        entered=np.ascontiguousarray(to),
        event=np.where(ends, ENDED, WALKED).astype(np.uint8, order="C"),
        reward_id=_indexes(reward_id.reshape(states, -1)),
        restricted=flag(not offered[live].all()),
    )
    limits = GAMMA.check(gamma), int(MAX_STEPS.check(max_steps))
    names, shown = tuple(map(plain, actions)), tuple(map(cleaned, pictures))
    return World(plain(name), names, StateSpace((states,)), (mdp,), *limits, pictures=shown, about=plain(about))


def _are_states(numbers: NDArray[Any], states: int) -> bool:
    return numbers.dtype.kind in "iu" and bool(((numbers >= 0) & (numbers < states)).all())


def _add_up(chances: Floats) -> bool:
    return bool((chances >= 0).all() and np.allclose(chances.sum(axis=-1), 1, rtol=0, atol=1e-9))


def _indexes(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.uint16 if numbers.max() < 2**16 else np.uint32, order="C")


def as_arrays(world: World) -> dict[str, NDArray[Any]]:
    """Gives the arrays from which `tabular_world` makes the same world, by the names of its parameters."""
    mdp = world.maps[0]
    shape, offered = (*mdp.legal.shape, -1), mdp.legal & mdp.live[:, None]
    return {
        "starts": mdp.starts,
        "start_chances": mdp.start_chances,
        "chance": mdp.chance.sum(axis=1)[mdp.slip_class].reshape(shape) * offered[..., None],
        "next_state": mdp.next_state.reshape(shape),
        "reward": mdp.reward.reshape(shape),
        "terminated": is_terminal(mdp.event).reshape(shape),
    }
