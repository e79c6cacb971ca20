"""A policy's file: a grid of the map's size, where an arrow fixes the action and anything else leaves it to chance.

A .json or .npy file holds an array by state instead.
"""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np

from gridtui.errors import InputError, LevelError, Problem
from gridtui.options import DRAWING, POLICY
from gridtui.text import count, plain, suggest
from gridtui.world.format.presets import NO_PRESET
from gridtui.world.format.rows import split_rows
from gridtui.world.format.sections import split_sections
from gridtui.world.library import read_text

_ARROWS = dict(zip("^>v<↑→↓←", "^>v<" * 2, strict=True))


class NamedDrawing(str):
    """This is a `DRAWING` that knows the name of its file."""

    name: str


class NamedArray(tuple[Any, ...]):
    """This is a policy by state that knows the name of its file."""

    name: str


def read_policy(given: object) -> Any:
    """Gives the value of the option `policy` for a name, a file's path, a drawing or an array."""
    if not isinstance(given, str | os.PathLike) or given in POLICY.choices or isinstance(given, NamedDrawing):
        return POLICY.check(given)
    if not os.path.isfile(given):
        if isinstance(given, str) and DRAWING.fullmatch(given):
            return given
        hint = suggest(str(given), ["random", "optimal", "epsilon-greedy", "epsilon-soft"])
        hint = hint if hint.startswith("Did") else "Give random, optimal, or a file with a grid of arrows."
        raise InputError(f"There is no policy or file '{plain(str(given))}'. {hint}")
    path = Path(given)
    policy = NamedArray(_array(path)) if path.suffix.lower() in (".json", ".npy") else NamedDrawing(_drawing(path))
    policy.name = plain(path.name)
    return policy


def _array(path: Path) -> tuple[Any, ...]:
    try:
        is_json = path.suffix.lower() == ".json"
        rows = POLICY.check(json.loads(read_text(path)) if is_json else np.load(path, allow_pickle=False))
    except OSError as error:
        raise InputError(f"Cannot read {plain(str(path))}: {error.strerror}.") from error
    except json.JSONDecodeError as error:
        place = f"{plain(str(path))}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: {error.msg}. The file must hold one array in JSON, such as [0, 2, 1].") from error
    except ValueError, TypeError, EOFError, OverflowError, RecursionError:
        rows = None
    if not isinstance(rows, tuple):
        raise InputError(f"{plain(str(path))} must hold one array, with an action or a row of chances for each state.")
    return rows


def _drawing(path: Path) -> str:
    problems: list[Problem] = []
    sections = split_sections(read_text(path), problems)  # so that arrows can be drawn on a copy of the level
    rows = split_rows(sections[1], "", NO_PRESET, problems)
    width = max((len(row.cells) for row in rows), default=0)
    if not any(" " in row.cells for row in rows):  # else an editor may have trimmed the ends of lines
        for row in (row for row in rows if len(row.cells) < width):
            cause = f"This row has {count(len(row.cells), 'cell')}, but the policy is {width} wide."
            problems.append(Problem(*row.place(len(row.cells)), cause, "Fill it out with dots."))
    if not rows and not problems:
        problems.append(Problem(1, 1, "There is no policy.", "Draw a grid of the map's size, with ^ > v < and dots."))
    if problems:
        raise LevelError(str(path), problems[:20])
    return "/".join("".join(_ARROWS.get(cell, ".") for cell in row.cells).ljust(width, ".") for row in rows)
