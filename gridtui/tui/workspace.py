"""One open level, shared by the screens that watch, play and edit it, and kept in step with its file."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gridtui.errors import InputError
from gridtui.files import Watch, unused_path, write_text
from gridtui.session.background import Background, Post
from gridtui.session.config import SessionConfig
from gridtui.session.playing import Playing
from gridtui.session.session import Session
from gridtui.session.store import Store
from gridtui.text import plain
from gridtui.usercode.loading.source import split_spec
from gridtui.world.level import Level
from gridtui.world.level_file import LevelFile, stem_for
from gridtui.world.world import World
lazy from gridtui.tui.editing import Editing


class Workspace:
    """A workspace keeps a level's file, its session and its editor, each from when it is first needed."""

    def __init__(
        self, source: LevelFile | World, config: SessionConfig, store: Store, post: Post, say: Callable[[str], object]
    ) -> None:
        self._source = source
        self.file = source if isinstance(source, LevelFile) else None
        """A world with no map has none."""
        self.playing: Playing | None = None
        self.editing: Editing | None = None
        self.fog = False
        """Whether a game by hand shows only what the player has come across."""
        self.config, self._store, self.post, self._say = config, store, post, say
        self._was_running = self._began_editing = False
        self.reopening: Background[LevelFile] = Background(post, self._reopened)
        self._rules = {each.name: Watch(split_spec(each.name)[0]) for each, _ in config.agents if each.source}

    @property
    def place(self) -> Path | None:
        """The level's file, or the saved run that it came from."""
        return (self.file and self.file.path) or self.config.saved

    @property
    def stem(self) -> str:
        """A short name, for naming files after."""
        return self._source.stem if isinstance(self._source, LevelFile) else stem_for(self._source.name)

    @property
    def is_edited(self) -> bool:
        return bool(self.file and self.file.is_edited)

    def is_at(self, path: Path) -> bool:
        """Says whether a path leads to this level."""
        return self.place is not None and os.path.realpath(self.place) == os.path.realpath(path)

    @property
    def is_test_play(self) -> bool:
        """Whether the level is what its author is working on, so that saving means saving the level."""
        return self.editing is not None and (self.is_edited or self._began_editing)

    def come_back(self, *, editing: bool) -> None:
        """Take in what happened to the file while another level was open. Raises `InputError` if it is broken."""
        file = self.file
        if file and file.path and file.changed_on_disk():
            file.adopt(LevelFile.open(file.path, file.rules, file.legend, draft=editing))
        self._began_editing = editing

    def play(self) -> Playing:
        """Bring the agents up to date with the edits. Raises `InputError` if the level cannot be played yet."""
        level = self._source.playable() if isinstance(self._source, LevelFile) else self._source
        if not self.playing:
            self.playing = Playing(Session(level, self.config, self._store), self.post, self._say)
            self.playing.engine.start()
        elif isinstance(level, Level):
            self.playing.engine.do(partial(Session.set_level, level=level))
            if self._was_running:
                self.playing.engine.do(Session.go)
        self._was_running = False
        return self.playing

    def edit(self) -> Editing:
        """Pause the agents, and give the editor's state."""
        assert self.file
        self.editing = self.editing or Editing(self.file, self.post)
        self._began_editing |= not self.playing
        self.pause()
        return self.editing

    def pause(self) -> None:
        """Stop the agents, until `play` is called."""
        if self.playing:
            self._was_running |= self.playing.state.frame.running and not self.playing.state.by_hand
            self.playing.findings.what_if.cancel()
            self.playing.engine.do(Session.pause)

    def watch_files(self) -> None:
        """Reload the level or a user's rule, if its file has changed."""
        file = self.file
        if file and file.path and file.watch and file.watch.changed():
            self.reopening.ask(object(), partial(LevelFile.open, file.path, file.rules, file.legend))
        if self.playing and self._rules:
            for name, watch in self._rules.items():
                if watch.changed():
                    self.playing.engine.do(partial(Session.reload_rule, name=name))

    def _reopened(self) -> None:
        assert self.file
        reopened, error = self.reopening.answer, self.reopening.error
        if self.playing:
            first = "\n".join(str(error).split("\n")[:2])
            self.playing.change(file_fault=f"{first}\nThe last good level is still in play." if error else "")
        if self.file.is_edited:
            self._say("The file has changed on disk. Your unsaved edits are kept.")
        elif reopened and not self.file.has_seen(reopened):
            self.file.adopt(reopened)
            self._say("Reloaded the level.")
            if self.playing:
                self.playing.engine.do(partial(Session.reload_level, level=reopened.level))
            if self.editing:
                self.editing.refresh()

    def close(self, patience: float = 0, *, rescue: bool = False) -> str:
        """Stop all work. With `rescue`, unsaved edits go to a file of their own, and it gives word of that."""
        self.reopening.cancel()
        if self.playing:
            self.playing.close(patience)
        if not (rescue and self.file and self.file.is_edited):
            return ""
        try:
            write_text(path := unused_path(f"{self.file.stem}-unsaved", ".txt"), self.file.draft.text)
        except InputError as error:
            return f"{error} These were the unsaved edits:\n" + "\n".join(map(plain, self.file.draft.text.split("\n")))
        return plain(f"The unsaved edits are in {path}")
