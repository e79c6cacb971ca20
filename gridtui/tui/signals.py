"""Leaving in good order when the process is told to stop, or its window is closed."""

import os
import signal
from collections.abc import Callable

from gridtui.files import remove_drafts


def leave_on_signals(leave: Callable[[int], object], clean_up: Callable[[], object]) -> None:
    """Has a signal call `leave` with the exit status or, if the terminal has gone, `clean_up` just before the end."""

    def on_signal(number: int, _: object) -> None:
        if os.isatty(2):
            leave(128 + number)
            return
        # Textual would wait for ever to write to the closed window.
        _handle(signal.SIG_IGN)  # the shell passes the signal on, so a second one is on its way
        clean_up()
        remove_drafts()
        os._exit(128 + number)

    _handle(on_signal)


def _handle(handler: Callable[[int, object], None] | signal.Handlers) -> None:
    for name in "SIGTERM", "SIGINT", "SIGHUP":
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), handler)
