"""Grading many files, each in a process of its own, so that a hang or an exit costs only its own row."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory
from typing import Any

from gridtui.cores import usable_cores
from gridtui.text import number
from gridtui.usercode.grading.verdict import Verdict

_WORKER = "gridtui.usercode.grading.worker"
# A safe path leaves out the current folder, where a submission called random.py would spoil every row.
_ENVIRONMENT = {"PYTHONSAFEPATH": "1", "PYTHONHASHSEED": "0", "MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}


def grade_files(
    files: Sequence[str], algorithm: str, time_limit: float, progress: Callable[[float], None] = lambda share: None
) -> list[Verdict]:
    """Gives a verdict on each `FILE[:name]`. This runs the files' code, with the user's rights.

    The limit is on processor time, which does not depend on what else the machine is doing. Only code that waits
    for something is stopped by the clock, and since a busy machine looks the same, it is then tried again alone.
    """
    verdicts: list[Verdict | None] = []
    with _environment(), TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        grader, pool = _Grader(algorithm, time_limit, scratch), ThreadPoolExecutor(usable_cores())
        try:
            for verdict in pool.map(lambda file: grader.grade(file, 3 * time_limit), files):
                verdicts.append(verdict)
                progress(len(verdicts) / len(files))
            return [
                verdict if verdict is not None else grader.grade_alone(file)
                for file, verdict in zip(files, verdicts, strict=True)
            ]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            grader.stop()


class _Grader:
    def __init__(self, algorithm: str, time_limit: float, scratch: str) -> None:
        self._algorithm, self._time_limit, self._scratch = algorithm, time_limit, scratch
        self._running: set[BaseProcess] = set()
        self._stopped = False
        self._context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
        if sys.platform != "win32":
            self._context.set_forkserver_preload([_WORKER])

    def grade(self, file: str, seconds: float) -> Verdict | None:
        """Gives None if there is no verdict after so many seconds by the clock."""
        reports, report = self._context.Pipe(duplex=False)
        job = file, self._algorithm, self._time_limit, self._scratch, report
        process = self._context.Process(target=_work, args=job)
        with reports:
            with report:
                process.start()
            self._running.add(process)
            try:
                return reports.recv() if not self._stopped and reports.poll(seconds) else None
            except EOFError, OSError:
                process.join(seconds)
                if sys.platform != "win32" and process.exitcode == -signal.SIGPROF:
                    return self._timeout(file)
                message = "Its process ended before it could be graded."
                return Verdict("error", message, file=file, algorithm=self._algorithm)
            finally:
                self._running.discard(process)
                process.kill()
                process.join()

    def grade_alone(self, file: str) -> Verdict:
        verdict = self.grade(file, 10 * self._time_limit)
        return self._timeout(file) if verdict is None else verdict

    def stop(self) -> None:
        self._stopped = True
        for process in list(self._running):
            process.kill()

    def _timeout(self, file: str) -> Verdict:
        message = f"It was still running after {number(self._time_limit)} s. Is there an endless loop?"
        return Verdict("timeout", message, file=file, algorithm=self._algorithm)


def _work(*job: Any) -> None:
    import_module(_WORKER).work(*job)  # by name, so that only the workers pay for importing it


@contextmanager
def _environment() -> Iterator[None]:
    usual = dict(os.environ)
    os.environ.update(_ENVIRONMENT)
    try:
        yield
    finally:
        for name in _ENVIRONMENT:
            del os.environ[name]
        os.environ.update(usual)
