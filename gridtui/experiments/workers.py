"""Handing batches to threads or to an executor, and taking them back in order."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from itertools import islice

from gridtui.cores import usable_cores
from gridtui.errors import InputError
from gridtui.experiments.batch import Batch, BatchResult, run_batch
from gridtui.experiments.tally import Tally
from gridtui.options import JOBS
from gridtui.usercode.watchdog import WATCHDOG

Progress = Callable[[float], object]
Pending = tuple[Batch, Future[BatchResult | None]]


class Workers:
    """Workers run batches on threads of their own, or on a given executor."""

    def __init__(self, executor: Executor | None, jobs: int | None) -> None:
        if executor is not None and not isinstance(executor, Executor):
            raise InputError("executor must be a concurrent.futures.Executor. For Dask, pass client.get_executor().")
        threads = usable_cores() if jobs is None else int(JOBS.check(jobs))
        self._own = None if executor else ThreadPoolExecutor(threads, "gridtui")
        self._executor = executor or self._own
        self._ahead = 256 if executor else 2 * threads + 2  # batches under way; it bounds the memory

    def __enter__(self) -> Workers:
        return self

    def __exit__(self, *_: object) -> None:
        if self._own:
            self._own.shutdown(wait=False)

    def run(self, batches: Iterator[Batch], tally: Tally, progress: Progress) -> None:
        """Run the batches, and add them to the tally in order. `progress` is told how many runs' worth is done."""
        assert self._executor
        pending: deque[Pending] = deque()
        began = time.monotonic()
        try:
            while True:
                for batch in islice(batches, self._ahead - len(pending)):
                    pending.append((batch, self._executor.submit(run_batch, batch)))
                if not pending:
                    return
                # Each time this thread wakes, it takes a core from a worker.
                wait([future for _, future in islice(pending, self._ahead // 2)], timeout=0.02)
                WATCHDOG.check(began)
                while pending and pending[0][1].done():
                    tally.add(pending.popleft()[1].result())
                progress(tally.runs + sum(batch.signals.progress for batch, _ in pending) / tally.plan.episodes)
        except KeyboardInterrupt:
            # A lone run that has begun is worth waiting for, since it hands in all that it has learned.
            under_way = tally.plan.keep_unfinished and any(batch.signals.begun for batch, _ in pending)
            for future in _stop(pending, grace=60 if under_way else 0.3):
                tally.add(future.result())
            raise
        finally:
            _stop(pending, grace=0)


def _stop(pending: Iterable[Pending], grace: float) -> list[Future[BatchResult | None]]:
    """Stop the batches, and give those that hand in their finished runs in time."""
    futures = []
    for batch, future in pending:
        batch.signals.stop = True
        if not future.cancel():
            futures.append(future)
    wait(futures, timeout=grace)
    return [future for future in futures if future.done() and not future.exception()]
