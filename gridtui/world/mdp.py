"""A Markov decision process as arrays. It knows nothing of tiles, and a state is only a number to it.

Chance is kept apart from geometry, so that slipping costs no memory: the action chosen turns into
a *move* by chance, and a move from a state has one outcome.
"""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import Flag, flag, jitable

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

ROUNDING = 1e-12
"""Values that differ by a smaller share are equal: mirror images add the same terms in another order."""

DRAWS = 2**53
"""Chance draws one of this many whole numbers. They compare faster than fractions, and are as fine."""

# What a move comes to. The last three terminate the episode. A table does not say which of its endings are goals, so
# its moves are only ever WALKED or ENDED.
WALKED, BUMPED, HURT, COLLECTED, JUMPED, FELL, LOST, WON, ENDED = range(9)

FEW_MOVES = 32
"""A table with more moves than this has them searched by halves, in a loop that is not unrolled."""


@jitable
def is_terminal(event: Any) -> Any:
    """Says whether an event, or each of an array of them, terminates the episode."""
    return event >= LOST


class MDP(NamedTuple):
    """An MDP is the dynamics of one map: where each move leads from each state, what it pays, and how likely it is."""

    actions: tuple[int, ...]
    """The actions are 0, 1, 2 and so on. A tuple's length is known when it is compiled, so loops over it unroll."""
    moves: tuple[int, ...] | Ints
    """The moves are numbered in the same way. A table's are an array if they are more than `FEW_MOVES`."""
    starts: NDArray[np.uint32]
    start_chances: Floats
    """The chance of each start. It is empty unless they are `uneven`."""
    start_thresholds: Ints
    """The running totals of `start_chances`, out of DRAWS."""
    scatter: NDArray[np.uint32]
    """A fall adds one of these, each as likely, to its `next_state`. That spreads it over the starts."""
    live: Bools
    """By state: whether the agent can stand there."""
    legal: Bools
    """By state and action: whether that action is on offer."""
    slip_class: NDArray[np.uint16 | np.uint32]
    """By state: which table of `chance` holds there."""
    chance: Floats
    """By slip class, action and move. With no slip and no gust, action `a` makes move `a`."""
    thresholds: Ints
    """The running totals of `chance`, out of DRAWS."""
    next_state: NDArray[np.uint32]
    """By state and move, like the four below."""
    entered: NDArray[np.uint32]
    """The cell that the move reached, before any fall or jump."""
    event: NDArray[np.uint8]
    reward: Floats
    """The mean reward."""
    reward_id: NDArray[np.uint16 | np.uint32]
    reward_values: Floats
    """By reward id: its equally likely rewards, of which there are `reward_counts`."""
    reward_counts: Ints
    true_reward: Floats
    """By reward id: what the author really wants, or NaN if that is what is paid."""
    has_true_reward: Flag
    restricted: Flag
    """Whether actions can be illegal."""
    slippery: Flag
    noisy: Flag
    chancy: Flag
    """Whether an action can have more than one outcome: by a slip, a noisy reward, or a fall to one of many starts."""
    uneven: Flag
    """Whether some starts are likelier than others."""
    tabular: Flag
    """Whether it was made from a table. Each action then has moves of its own, side by side: one for each outcome."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy must be read-only too, or compiled code would take it for another type."""
        return read_only, tuple(self)

    @property
    def varies(self) -> bool:
        """Whether the same choices can make for different episodes."""
        return bool(self.chancy) or len(self.starts) > 1

    @property
    def variant(self) -> str:
        """Worlds with the same variant can share compiled code."""
        flags = self.restricted, self.slippery, self.noisy, self.chancy, self.has_true_reward, self.uneven, self.tabular
        return str((len(self.actions), len(self.moves), *flags, self.slip_class.itemsize, self.reward_id.itemsize))


def make_mdp(
    chance: Floats, rewards: Sequence[Sequence[float]] | Floats, *, true_rewards: Sequence[float | None] = (),
    slippery: bool, chancy: bool = False, start_chances: Sequence[float] | Floats = (), tabular: bool = False,
    **arrays: Any,
) -> MDP:  # fmt: skip
    """Completes an MDP from the arrays that nothing else implies.

    `rewards` lists each reward id's values, or is an array with one value for each.
    """
    values, counts, means = _reward_table(rewards)
    moves, first = chance.shape[2], np.array(start_chances, np.float64)
    mdp = MDP(
        actions=tuple(range(chance.shape[1])),
        moves=np.arange(moves) if tabular and moves > FEW_MOVES else tuple(range(moves)),
        start_chances=first,
        start_thresholds=_thresholds(first),
        chance=chance,
        thresholds=_thresholds(chance),
        reward=means.take(arrays["reward_id"]),
        reward_values=values,
        reward_counts=counts,
        true_reward=np.array(true_rewards, np.float64),
        has_true_reward=flag(any(each is not None for each in true_rewards)),
        slippery=flag(slippery),
        noisy=flag(values.shape[1] > 1),
        chancy=flag(chancy or slippery or values.shape[1] > 1),
        uneven=flag(len(first)),
        tabular=flag(tabular),
        **arrays,
    )
    return read_only(*mdp)


