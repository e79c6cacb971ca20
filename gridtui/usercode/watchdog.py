"""Giving users' code the process in turns, and stopping code that does not come back."""

import builtins
import ctypes
import math
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from types import FrameType
from typing import Any, NoReturn

import numpy as np
from numpy.random import bit_generator
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from gridtui.text import count
from gridtui.usercode.faults import Endless, Enough, RuleError, Stuck, crash, error_among

REAL_SLEEP = time.sleep
_TICK = 0.05


def call(function: Callable[..., Any], args: Sequence[Any] = (), keywords: Mapping[str, Any] | None = None) -> Any:
    """Calls a user's code, which the watchdog then times. Whatever goes wrong in it becomes a `RuleError`."""
    try:
        return function(*args, **keywords) if keywords else function(*args)
    except KeyboardInterrupt, Enough:
        raise
    except BaseException as error:  # exit() too
        raise crash(error) from error


def sleep(seconds: float) -> None:
    """Stands in for `time.sleep`, since no exception can be thrown into a thread that is asleep."""
    if threading.get_ident() != WATCHDOG.thread:
        REAL_SLEEP(seconds)
    elif seconds > Watchdog.PATIENCE:
        raise Stuck(f"It would sleep for {count(seconds, 'second')}. Take that line out.")
    elif not WATCHDOG.hurried:
        REAL_SLEEP(seconds)


def _no_input(prompt: object = "") -> NoReturn:
    raise RuleError("It calls input(), and nobody is there to type. Make that value a parameter.")


class Watchdog:
    """The watchdog lets one thread at a time run users' code, and breaks into a call that has stopped coming back."""

    PATIENCE = 3.0
    """Seconds of the processor's time, so that a busy machine changes no verdict. Waiting may take thrice as long."""

    def __init__(self) -> None:
        self.thread: int | None = None
        self.hurried = False
        self._free = threading.Condition()
        self._undo: Callable[[], None] = lambda: None
        self._watcher: threading.Thread | None = None
        self._began = 0.0
        self._lost: tuple[float, str] = (-math.inf, "")
        """When the last turn that had to be given up began, and where it was stuck."""

    @contextmanager
    def turn(self, *, hurried: bool = False) -> Iterator[None]:
        """Runs users' code, and puts Python's and NumPy's random numbers back afterwards. `hurried` skips sleeps."""
        me = threading.get_ident()
        if self.thread == me:
            yield
            return
        with self._free:
            self._free.wait_for(lambda: self.thread is None)
            self.thread, self.hurried, self._undo, self._began = me, hurried, _take_over(), time.monotonic()
            if not (self._watcher and self._watcher.is_alive()):
                self._watcher = threading.Thread(target=self._watch, name="watchdog", daemon=True)
                self._watcher.start()
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            self._release(me)

    def check(self, since: float) -> None:
        """Raises `Endless` if a turn that began after that `time.monotonic()` has been given up for lost."""
        if self._lost[0] >= since:
            raise Endless(self._lost[1])

    def apart[Returned](self, job: Callable[[], Returned]) -> Returned:
        """Does a job that runs users' code on a thread of its own, which is left behind if it cannot be stopped."""
        done: Future[Returned] = Future()

        def work() -> None:
            try:
                done.set_result(job())
            except BaseException as error:
                done.set_exception(error)

        since, worker = time.monotonic(), threading.Thread(target=work, daemon=True)
        worker.start()
        try:
            while not wait([done], 0.05).done:
                self.check(since)
        except KeyboardInterrupt:
            _throw(worker.ident or 0, KeyboardInterrupt)
            wait([done], 1)
            raise
        return done.result()

    def _release(self, thread: int) -> None:
        with self._free:
            if self.thread == thread:
                self._undo()
                self.thread = None
                self._free.notify_all()

    def _watch(self) -> None:
        watched, since, waited, thrown = None, 0.0, 0.0, 0
        while True:
            REAL_SLEEP(_TICK if self.thread else 5 * _TICK)
            # Ticks are counted, and not the clock, which goes on while a process is suspended.
            thread, now, waited = self.thread, time.process_time() - time.thread_time(), waited + _TICK
            frames = _frames_of_call(thread)
            if not (thread and frames and frames[0][0] is watched):
                watched, since, waited, thrown = frames[0][0] if frames else None, now, 0.0, 0
            elif thrown == 20:  # it catches everything, or waits for something that never comes
                fault = Stuck("It never came back, and could not be stopped.")
                self._lost = self._began, str(error_among(frames, fault, "your code"))
                self._release(thread)
            elif self._is_overdue(now - since, waited):
                _throw(thread, Stuck)
                thrown += 1

    def _is_overdue(self, worked: float, waited: float) -> bool:
        """Code that is being graded and gets even a little of the processor is not waiting: the machine is busy."""
        return worked > self.PATIENCE or (waited > 3 * self.PATIENCE and not (self.hurried and worked > waited / 50))


def _throw(thread: int, kind: type[BaseException]) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


def _frames_of_call(thread: int | None) -> list[tuple[FrameType, int]]:
    """The thread's frames from its outermost `call` inward."""
    top = sys._current_frames().get(thread) if thread else None
    frames = list(traceback.walk_stack(top))[::-1] if top else []
    return next((frames[depth:] for depth, (frame, _) in enumerate(frames) if frame.f_code is call.__code__), [])


def _take_over() -> Callable[[], None]:
    """Replaces what could block or could not be repeated, and gives a function that puts it all back."""
    # NumPy seeds `default_rng()` from its `randbits`.
    swaps = (time, "sleep", sleep), (builtins, "input", _no_input), (bit_generator, "randbits", random.getrandbits)
    usual = [(module, name, getattr(module, name, None)) for module, name, _ in swaps]
    bits, state = get_bit_generator(), random.getstate()
    for swap in swaps:
        setattr(*swap)

    def undo() -> None:
        for swap in usual:
            setattr(*swap)
        set_bit_generator(bits)
        random.setstate(state)

    return undo


WATCHDOG = Watchdog()
