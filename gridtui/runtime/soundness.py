"""Whether a learner that came from a file is one that the loop could have made.

Compiled code does not check its indexes, so every number that is used as one is checked here first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.support.model import Model
from gridtui.agents.support.structures import NONE, Lists, Queue
from gridtui.options import LARGEST_REWARD
from gridtui.runtime.loop import FOREVER, RunState, Task
from gridtui.runtime.run_state import arrays


def is_sound(task: Task, learner: RunState) -> bool:
    states, actions = learner.q.shape
    counters, memory = learner.counters[0], learner.memory
    limits = {"states": states, "planned": states, "next_state": states, "actions": actions}
    for path, array in arrays(learner):
        name = path.rpartition(".")[2]
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            return False
        if array.dtype.kind == "b" and not _within(array.view(np.uint8), 0, 2):
            return False
        if name in limits and not _within(array, 0, limits[name]):
            return False
    return bool(
        0 <= counters["episodes"] <= counters["steps"] < FOREVER // 64
        and counters["phase"] == np.searchsorted(task.changes_at, counters["steps"], side="right")
        and counters["state"] < states
        and -1 <= counters["action"] < actions
        and 0 <= counters["time"] < task.max_steps
        and all(0 <= counters[name] <= 1 for name in ("alpha", "epsilon"))
        and is_plausible(np.array([counters["earned"], counters["banked"]]))
        and (not hasattr(memory, "length") or _episode_is_sound(memory, int(counters["time"]), actions))
        and (not hasattr(memory, "waiting") or 0 <= memory.waiting[1] - memory.waiting[0] <= len(memory.states))
        and (not hasattr(memory, "model") or _model_is_sound(memory.model))
        and (not hasattr(memory, "queue") or (_queue_is_sound(memory.queue) and _lists_are_sound(memory.leading_to)))
    )


def is_plausible(sums: NDArray[Any]) -> bool:
    """Whether these could be sums of rewards or of steps. Larger ones would overflow when added up."""
    return bool((np.abs(sums) <= FOREVER * LARGEST_REWARD).all())


def _within(array: NDArray[Any], low: int, high: int) -> bool:
    return bool(((array >= low) & (array < high)).all())


def _episode_is_sound(memory: Any, time: int, actions: int) -> bool:
    length = int(memory.length[0])
    if not 0 <= length <= len(memory.states) or (time and length > time):
        return False
    pairs = memory.states[:length] * actions + memory.actions[:length]
    return not hasattr(memory, "traces") or len(np.unique(pairs)) == length


def _model_is_sound(model: Model) -> bool:
    seen = np.flatnonzero(model.known.any(axis=1))
    return bool(
        ((model.counts > 0).any(axis=2) == model.known).all()
        and (model.counts >= 0).all()
        and model.lengths[0] == len(seen)
        and model.lengths[1] >= 0
        and (np.sort(model.states[: len(seen)]) == seen).all()
    )


def _queue_is_sound(queue: Queue) -> bool:
    queued = queue.heap[: queue.length[0]]
    return bool(
        _within(queue.heap, 0, len(queue.heap))
        and (queue.place != NONE).sum() == queue.length[0]
        and (queue.place[queued] == np.arange(len(queued))).all()
    )


def _lists_are_sound(lists: Lists) -> bool:
    size, owners = len(lists.owner), len(lists.first)
    if not (
        _within(lists.owner, NONE, owners)
        and all(_within(links, NONE, size) for links in (lists.first, lists.before, lists.after))
    ):
        return False
    linked, heads = np.flatnonzero(lists.after != NONE), lists.first[lists.first != NONE]
    return bool((lists.before[lists.after[linked]] == linked).all() and (lists.before[heads] == NONE).all())