def _reward_table(rewards: Sequence[Sequence[float]] | Floats) -> tuple[Floats, Ints, Floats]:
    """By reward id: its values, how many they are, and their mean."""
    if isinstance(rewards, np.ndarray):
        return rewards.reshape(-1, 1), np.ones(len(rewards), np.int64), rewards
    values = np.zeros((len(rewards), max(map(len, rewards))))
    for index, reward in enumerate(rewards):
        values[index, : len(reward)] = reward
    return values, np.array(list(map(len, rewards)), np.int64), np.array(list(map(fmean, rewards)))


def _thresholds(chances: Floats) -> Ints:
    totals = chances.cumsum(axis=-1)
    totals /= totals[..., -1:].copy()  # dividing by the last total leaves no draw for what cannot happen
    totals *= DRAWS
    return np.asarray(np.ceil(totals, out=totals), np.int64)


def read_only(*parts: Any) -> MDP:
    """Makes an MDP from its fields, with arrays that cannot be changed."""
    for array in parts:
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    return MDP(*parts)


@jitable
def true_reward(mdp: MDP, state: int, move: int, paid: float) -> float:
    """Gives what a move that paid this is really worth, in an MDP that has true rewards."""
    wanted = mdp.true_reward[mdp.reward_id[state, move]]
    return paid if np.isnan(wanted) else float(wanted)


@jitable
def start_chance(mdp: MDP, index: int) -> float:
    """Gives the chance that an episode begins in `starts[index]`."""
    return float(mdp.start_chances[index]) if mdp.uneven else 1 / len(mdp.starts)


def start_mean(mdp: MDP, by_start: Floats) -> float:
    """Gives the expectation, over the starts, of a number for each."""
    return float(by_start @ mdp.start_chances if mdp.uneven else by_start.mean())


@jitable
def visit_cost(mdp: MDP) -> int:
    """Gives the work of following every move from one state, in units of what that takes on a map."""
    return max(len(mdp.moves) // 16, 1) if mdp.tabular else 1


def as_wanted(mdp: MDP) -> MDP:
    """Gives the MDP that pays what the author really wants."""
    means = mdp.reward_values.sum(axis=1) / mdp.reward_counts
    values = np.where(np.isnan(mdp.true_reward), means, mdp.true_reward)
    fixed = mdp._replace(reward_values=values[:, None], reward_counts=np.ones(len(values), np.int64))
    return read_only(*fixed._replace(reward=values[mdp.reward_id], has_true_reward=flag(False)))


def has_ending(mdp: MDP, *, goal: bool = False) -> bool:
    """Says whether any move can terminate an episode or, with `goal`, win it."""
    events = mdp.event[mdp.live]
    return bool((events == WON if goal else is_terminal(events)).any())


class Outcome(NamedTuple):
    """An outcome is one thing that an action can lead to."""

    chance: float
    next_state: int
    reward: float
    event: int


def outcomes(mdp: MDP, state: int, action: int) -> list[Outcome]:
    """Lists everything that an action can lead to, likeliest first."""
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
        landings = (to + mdp.scatter).tolist() if event == FELL else [to]
        rewards = mdp.reward_values[reward_id, : mdp.reward_counts[reward_id]].tolist()
        for landing in landings:
            for reward in rewards:
                yield Outcome(chance / len(landings) / len(rewards), landing, reward, event)


def expectation(mdp: MDP, by_move: Floats | Bools) -> Floats:
    """Turns a table by state and move into its mean by state and action."""
    if not mdp.slippery:
        return by_move[:, : len(mdp.actions)].astype(np.float64)
    if len(mdp.chance) == 1:
        return np.einsum("sm,am->sa", by_move, mdp.chance[0], optimize=True)  # type: ignore[no-any-return]
    means = np.empty(mdp.legal.shape)
    ends = np.bincount(mdp.slip_class, minlength=len(mdp.chance)).cumsum()
    for chance, here in zip(mdp.chance, np.split(mdp.slip_class.argsort(kind="stable"), ends[:-1]), strict=True):
        means[here] = by_move[here] @ chance.T
    return means


def rows_of[Table: NDArray[Any]](table: Table, states: Ints | slice | int) -> Table:
    """Gives `table[states]`, which NumPy is five times slower at when rows are short."""
    return cast(Table, table[states] if isinstance(states, slice) else table.take(states, axis=0))


def row_max[Table: NDArray[Any]](table: Table) -> Table:
    """Gives `table.max(axis=1)`, which NumPy is ten times slower at when rows are short."""
    best = table[:, 0].copy()
    for column in table.T[1:]:
        np.maximum(best, column, out=best)
    return cast(Table, best)


def best_actions(q: Floats, legal: Bools, slack: float = ROUNDING) -> tuple[Floats, Bools]:
    """Gives each row's best legal value, and marks the actions that have it, to within a share `slack`."""
    offered = np.where(legal, q, -np.inf)
    best = row_max(offered)
    with np.errstate(invalid="ignore"):
        return best, legal & (offered >= (best - slack * np.abs(best) if slack else best)[:, None])


def epsilon_greedy_chances(greedy: Bools, legal: Bools, epsilon: float) -> Floats:
    """Gives each action's chance, by state. Greedy actions share 1 - epsilon, and all legal ones share epsilon."""
    ones = np.ones((legal.shape[-1], 1))  # a product adds up short rows five times as fast as `sum`
    shares = [marked / np.maximum(marked @ ones, 1) for marked in (greedy, legal)]
    return np.asarray((1 - epsilon) * shares[0] + epsilon * shares[1])
