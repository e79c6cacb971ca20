"""One go at a lesson, as the app's own thread sees it. The task works on another thread, so no key ever waits."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from gridtui.errors import InputError
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Shot
from gridtui.lessons.kinds.tried import bare
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.proof import start
from gridtui.lessons.task import Task, Verdict, View
from gridtui.lessons.trial import Abandoned
from gridtui.session.background import Post, reraise

PATIENCE = 0.25
"""Seconds."""


class Sitting:
    """A sitting passes inputs to a task in order, and holds its latest view, its film's place and the hints taken."""

    def __init__(self, lesson: Lesson, post: Post, changed: Callable[[], object]) -> None:
        self.lesson, self._post, self._changed = lesson, post, changed
        self.view: View | None = None
        self.fault = self.hint = ""
        self.frame = 0
        """The place in the film."""
        self._hints_taken = self._next_hint = self._waiting = 0
        self._saw_answer, self._since = False, 0.0
        self._task: Task | None = None
        self._signals, self._thread = Signals(), ThreadPoolExecutor(1, "lesson")
        self.do(lambda task: None)
        self._thread.submit(self._prepare)

    @property
    def is_busy(self) -> bool:
        return self._waiting > 0

    @property
    def is_slow(self) -> bool:
        """Whether an input has waited long enough for that to need saying."""
        return self.is_busy and time.monotonic() - self._since > PATIENCE

    @property
    def is_filming(self) -> bool:
        return self.view is not None and self.frame < len(self.view.film) - 1

    @property
    def in_suspense(self) -> bool:
        return self.view is not None and self.view.keeps_suspense and self.is_filming

    @property
    def shot(self) -> Shot:
        if not self.view:
            return bare(self.lesson.level, fog=self.lesson.fog and self.lesson.kind != "predict")
        return self.view.film[self.frame] if self.is_filming else self.view.shot

    @property
    def verdict(self) -> Verdict | None:
        return None if not self.view or self.in_suspense else self.view.verdict

    @property
    def is_won(self) -> bool:
        """Whether it is won and over. The closing line waits until its evidence has been seen."""
        return self.verdict is not None and self.verdict.won and not self.is_filming

    @property
    def is_watching(self) -> bool:
        """Whether there is nothing to do but to watch the film, or to skip it."""
        return self.in_suspense or (self.is_filming and self.verdict is not None and self.verdict.won)

    @property
    def stars(self) -> int:
        """The stars that a win earns now. Each hint and each wrong answer costs one, and one is always left."""
        slips = self.view.slips if self.view else 0
        if self.view and self.in_suspense and self.view.verdict and not self.view.verdict.won:
            slips -= 1  # or the stars would give the result away
        return 1 if self._saw_answer else max(3 - self._hints_taken - slips, 1)

    def do(self, command: Callable[[Task], object]) -> None:
        """Have the task take an input, unless it has been won by then."""
        self._since = self._since if self._waiting else time.monotonic()
        self._waiting += 1
        self._thread.submit(self._work, command)

    def next_shot(self, *, last: bool = False) -> None:
        """Go on in the film, or to its end."""
        if self.view and self.is_filming:
            self.frame = len(self.view.film) - 1 if last else self.frame + 1

    def next_hint(self) -> None:
        """Show each hint in turn, and then none."""
        hints, index = self.lesson.hints, self._next_hint
        self.hint = f"*Hint {index + 1} of {len(hints)}.* {hints[index]}" if index < len(hints) else ""
        self._next_hint = (index + 1) % (len(hints) + 1)
        self._hints_taken = max(self._hints_taken, self._next_hint)

    def show_answer(self) -> None:
        """Show the stored solution in place of a hint."""
        self._saw_answer, self._next_hint = True, len(self.lesson.hints)
        self.do(lambda task: self._post(partial(setattr, self, "hint", f"*The answer.* {task.answer()}")))

    def close(self) -> None:
        """Stop all work."""
        self._signals.stop = True
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _prepare(self) -> None:
        def prepare(task: Task) -> None:
            with suppress(InputError, Abandoned):  # the verdict will meet the same fault, and report it
                task.prepare()

        if self._task:  # on yet another thread, so that dials can be turned while it compiles
            threading.Thread(target=prepare, args=(self._task,), name="lesson compiler", daemon=True).start()

    def _work(self, command: Callable[[Task], object]) -> None:
        view, fault = None, ""
        try:
            self._task = task = self._task or start(self.lesson, self._signals)
            if not task.is_won:
                command(task)
            view = task.view()
        except InputError as error:
            fault = str(error)
        except Abandoned:
            return
        except Exception as error:
            self._post(partial(reraise, error))
        self._post(partial(self._deliver, view, fault))

    def _deliver(self, view: View | None, fault: str) -> None:
        self._waiting, self.fault = self._waiting - 1, fault
        if view and self.view and view.film is not self.view.film:
            self.frame = 0
        self.view = view or self.view
        if not self._signals.stop:
            self._changed()
