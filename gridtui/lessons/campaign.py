"""The lessons that come with gridtui, in playing order, and finding a lesson by its name or path."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from gridtui.errors import InputError
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.reading import CAMPAIGN, read_lesson, short_name
from gridtui.text import plain, suggest


def lesson_paths() -> dict[str, Path]:
    """Gives the file of each bundled lesson, by name, in playing order."""
    return {short_name(path): path for path in sorted(CAMPAIGN.glob("*.txt"))}


@cache
def campaign() -> tuple[Lesson, ...]:
    """Reads the bundled lessons."""
    return tuple(map(read_lesson, lesson_paths().values()))


def next_lesson(stars: Mapping[str, int]) -> Lesson | None:
    """Gives the first lesson that has not been won."""
    return next((read_lesson(path) for name, path in lesson_paths().items() if name not in stars), None)


def progress(stars: Mapping[str, int]) -> tuple[int, int, int]:
    """Counts the campaign's lessons that have been won, all its lessons, and their stars."""
    own = [stars.get(name, 0) for name in lesson_paths()]
    return sum(map(bool, own)), len(own), sum(own)


def find_lesson(name: str) -> Path:
    """Gives the file that a path, or a bundled lesson's name or number, stands for."""
    paths = lesson_paths()
    bundled = paths | {str(number): path for number, path in enumerate(paths.values(), 1)}
    if os.path.exists(name) and not os.path.isdir(name):
        return Path(name)
    if name in bundled:
        return bundled[name]
    if os.path.isfile(f"{name}.txt"):
        return Path(f"{name}.txt")
    hint = suggest(name, paths)
    hint = hint if hint.startswith("Did") else "`gridtui lessons` lists the bundled ones."
    raise InputError(f"There is no lesson file or bundled lesson '{plain(name)}'. {hint}")
