"""The home screen: the campaign, the levels in their groups, the contest and the editor, beside a preview."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets.option_list import Option

from gridtui.draw.canvas import Canvas
from gridtui.draw.prose import at_most
from gridtui.session.background import Background, Post
from gridtui.session.level_list import LevelEntry, bundled_entries, in_sections, own_paths, read_entries
from gridtui.session.store import Score
from gridtui.text import plain
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.home import HOME, MOST_WANTED
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.themes import look_of
from gridtui.tui.widgets import preview
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.option_list import SafeOptionList
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Level

LEARN, VERSUS, DRAW = "app.learn", "app.ask_for_seed", "app.new_level"
"""The entries that are no level. Each is known by the action that it runs, and a level by its path."""
_VERBS = {LEARN: "Learn", VERSUS: "Start", DRAW: "Draw"}
_DIFFICULTIES = {1: "easy", 2: "medium", 3: "hard"}
_NAME = 24


class HomeScreen(MainScreen):
    """This screen offers all that there is to do. `progress` is the lessons done, the lessons in all, and stars."""

    BINDINGS: ClassVar = [*HOME, *EVERYWHERE]

    def __init__(
        self,
        scores: Mapping[str, Score],
        post: Post,
        chosen: Path | str | None,
        still_open: Sequence[LevelEntry],
        progress: tuple[int, int, int] = (0, 0, 0),
        next_lesson: str = "",
    ) -> None:
        super().__init__()
        self._scores, self._still_open, self._bundled = scores, still_open, bundled_entries()
        self._progress, self._next_lesson = progress, next_lesson
        self._entries: dict[str, LevelEntry] = {}
        self._list = SafeOptionList(id="levels", compact=True)
        self._own: Background[list[LevelEntry]] = Background(post, self._add_own)
        self._fill([], str(chosen or LEARN))

    @property
    def is_settled(self) -> bool:
        return self._own.is_current

    @property
    def chosen(self) -> LevelEntry | None:
        """The highlighted level, if it is a level that is highlighted."""
        return self._entries.get(self._highlighted)

    @property
    def _highlighted(self) -> str:
        option = self._list.highlighted_option
        return (option and option.id) or LEARN

    def compose(self) -> ComposeResult:
        yield Picture(self._draw_title, id="title")
        yield Horizontal(self._list, Picture(self._draw_preview))
        yield KeyBar(MOST_WANTED, self._label)

    def on_mount(self) -> None:
        self.call_after_refresh(self._list.scroll_to_highlight)
        self._own.ask("own levels", lambda: read_entries(own_paths()))  # a folder may hold thousands of files

    def _add_own(self) -> None:
        if self._own.answer:
            self._fill(self._own.answer, self._highlighted)

    def _fill(self, own: Sequence[LevelEntry], wanted: str) -> None:
        sections = in_sections(self._still_open, own, self._bundled)
        self._entries = {str(entry.path): entry for entries in sections.values() for entry in entries}
        options = [Option(Text(" Learn by playing: the campaign", "bold"), LEARN)]
        for heading, entries in sections.items():
            options += [_heading(heading), *(Option(self._row(entry), str(entry.path)) for entry in entries)]
        options += [_heading("More"), Option("  You against the learner", VERSUS), Option("  Draw a level", DRAW)]
        self._list.set_options(options)
        same = (id for id in self._entries if os.path.abspath(id) == os.path.abspath(wanted))
        self._list.highlighted = self._list.get_option_index(wanted if wanted in _VERBS else next(same, LEARN))

    def _row(self, entry: LevelEntry) -> Text:
        level, look = entry.level, look_of(self.app)
        lines = at_most(1, [(level.name if level else plain(entry.path.name), look.style())], _NAME, look)
        row = Text("  " + "".join(word for line in lines for word, _ in line))
        row.truncate(_NAME + 3, pad=True)
        if not level:
            return row.append("broken", "bold")
        stars = score.stars if (score := self._scores.get(level.fingerprint)) else 0
        row.append(f"{_DIFFICULTIES.get(level.difficulty or 0, ''):<7}", "dim")
        return row.append("★" * stars, "bold").append("☆" * (3 - stars), "dim")

    def _label(self, binding: Binding) -> str:
        return _VERBS.get(self._highlighted, "Watch") if binding.action == "open" else binding.description

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open_level" or self.chosen is not None

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"Home: arrows choose": HOME}, self.chosen.level if self.chosen else None

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)
        if self._list.highlighted is None:  # a page's move that lands on a heading can leave none
            self._list.action_first()

    async def action_open(self) -> None:
        await self.run_action("open_level('watch')" if self.chosen else self._highlighted)

    async def action_open_level(self, how: str) -> None:
        await self.run_action(f"app.open_chosen({how!r})")

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    def on_option_list_option_selected(self) -> None:
        self.app.call_later(self.run_action, "open")

    def _draw_title(self, canvas: Canvas) -> None:
        look = canvas.look
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        canvas.write(
            0, 0, [(" gridtui ", look.chip(look.palette.accent)), ("  See reinforcement learning happen.", bar)]
        )

    def _draw_preview(self, canvas: Canvas) -> None:
        if entry := self.chosen:
            preview.draw_level(canvas, entry, self._scores.get(entry.level.fingerprint) if entry.level else None)
        elif self._highlighted == LEARN:
            preview.draw_campaign(canvas, self._progress, self._next_lesson)
        else:
            (preview.draw_versus if self._highlighted == VERSUS else preview.draw_editor)(canvas)


def _heading(text: str) -> Option:
    return Option(Text(f"\n {text}", "bold"), disabled=True)
