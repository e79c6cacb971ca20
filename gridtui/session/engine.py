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
from gridtui.session.framing import frame_of
from gridtui.session.pace import FRAME
from gridtui.session.session import Session
from gridtui.text import plain

Command = Callable[[Session], object]
"""If it returns text, that is shown to the user."""
QUIET = 0.035
"""Seconds for which learning waits after a key, so that the drawing has the cores to itself."""
MANY_STATES = 2000
"""With more, a frame takes long enough to copy and to draw that a key would be seen to wait."""


class Engine:
    """The engine runs a session on a thread of its own, so that learning never makes a key wait."""

    def __init__(
        self, session: Session, post: Post, show: Callable[[Frame], object], say: Callable[[str], object]
    ) -> None:
        self._session, self._post, self._show, self._say = session, post, show, say
        self._commands: queue.SimpleQueue[Command | None] = queue.SimpleQueue()
        self._sent = self._shown = self._done = 0
        self._unseen = threading.Event()
        self._last: Frame | None = None
        """The last frame that was sent."""
        self._dropped = False
        self._drawing = 0.0
        """The seconds that the app's thread took over the last frame of a big map."""
        self._quiet_until = 0.0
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

    def give_way(self) -> None:
        """Let learning wait for a moment, since a key was pressed. One that is held down gets only half the time."""
        if (now := time.perf_counter()) > self._quiet_until + QUIET:
            self._quiet_until = now + QUIET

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
                if wait == 0 and (quiet := self._quiet_until - time.perf_counter()) > 0:
                    wait = quiet
                frame_due = max(next_frame - time.perf_counter(), 0.002)
                try:
                    command = self._commands.get(
                        timeout=(frame_due if wait is None else min(wait, frame_due)) if stale else wait
                    )
                except queue.Empty:
                    if (session.wait() == 0 and time.perf_counter() >= self._quiet_until) or session.is_scoring:
                        self._obey(Session.tick)
                        next_frame, stale = max(next_frame, self._quiet_until), True
                else:
                    if command is None:
                        return
                    self._obey(command)
                    next_frame = time.perf_counter() + QUIET / 2 if self._acknowledge() else 0.0
                    self._done, stale = self._done + 1, True
                # A frame waits until the last has been seen, so a slow terminal gets fewer frames and not a backlog.
                if stale and time.perf_counter() >= next_frame and not self._unseen.is_set() and self._commands.empty():
                    next_frame, stale = self._send_frame(next_frame), self._dropped
        except Exception as error:
            self._post(partial(reraise, error))

    def _send_frame(self, due: float) -> float:
        """Gives the time when the next one is due. On a big map, frames must leave time for learning and for keys."""
        began, quiet_until, frame = time.perf_counter(), self._quiet_until, frame_of(self._session)
        cost = time.perf_counter() - began
        # It would only delay a key that came meanwhile. But a key that is held down must not drop every frame.
        self._dropped = not self._dropped and (quiet_until != self._quiet_until or not self._commands.empty())
        if not self._dropped:
            self._send(frame)
        gap = 3 * FRAME if is_compiling() else FRAME  # the compiler needs the interpreter too
        return max(due + gap, began + gap / 2, began + 4 * cost + 3 * self._drawing)

    def _acknowledge(self) -> bool:
        """Show a change of pace at once, on the boards as they were, if new ones will take a while. Says if it did."""
        last, running, speed = self._last, self._session.pace.running, self._session.speed
        if not last or len(last.snapshot.q) <= MANY_STATES or (running, speed) == (last.running, last.speed):
            return False
        self._send(last._replace(running=running, speed=speed))
        return True

    def _send(self, frame: Frame) -> None:
        self._last = frame
        self._unseen.set()
        self._post(partial(self._deliver, frame, self._done))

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
        self._shown, began = done, time.perf_counter()
        self._show(frame)
        self._drawing = min(time.perf_counter() - began, FRAME) if len(frame.snapshot.q) > MANY_STATES else 0
        self._unseen.clear()
