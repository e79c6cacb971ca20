"""Finding a level's states, and the rows of each."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.errors import TooManyStates
from gridtui.world.board import Board
from gridtui.world.level import MAX_STATES, Level
from gridtui.world.mdp import Ints
from gridtui.world.mechanics.mechanic import Mechanic
from gridtui.world.numbering import Numbering
from gridtui.world.rows import RowMaker, Rows
from gridtui.world.states import StateSpace
from gridtui.world.stepping import Stepper

MAX_OUTCOMES = 40_000_000
"""States times the ways that a step can go. It binds only where chance has many of those."""
MAX_COLUMNS, MAX_CLASSES = 1000, 2**16
BATCH = 100_000
"""Outcomes that are worked out together. So many stay in the processor's cache."""
FEW = 200_000
"""States. So many take no time worth saving."""


def can_be_listed(level: Level, mechanics: Sequence[Mechanic]) -> bool:
    """Says whether every pair of a configuration and a cell can be a state."""
    return prod(each.size or MAX_STATES + 1 for each in mechanics) * level.grids.size <= MAX_STATES


def check_columns(mechanics: Sequence[Mechanic], maker: RowMaker) -> None:
    """Refuses a level in which one step can go too many ways."""
    if maker.columns > MAX_COLUMNS:
        raise _too_much_chance(mechanics, maker)


