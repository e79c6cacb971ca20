"""What a policy earns within the step limit, exactly: push its chances forward, step by step.

Only states that the policy can be in are touched, so a learned route costs its length, not the map's size.
"""

from typing import NamedTuple

import numpy as np

from gridtui.compiling import jitable, kernel
from gridtui.world.chance import Stream, uniform
from gridtui.world.mdp import FELL, LOST, MDP, WON, Bools, Floats, Ints

NEGLIGIBLE = 1e-17
"""A chance of being somewhere that is too small to move a sum of doubles."""
BUDGET, WALKERS = 100_000_000, 32
"""After that many visits to states, which takes seconds, the rest is estimated by that many random walkers."""
WORTH_COMPILING = 150
"""States."""


class Prospect(NamedTuple):
    """Expectations over one episode."""

    total: float
    """The undiscounted return."""
    steps: float
    wins: float
    """The chance of reaching a goal."""
    ends: bool
    """Whether the policy can end an episode at all, however long it is given."""


class Scratch(NamedTuple):
    """Room to work in. Row 0 and row 1 take turns to be now and next; row 2 is for falls."""

    mass: Floats
    states: Ints
    luck: Stream


def scratch(states: int) -> Scratch:
    return Scratch(np.zeros((3, states)), np.zeros((3, states), np.int64), np.zeros(1, np.uint64))


@jitable
def mark_greedy(mdp: MDP, q: Floats, policy: Bools, slack: float) -> bool:
    """Mark the best legal actions, to within a share `slack` of the best. Says whether a mark changed."""
    changed = False
    for state in range(len(q)):
        best = -np.inf
        for action in range(len(mdp.actions)):
            if mdp.legal[state, action] and q[state, action] > best:
                best = q[state, action]
        for action in range(len(mdp.actions)):
            marked = mdp.legal[state, action] and not q[state, action] < best - slack * abs(best)
            changed |= marked != policy[state, action]
            policy[state, action] = marked
    return changed


@jitable
def _add(room: Scratch, row: int, size: int, state: int, mass: float) -> int:
    if room.mass[row, state] == 0:
        room.states[row, size] = state
        size += 1
    room.mass[row, state] += mass
    return size


@jitable
def _clear(room: Scratch, row: int, size: int) -> None:
    for index in range(size):
        room.mass[row, room.states[row, index]] = 0


@jitable
def _chance_of_move(mdp: MDP, policy: Bools, state: int, move: int) -> float:
    total, marked = 0.0, 0
    for action in range(len(mdp.actions)):
        if policy[state, action]:
            total += mdp.chance[mdp.ground[state], action, move]
            marked += 1
    return total / marked if total else 0.0


@jitable
def _can_end(mdp: MDP, policy: Bools, room: Scratch) -> bool:
    found = falls = visited = 0
    for start in mdp.starts:
        found = _add(room, 0, found, int(start), 1.0)
    ends = False
    while visited < found and not ends:
        state = room.states[0, visited]
        visited += 1
        for move in range(len(mdp.moves)):
            if _chance_of_move(mdp, policy, state, move) > 0:
                to = int(mdp.next_state[state, move])
                ends |= mdp.event[state, move] >= LOST
                found = _add(room, 0, found, to, 1.0)
                if mdp.event[state, move] == FELL and room.mass[2, to] == 0:
                    falls = _add(room, 2, falls, to, 1.0)
                    for start in mdp.starts:
                        found = _add(room, 0, found, to - int(mdp.starts[0]) + int(start), 1.0)
    _clear(room, 0, found)
    _clear(room, 2, falls)
    return ends


@jitable
def _thin(room: Scratch, row: int, size: int) -> int:
    """Move all the mass onto a few of the states, each picked as often as its own mass deserves."""
    share, kept = 0.0, 0
    for index in range(size):
        share += room.mass[row, room.states[row, index]] / WALKERS
    owed = share * uniform(room.luck)
    for index in range(size):
        state = room.states[row, index]
        owed, room.mass[row, state] = owed + room.mass[row, state], 0
        while owed >= share:
            owed, kept = owed - share, _add(room, row, kept, state, share)
    return kept


