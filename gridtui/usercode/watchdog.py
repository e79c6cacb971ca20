"""Stopping a student's endless loop, which would otherwise hang the app."""

import ctypes
import sys
import threading
import time
import traceback
from types import FrameType

from gridtui.usercode.loading.program import execute
from gridtui.usercode.shapes.learner import Stuck, UserRule


class Watchdog:
    """A watchdog breaks into a user's code that has stopped coming back, on whichever thread."""

    PATIENCE = 3.0

    def __init__(self) -> None:
        self._since: dict[FrameType, float] = {}

    def look(self) -> None:
        """Throws `Stuck` into any call of a user's code that it has seen running for over `PATIENCE` seconds."""
        now, calls = time.monotonic(), {}
        frames = sys._current_frames()
        del frames[threading.get_ident()]  # a frame that held itself would keep every other thread's arrays alive
        for thread, top in frames.items():
            for frame, _ in traceback.walk_stack(top):
                if frame.f_code in (UserRule.call.__code__, execute.__code__):
                    calls[frame] = self._since.get(frame, now)
                    if now - calls[frame] > self.PATIENCE:
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Stuck))
                        calls[frame] = now
        self._since = calls
