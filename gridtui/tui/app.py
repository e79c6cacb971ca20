"""The app: which level is open, which screen shows it, and how it is left."""

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from rich.console import RenderableType
from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.filter import LineFilter
from textual.notifications import SeverityLevel
from textual.screen import Screen

from gridtui.draw.look import Look
from gridtui.errors import InputError
from gridtui.files import unused_path
from gridtui.session.background import Background
from gridtui.session.config import SessionConfig
from gridtui.session.precompiler import Precompiler
from gridtui.session.store import Store
from gridtui.text import plain
from gridtui.tui.input import UNREADABLE, forgive_bad_bytes
from gridtui.tui.saving import ask_to_save, save_level, save_picture
from gridtui.tui.screens.base import MainScreen
from gridtui.tui.screens.play import PlayScreen
from gridtui.tui.signals import leave_on_signals
from gridtui.tui.themes import AsciiFilter, look_of, theme_for
from gridtui.tui.widgets.key_bar import active_bindings
from gridtui.tui.workspace import Workspace
from gridtui.world.level_file import LevelFile
from gridtui.world.world import World
lazy from gridtui.lessons.campaign import next_lesson, progress
lazy from gridtui.lessons.lesson import Lesson
lazy from gridtui.session.level_list import LevelEntry, level_after
lazy from gridtui.tui.screens.campaign import CampaignScreen
lazy from gridtui.tui.screens.dialogs import SafeCommandPalette
lazy from gridtui.tui.screens.edit import EditScreen
lazy from gridtui.tui.screens.game import GameScreen, Origin
lazy from gridtui.tui.screens.home import HomeScreen
lazy from gridtui.tui.screens.lesson import LessonScreen
lazy from gridtui.tui.screens.table import TableScreen
lazy from gridtui.tui.screens.versus import SeedForm, VersusScreen

WATCH_EVERY = 0.25
"""Seconds between looks at the open files."""


def _table_screen(workspace: Workspace) -> PlayScreen:
    return TableScreen(workspace)


