"""Starting a lesson, and proving that it starts unsolved and that its stored solution wins."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gridtui.errors import InputError, LevelError, Problem
from gridtui.experiments.batch import Signals
from gridtui.lessons.kinds.algorithm import ChooseAction, Teach, WorkOut
from gridtui.lessons.kinds.design import Design
from gridtui.lessons.kinds.predict import Predict
from gridtui.lessons.kinds.tried import Tried
from gridtui.lessons.kinds.tune import Tune
from gridtui.lessons.kinds.walk import Walk
from gridtui.lessons.lesson import Lesson, tuned
from gridtui.lessons.reading import place_of, read_lesson
from gridtui.lessons.task import Task
from gridtui.lessons.trial import world_of
from gridtui.planning.obstacles import can_win

_TASKS: dict[str, type[Task]] = {"walk": Walk, "predict": Predict, "tune": Tune, "design": Design}
_TASKS |= {"moves": Teach, "action": ChooseAction, "update": WorkOut}
OTHER_SEEDS = 2


def start(lesson: Lesson, signals: Signals | None = None) -> Task:
    """Starts the task of a lesson's kind."""
    return _TASKS[lesson.ask or lesson.kind](lesson, signals or Signals())


def check_lesson(path: Path) -> list[Problem]:
    """Lists all that is wrong with a lesson's file."""
    try:
        lesson = read_lesson(path)
        return [Problem(*place_of(path, key), cause, fix) for key, cause, fix in flaws(lesson)]
    except LevelError as error:
        return error.problems


def flaws(lesson: Lesson) -> Iterator[tuple[str, str, str]]:
    """Yields the key, cause and fix of whatever makes a lesson pointless, impossible or a matter of luck."""
    yield from (found := list(_flaws(lesson)))
    if not found and issubclass(_TASKS[lesson.ask or lesson.kind], Tried):
        seed = int(lesson.level.agent.get("seed", 0))
        others = (replace(lesson, level=tuned(lesson.level, {"seed": seed + 1 + each})) for each in range(OTHER_SEEDS))
        if any(any(_flaws(other)) for other in others):
            yield (
                "solution",
                "With other seeds the verdict changes, so luck decides it.",
                "Raise runs, or widen the gap.",
            )


def _flaws(lesson: Lesson) -> Iterator[tuple[str, str, str]]:
    try:
        if lesson.level.has_goal and not any(map(can_win, world_of(lesson.level).maps)):
            raise InputError("No goal can be reached on this map. Open a way to one from the start.")
        idle, solved = start(lesson), start(lesson)
        if not isinstance(idle, Predict):  # a bet is always placed, but the first choice is no more than offered
            idle.submit()
        solved.play_solution()
    except InputError as error:
        cause, _, fix = str(error).partition(". ")
        yield "kind", f"{cause}.", fix
        return
    if idle.is_won or (isinstance(idle, Teach) and idle.knows_the_way()):
        yield "goal", "The lesson is won before the player has done anything.", "Ask for more, or start further off."
    if not solved.is_won or solved.slips:
        told = (solved.verdict and solved.verdict.words) or solved.note or "It stops too soon."
        yield "solution", f"The solution does not win. {told}", "Change the solution, or what the lesson asks for."
