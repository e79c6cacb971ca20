"""Finding and opening level files, the user's own and the bundled ones."""

import difflib
import os
import warnings
from pathlib import Path

from gridtui.errors import InputError, LevelError, Problem
from gridtui.text import plain, quoted
from gridtui.world.build import build
from gridtui.world.bundled import bundled
from gridtui.world.environments import from_gymnasium
from gridtui.world.format.legend import Legend, read_legend
from gridtui.world.format.parser import TOO_LARGE, parse_document
from gridtui.world.level import MAX_BYTES, Level
from gridtui.world.world import World

WorldSpec = World | Level | str | os.PathLike[str]
"""A world, a level, the path of a level's file, the name of a bundled level, or `gym:` and an environment's id."""


def environment_id(spec: object) -> str | None:
    """Gives the id in `gym:ID`, or None for anything else. A file of that name comes first."""
    is_one = isinstance(spec, str) and spec.startswith("gym:") and not os.path.isfile(spec)
    return str(spec).removeprefix("gym:") if is_one else None


def need_map(spec: object) -> None:
    """Raises `InputError` for `gym:ID`, on behalf of something that works only on a map."""
    if environment_id(spec) is not None:
        raise InputError(
            f"This needs a map, and {plain(str(spec))} is a table. It works in solve, train, play and record."
        )


def find(level: str | os.PathLike[str]) -> Path:
    """Gives the file that a path, or the name of a bundled level, stands for."""
    if not isinstance(level, str | os.PathLike):
        raise InputError(f"A level is a file's path or a bundled level's name, such as 'cliff', not {quoted(level)}.")
    need_map(level)
    path, names = Path(level), bundled()
    if os.path.exists(path) and not os.path.isdir(path):
        return path
    if os.fspath(level) not in names and os.path.isfile(f"{path}.txt"):
        return Path(f"{path}.txt")
    name = path.name.removesuffix(".txt")
    if name in names and path.parent in (Path(), Path("levels")):
        return names[name]
    near = difflib.get_close_matches(name[:50].lower(), names, n=1)
    hint = f"Did you mean '{near[0]}'?" if near else "`gridtui levels` lists the bundled ones."
    raise InputError(f"There is no level file or bundled level '{plain(str(level))}'. {hint}")


def ambiguity(level: str | os.PathLike[str]) -> str:
    """Gives a remark if a bundled level is opened though a file in this folder may have been meant, or else ""."""
    found, typed = find(level), os.fspath(level)
    if found in (Path(typed), Path(f"{typed}.txt")) or Path(typed).parent != Path():
        return ""
    if typed != found.stem:
        return f"Opened the bundled level {found.stem}, as this folder has no {plain(typed)}."
    if os.path.isfile(found.name) and not found.samefile(found.name):
        return f"Opened the bundled level {typed}. For the file in this folder, write {found.name}."
    return ""


def read_text(path: Path) -> str:
    """Reads a level's file, or raises `InputError` if it is unreadable, too large or not UTF-8."""
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {plain(str(path))}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise LevelError(str(path), [TOO_LARGE])
    try:
        text = data.decode("utf-8-sig")
        if "\0" not in text:  # UTF-16 with no byte-order mark is valid UTF-8, but full of these
            return text
        before = data[: data.index(0)]
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
    lines = (before + b"?").splitlines()
    problem = Problem(len(lines), len(lines[-1].decode()), "The file is not UTF-8 text.", "Save it again as UTF-8.")
    raise LevelError(str(path), [problem])


def load(level: str | os.PathLike[str], *, rules: str | None = None, legend: str | Legend | None = None) -> Level:
    """Opens a level file, or a bundled level by name. `rules` and `legend` are as for `parse`.

    Raises `InputError` if there is none, and its subclass `LevelError` if the file has problems.
    """
    if remark := ambiguity(level):
        warnings.warn(remark, stacklevel=2)
    path, names = find(level), read_legend(legend)
    return parse_document(read_text(path), name=path.stem, rules=rules, legend=names, source=str(path)).level


def as_world(world: WorldSpec, **overrides: float | None) -> World:
    """Gives the world that any of the ways of naming one stands for, with any `OVERRIDES` that are not None."""
    if (name := environment_id(world)) is not None:
        world = from_gymnasium(name)
    if isinstance(world, World):
        if all(value is None for value in overrides.values()):
            return world
        if not world.drawn:
            raise InputError(f"The world {world.name} has no map, so its slip and step reward cannot be set.")
        world = world.drawn
    return build((world if isinstance(world, Level) else load(world)).overridden(**overrides))
