"""Faults in a user's code, and finding the line of theirs that one happened on."""

import linecache
import os
import sysconfig
import traceback
from functools import cache
from pathlib import Path
from types import FrameType

from gridtui.errors import InputError
from gridtui.text import plain

NOT_RUN = "__not_run__"
"""Under this key, a program's namespace holds a `RuleError` for each name whose line failed or was left out."""

_LIBRARIES = (sysconfig.get_path("stdlib") + os.sep, str(Path(__file__).parents[1]) + os.sep, "<frozen")


class RuleError(InputError):
    """A rule error is a fault in the user's own code."""


class Misfit(RuleError):
    """The code may well be right, but it is in no shape that can be called."""


class NothingFound(Misfit):
    """The file holds nothing like what was asked for."""


class Endless(RuleError):
    """The code did not come back."""


class Stuck(BaseException):
    """This exception is thrown into code that does not come back."""


class Enough(BaseException):
    """This exception ends a training loop once enough of its steps have been seen."""


@cache
def is_users(file: str) -> bool:
    """Says whether a source file is the user's own, and not a library's."""
    return not (file.startswith(_LIBRARIES) or "-packages" + os.sep in file or file.endswith(".pyx"))


def fault_at(file: str, line: int, fault: str, kind: type[RuleError] = RuleError) -> RuleError:
    """Makes an error that names a line of the user's code, and quotes it."""
    text = linecache.getline(file, line).strip()[:200]
    in_a_cell = "ipykernel_" in file or file.startswith("<ipython")
    place = f"Line {line} of its cell" if in_a_cell else f"{file}:{line}"
    return kind(plain(f"{place}: {fault}") + (f"\n    {plain(text)}" if text else ""))


def crash(error: BaseException, file: str = "your code") -> RuleError:
    """Turns an exception into a `RuleError` at the innermost of the user's own lines."""
    return error_among(list(traceback.walk_tb(error.__traceback__)), error, file)


def error_among(frames: list[tuple[FrameType, int]], error: BaseException, file: str) -> RuleError:
    """As `crash`, given the frames and their lines, outermost first."""
    own = [(frame, line) for frame, line in frames if is_users(frame.f_code.co_filename)]
    if own and isinstance(error, NameError) and error.name in (not_run := own[-1][0].f_globals.get(NOT_RUN, {})):
        return RuleError(str(not_run[error.name]))
    kind = type(error) if isinstance(error, RuleError) else RuleError
    if isinstance(error, Stuck):
        kind, fault = Endless, str(error) or "It was still running after several seconds. Is there an endless loop?"
    elif isinstance(error, SystemExit):
        fault = "It called exit()."
    else:
        fault = str(error) if isinstance(error, RuleError) else f"{type(error).__name__}: {str(error)[:300]}"
        kind = Misfit if getattr(error, "is_misfit", False) else kind
    if not own:
        return kind(plain(f"{file}: {fault}"))
    return fault_at(own[-1][0].f_code.co_filename, own[-1][1], fault, kind)
