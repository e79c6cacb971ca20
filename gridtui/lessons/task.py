"""A lesson being played. It needs no screen: it takes what keys mean, and gives out what there is to show."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Shot
from gridtui.lessons.lesson import Lesson
from gridtui.text import setting
from gridtui.world.level import Cell

Role = Literal["plain", "bold", "muted", "chosen"]
Words = Sequence[tuple[str, Role]]
"""A line of text, in parts."""
Input = Literal["walk", "choose", "type", "turn", "place"]


class Verdict(NamedTuple):
    """A verdict says whether an answer won, and what happened."""

    won: bool
    words: str


class View(NamedTuple):
    """A view is all that there is to show of a task at one moment."""

    shot: Shot
    prompt: Sequence[Words]
    note: str
    verdict: Verdict | None
    film: Sequence[Shot]
    slips: int
    input: Input
    keeps_suspense: bool


class Task(ABC):
    """A task is the state of one lesson's game. Each kind of lesson takes only some of the inputs."""

    input: Input
    keeps_suspense: ClassVar = False
    """Whether its words wait for the end of its film."""

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        self.lesson, self.signals = lesson, signals
        self.slips = 0
        """Wrong answers, each of which costs a star."""
        self.note = ""
        """What has just happened."""
        self.verdict: Verdict | None = None
        self.film: Sequence[Shot] = ()

    @property
    def is_won(self) -> bool:
        return self.verdict is not None and self.verdict.won

    def view(self) -> View:
        """Gives what there is to show."""
        shot = self.film[-1] if self.film else self.shot()
        return View(
            shot, self.prompt(), self.note, self.verdict, self.film, self.slips, self.input, self.keeps_suspense
        )

    @abstractmethod
    def shot(self) -> Shot:
        """Gives the boards, for when there is no film."""

    @abstractmethod
    def prompt(self) -> Sequence[Words]:
        """Gives the lines that ask for the next input."""

    @abstractmethod
    def play_solution(self) -> None:
        """Give the lesson's stored solution, through the same inputs as a player."""

    @abstractmethod
    def answer(self) -> str:
        """Puts the stored solution into words."""

    def prepare(self) -> None:  # noqa: B027 - most kinds have nothing to do
        """Compile what the verdict will need, while the player reads. It changes nothing, so any thread may call it."""

    def move(self, direction: str) -> None:  # noqa: B027 - a kind that has no use for an input ignores it
        """Take an arrow key."""

    def type(self, char: str) -> None:  # noqa: B027
        """Take a typed character, or "" for backspace."""

    def click(self, cell: Cell | None) -> None:  # noqa: B027
        """Take a click on a cell, or None for the cell under the cursor."""

    def submit(self) -> None:  # noqa: B027
        """Take the enter key."""

    def restart(self) -> None:
        """Go back to before the last try. Its slips still count."""
        self.verdict, self.film, self.note = None, (), ""


class TypedNumber:
    """This is a number as it is being typed."""

    def __init__(self) -> None:
        self.text = ""

    def type(self, char: str) -> None:
        """Add a character, or take one off for ""."""
        self.text = (self.text + char.replace(",", "."))[:12] if char else self.text[:-1]

    def take(self) -> float | None:
        """Gives the number and clears it. It is None if that was no number."""
        text, self.text = self.text, ""
        try:
            return float(text)
        except ValueError:
            return None

    def field(self) -> tuple[str, Role]:
        """Gives it as part of a prompt."""
        return f" {self.text + '_':<6}", "chosen"


def type_number(task: Task, value: float) -> None:
    """Type a number into a task, and press enter."""
    for char in setting(float(value)):
        task.type(char)
    task.submit()
