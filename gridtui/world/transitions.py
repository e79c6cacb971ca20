"""`from_table`: a world from Gymnasium's `P[state][action] = [(chance, next state, reward, terminated), ...]`."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.errors import InputError
from gridtui.options import LARGEST_REWARD
from gridtui.text import count, number, plain, quoted
from gridtui.world.mdp import Bools
from gridtui.world.tabular import check_size, tabular_world
from gridtui.world.world import World

Starts = int | Iterable[int] | Iterable[float] | Mapping[int, float]
"""A state, a list of equally likely states, a dict of states' chances, or every state's chance in order."""

SLACK = 1e-6
"""Chances may miss 1 by this much, as 32-bit floats do. They are then scaled to add up."""
OUTCOME = np.dtype([("chance", "f8"), ("next_state", "u4"), ("reward", "f8"), ("terminated", "?")])
_FORM = "(chance, next state, reward, terminated)"
# The concrete types come first, as they are far quicker to test for.
_WHOLE: Any = int, np.integer, Integral
_NUMBER: Any = float, int, np.floating, np.integer, Real
_TRUTH: Any = bool, np.bool_, *_NUMBER


def from_table(
    P: Any, starts: Starts = 0, *, name: str = "Table", actions: Sequence[str] | None = None, gamma: float = 1.0,
    max_steps: int = 1000, pictures: Sequence[str] = (),
) -> World:  # fmt: skip
    """Makes a world from `P[state][action] = [(chance, next state, reward, terminated), ...]`, in dicts or lists.

    States and actions keep their numbers. `starts` is a state, a list of equally likely states, or a dict of chances.
    `actions` names the actions, and `pictures` has a picture in text for each state. Raises `InputError`, naming the
    entry, if the table is not an MDP or is past a limit.
    """
    table = _read(P)
    first, first_chances = _starts(starts, len(table))
    table["chance"][_is_terminal(table, first)] = 0
    return tabular_world(
        str(name), _names(actions, table.shape[1]), starts=first, start_chances=first_chances, chance=table["chance"],
        next_state=table["next_state"], reward=table["reward"], terminated=table["terminated"], gamma=gamma,
        max_steps=max_steps, pictures=_texts(pictures, "pictures"),
    )  # fmt: skip


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, tuple | list | Sequence) and not isinstance(value, str | bytes)


def _numbered(entries: Any, where: str, noun: str) -> Mapping[int, Any]:
    """The entries of a dict or a list, by their numbers."""
    if _is_list(entries):
        return dict(enumerate(entries))
    if not isinstance(entries, Mapping):
        raise InputError(f"{where} must be a dict or a list with an entry for each {noun}, not {_shown(entries)}.")
    for key in entries:
        if not isinstance(key, _WHOLE) or key < 0:
            raise InputError(f"{where} has the {noun} {_shown(key)}, but {noun}s must be whole numbers from 0.")
    return entries


def _read(P: Any) -> NDArray[Any]:
    """The outcomes, by state, action and outcome. Those that an action lacks have no chance."""
    given = _numbered(P, "P", "state")
    states = len(given)
    check_size(states, 1, 1)
    if (gap := next((state for state in range(states) if state not in given), None)) is not None:
        raise InputError(
            f"P has no state {gap}, though it has {max(given)}. If it has no actions, add P[{gap}] = {{}}."
        )
    table = np.zeros((states, 0, 0), OUTCOME)
    for state in range(states):
        for action, entry in _numbered(() if given[state] is None else given[state], f"P[{state}]", "action").items():
            found = _outcomes(entry, f"P[{state}][{action}]", states)
            if action >= table.shape[1] or len(found) > table.shape[2]:
                table = _widened(table, int(action) + 1, len(found))
            if found:
                table[state, int(action), : len(found)] = found
    if not table["chance"].any():
        raise InputError(f"P has no outcomes. P[state][action] must be a list of {_FORM}.")
    return table


def _widened(table: NDArray[Any], actions: int, outcomes: int) -> NDArray[Any]:
    """The limits are checked as the table grows, so that one which is too large is refused before it is all read."""
    states, old_actions, old_outcomes = table.shape
    shape = states, max(actions, old_actions), max(outcomes, old_outcomes, 1)
    check_size(*shape)
    wider = np.zeros(shape, OUTCOME)
    wider[:, :old_actions, :old_outcomes] = table
    return wider


def _outcomes(entry: Any, where: str, states: int) -> list[tuple[float, int, float, bool]]:
    """One action's outcomes, with those that repeat added together, and those that cannot happen left out."""
    if entry is None:
        return []
    if not _is_list(entry) or (len(entry) and not _is_list(entry[0])):
        raise InputError(f"{where} must be a list of outcomes, each {_FORM}, not {_shown(entry)}.")
    merged: dict[tuple[int, float, bool], float] = {}
    for index, outcome in enumerate(entry):
        if fault := _fault(outcome, states):
            raise InputError(f"{where}[{index}] {fault}.")
        chance, to, reward, ends = outcome
        if chance := float(chance):
            key = int(to), float(reward), bool(ends)
            merged[key] = merged.get(key, 0.0) + chance
    total = _total(merged.values(), where) if len(entry) else 1
    return [(chance / total, *key) for key, chance in merged.items()]


