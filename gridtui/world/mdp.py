"""A level as arrays: a Markov decision process that knows nothing of tiles.

A state is `held * cells + row * columns + column`, where `held` has a bit for each key and coin.
Chance is kept apart from geometry, so that slipping costs no memory: the action chosen turns into
a *move* by chance, and a move from a state has one outcome.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import Flag, jitable

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

ROUNDING = 1e-12
"""Values that differ by a smaller share are equal: mirror images add the same terms in another order."""

DRAWS = 2**53
"""Chance draws one of this many whole numbers. They compare faster than fractions, and are as fine."""

# What a move comes to. The last two end the episode.
WALKED, BUMPED, HURT, COLLECTED, JUMPED, FELL, LOST, WON = range(8)


class MDP(NamedTuple):
    actions: tuple[int, ...]
    """0, 1, 2...: a tuple's length is known when it is compiled, so loops over it unroll."""
    moves: tuple[int, ...]
    """Likewise."""
    cells: int
    starts: NDArray[np.uint32]
    live: Bools
    """By state: whether the agent can stand there."""
    legal: Bools
    """By state and action."""
    slip_class: NDArray[np.uint16]
    """By state: which table of `chance` holds there."""
    chance: Floats
    """By ground, action and move. With no slip and no gust, action `a` makes move `a`."""
    thresholds: Ints
    """The same as a lottery: how many of the TICKETS go to this move and those before it."""
    next_state: NDArray[np.uint32]
    """By state and move, like the four below. After a fall it is the first start, and stands for any."""
    entered: NDArray[np.uint32]
    """The cell that the move reached, before any fall or jump."""
    event: NDArray[np.uint8]
    reward: Floats
    """The mean of the prize."""
    reward_id: NDArray[np.uint16]
    reward_values: Floats
    """By prize: its equally likely rewards, of which there are `reward_counts`."""
    reward_counts: Ints
    restricted: Flag
    """Whether actions can be illegal."""
    slippery: Flag
    noisy: Flag
    chancy: Flag
    """Whether an action can have more than one outcome: by a slip, a noisy reward, or a fall to one of many starts."""

    @property
    def varies(self) -> bool:
        """Whether the same choices can make for different episodes."""
        return bool(self.chancy) or len(self.starts) > 1

    @property
    def variant(self) -> str:
        """Worlds with the same variant can share compiled code."""
        return str((self.actions, self.moves, self.restricted, self.slippery, self.noisy, self.chancy))


class Maps(NamedTuple):
    """The MDPs of all a level's maps. Its type does not depend on how many there are, so neither does compiling."""

    stacked: MDP
    """Each array by state has a first axis by map, and `starts` has each map's starts in turn."""
    first_start: Ints


@jitable
def map_at(maps: Maps, phase: int) -> MDP:
    each, starts = maps.stacked, maps.stacked.starts[maps.first_start[phase] : maps.first_start[phase + 1]]
    return MDP(
        each.actions,
        each.moves,
        each.cells,
        starts,
        each.live[phase],
        each.legal[phase],
        each.slip_class[phase],
        each.chance,
        each.thresholds,
        each.next_state[phase],
        each.entered[phase],
        each.event[phase],
        each.reward[phase],
        each.reward_id[phase],
        each.reward_values,
        each.reward_counts,
        each.restricted,
        each.slippery,
        each.noisy,
        each.chancy,
    )


class Outcome(NamedTuple):
    chance: float
    next_state: int
    reward: float
    event: int


def outcomes(mdp: MDP, state: int, action: int) -> list[Outcome]:
    """Everything that an action can lead to, likeliest first."""
    merged: dict[tuple[int, float, int], float] = {}
    for chance, *result in _branches(mdp, state, action):
        key = (int(result[0]), result[1], int(result[2]))
        merged[key] = merged.get(key, 0.0) + chance
    return sorted((Outcome(chance, *key) for key, chance in merged.items()), key=lambda each: -each.chance)


def _branches(mdp: MDP, state: int, action: int) -> Iterator[Outcome]:
    for move, chance in enumerate(mdp.chance[mdp.slip_class[state], action].tolist()):
        if not chance:
            continue
        to, event, reward_id = int(mdp.next_state[state, move]), int(mdp.event[state, move]), mdp.reward_id[state, move]
        landings = (mdp.starts + (to - to % mdp.cells)).tolist() if event == FELL else [to]
        rewards = mdp.reward_values[reward_id, : mdp.reward_counts[reward_id]].tolist()
        for landing in landings:
            for reward in rewards:
                yield Outcome(chance / len(landings) / len(rewards), landing, reward, event)


def expectation(mdp: MDP, by_move: Floats | Bools) -> Floats:
    """Turn a table by state and move into its mean by state and action."""
    if not mdp.slippery:
        return by_move[:, : len(mdp.actions)].astype(np.float64)
    if len(mdp.chance) == 1:
        return np.einsum("sm,am->sa", by_move, mdp.chance[0], optimize=True)  # type: ignore[no-any-return]
    means = np.empty(mdp.legal.shape)
    for slip_class, chance in enumerate(mdp.chance):
        here = mdp.slip_class == slip_class
        means[here] = by_move[here] @ chance.T
    return means


def row_max(table: Floats) -> Floats:
    """`table.max(axis=1)`, which NumPy is ten times slower at when rows are short."""
    best = table[:, 0].copy()
    for column in table.T[1:]:
        np.maximum(best, column, out=best)
    return best


def best_actions(q: Floats, legal: Bools, slack: float = ROUNDING) -> tuple[Floats, Bools]:
    """Each row's best legal value, and the actions that have it, to within a share `slack`."""
    offered = np.where(legal, q, -np.inf)
    best = row_max(offered)
    with np.errstate(invalid="ignore"):
        return best, legal & (offered >= (best - slack * np.abs(best) if slack else best)[:, None])
