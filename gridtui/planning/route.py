"""The way that a policy goes from a start, taking the likeliest outcome of each action.

Only the policy chooses. Where it has a tie, the route goes on only if it makes no difference which way is taken.
"""

import heapq
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from gridtui.world.mdp import LOST, MDP, ROUNDING, WON, Bools, Ints, is_terminal

MAX_SEARCH = 100_000
"""The most states that a search for a route visits."""

Ending = Literal["goal", "loss", "loop", "tie", "unknown", "too long"]


class Leg(NamedTuple):
    """A leg is one step of a route: the state, the action taken there, and the move that it made."""

    state: int
    action: int
    move: int


class Route(NamedTuple):
    """A route is the way that a policy goes from a start, with how it ends and the sum of its rewards."""

    legs: tuple[Leg, ...]
    outcome: Ending
    """`unknown` if it comes to a state that the policy says nothing about, and `tie` if to a tie that matters."""
    total: float
    end: int
    """The state where it stops."""


class LazyPolicy:
    """It marks each state's actions as an array would, but works out only the blocks of states that are asked about."""

    BLOCK = 4096

    def __init__(self, shape: tuple[int, ...], marks_of: Callable[[slice], Bools]) -> None:
        self._marks, self._marks_of = np.zeros(shape, np.bool_), marks_of
        self._missing = set(range(-(-shape[0] // self.BLOCK)))

    def __getitem__(self, states: int | Ints) -> Bools:
        if self._missing:
            blocks = {states // self.BLOCK} if isinstance(states, int) else set((states // self.BLOCK).tolist())
            for block in blocks & self._missing:
                rows = slice(block * self.BLOCK, (block + 1) * self.BLOCK)
                self._marks[rows] = self._marks_of(rows)
            self._missing -= blocks
        marks: Bools = self._marks[states]
        return marks


def find_route(mdp: MDP, policy: Bools | LazyPolicy, start: int) -> Route:
    """Finds a policy's route from a start. `policy` marks each state's actions; a state with none is unknown."""
    legs, outcome = _walk(mdp, policy, start)
    if mdp.slippery and outcome in ("loop", "loss") and (slipping := _likeliest_win(mdp, policy, start)):
        legs, outcome = slipping, "goal"  # on thin ice, the best policy can face a wall and wait for a slip
    total = math.fsum(mdp.reward[leg.state, leg.move] for leg in legs)
    return Route(tuple(legs), outcome, total, int(mdp.next_state[legs[-1].state, legs[-1].move]) if legs else start)


def first_choices(policy: Bools) -> Bools:
    """Gives the policy that takes each state's first marked action. Of an optimal policy's ties, any will do."""
    return np.asarray(policy & (policy.cumsum(axis=1, dtype=np.uint8) == 1))


def _walk(mdp: MDP, policy: Bools | LazyPolicy, state: int) -> tuple[list[Leg], Ending]:
    # By slip class and action: the likeliest move, which among equals is the one that was meant.
    likeliest = (mdp.chance + 1e-9 * np.eye(*mdp.chance.shape[1:])).argmax(axis=2)
    walked: dict[int, Leg] = {}
    cleared = 0  # ties are known to be harmless for this many steps
    while state not in walked and len(walked) < MAX_SEARCH:
        actions = np.flatnonzero(policy[state]).tolist()
        if len(actions) > 1 and len(walked) >= cleared:
            cleared = len(walked) + _steps_to_agree(mdp, policy, likeliest, state)
        if not actions or (len(actions) > 1 and len(walked) >= cleared):
            return list(walked.values()), "tie" if actions else "unknown"
        walked[state] = leg = Leg(state, actions[0], int(likeliest[mdp.slip_class[state], actions[0]]))
        if is_terminal(event := mdp.event[state, leg.move]):
            return list(walked.values()), "goal" if event == WON else "loss"
        state = int(mdp.next_state[state, leg.move])
    return list(walked.values()), "loop" if state in walked else "too long"


def _steps_to_agree(mdp: MDP, policy: Bools | LazyPolicy, likeliest: Ints, tied: int) -> int:
    """Counts the steps until all ways from a tie meet again or terminate alike, with equal sums. 0 means never."""
    states, totals, passed = np.array([tied]), np.zeros(1), np.zeros(len(mdp.live), np.bool_)
    steps = 0
    while (marks := policy[states]).any(axis=1).all() and not passed[states].any():
        passed[states], steps = True, steps + 1
        which, actions = marks.nonzero()
        taken = states[which], likeliest[mdp.slip_class[states[which]], actions]
        events, sums = mdp.event[taken], totals[which] + mdp.reward[taken]
        terminated = is_terminal(events).any()
        states, first, same = np.unique(events if terminated else mdp.next_state[taken], True, True)
        totals = sums[first]
        if (np.abs(sums - totals[same]) > ROUNDING * np.abs(sums)).any():
            break
        if terminated or len(states) == 1:
            return steps if len(states) == 1 else 0
    return 0


def _likeliest_win(mdp: MDP, policy: Bools | LazyPolicy, start: int) -> list[Leg]:
    """The likeliest series of moves and slips that reaches a goal and passes no tie. It is empty if there is none."""
    came_by: dict[int, Leg | None] = {}
    frontier: list[tuple[float, int, int, Leg | None]] = [(0.0, 0, start, None)]
    pushed = 0
    while frontier and len(came_by) < MAX_SEARCH:
        surprise, _, state, leg = heapq.heappop(frontier)
        event = mdp.event[leg.state, leg.move] if leg else 0
        if event == WON:
            return _path(came_by, leg)
        if event == LOST or state in came_by or policy[state].sum() != 1:
            continue
        came_by[state], action = leg, int(policy[state].argmax())
        for move, chance in enumerate(mdp.chance[mdp.slip_class[state], action].tolist()):
            if chance:
                pushed += 1
                onward = int(mdp.next_state[state, move]), Leg(state, action, move)
                heapq.heappush(frontier, (surprise - math.log(chance), pushed, *onward))
    return []


def _path(came_by: dict[int, Leg | None], last: Leg | None) -> list[Leg]:
    legs = []
    while last:
        legs.append(last)
        last = came_by[last.state]
    return legs[::-1]
