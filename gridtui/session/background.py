"""Work that must never make a key wait."""

import threading
import time
from collections.abc import Callable
from functools import partial

from gridtui.errors import InputError

Post = Callable[[Callable[[], object]], object]
"""Has the app's own thread call a function. Any thread may use it."""


class Superseded(Exception):
    """This is raised inside a job whose answer is no longer wanted."""


def reraise(error: BaseException) -> None:
    """Raises another thread's error on the thread that calls this."""
    raise error


class Background[Answer]:
    """Answers the latest question on a thread of its own. Older questions that are still waiting are dropped."""

    def __init__(self, post: Post, answered: Callable[[], object]) -> None:
        self.answer: Answer | None = None
        self.error: InputError | None = None
        self.question: object = None
        """The one that `answer` or `error` is for."""
        self._post, self._answered = post, answered
        self._asked: object = None
        self._waiting: tuple[object, Callable[[], Answer], bool] | None = None
        self._working = False
        self._changed = threading.Condition()

    @property
    def is_current(self) -> bool:
        return self.question is self._asked

    def ask(self, question: object, job: Callable[[], Answer], *, leisurely: bool = False) -> None:
        """Have a job answer a question, unless it was the last one too. After a `leisurely` job the thread rests."""
        if question == self._asked:
            return
        with self._changed:
            self._asked, self._waiting = question, (question, job, leisurely)
        self._post(self._start)  # later, so that the job does not slow the drawing that asked for it

    def _start(self) -> None:
        with self._changed:
            self._changed.notify()
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="background", daemon=True).start()

    def cancel(self) -> None:
        """Forget the question and its answer."""
        with self._changed:
            self._asked = self.question = self._waiting = self.answer = self.error = None

    def give_way(self, *_: object) -> None:
        """Raises `Superseded` if the job under way is no longer wanted. A long job calls it now and then."""
        if self._waiting or self._asked is None:
            raise Superseded

    def _work(self) -> None:
        while True:
            with self._changed:
                if not self._waiting:
                    self._working = False
                    return
                (question, job, leisurely), self._waiting = self._waiting, None
            began = time.perf_counter()
            try:
                self._post(partial(self._deliver, question, job(), None))
            except Superseded:
                continue
            except InputError as error:
                self._post(partial(self._deliver, question, None, error))
            except Exception as error:
                self._post(partial(reraise, error))
            if leisurely:
                with self._changed:
                    rest = min(max(4 * (time.perf_counter() - began), 0.08), 2)
                    self._changed.wait_for(lambda: self._waiting and not self._waiting[2], rest)

    def _deliver(self, question: object, answer: Answer | None, error: InputError | None) -> None:
        if self._asked is not None:
            self.question, self.answer, self.error = question, answer, error
            self._answered()
