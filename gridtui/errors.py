"""Errors that are the user's to fix. They are shown as messages, never as tracebacks."""

from collections.abc import Iterable
from dataclasses import dataclass

from gridtui.text import plain


class InputError(ValueError):
    """An input error means that something the user gave cannot be used. Its message says why, and what to do."""


@dataclass(frozen=True)
class Problem:
    """A problem is one fault in a level file. Lines and columns count from 1."""

    line: int
    column: int
    cause: str
    fix: str

    def describe(self, source: str) -> str:
        """Writes the problem as `source:line:column: cause`, with its fix on a second line."""
        place = f"{source}:{self.line}:{self.column}"
        return f"{plain(f'{place}: {self.cause}')}\n  Fix: {plain(self.fix)}"


class LevelError(InputError):
    """A level error lists every problem found in one level file, in the order of the file."""

    def __init__(self, source: str, problems: Iterable[Problem]) -> None:
        self.source = source
        self.problems = sorted(problems, key=lambda problem: (problem.line, problem.column))
        super().__init__(source, self.problems)

    def __str__(self) -> str:
        return "\n".join(problem.describe(self.source) for problem in self.problems)


class TooManyStates(InputError):
    """This error refuses a level whose states are past the limit. It has a cause and a fix, like a `Problem`."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"
