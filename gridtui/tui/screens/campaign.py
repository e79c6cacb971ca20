"""The campaign's list: every lesson under its chapter, with its stars and a preview."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.message import Message
from textual.widgets.option_list import Option

from gridtui.draw.board import draw_board
from gridtui.draw.canvas import Canvas
from gridtui.draw.prose import stressed, wrap
from gridtui.lessons.campaign import campaign, next_lesson, progress
from gridtui.lessons.kinds.tried import bare
from gridtui.lessons.lesson import Lesson
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.learning import CAMPAIGN, MOST_WANTED
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.option_list import SafeOptionList
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Level

_TITLE = 25
_KINDS = {
    "walk": "Walk",
    "algorithm": "Be the algorithm",
    "predict": "Predict",
    "tune": "Tune",
    "design": "Design the reward",
}


class CampaignScreen(MainScreen):
    """This screen lists the lessons. None is locked."""

    BINDINGS: ClassVar = [*CAMPAIGN, *EVERYWHERE]

    @dataclass
    class Chosen(Message):
        """This says that a lesson is to be played."""

        lesson: Lesson

    def __init__(self, stars: Mapping[str, int], last: str = "") -> None:
        super().__init__()
        self._stars, self._lessons = stars, {each.name: each for each in campaign()}
        options: list[Option] = []
        for chapter, lessons in groupby(enumerate(campaign(), 1), lambda each: each[1].chapter):
            options.append(Option(Text("\n" * bool(options) + f" {chapter}", "bold"), disabled=True))
            for number, lesson in lessons:
                won = stars.get(lesson.name, 0)
                marks = "★" * won + "☆" * (3 - won) if won else ""
                options.append(Option(Text(f" {number:>2} {lesson.title:<{_TITLE}} {marks}"), lesson.name))
        self._list = SafeOptionList(*options, id="levels", compact=True)
        first = last if last in self._lessons else (next_lesson(stars) or campaign()[0]).name
        self._list.highlighted = self._list.get_option_index(first)

    @property
    def chosen(self) -> Lesson:
        option = self._list.highlighted_option
        return self._lessons[option.id] if option and option.id else campaign()[0]

    def compose(self) -> ComposeResult:
        yield Picture(self._draw_title, id="title")
        yield Horizontal(self._list, Picture(self._draw_preview))
        yield KeyBar(MOST_WANTED)

    def on_mount(self) -> None:
        self.call_after_refresh(self._list.scroll_to_highlight)

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"Lessons: arrows choose one": CAMPAIGN}, None

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    def action_open(self) -> None:
        self.post_message(self.Chosen(self.chosen))

    on_option_list_option_selected = action_open

    def _draw_title(self, canvas: Canvas) -> None:
        look, (done, total, stars) = canvas.look, progress(self._stars)
        bar = look.style(look.palette.muted, look.palette.panel)
        canvas.fill(0, 0, canvas.width, 1, " ", bar)
        tally = f"{done} of {total} lessons, {stars} of {3 * total} stars."
        ending = "You have finished them all!" if done == total else "None is locked."
        canvas.write(0, 0, [(" The campaign ", look.chip(look.palette.accent)), (f"  {tally} {ending}", bar)])

    def _draw_preview(self, canvas: Canvas) -> None:
        look, lesson, won = canvas.look, self.chosen, self.chosen.name in self._stars
        kind = f"  {_KINDS[lesson.kind]}", look.style(look.palette.muted)
        canvas.write(1, 0, [(lesson.title, look.style(bold=True)), kind])
        # What a lesson found is worth reading again, but would spoil one that is yet to be played.
        text = stressed(
            lesson.closing if won else lesson.goal, look.style(), look.style(look.palette.accent, bold=True)
        )
        lines = wrap(text, min(canvas.width - 2, 80), look)
        for y, line in enumerate(lines, 2):
            canvas.write(1, y, line)
        board = Canvas(canvas.width - 1, canvas.height - len(lines) - 3, look)
        draw_board(board, bare(lesson.level, fog=lesson.fog and not won).panes[0].scene)
        canvas.paste(0, len(lines) + 3, board)