def list_states(
    steppers: Sequence[Stepper], mechanics: tuple[Mechanic, ...], maker: RowMaker
) -> tuple[StateSpace, list[Rows]]:
    """Gives the space in which every pair of a configuration and a cell is a state, and each map's rows."""
    sizes = [each.size or 0 for each in mechanics]
    parts = np.indices(sizes).reshape(len(sizes), prod(sizes))
    space, maps = StateSpace(steppers[0].ground.level.shape, mechanics, parts.T), []
    for stepper in steppers:
        whole = maker.empty(len(space))
        for first in range(0, len(space), size := BATCH // maker.columns):
            states = np.arange(first, min(first + size, len(space)))
            configurations, cells = np.divmod(states, space.cells) if mechanics else (0, states)
            board = Board(stepper.ground, dict(zip(mechanics, parts[:, configurations], strict=True)))
            steps = stepper.steps(board, cells)
            next_state, stride = steps.moves.landed, space.cells
            for mechanic in reversed(mechanics):
                next_state = next_state + stride * steps.after.configurations[mechanic]
                stride *= mechanic.size or 0
            whole.put(slice(first, first + size), maker.rows(steps, stepper.live(board, cells), next_state))
        maps.append(whole)
    return space, maps


def reach_states(
    steppers: Sequence[Stepper], mechanics: tuple[Mechanic, ...], maker: RowMaker
) -> tuple[StateSpace, list[Rows]]:
    """Gives the space of the states that moves can lead to from a start, and each map's rows."""
    search, most = _Search(steppers, mechanics, maker), min(MAX_STATES, MAX_OUTCOMES // maker.columns) // len(steppers)
    search.states.numbers(np.concatenate([each.ground.starts for each in steppers]).astype(np.int64)[None])
    if not search.spread(most):
        if most < MAX_STATES // len(steppers) or maker.classes > MAX_CLASSES:
            raise _too_much_chance(mechanics, maker)
        things = _things(mechanics) + f" on {len(steppers)} maps" * (len(steppers) > 1)
        cause = f"With {things}, the states that can be reached are past the limit of {MAX_STATES:,}."
        raise TooManyStates(cause, "Remove one of them, or wall off some of the floor.")

    # Every cell should have a value with all else as it is at the start, even if the agent cannot get there so.
    # Those states are a courtesy: if they lead to very many more, they are left with no value.
    reached, batches = len(search.states), len(search.batches)
    search.states.numbers(np.arange(search.cells)[None])
    count = len(search.states)
    if search.spread(min(max(2 * count, FEW), most + count - reached)):
        count = len(search.states)
    else:
        del search.batches[batches:]
    return search.in_order(count)


class _Search:
    """A breadth-first search. States are numbered as they are found, so those yet to be expanded come last."""

    def __init__(self, steppers: Sequence[Stepper], mechanics: tuple[Mechanic, ...], maker: RowMaker) -> None:
        self._steppers, self._mechanics, self._maker = steppers, mechanics, maker
        self.cells, self._expanded = steppers[0].ground.outside, 0
        self.states, self._configurations = Numbering(1), Numbering(len(mechanics))
        """A state's key is `configuration * cells + cell`, and a configuration's is each mechanic's own."""
        self._configurations.numbers(np.zeros((len(mechanics), 1), np.int64))
        self.batches: list[tuple[Ints, list[Rows]]] = []

    def spread(self, most: int) -> bool:
        """Expands states until there are no more, and says so, or until there are more than `most`."""
        while self._expanded < len(self.states) <= most and self._maker.classes <= MAX_CLASSES:
            first, self._expanded = self._expanded, min(len(self.states), self._expanded + BATCH // self._maker.columns)
            self._expand(np.arange(first, self._expanded))
        return len(self.states) <= most and self._maker.classes <= MAX_CLASSES

    def _expand(self, states: Ints) -> None:
        configurations, cells = np.divmod(self.states.keys[0, states[0] : states[-1] + 1], self.cells)
        parts = self._configurations.keys.take(configurations, axis=1)
        boards = [Board(each.ground, dict(zip(self._mechanics, parts, strict=True))) for each in self._steppers]
        lives = [stepper.live(board, cells) for stepper, board in zip(self._steppers, boards, strict=True)]
        # If the map changes under the agent, it moves on from a cell where it could not otherwise stand.
        if not (wanted := np.logical_or.reduce(lives)).all():
            states, configurations, cells = states[wanted], configurations[wanted], cells[wanted]
            boards, lives = [board.select(wanted) for board in boards], [live[wanted] for live in lives]
        if not len(states):
            return
        maps = []
        for stepper, board, live in zip(self._steppers, boards, lives, strict=True):
            steps = stepper.steps(board, cells)
            keys = self._number(board, configurations, steps.after) * self.cells + steps.moves.landed
            maps.append(self._maker.rows(steps, live, self.states.numbers(keys.reshape(1, -1)).reshape(keys.shape)))
        self.batches.append((states, maps))

    def _number(self, before: Board, configurations: Ints, after: Board) -> Ints:
        """Most moves change nothing but the agent's cell, and need no looking up."""
        changed = np.zeros(1, np.bool_)
        for mechanic in self._mechanics:
            changed = changed | (after.configurations[mechanic] != before.configurations[mechanic])
        numbers = np.broadcast_to(configurations, changed.shape).copy()
        numbers[changed] = self._configurations.numbers(np.stack(list(after.select(changed).configurations.values())))
        return numbers

    def in_order(self, count: int) -> tuple[StateSpace, list[Rows]]:
        """Numbers the first `count` states anew, in an order that does not depend on how they were found."""
        configurations, cells = np.divmod(self.states.keys[0, :count], self.cells)
        used = np.flatnonzero(np.bincount(configurations))
        parts = self._configurations.keys[:, used]
        keys = np.concatenate(
            [[used > 0], *(each.sort_keys(own) for each, own in zip(self._mechanics, parts, strict=True))]
        )
        order, rank = np.lexsort(keys[::-1]), np.zeros(used[-1] + 1, np.int64)
        rank[used[order]] = np.arange(len(used))
        # Sorting each pair together with its number is much quicker than `argsort`.
        pairs, found = np.divmod(np.sort((rank[configurations] * self.cells + cells) * count + np.arange(count)), count)
        renumbered = np.empty(count, np.uint32)
        renumbered[found] = np.arange(count)
        space = StateSpace(self._steppers[0].ground.level.shape, self._mechanics, parts.T[order], pairs)

        unexpanded = np.ones(count, np.bool_)
        for states, _ in self.batches:
            unexpanded[states] = False
        blank = np.flatnonzero(unexpanded)
        self.batches.append((blank, [self._maker.blank(blank, cells[blank])] * len(self._steppers)))
        source = np.empty(count, np.int64)
        source[renumbered[np.concatenate([states for states, _ in self.batches])]] = np.arange(count)
        maps = [_gathered([batch[phase] for _, batch in self.batches], source) for phase in range(len(self._steppers))]
        self.batches.clear()
        return space, [rows._replace(next_state=renumbered[rows.next_state]) for rows in maps]


def _gathered(batches: Sequence[Rows], source: Ints) -> Rows:
    """Joins batches, and puts their rows in another order."""
    by_field: Iterable[Sequence[NDArray[Any]]] = zip(*batches, strict=True)
    return Rows._make(np.concatenate(parts).take(source, axis=0) for parts in by_field)


def _things(mechanics: Sequence[Mechanic]) -> str:
    return " and ".join(each.tally() for each in mechanics)


def _too_much_chance(mechanics: Sequence[Mechanic], maker: RowMaker) -> TooManyStates:
    cause = (
        f"With {_things(mechanics)}, a step can go {maker.columns:,} ways, and the level is past the limit for that."
    )
    guards = any(each.branches > 1 for each in mechanics)
    culprit = "a guard that rests or walks at random" if guards else "some starts, or the cliffs"
    return TooManyStates(cause, f"Remove {culprit}, or wall off some of the floor.")
