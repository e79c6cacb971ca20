"""The levels that the browser offers: those in the current folder, then the bundled ones."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.world.bundled import bundled, is_bundled
from gridtui.world.format.parser import read_draft
from gridtui.world.format.presets import SUFFIXES
from gridtui.world.level import Level
from gridtui.world.library import read_text


class LevelEntry(NamedTuple):
    """An entry is a level in the browser's list or, if it cannot be read, its first fault."""

    path: Path
    level: Level | None
    trouble: str = ""


def bundled_paths() -> list[Path]:
    """Lists the bundled levels. The cliff comes first, as the one to start with."""
    return sorted(bundled().values(), key=lambda path: not path.stem.startswith("cliff"))


def own_paths() -> list[Path]:
    """Lists the files that may be levels, in the current folder and in its `levels` folder."""
    with suppress(OSError):
        found = (path for folder in (Path(), Path("levels")) for path in sorted(folder.glob("*.*")))
        return [
            path for path in found if path.suffix.lower() in SUFFIXES and os.path.isfile(path) and not is_bundled(path)
        ]
    return []


def read_entries(paths: list[Path]) -> list[LevelEntry]:
    """Reads levels. A file that is plainly no level is left out, and one with a fault or two is kept."""
    entries = []
    for path in paths:
        with suppress(InputError):
            text = read_text(path)
            document, problems = read_draft(text, name=path.stem)
            if document and not problems:
                entries.append(LevelEntry(path, document.level))
            elif len(problems) <= 2 and "S" in text and ("\n---" in text or ".." in text or "##" in text):
                entries.append(LevelEntry(path, None, problems[0].describe(str(path))))
    return entries
