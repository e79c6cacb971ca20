"""`grade`: each file is examined in a process of its own, so that a hang or an exit costs only its own row."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gridtui.text import number
from gridtui.usercode.grading.verdict import Verdict


def grade(files: Sequence[str], algorithm: str, time_limit: float) -> Iterator[Verdict]:
    """Yields a verdict for each `FILE.py[:function]`, in order. This runs the files' code, with the user's rights."""
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        yield from pool.map(lambda file: _grade_one(file, algorithm, time_limit), files)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _grade_one(file: str, algorithm: str, time_limit: float) -> Verdict:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "verdict.json")
        # -P keeps the current folder off the path, where a submission called random.py would spoil every row.
        command = [sys.executable, "-P", "-m", "gridtui.usercode.grading.examiner", file, algorithm, str(report)]
        nothing, environment = subprocess.DEVNULL, os.environ | {"MPLBACKEND": "Agg", "OPENBLAS_NUM_THREADS": "1"}
        try:
            subprocess.run(
                command, stdin=nothing, stdout=nothing, stderr=nothing, env=environment, timeout=time_limit, check=False
            )
            return Verdict(**json.loads(report.read_text("utf-8")))
        except subprocess.TimeoutExpired:
            return Verdict(
                file, "timeout", f"It was still running after {number(time_limit)} s. Is there an endless loop?"
            )
        except (OSError, ValueError):
            return Verdict(file, "error", "It ended its own process before it could be graded.")