def _fault(outcome: Any, states: int) -> str:
    """What is wrong with an outcome, as the rest of a sentence, or ""."""
    if not _is_list(outcome) or len(outcome) != 4:
        return f"is {_shown(outcome)}, but an outcome is {_FORM}"
    chance, to, reward, ends = outcome
    if not _is_chance(chance):
        return f"has the chance {_shown(chance)}, which is not a number from 0 to 1"
    if not isinstance(to, _NUMBER) or not math.inf > to > -math.inf or to % 1:
        return f"has the next state {_shown(to)}, which is not a whole number"
    if not 0 <= to < states:
        return f"leads to state {_shown(to)}, which is missing: P has the states 0 to {states - 1}"
    if not isinstance(reward, _TRUTH) or not -LARGEST_REWARD <= reward <= LARGEST_REWARD:
        return f"has the reward {_shown(reward)}, which is not a number within a billion of 0"
    if not isinstance(ends, _TRUTH) or ends not in (0, 1):
        return f"has {_shown(ends)} for terminated, which is not True or False"
    return ""


def _is_chance(value: Any) -> bool:
    return isinstance(value, _NUMBER) and bool(0 <= value <= 1 + SLACK)


def _total(chances: Iterable[float], where: str) -> float:
    total = math.fsum(chances)
    if abs(total - 1) > SLACK:
        raise InputError(f"The chances in {where} add up to {number(total, 8)}, but they must add up to 1.")
    return total


def _starts(starts: Any, states: int) -> tuple[list[int], list[float]]:
    """The states that an episode can start in and, unless they are equally likely, their chances."""
    if isinstance(starts, Mapping):
        return _weighted(starts, states)
    is_several = _is_list(starts) or isinstance(starts, set | frozenset)
    if not (listed := list(starts) if is_several else [starts]):
        raise InputError("starts is empty. Give a list of states, or a dict of their chances.")
    if len(listed) == states and all(map(_is_chance, listed)) and not all(isinstance(each, _WHOLE) for each in listed):
        return _weighted(dict(enumerate(listed)), states)
    times = Counter(_start(each, states) for each in listed)
    return _weighted({state: each / len(listed) for state, each in times.items()}, states)


def _weighted(starts: Mapping[Any, Any], states: int) -> tuple[list[int], list[float]]:
    for state, chance in starts.items():
        _start(state, states)
        if not _is_chance(chance):
            raise InputError(f"starts[{state}] is {_shown(chance)}, which is not a chance from 0 to 1.")
    possible = {int(state): float(chance) for state, chance in sorted(starts.items()) if float(chance)}
    total = _total(possible.values(), "starts")
    return list(possible), [chance / total for chance in possible.values()] if len(set(possible.values())) > 1 else []


def _start(state: Any, states: int) -> int:
    if not isinstance(state, _WHOLE) or not 0 <= int(state) < states:
        raise InputError(f"starts has {_shown(state)}, which is not a state: P has the states 0 to {states - 1}.")
    return int(state)


def _is_terminal(table: NDArray[Any], starts: list[int]) -> Bools:
    """Marks the states that episodes end in, and that no step is ever taken from, whatever their own entries say."""
    to, ends, possible = table["next_state"], table["terminated"], table["chance"] > 0
    leaves = possible & (to != np.arange(len(table))[:, None, None])
    terminal = np.asarray((~possible | (ends & ~leaves & (table["reward"] == 0))).all(axis=(1, 2)))
    terminal[to[leaves & ends]] = True
    terminal[to[leaves & ~ends]] = terminal[starts] = False
    return terminal


def _names(actions: Sequence[str] | None, wanted: int) -> list[str]:
    names = list(map(str, range(wanted))) if actions is None else list(map(plain, _texts(actions, "actions")))
    if len(names) != wanted or len(set(filter(None, names))) != wanted:
        raise InputError(f"actions must have a different name for each of the table's {count(wanted, 'action')}.")
    return names


def _texts(given: Any, name: str) -> list[str]:
    if not _is_list(given) or not all(isinstance(each, str) for each in given):
        raise InputError(f"{name} must be a list of strings, not {_shown(given)}.")
    return list(map(str, given))


def _shown(value: object) -> str:
    return plain(quoted(value.item() if isinstance(value, np.generic) else value))
