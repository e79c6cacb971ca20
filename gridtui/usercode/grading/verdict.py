"""What grading says about one piece of code."""

import re
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

from gridtui.text import plain

LEARNERS = ("q-learning", "sarsa", "expected-sarsa")
PLANNERS = ("value-iteration", "policy-iteration", "policy-evaluation")
GRADED = (*LEARNERS, *PLANNERS, "epsilon-greedy")


@dataclass(frozen=True, repr=False)
class Verdict:
    """A verdict says whether some code passed and, if not, what went wrong."""

    status: Literal["pass", "fail", "error", "timeout"]
    message: str = ""
    mistake: str | None = None
    """It is named only if it accounts for every answer that the code gave."""
    remark: str | None = None
    update: dict[str, Any] | None = None
    """The first wrong one: what the code was given, `expected` and `actual`."""
    board: dict[str, Any] | None = None
    """Where that was: the map's `rows`, the `state`, any `next_state`, and a `caption`."""
    numbers: list[str] = field(default_factory=list)
    """The same update, as lines to read."""
    file: str = ""
    name: str = ""
    """The function or class that was graded."""
    algorithm: str = ""
    is_empty: bool = False
    """Whether there was nothing like the algorithm in it at all."""

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def headline(self) -> str:
        subject = f"{self.name} in {self.file}" if self.name and self.file else self.name or self.file
        says = {"pass": "is right as", "fail": "is not yet right as"}.get(self.status, "could not be graded as")
        return plain(f"{subject} {says} {self.algorithm}.")

    @property
    def gist(self) -> str:
        """The most that one line can say about it."""
        opening = re.sub(r"(?<=\.) [^.]*:$", "", self.message.partition("\n")[0])  # without "Add these lines:"
        return plain(self.mistake or opening or (self.remark or "").partition(". ")[0])

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Verdict: {self.status}. {self.headline}>"

    def __str__(self) -> str:
        parts = [f"{self.status.upper()}  {self.headline}", self.message, self.board and _drawn(self.board)]
        parts += ["\n".join(f"  {line}" for line in self.numbers), self.mistake and f"Likely mistake: {self.mistake}"]
        return "\n\n".join(map(str, filter(None, [*parts, self.remark])))

    def _repr_html_(self) -> str:
        # By name, as in `Displayable`: what is drawn must not depend on what draws it.
        return str(import_module("gridtui.pictures.verdict").as_html(self))


def _drawn(board: dict[str, Any]) -> str:
    width, brackets = len(board["rows"][0]), {board["next_state"]: "({})", board["state"]: "[{}]"}
    rows = (
        "".join(brackets.get(y * width + x, " {} ").format(char) for x, char in enumerate(row))
        for y, row in enumerate(board["rows"])
    )
    return "\n".join([*(f"  {row}".rstrip() for row in rows), "", f"  {board['caption']}"])
