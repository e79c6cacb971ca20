"""The lesson screen: it turns keys into a task's inputs, and plays its films."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.message import Message
from textual.timer import Timer

from gridtui.lessons.campaign import campaign
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.sitting import PATIENCE, Sitting
from gridtui.lessons.task import Task
from gridtui.session.background import Post
from gridtui.session.store import Store
from gridtui.tui.keys.common import EVERYWHERE_BY_HAND
from gridtui.tui.keys.learning import LESSON, MOST_WANTED
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.lesson_page import LessonPage
from gridtui.world.level import Level

_ENTER = {"choose": "Bet", "type": "Answer", "turn": "Try it", "place": "Try it"}


class LessonScreen(MainScreen):
    """On this screen one lesson is played."""

    BINDINGS: ClassVar = [*LESSON, *EVERYWHERE_BY_HAND]
    everywhere = EVERYWHERE_BY_HAND

    @dataclass
    class Left(Message):
        """This says that the player has left a lesson, for the one that follows it or else for the list."""

        lesson: Lesson
        following: Lesson | None

    def __init__(self, lesson: Lesson, store: Store, post: Post) -> None:
        super().__init__()
        self.lesson, self._store, self._post = lesson, store, post
        names = [each.name for each in campaign()]
        number = names.index(lesson.name) + 1 if lesson.name in names else 0
        self._following = campaign()[number] if 0 < number < len(names) else None
        heading = " · ".join(filter(None, [lesson.chapter, f"lesson {number} of {len(names)}" * bool(number)]))
        self._page = LessonPage(Sitting(lesson, post, self._changed), heading)
        self._projector: Timer | None = None
        self._recorded = False

    @property
    def sitting(self) -> Sitting:
        return self._page.sitting

    @property
    def is_settled(self) -> bool:
        return not self.sitting.is_busy

    def compose(self) -> ComposeResult:
        yield from (self._page, KeyBar(MOST_WANTED, self._label))

    def on_mount(self) -> None:
        self.set_timer(2 * PATIENCE, self.redraw)
        self.call_after_refresh(self._changed)

    def on_unmount(self) -> None:
        self.sitting.close()

    def _changed(self) -> None:
        sitting = self.sitting
        if not self.is_attached:
            return
        if sitting.is_filming and not self._projector:
            self._projector = self.set_timer(sitting.shot.seconds, self._next_shot)
        if sitting.view and sitting.view.verdict and sitting.view.verdict.won and not self._recorded:
            self._recorded = True  # at once, so that leaving during the film loses nothing
            self.app.run_worker(partial(self._store.record_lesson, self.lesson.name, sitting.stars), thread=True)
        self.redraw()

    def _next_shot(self) -> None:
        self._projector = None
        self.sitting.next_shot()
        self._changed()

    def _do(self, command: Callable[[Task], object]) -> None:
        self.sitting.do(command)
        self.set_timer(1.2 * PATIENCE, self.redraw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "place":
            return self.lesson.kind == "design" and not self.sitting.is_won
        return not (action in ("hint", "answer") and self._recorded) and (action != "hint" or bool(self.lesson.hints))

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"In a lesson: arrows or WASD move or choose": LESSON}, None if self.lesson.fog else self.lesson.level

    def _label(self, binding: Binding) -> str:
        sitting = self.sitting
        if binding.action == "enter":
            usual = _ENTER.get(sitting.view.input, "") if sitting.view else ""
            return "Go on" if sitting.is_won else "Skip" if sitting.is_watching else usual
        if binding.action == "next":
            return "Next" if self._following and not sitting.is_won else ""
        return {"answer": "Give up", "hint": "Hint (-★)"}.get(binding.action, binding.description)

    def action_move(self, direction: str) -> None:
        self._do(lambda task: task.move(direction))

    def action_type(self, char: str) -> None:
        if self.lesson.ask:  # whoever types an answer has seen enough of the script
            self.sitting.next_shot(last=True)
        self._do(lambda task: task.type(char))

    def action_place(self) -> None:
        self._do(lambda task: task.click(None))

    def on_lesson_page_cell_clicked(self, message: LessonPage.CellClicked) -> None:
        self._do(lambda task: task.click(message.cell))

    def action_enter(self) -> None:
        if self.sitting.is_won:
            self.post_message(self.Left(self.lesson, self._following))
        elif self.sitting.is_watching:
            self.sitting.next_shot(last=True)
            self._changed()
        else:
            self._do(lambda task: task.submit())

    def action_back(self) -> None:
        self.post_message(self.Left(self.lesson, None))

    def action_next(self) -> None:
        if self._following:
            self.post_message(self.Left(self.lesson, self._following))

    def action_hint(self) -> None:
        self.sitting.next_hint()
        self.redraw()

    def action_answer(self) -> None:
        self.sitting.show_answer()

    def action_restart(self) -> None:
        if self._recorded:
            self.sitting.close()
            self._page.sitting, self._recorded = Sitting(self.lesson, self._post, self._changed), False
        else:
            self._do(lambda task: task.restart())