class GridApp(App[None]):
    """The app opens levels and switches between the screens.

    With `versus`, a seed, it starts on that contest. With `learning`, it starts on a lesson or on the list of them.
    """

    CSS_PATH = "styles.tcss"
    TITLE = "gridtui"
    BINDINGS: ClassVar = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(
        self,
        file: LevelFile | World | None = None,
        config: SessionConfig | None = None,
        *,
        editing: bool = False,
        ascii: bool = False,
        remark: str = "",
        versus: int | None = None,
        learning: Lesson | bool = False,
    ) -> None:
        super().__init__()
        self.animation_level = "none"
        self.store = Store()
        self.workspace: Workspace | None = None
        self._left: list[Workspace] = []
        """Levels that were played and then left. Their runs are kept until the app closes."""
        self.commands: list[str] = []
        """Those that the user asked to copy."""
        self.farewell = ""
        self.refusal: InputError | None = None
        """Why the first level could not be opened. Only building its world shows that it has too many states."""
        self._first = file, config, editing, remark, versus, learning
        self.next_level: Background[Path] = Background(self.post, self._open_next)
        ascii = ascii or not (sys.__stderr__ and sys.__stderr__.encoding.lower().startswith("utf"))
        self._ascii = [AsciiFilter()] if ascii else []
        for dark in True, False:
            self.register_theme(theme_for(Look(dark)))
        self.theme = "light" if self.store.setting("theme") == "light" else "dark"
        self._precompiler = Precompiler()

    def run_to_exit(self) -> int:
        """Run the app, print what must outlast it, and give the exit status."""
        sys.setswitchinterval(0.0002)  # so that a busy thread hands over at once to a key press, or to an import
        gc.set_threshold(10_000, 50, 100)  # a collection of that many takes less than a frame
        leave_on_signals(self._leave_soon, self.on_unmount)
        forgive_bad_bytes()
        self.run()
        if self.refusal:
            raise self.refusal
        for line in filter(None, [*dict.fromkeys(self.commands), self.farewell]):
            print(line, file=sys.stderr)
        return self.return_code or 0

    def panic(self, *renderables: RenderableType) -> None:
        """Textual comes here when its input thread fails, and would leave with status 0."""
        self._return_code = 1
        super().panic(*renderables)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and self.workspace and self.workspace.playing:
            self.workspace.playing.engine.give_way()
        if not (isinstance(event, events.Key) and event.character == UNREADABLE):
            await super().on_event(event)

    def _leave_soon(self, status: int) -> None:
        if self._loop:
            self._loop.call_soon_threadsafe(partial(self.exit, return_code=status))
        else:
            raise KeyboardInterrupt

    def on_mount(self) -> None:
        file, config, editing, remark, versus, learning = self._first
        if remark:
            self.notify(remark)
        try:
            if file:
                self.open_file(file, config, editing=editing)
            elif versus is not None:
                self._show_versus(versus)
            elif learning is True:
                self.action_learn()
            elif learning:
                self._show_lesson(learning)
            else:
                self._show_home()
        except InputError as error:
            self.refusal = error
            self.exit()
        self.set_interval(WATCH_EVERY, self._watch)

    def _watch(self) -> None:
        if self.workspace:
            self.workspace.watch_files()
        if self.workspace and self.workspace.playing and not self.is_headless:
            self._precompiler.prepare_for(self.workspace.playing.state.frame.snapshot.world)

    def on_unmount(self) -> None:
        self._precompiler.stop()
        for workspace in self._left:
            workspace.close(patience=3)
        if self.workspace:
            self.farewell = self.workspace.close(patience=3, rescue=True)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii]

    def get_system_commands(self, screen: Screen[object]) -> Iterator[SystemCommand]:
        for key in active_bindings(screen):
            if key.tooltip and key.action != "app.command_palette":
                yield SystemCommand(key.tooltip, f"Key: {key.key_display}", partial(screen.run_action, key.action))

    def on_play_screen_command_copied(self, message: PlayScreen.CommandCopied) -> None:
        self.commands.append(message.command)

    def action_command_palette(self) -> None:
        if not isinstance(self.screen, SafeCommandPalette):
            self.push_screen(SafeCommandPalette(id="--command-palette"))

    def post(self, call: Callable[[], object]) -> None:
        """Have the app's own thread call a function. Any thread may ask."""
        with suppress(RuntimeError):  # the app has closed
            self.call_later(call)

    def notify(self, message: str, *, severity: SeverityLevel = "information", **_: Any) -> None:
        """Show one message at a time, as plain text, for as long as it takes to read."""
        self.clear_notifications()
        text = "\n".join(map(plain, look_of(self).words(message).split("\n")))
        super().notify(text, severity=severity, timeout=1.5 + len(text) / 15, markup=False)

    # Levels and screens

    @property
    def file(self) -> LevelFile:
        assert self.workspace and self.workspace.file
        return self.workspace.file

    @property
    def _main_screen(self) -> MainScreen:
        """The one that is under any dialog, such as the command palette."""
        return next(screen for screen in self.screen_stack if isinstance(screen, MainScreen))

    def open_path(self, path: Path, *, manual: bool = False, editing: bool = False) -> None:
        """Open a level or a saved run, or go back to it if it is still open."""
        try:
            known = [each for each in (self.workspace, *reversed(self._left)) if each and each.is_at(path)]
            if known:
                known[0].come_back(editing=editing)
                self._enter(known[0], manual=manual, editing=editing)
            else:
                self.open_file(LevelFile.open(path, draft=editing), SessionConfig(manual=manual), editing=editing)
        except InputError as error:
            self.notify("\n".join(str(error).split("\n")[:4]), severity="error")

    def open_file(self, file: LevelFile | World, config: SessionConfig | None = None, *, editing: bool = False) -> None:
        """Open a level that has been read, or a world with no map."""
        config = config or SessionConfig()
        self._enter(Workspace(file, config, self.store, self.post, self.notify), manual=config.manual, editing=editing)

    def _enter(self, workspace: Workspace, *, manual: bool, editing: bool) -> None:
        if not editing:
            workspace.play()  # it may turn out that it cannot be played, and then nothing is left
        workspace.fog = manual and bool(self.workspace and self.workspace.fog)
        if workspace is not self.workspace:
            self._leave_level()
        self.workspace, self._left = workspace, [each for each in self._left if each is not workspace]
        if editing:
            self.action_edit()
        else:
            self._play(manual, "home")

    def action_play(self, by_hand: bool) -> None:
        self._play(by_hand, "watching" if isinstance(self._main_screen, PlayScreen) else "editor")

    def _play(self, by_hand: bool, origin: Origin) -> None:
        assert self.workspace
        try:
            if by_hand:
                self._show(GameScreen(self.workspace, origin))
            else:
                self.workspace.play().play_by_hand(False)
                self.workspace.fog = False
                self._show(PlayScreen(self.workspace) if self.workspace.file else _table_screen(self.workspace))
        except InputError as error:
            self.notify(str(error), severity="error")

    def action_edit(self) -> None:
        assert self.workspace
        self._show(EditScreen(self.workspace.edit()))

    def action_browse(self) -> None:
        self._once_saved(self._show_home)

    def action_open_chosen(self, how: str) -> None:
        if isinstance(self.screen, HomeScreen) and self.screen.chosen:
            self.open_path(self.screen.chosen.path, manual=how == "hand", editing=how == "edit")

    def action_new_level(self) -> None:
        self.open_file(LevelFile.new(unused_path("my-level", ".txt")), editing=True)

    def action_next_level(self) -> None:
        if workspace := self.workspace:
            self.next_level.ask(
                (self._main_screen, object()), partial(level_after, workspace.place, self._still_open())
            )

    def _open_next(self) -> None:
        asked, path = self.next_level.question, self.next_level.answer
        if path and isinstance(asked, tuple) and asked[0] is self.screen:  # else the user has moved on
            self._once_saved(lambda: self.open_path(path, manual=True))

    def action_ask_for_seed(self) -> None:
        self.push_screen(SeedForm(), lambda seed: None if seed is None else self._show_versus(seed))

    def _show_versus(self, seed: int) -> None:
        self._show(VersusScreen(seed, self.post))

    def action_learn(self, last: str = "") -> None:
        self._show(CampaignScreen(self.store.lesson_stars(), last))

    def on_campaign_screen_chosen(self, message: CampaignScreen.Chosen) -> None:
        self._show_lesson(message.lesson)

    def on_lesson_screen_left(self, message: LessonScreen.Left) -> None:
        if message.following:
            self._show_lesson(message.following)
        else:
            self.action_learn(message.lesson.name)

    def _show_lesson(self, lesson: Lesson) -> None:
        self._show(LessonScreen(lesson, self.store, self.post))

    def _show_home(self) -> None:
        last, stars = self.workspace.place if self.workspace else None, self.store.lesson_stars()
        self._leave_level()
        title = lesson.title if (lesson := next_lesson(stars)) else ""
        self._show(HomeScreen(self.store.scores(), self.post, last, self._still_open(), progress(stars), title))

    def _still_open(self) -> list[LevelEntry]:
        workspaces = [*self._left, *filter(None, [self.workspace])]
        return [LevelEntry(each.place, each.file.level) for each in workspaces if each.place and each.file]

    def _show(self, screen: MainScreen) -> None:
        if len(self.screen_stack) > 1:
            self.switch_screen(screen)
        else:
            self.push_screen(screen)

    def _leave_level(self) -> None:
        if self.workspace and self.workspace.editing:
            self.workspace.editing.solver.cancel()
        if self.workspace and self.workspace.playing:
            self.workspace.pause()
            self._left.append(self.workspace)
        elif self.workspace:
            self.workspace.close()
        self.workspace = None

    # Saving and leaving

    async def action_quit(self) -> None:
        self._once_saved(self.exit)

    def _once_saved(self, leave: Callable[[], object]) -> None:
        if self.workspace and self.workspace.is_edited:
            ask_to_save(self, self.file, leave)
        else:
            leave()

    def action_save_level(self) -> None:
        save_level(self, self.file, self._redraw)

    def action_save_picture(self) -> None:
        save_picture(self, self.workspace.stem if self.workspace else "gridtui")

    def action_toggle_theme(self) -> None:
        self.theme = "light" if self.theme == "dark" else "dark"
        self._redraw()
        self.run_worker(partial(self.store.remember, "theme", self.theme), thread=True)

    def _redraw(self) -> None:
        for screen in self.screen_stack:
            if isinstance(screen, MainScreen):
                screen.redraw()
