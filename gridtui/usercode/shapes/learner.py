"""Calling a student's update rule, and saying on which of its lines it went wrong."""

import inspect
import math
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from types import FrameType
from typing import Any

import numpy as np

from gridtui.errors import InputError
from gridtui.text import plain
from gridtui.world.mdp import Floats


class RuleError(InputError):
    """A rule error is a fault in the user's own code."""


@dataclass(frozen=True)
class UserRule:
    """A user's rule is their update function, with its file and source lines for error messages."""

    function: Callable[..., Any]
    file: str
    lines: list[str]

    @cached_property
    def next_action_place(self) -> int | None:
        """Where `next_action` comes among the parameters, if the rule takes it."""
        names = list(inspect.signature(self.function).parameters)
        return names.index("next_action") if "next_action" in names else None

    def call(self, args: tuple[Any, ...], next_action: int | None) -> Any:
        """Calls the rule with `args`, the six that every rule takes, and with `next_action` if it takes that too."""
        place = self.next_action_place
        if place is None:
            return self.function(*args)
        if place >= len(args):
            return self.function(*args, next_action=next_action)
        return self.function(*args[:place], next_action, *args[place:])

    def update(self, args: tuple[Any, ...], next_action: int | None) -> None:
        """Calls the rule and leaves its result in the table that it was given, or raises `RuleError`."""
        state, action, table = args[0], args[1], args[4]
        before = table[state, action]
        try:
            result = self.call(args, next_action)
        except BaseException as error:  # exit() too
            table[state, action] = before
            raise crash(self.file, self.lines, error) from error
        if result is not table and (fault := _misfit(result, table)):
            table[state, action] = before
            raise self._blame(fault, args, next_action)
        if not math.isfinite(result[state, action]) or (result is not table and np.isnan(result).any()):
            fault = f"The rule put {result[state, action] if result is table else 'NaN or infinity'} in the table."
            if np.isneginf(table[args[3] or 0]).any():
                fault += " Illegal moves are -inf there; np.isfinite picks out the others."
            table[state, action] = before
            raise self._blame(fault, args, next_action)
        if result is not table:
            table[...] = result

    def _blame(self, fault: str, args: tuple[Any, ...], next_action: int | None) -> RuleError:
        """Run the rule again on a copy, to find the first line that makes a bad number, or else the last line."""
        table, found = args[4].copy(), False
        line = self.function.__code__.co_firstlineno if inspect.isfunction(self.function) else 1

        def watch(frame: FrameType, event: str, _: object) -> Any:
            nonlocal line, found
            if frame.f_code.co_filename != self.file:
                return None
            numbers = [table[args[0], args[1]], *(each for each in frame.f_locals.values() if isinstance(each, float))]
            found = found or (fault.startswith("The rule put") and not np.isfinite(numbers).all())
            if event == "line" and not found:
                line = frame.f_lineno
            return watch

        usual = sys.gettrace()
        sys.settrace(watch)
        try:
            self.call((*args[:4], table, args[5]), next_action)
        except Exception:
            pass
        finally:
            sys.settrace(usual)
        return fault_at(self.file, self.lines, line, fault)


class Stuck(BaseException):
    """This exception is thrown into a rule that does not come back."""


def _misfit(result: object, table: Floats) -> str:
    if result is None:
        return "The rule returned nothing. End it with: return value"
    if not isinstance(result, np.ndarray) or result.shape != table.shape or result.dtype.kind not in "fiu":
        got = f"an array of shape {result.shape}" if isinstance(result, np.ndarray) else f"a {type(result).__name__}"
        return f"The rule returned {got}, not the whole table of shape {table.shape}. End it with: return value"
    return ""


def crash(file: str, lines: list[str], error: BaseException) -> RuleError:
    """Turns an exception into a `RuleError` at the innermost of the user's own lines."""
    own = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == file]
    faults = {
        SystemExit: "It called exit().",
        Stuck: "It was still running after 3 seconds. Is there an endless loop?",
    }
    fault = faults.get(type(error), f"{type(error).__name__}: {str(error)[:300]}")
    return fault_at(file, lines, own[-1] if own else getattr(error, "lineno", None) or 1, fault)


def fault_at(file: str, lines: list[str], line: int, fault: str) -> RuleError:
    """Makes a `RuleError` that names a line of the user's file, and quotes it."""
    text = lines[line - 1].strip()[:200] if 0 < line <= len(lines) else ""
    return RuleError(plain(f"{file}:{line}: {fault}") + (f"\n    {plain(text)}" if text else ""))
