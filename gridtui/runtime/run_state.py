"""Setting up what the loop works on. All of a learner's arrays share one block, so one copy resets or rewinds it."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Algorithm, Options, Sizes
from gridtui.compiling import Kernel, Returned, kernel
from gridtui.runtime.loop import COUNTERS, FOREVER, RunState, Task, act, sweep_once
from gridtui.world.build import build_maps
from gridtui.world.level import Level
from gridtui.world.mdp import FELL

Block = NDArray[np.uint64]


def make_task(level: Level, options: Options) -> Task:
    changes_at = np.array([*level.changes_at, FOREVER], np.int64)
    decays = options.get("alpha_decay", 1.0), options.get("epsilon_decay", 1.0)
    return Task(build_maps(level), changes_at, options["gamma"], int(options["max_steps"]), *decays)


def make_state(task: Task, algorithm: Algorithm, options: Options) -> tuple[RunState, Block]:
    shape = task.maps.stacked.legal.shape[1:]
    counters = np.zeros(1, COUNTERS)
    counters["alpha"], counters["epsilon"] = options.get("alpha", 0), options.get("epsilon", 0)
    q, visits, stream = np.full(shape, options["initial_q"]), np.zeros(shape, np.int64), np.zeros(1, np.uint64)
    apart = RunState(q, visits, stream, stream, counters, algorithm.memory(_sizes(task), options))

    margin = 16  # words at each end, so that learners on different cores share no cache line
    block = np.zeros(sum(-(-array.nbytes // 8) for _, array in arrays(apart)) + 2 * margin, np.uint64)
    used = margin

    def move_in(array: NDArray[Any]) -> NDArray[Any]:
        nonlocal used
        view: NDArray[Any] = np.ndarray(array.shape, array.dtype, block, 8 * used)
        view[...] = array
        used += -(-array.nbytes // 8)
        return view

    return _mapped(move_in, apart), block


def _sizes(task: Task) -> Sizes:
    mdp, starts = task.maps.stacked, int(np.diff(task.maps.first_start).max())
    outcomes = int((mdp.chance > 0).sum(axis=2).max()) + (starts - 1 if starts > 1 and (mdp.event == FELL).any() else 0)
    return Sizes(mdp.legal.shape[1], len(mdp.actions), outcomes, mdp.chancy)


def arrays(tree: Any, path: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Every array in nested named tuples, with a name such as `memory.model.reward`."""
    if isinstance(tree, np.ndarray):
        yield path, tree
    for name in getattr(tree, "_fields", ()):
        yield from arrays(getattr(tree, name), f"{path}.{name}" if path else name)


def _mapped(change: Callable[[NDArray[Any]], NDArray[Any]], tree: Any) -> Any:
    if isinstance(tree, np.ndarray):
        return change(tree)
    return type(tree)(*(_mapped(change, part) for part in tree)) if hasattr(tree, "_fields") else tree


def loop_kernel(function: Callable[..., Returned], algorithm: Algorithm, task: Task) -> Kernel[Returned]:
    """`function(drive, rule, on_policy, ...)`, specialised to one algorithm and one kind of world."""
    drive, on_policy = sweep_once if algorithm.kind == "planner" else act, algorithm.kind == "on-policy"
    variant = f"{on_policy} {task.maps.stacked.variant}"
    return kernel(function, drive, algorithm.rule, on_policy, variant=variant)
