"""The level browser: a list, with a preview and the player's best score."""

import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from gridtui.draw.board import draw_board
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.panels import tile_legend
from gridtui.draw.scene import level_scene
from gridtui.session.background import Background, Post
from gridtui.session.level_list import LevelEntry, bundled_paths, own_paths, read_entries
from gridtui.session.store import Score
from gridtui.text import number, plain
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.home import HOME, MOST_WANTED
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Level

_NAME = 17


class HomeScreen(MainScreen):
    """This screen lists the levels: those still open, those in the current folder, and the bundled ones."""

    BINDINGS: ClassVar = [*HOME, *EVERYWHERE]

    def __init__(
        self, scores: Mapping[str, Score], post: Post, chosen: Path | None, still_open: Sequence[LevelEntry]
    ) -> None:
        super().__init__()
        self._entries = {str(entry.path): entry for entry in read_entries(bundled_paths())}
        self._scores, self._bundled, self._wanted = scores, list(self._entries), chosen
        self._open = {str(entry.path): entry for entry in still_open if str(entry.path) not in self._entries}
        self._list = OptionList(id="levels", compact=True)
        self.own: Background[list[LevelEntry]] = Background(post, self._fill)
        self._fill()

    def compose(self) -> ComposeResult:
        yield Picture(self._draw_title, id="title")
        yield Horizontal(self._list, Picture(self._draw_preview))
        yield KeyBar(MOST_WANTED)

    def on_mount(self) -> None:
        self.call_after_refresh(self._list.scroll_to_highlight)
        self.own.ask("own levels", lambda: read_entries(own_paths()))

    def _fill(self) -> None:
        own = {str(entry.path): entry for entry in self.own.answer or []}
        if self._list.option_count and not own:
            return
        shown = self.chosen and self.chosen.path
        self._entries |= self._open | own
        others = [id for id in self._open if id not in own]
        options = []
        for heading, ids in ("Still open", others), ("This folder", list(own)), ("Bundled", self._bundled):
            options += [Option(Text(f" {heading}", "bold"), disabled=True)] * bool(ids and (own or others)) + [
                Option(self._entry(self._entries[id]), id) for id in ids
            ]
        self._list.set_options(options)
        wanted = next((str(path) for path in (self._wanted, shown) if str(path) in self._entries), self._bundled[0])
        self._list.highlighted = self._list.get_option_index(wanted)

    def _entry(self, entry: LevelEntry) -> Text:
        score = self._scores.get(entry.level.fingerprint) if entry.level else None
        text = Text(" " + plain(entry.path.stem))
        text.truncate(_NAME, overflow="ellipsis", pad=True)
        return text.append("  !" if entry.trouble else "★" * score.stars + "☆" * (3 - score.stars) if score else "")

    @property
    def chosen(self) -> LevelEntry | None:
        option = self._list.highlighted_option
        return self._entries.get(option.id or "") if option else None

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"Levels: arrows choose one": HOME}, self.chosen.level if self.chosen else None

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    def on_option_list_option_selected(self) -> None:
        self.app.call_later(self.app.run_action, "open_chosen('watch')")

    def _draw_title(self, canvas: Canvas) -> None:
        look = canvas.look
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        canvas.write(
            0,
            0,
            [
                (" gridtui ", look.chip(look.palette.accent)),
                ("  See reinforcement learning happen. Choose a world.", bar),
            ],
        )

    def _draw_preview(self, canvas: Canvas) -> None:
        look, entry, width = canvas.look, self.chosen, max(canvas.width - 2, 10)
        if not entry:
            return
        if not (level := entry.level):
            wrapped = [part for line in entry.trouble.split("\n") for part in textwrap.wrap(line, width)]
            for y, line in enumerate(wrapped):
                canvas.write(1, y, [(line, look.style(look.palette.alarm))])
            return
        muted, score = look.style(look.palette.muted), self._scores.get(level.fingerprint)
        title: list[Span] = [(level.title, look.style(bold=True)), ("  {} x {}".format(*level.shape), muted)]
        canvas.write(
            1,
            0,
            title
            + (
                [(f"  your best {number(score.best)}", look.style(look.palette.goal, bold=True))]
                if score and score.stars
                else []
            ),
        )
        for y, line in enumerate(textwrap.wrap(level.about, width)[:3], 1):
            canvas.write(1, y, [(line, look.style())])
        legend = [
            line
            for tile, line in zip(level.used, tile_legend(level, look), strict=False)
            if tile.describe() and tile.char != "#"
        ]
        legend = legend[: canvas.height // 5]
        board = Canvas(canvas.width - 1, canvas.height - 4 - len(legend), look)
        draw_board(board, level_scene(level))
        canvas.paste(0, 4, board)
        for y, spans in enumerate(legend, canvas.height - len(legend)):
            canvas.write(1, y, spans)
