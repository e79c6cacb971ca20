"""What happens in the process that grades one file. Importing this does the work that all files have in common."""

import os
import signal
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection

from gridtui.usercode.grading import cases, planners
from gridtui.usercode.grading.examiner import grade
from gridtui.usercode.watchdog import Watchdog

MEMORY = 4 * 2**30

for _trial in cases.TRIALS:
    cases.episodes(_trial), cases.made_up(_trial)
for _arena, _gamma in planners.PROBLEMS:
    planners.Problem(_arena, _gamma).solved(sweeps=1)


def work(file: str, algorithm: str, time_limit: float, scratch: str, report: Connection) -> None:
    """Grades a file and sends its verdict, unless the system ends the process for using too much processor time."""
    tempfile.tempdir = scratch  # a process that is ended cannot clear up after itself
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in 0, 1, 2:
        os.dup2(nowhere, stream)
    if sys.platform != "win32":
        import resource

        signal.setitimer(signal.ITIMER_PROF, time_limit)
        with suppress(ValueError, OSError):  # there is a lower limit already
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    Watchdog.PATIENCE = max(Watchdog.PATIENCE, 0.3 * time_limit)
    report.send(grade(file, algorithm))
    os._exit(0)  # without waiting for any thread that the code has started
