"""A progress bar on stderr, for jobs that turn out to be long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress

lazy from gridtui.compiling import is_compiling

DELAY = 0.7
"""Seconds. A quicker job shows no bar."""


@contextmanager
def progress_bar(doing: str) -> Iterator[Callable[[float], None]]:
    """Shows a bar during a long job, and gives a function to call with the share done. At 0 the bar only pulses."""
    done, finished, terminal = [0.0], threading.Event(), sys.stderr

    def show() -> None:
        if finished.wait(DELAY):
            return
        with Progress(
            console=Console(file=terminal), transient=True, redirect_stdout=False, redirect_stderr=False
        ) as bar:
            task = bar.add_task(doing, total=None)
            while not finished.wait(0.05):
                label = "Compiling (first time only)" if is_compiling() else doing
                bar.update(task, description=label, completed=done[0], total=1 if done[0] else None)

    thread = threading.Thread(target=show, daemon=True)
    if terminal.isatty():
        thread.start()
    try:
        yield lambda share: done.__setitem__(0, share)
    finally:
        finished.set()
        if thread.is_alive():
            thread.join()
