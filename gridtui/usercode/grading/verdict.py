"""What grading says about one file."""

from dataclasses import dataclass
from typing import Any, Literal

GRADED = ("q-learning", "sarsa", "expected-sarsa")


@dataclass(frozen=True)
class Verdict:
    """A verdict says whether one file's rule passed and, if not, what went wrong."""

    file: str
    status: Literal["pass", "fail", "error", "timeout"]
    message: str = ""
    mistake: str | None = None
    """The likely one, if it is a known one."""
    remark: str | None = None
    update: dict[str, Any] | None = None
    """The first wrong one: what the rule was given, `expected` and `actual`."""
