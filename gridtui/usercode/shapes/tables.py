"""Reading and writing a user's Q table, which may be an array, a list of rows, or a dict of rows or of pairs."""

from collections.abc import Mapping, MutableMapping
from numbers import Integral
from typing import Any

import numpy as np

from gridtui.usercode.shapes.names import role_of
from gridtui.world.mdp import Floats

Shape = tuple[int, ...]


def as_table(thing: object, shape: Shape) -> Floats | None:
    """Gives a copy of something as an array of states by actions, or None if it is no such table."""
    try:
        if not isinstance(thing, Mapping):
            is_rows = isinstance(thing, np.ndarray | list) and len(thing) == shape[0]
            return table if is_rows and (table := np.array(thing, float)).shape == shape else None
        table = np.empty(shape)
        table[:] = _unseen(thing, shape[1])
        for key, value in thing.items():
            if type(key) is tuple or (type(value) is np.ndarray and value.shape == shape[1:] and key is not None):
                table[key] = value
            elif key is not None:
                if not isinstance(key, Integral) or not (isinstance(value, Mapping) or len(value) == shape[1]):
                    return None
                table[int(key)] = _row(value, shape[1])
    except TypeError, ValueError, LookupError:
        return None
    return table


def row_of(table: Any, state: int, actions: int) -> Any:
    """Gives one state's values, without adding that state to a dict."""
    if not isinstance(table, dict):
        return table[state]
    if state in table:
        return _row(table[state], actions)
    unseen = np.broadcast_to(_unseen(table, actions), actions).tolist()
    return [table.get((state, action), value) for action, value in enumerate(unseen)]


def fill(table: Any, values: Floats) -> None:
    """Writes values into a user's table, in place and in its own form. An empty plain dict is given rows."""
    if isinstance(table, np.ndarray):
        table[...] = values
        return
    is_dict = isinstance(table, MutableMapping)
    example = next(iter(table.values()), None) if is_dict else None
    if is_dict and example is None and getattr(table, "default_factory", None):
        example = table.default_factory()
    for state, row in enumerate(values.tolist()):
        if is_dict and example is not None and not hasattr(example, "__len__"):
            table.update({(state, action): value for action, value in enumerate(row)})
            continue
        if is_dict and state not in table and not getattr(table, "default_factory", None):
            table[state] = {} if isinstance(example, Mapping) else row if isinstance(example, list) else np.array(row)
        for action, value in enumerate(row):
            table[state][action] = value


def is_formless(table: object) -> bool:
    """Says whether a table is an empty plain dict, which does not yet show what its keys will be."""
    return isinstance(table, dict) and not table and not getattr(table, "default_factory", None)


def tables_among(variables: Mapping[str, Any], shape: Shape) -> list[str]:
    """Gives the names of the variables that are tables. If some are also named like one, it gives only those."""
    tables = [name for name, value in variables.items() if as_table(value, shape) is not None]
    return [name for name in tables if role_of(name, ("table",))] or tables


def _row(row: Any, actions: int) -> Any:
    if not isinstance(row, Mapping):
        return row
    unseen = _unseen(row, actions)
    return [row.get(action, unseen) for action in range(actions)]


def _unseen(table: object, actions: int) -> Any:
    """What a dict takes a state, or a pair, to be worth before it has met it."""
    make = getattr(table, "default_factory", None)
    return _row(make(), actions) if make else 0.0
