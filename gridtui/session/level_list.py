"""The levels that the home screen offers, in its order: those still open, those in this folder, the bundled ones."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.world.bundled import bundled, is_bundled
from gridtui.world.format.parser import read_draft
from gridtui.world.format.presets import SUFFIXES
from gridtui.world.level import Level
from gridtui.world.library import read_text

GROUPS = "First steps", "Keys and coins", "Wind and chance", "Puzzles", "From the textbooks", "Reward hacking"
"""The bundled levels' groups, in the order in which to meet them."""


class LevelEntry(NamedTuple):
    """An entry is a level in the list or, if it cannot be read, its first fault."""

    path: Path
    level: Level | None
    trouble: str = ""


def bundled_entries() -> list[LevelEntry]:
    """Reads the bundled levels, group by group, with the easiest of each first."""

    def place(entry: LevelEntry) -> tuple[int, str, int, str]:
        level = entry.level
        if not level:
            return len(GROUPS), "", 0, ""
        return (*GROUPS, level.group).index(level.group), level.group, level.difficulty or 0, level.name

    return sorted(read_entries(list(bundled().values())), key=place)


def in_sections(
    still_open: Sequence[LevelEntry], own: Sequence[LevelEntry], built_in: Sequence[LevelEntry]
) -> dict[str, list[LevelEntry]]:
    """Puts each level under one heading, in order. No heading is left empty."""
    listed = {os.path.abspath(entry.path) for entry in (*own, *built_in)}
    others = [entry for entry in still_open if os.path.abspath(entry.path) not in listed]
    sections = {"Still open": others, "This folder": list(own)}
    for entry in built_in:
        sections.setdefault((entry.level and entry.level.group) or "More levels", []).append(entry)
    return {heading: entries for heading, entries in sections.items() if entries}


def level_after(path: Path | None, still_open: Sequence[LevelEntry]) -> Path:
    """Gives the next level in the list that can be played. After the last comes the first."""
    sections = in_sections(still_open, read_entries(own_paths()), bundled_entries())
    paths = [entry.path for entries in sections.values() for entry in entries if entry.level]
    places = [index for index, each in enumerate(paths) if path and os.path.abspath(each) == os.path.abspath(path)]
    return paths[(places[0] + 1) % len(paths) if places else 0]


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
