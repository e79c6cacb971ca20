"""The thread that owns a session. The app sends it commands, and it sends back frames."""

import io
import queue
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, redirect_stderr, redirect_stdout
from functools import partial

from gridtui.compiling import is_compiling
from gridtui.errors import InputError
from gridtui.session.background import Post, reraise
from gridtui.session.frame import Frame
from gridtui.session.pace import FRAME, SLICE
from gridtui.session.session import Session
from gridtui.text import plain

Command = Callable[[Session], object]
"""If it returns text, that is shown to the user."""


class Engine:
    """The engine runs a session on a thread of its own, so that learning never makes a key wait."""

    def __init__(
        self, session: Session, post: Post, show: Callable[[Frame], object], say: Callable[[str], object]
    ) -> None:
        self._session, self._post, self._show, self._say = session, post, show, say
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._sent = self._shown = self._done = 0
        self._unseen = threading.Event()
        self._costly: Frame | None = None
        """The last frame, if it took long to copy."""
        self._thread = threading.Thread(target=self._work, name="engine", daemon=True)

    @property
    def is_idle(self) -> bool:
        """Whether the frame on show comes after every command sent."""
        return self._shown == self._sent

    def start(self) -> None:
        """Start the thread."""
        self._thread.start()

    def do(self, command: Command) -> None:
        """Send a command, without waiting for it."""
        self._sent += 1
        self._commands.put(command)

    def stop(self, patience: float = 0) -> None:
        """End the thread. Commands that were sent before this still run."""
        self._commands.put(None)
        if self._thread.is_alive():
            self._thread.join(patience)

    def _work(self) -> None:
        session, next_frame, stale = self._session, 0.0, False
        try:
            while True:
                wait = session.wait()
                frame_due = max(next_frame - time.perf_counter(), 0.002)
                try:
                    command = self._commands.get(
                        timeout=(frame_due if wait is None else min(wait, frame_due)) if stale else wait
                    )
                except queue.Empty:
                    if session.wait() == 0 or session.is_scoring:
                        self._obey(Session.tick)
                        stale = True
                else:
                    if command is None:
                        return
                    self._obey(command)
                    self._acknowledge()
                    self._done, next_frame, stale = self._done + 1, 0.0, True
                # A frame waits until the last has been seen, so a slow terminal gets fewer frames and not a backlog.
                if stale and time.perf_counter() >= next_frame and not self._unseen.is_set() and self._commands.empty():
                    next_frame, stale = self._send_frame(next_frame), False
        except Exception as error:
            self._post(partial(reraise, error))

    def _send_frame(self, due: float) -> float:
        """Gives the time when the next one is due. On a huge map, copying the tables must leave time to learn."""
        self._unseen.set()
        began, frame = time.perf_counter(), self._session.frame()
        cost = time.perf_counter() - began
        self._costly = frame if cost > SLICE else None
        self._post(partial(self._deliver, frame, self._done))
        gap = 3 * FRAME if is_compiling() else FRAME  # the compiler needs the interpreter too
        return max(due + gap, began + gap / 2, began + 4 * cost)

    def _acknowledge(self) -> None:
        """Show a change of pace at once, on the boards as they were, if new ones will take a while."""
        pace = self._session.pace.running, self._session.speed
        if self._costly and pace != (self._costly.running, self._costly.speed):
            self._costly = self._costly._replace(running=pace[0], speed=pace[1])
            self._unseen.set()
            self._post(partial(self._deliver, self._costly, self._done))

    def _obey(self, command: Command) -> None:
        session = self._session
        printed, yours = io.StringIO(), session.runs_user_code
        try:
            with (
                redirect_stdout(printed) if yours else nullcontext(),
                redirect_stderr(printed) if yours else nullcontext(),
            ):
                reply = command(session)
            if isinstance(reply, str):
                self._post(partial(self._say, reply))
        except InputError as error:
            session.pause()
            session.fault = str(error)
        if text := printed.getvalue().rstrip():
            session.printed = plain(text.rpartition("\n")[2][:300])

    def _deliver(self, frame: Frame, done: int) -> None:
        self._shown = done
        self._show(frame)
        self._unseen.clear()