@jitable
def _push_forward(mdp: MDP, policy: Bools, epsilon: float, max_steps: int, room: Scratch) -> tuple[float, float, float]:
    total = steps = wins = 0.0
    now = size = visits = room.luck[0] = 0
    for start in mdp.starts:
        size = _add(room, now, size, int(start), 1 / len(mdp.starts))
    for _ in range(max_steps):
        following = falls = 0
        visits += size
        if visits > BUDGET and size > WALKERS:
            size = _thin(room, now, size)
        for index in range(size):
            state = room.states[now, index]
            mass, room.mass[now, state] = room.mass[now, state], 0
            steps += mass
            for move in range(len(mdp.moves)):
                share = mass * (1 - epsilon) * _chance_of_move(mdp, policy, state, move)
                if epsilon:
                    share += mass * epsilon * _chance_of_move(mdp, mdp.legal, state, move)
                if share < NEGLIGIBLE:
                    continue
                total += share * mdp.reward[state, move]
                to, event = int(mdp.next_state[state, move]), mdp.event[state, move]
                if event == WON:
                    wins += share
                elif event == FELL:
                    falls = _add(room, 2, falls, to, share)
                elif event != LOST:
                    following = _add(room, 1 - now, following, to, share)
        for index in range(falls):
            first = room.states[2, index]
            for start in mdp.starts:
                to = first - int(mdp.starts[0]) + int(start)
                following = _add(room, 1 - now, following, to, room.mass[2, first] / len(mdp.starts))
        _clear(room, 2, falls)
        now, size = 1 - now, following
        if not size:
            break
    _clear(room, now, size)
    return total, steps, min(wins, 1.0)


@jitable
def follow(mdp: MDP, policy: Bools, epsilon: float, max_steps: int, room: Scratch) -> Prospect:
    """`policy` marks the actions that are taken in each state, all equally often, when not exploring."""
    total, steps, wins = _push_forward(mdp, policy, epsilon, max_steps, room)
    return Prospect(total, steps, wins, _can_end(mdp, policy, room))


@jitable
def _greedy_returns(mdp: MDP, tables: Floats, max_steps: int, policy: Bools, room: Scratch, returns: Floats) -> None:
    for run in range(len(tables)):
        mark_greedy(mdp, tables[run], policy, 0.0)
        returns[run] = _push_forward(mdp, policy, 0.0, max_steps, room)[0] if _can_end(mdp, policy, room) else np.nan


def prospect(mdp: MDP, policy: Bools, max_steps: int, epsilon: float = 0.0, *, often: bool = False) -> Prospect:
    """`often` says that more such calls will come, so that compiling pays even on a small map."""
    states = len(policy)
    walk = kernel(follow, variant=mdp.variant)
    spreads = bool(mdp.slippery or epsilon)
    big = states > 20 * WORTH_COMPILING or max_steps > 20_000 or (spreads and states > WORTH_COMPILING)
    heavy = big or (often and (spreads or states * max_steps > 2000 * WORTH_COMPILING))
    arguments = mdp, np.array(policy), float(epsilon), max_steps, scratch(states)
    total, steps, wins, ends = walk.run(*arguments, compile=heavy)
    return Prospect(float(total), float(steps), float(wins), bool(ends))


def greedy_returns(mdp: MDP, tables: Floats, max_steps: int, *, compile: bool) -> Floats:
    """For each Q table, the return of its greedy policy with ties shared; NaN if that policy never ends."""
    returns, policy = np.empty(len(tables)), np.zeros(mdp.legal.shape, np.bool_)
    evaluate = kernel(_greedy_returns, variant=mdp.variant)
    evaluate.run(mdp, np.ascontiguousarray(tables), max_steps, policy, scratch(len(policy)), returns, compile=compile)
    return returns
