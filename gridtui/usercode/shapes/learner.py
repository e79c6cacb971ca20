"""An update function or an agent class, behind one interface: tell it a step, and read its table."""

import math
import sys
from collections.abc import Mapping
from contextlib import suppress
from numbers import Integral, Real
from types import FrameType
from typing import Any

import numpy as np

from gridtui.text import quoted
from gridtui.usercode.faults import Misfit, RuleError, fault_at, is_users
from gridtui.usercode.shapes.calling import Copy, Known
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.tables import as_table, fill, is_formless
from gridtui.world.mdp import Floats

NO_TABLE = (
    "has no Q table that gridtui can find. Keep it in an attribute:\n\n    self.Q = np.zeros((n_states, n_actions))"
)


class Learner(Copy):
    """A learner is a fresh copy of an update function or an agent class."""

    def __init__(self, found: Fit, known: Known, own: Mapping[str, Any] | None = None) -> None:
        super().__init__(found, known, own)
        self.shape: tuple[int, ...] = known["table"].shape
        self._home = None if found.main.takes("table") else self.own_table()
        self.uses_ours = found.main.takes("table") or (not found.constructor and self.table is known["table"])
        """Whether it works on the table that it is given, and not on one of its own."""
        self._with_none = found.ends_with_none
        self.needs_a_zero_row = not self._with_none and not found.main.takes("terminated")
        """Whether it is never told of an ending, and so counts on a terminal state's values being 0."""
        self.aside: float | None = None
        """The number that it last returned as well as changing the table."""
        self._returns_entry: bool | None = None if self.uses_ours else False
        if not self._home and not self.uses_ours and not found.act:
            raise Misfit(f"{found.piece.name} {NO_TABLE}")
        if not self._home and not found.constructor and not found.main.takes("table"):
            raise Misfit(f"{found.piece.name} is given no table to change. Add a parameter called Q.")

    @property
    def table(self) -> Any:
        """The table, in whatever form the code keeps it. It is None if the code has none."""
        if self._home:
            return self._home[0][self._home[1]]
        return self.known["table"] if not self.fit.constructor or self.fit.main.takes("table") else None

    def read(self) -> Floats:
        """Gives a copy of the table as an array."""
        if (table := as_table(self.table, self.shape)) is None:
            raise Misfit(f"{self.fit.piece.name} {NO_TABLE}")
        return table

    def write(self, values: Floats) -> None:
        """Puts values in the table."""
        if is_formless(self.table):  # one update shows whether its keys are states or pairs
            self.learn(0, 0, 0.0, 0, 0, False, False)
        fill(self.table, values)

    def choose(self, state: int) -> int:
        """Asks an agent class for its action."""
        assert self.act and self.fit.act
        self.known["state"] = state
        action = self.act()
        if not (type(action) is int or isinstance(action, Integral)) or not 0 <= int(action) < self.shape[1]:
            fault = f"{self.fit.act[0]} returned {quoted(action)}. An action is from 0 to {self.shape[1] - 1}."
            raise at_definition(getattr(self.instance, self.fit.act[0]), fault)
        return int(action)

    def learn(
        self, state: int, action: int, reward: float, next_state: int, next_action: int | None, terminated: bool,
        truncated: bool,
    ) -> None:  # fmt: skip
        """Has the code learn from one step, and leaves the result in its table, or raises `RuleError`."""
        known = self.known
        known["state"], known["action"], known["reward"] = state, action, reward
        known["terminated"], known["truncated"] = terminated, truncated
        known["next_state"] = None if terminated and self._with_none else next_state
        # Code that is told of an ending in another way may well look up Q[next_state, next_action] all the same.
        known["next_action"] = (None if self._with_none else 0) if terminated else next_action
        if not self.uses_ours:
            self.call()
            return
        table = known["table"]
        before, self.aside = table[state, action], None
        try:
            result = self.call()
            fault = "" if result is table or result is None else self._take(result, before)
        except RuleError:
            table[state, action] = before
            raise
        if not fault and not math.isfinite(table[state, action]):
            fault = f"The rule put {table[state, action]} in the table."
            if np.isneginf(table[next_state]).any():
                fault += " Illegal moves are -inf there; np.isfinite picks out the others."
        if fault:
            table[state, action] = before
            raise self._blame(fault)

    def _take(self, result: Any, before: float) -> str:
        """Puts what the function returned in the table, or says what is wrong with it."""
        table, entry = self.known["table"], (self.known["state"], self.known["action"])
        if isinstance(result, float | Real) or getattr(result, "shape", None) == ():
            if self._returns_entry is None and (table[entry] != before or result != before):
                self._returns_entry = bool(table[entry] == before) and not self._changes_the_table()
            if self._returns_entry:
                table[entry] = result
            elif self._returns_entry is False:
                self.aside = float(result)
            return ""
        for each in result if isinstance(result, tuple) else [result]:
            if (values := as_table(each, self.shape)) is not None:
                if np.isnan(values).any():
                    return "The rule put NaN in the table."
                table[...] = values
                return ""
        if table[entry] != before or isinstance(result, tuple):
            return ""
        got = f"an array of shape {result.shape}" if isinstance(result, np.ndarray) else f"a {type(result).__name__}"
        return f"The rule returned {got}. Change the table, or return the whole of it, or return the new value."

    def _changes_the_table(self) -> bool:
        """A number may be the new value, or else the TD error of an update that happened to change nothing."""
        trial = self.known | {"table": self.known["table"].copy(), "reward": self.known["reward"] + 1, "alpha": 0.5}
        if self._home:
            return True
        self.call_with(trial)()
        return not np.array_equal(trial["table"], self.known["table"])

    def _blame(self, fault: str) -> RuleError:
        """Run the rule again on a copy, to find the first line that makes a bad number, or else the last line."""
        trial, found = self.known | {"table": self.known["table"].copy()}, False
        place = ("your code", 1)

        def watch(frame: FrameType, event: str, _: object) -> Any:
            nonlocal place, found
            if not is_users(frame.f_code.co_filename):
                return None
            floats = (each for each in frame.f_locals.values() if isinstance(each, float))
            numbers = [trial["table"][trial["state"], trial["action"]], *floats]
            found = found or (fault.startswith("The rule put") and not np.isfinite(numbers).all())
            if event == "line" and not found:
                place = frame.f_code.co_filename, frame.f_lineno
            return watch

        usual = sys.gettrace()
        sys.settrace(watch)
        try:
            with suppress(RuleError):
                self.call_with(trial)()
        finally:
            sys.settrace(usual)
        return fault_at(*place, fault)


def at_definition(function: Any, fault: str) -> RuleError:
    """Makes an error that points at a function's first line."""
    code = getattr(function, "__code__", None)
    return fault_at(code.co_filename, code.co_firstlineno, fault) if code else RuleError(fault)
