"""A level that is open in the app: its file, its unsaved edits and their history."""

import os
import re
from collections import deque
from collections.abc import Callable
from pathlib import Path

from gridtui.errors import InputError, LevelError
from gridtui.files import Watch, unused_path, write_text
from gridtui.world.bundled import is_bundled
from gridtui.world.draft import Draft, describe
from gridtui.world.format.legend import Legend
from gridtui.world.format.parser import parse_document, read_draft
from gridtui.world.format.writer import write, write_header
from gridtui.world.generate import generate
from gridtui.world.level import Level
from gridtui.world.library import read_text

UNDO = 500


def stem_for(name: str) -> str:
    """Gives the start of a file's name, for something that is called `name`."""
    return re.sub(r"\W+", "-", name.lower()).strip("-")[:50] or "level"


class LevelFile:
    """A level file is a level that is open in the app, with its unsaved edits and their history."""

    def __init__(
        self,
        path: Path | None,
        draft: Draft,
        text: str | None = None,
        rules: str | None = None,
        legend: Legend | None = None,
    ) -> None:
        self.path, self.rules, self.legend = path, rules, legend
        self.watch = Watch(path) if path else None
        self.draft = self._saved = draft
        self._on_disk = text
        self._checked: Draft | None = None
        self._past: deque[Draft] = deque(maxlen=UNDO)
        self._future: list[Draft] = []

    @classmethod
    def open(
        cls, path: Path, rules: str | None = None, legend: Legend | None = None, *, draft: bool = False
    ) -> LevelFile:
        """Opens a level's file. With `draft`, a level that can be drawn is opened even if it cannot be played."""
        text = read_text(path)
        document, problems = read_draft(text, name=path.stem, rules=rules, legend=legend)
        if not document or (problems and not draft):
            raise LevelError(str(path), problems)
        opened = Draft(document.header, document.level)
        if legend and not problems and read_draft(opened.text, name=path.stem)[1]:
            opened = Draft(write_header(opened.level), opened.level)  # the legend settled a doubt, so settings must
        file = cls(path, opened, text, rules, legend)
        file._checked = None if problems else file.draft
        return file

    @classmethod
    def new(cls, path: Path) -> LevelFile:
        """Starts a blank level, which is not written to `path` until it is saved."""
        document = parse_document(generate(), name=path.stem)
        return cls(path, Draft(document.header, document.level))

    @classmethod
    def unsaved(cls, level: Level) -> LevelFile:
        """Opens a level that has no file."""
        return cls(None, Draft(parse_document(write(level)).header, level))

    @property
    def level(self) -> Level:
        return self.draft.level

    @property
    def is_edited(self) -> bool:
        return self.draft != self._saved

    @property
    def stem(self) -> str:
        """A short name for the level, for naming files after it."""
        return self.path.stem[:100] if self.path else stem_for(self.level.name)

    def playable(self) -> Level:
        """Gives the level with its edits, or raises `InputError` if something is missing from it."""
        if self._checked is not self.draft:
            _, problems = read_draft(self.draft.text, name=self.level.name)
            if problems:
                raise InputError(describe(problems[0]))
            self._checked = self.draft
        return self.level

    def discard(self) -> None:
        """Drops the edits that have not been saved."""
        self.draft = self._saved

    def edit(self, draft: Draft, *, merge: bool = False) -> bool:
        """Takes a new draft, and says whether it differs. With `merge`, one undo takes back this edit and the last."""
        if draft == self.draft:
            return False
        if not merge:
            self._past.append(self.draft)
        self.draft, self._future = draft, []
        return True

    def undo(self) -> None:
        """Takes back the last edit, if there is one."""
        if self._past:
            self._future.append(self.draft)
            self.draft = self._past.pop()

    def redo(self) -> None:
        """Makes the last undone edit again, if there is one."""
        if self._future:
            self._past.append(self.draft)
            self.draft = self._future.pop()

    def adopt(self, reopened: LevelFile) -> None:
        """Takes the file as it now is on disk, as an edit that can be undone."""
        self.edit(reopened.draft)
        self._saved, self._on_disk = self.draft, reopened._on_disk

    def has_seen(self, reopened: LevelFile) -> bool:
        """Says whether the reopened file has the text that was last read or saved here."""
        return self._on_disk == reopened._on_disk

    def prepare_edit(self) -> Callable[[Draft], object]:
        """Gives a function that applies a slow edit. If the file is reloaded meanwhile, saving still asks first."""
        known = self._on_disk

        def apply(draft: Draft) -> None:
            self.edit(draft)
            self._on_disk = known

        return apply

    def changed_on_disk(self) -> bool:
        """Says whether the file exists and is no longer what was last read or saved here."""
        if not self.path or not os.path.exists(self.path):
            return False
        try:
            return read_text(self.path) != self._on_disk
        except InputError:
            return True

    def save(self, to: Path | None = None, *, as_copy: bool = False) -> Path:
        """Saves the level, in its own file or `to` another. It gives that path, which is the open file from then on.

        A bundled level is always saved as a copy, in the current folder. A level that was read with a legend is
        saved in the characters of its tiles, and so needs that legend no longer.
        """
        text = self.draft.text if self.is_edited or self.legend or not self._on_disk else self._on_disk
        path = to or self.path
        if as_copy or not path or is_bundled(path):
            path = unused_path(self.stem, ".txt")
        write_text(path, text)
        self.path, self.watch, self._saved, self._on_disk = path, Watch(path), self.draft, text
        self.legend = None
        return path
