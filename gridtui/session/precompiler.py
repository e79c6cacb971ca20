"""Compiling every built-in agent before it is needed, so that choosing one only has to load its machine code.

The compiler is mostly Python, and on a thread it would take the interpreter from the keys. So it has a process of its
own, at the lowest priority. That reads a world from a pipe, and ends when the pipe closes, however the app has ended.
"""

import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import numpy as np

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.planning.evaluation import evaluation_kernel
from gridtui.runtime.setup import set_up
from gridtui.world.states import StateSpace
from gridtui.world.world import World


class Precompiler:
    """It keeps one process at work, for the kind of world that was opened last."""

    def __init__(self) -> None:
        self._variant = ""
        self._process: subprocess.Popen[bytes] | None = None

    def prepare_for(self, world: World) -> None:
        """Start compiling for worlds like this one, unless that has been started."""
        if world.maps[0].variant != self._variant:
            self._variant = world.maps[0].variant
            self.stop()
            with suppress(OSError):  # without it, each agent is compiled when it is chosen
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__],  # -P, so that no file in the current folder is imported
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    bufsize=0,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                    creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0),
                )
                assert self._process.stdin
                pickle.dump(_miniature(world), self._process.stdin)
                if hasattr(os, "setpriority"):
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, 19)
                if sys.platform == "linux":  # merely nice, it would still take turns from a thread that wakes
                    os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))

    def stop(self) -> None:
        """End the process. Machine code that it leaves half written is never loaded."""
        process, self._process = self._process, None
        if process:
            process.kill()
            # At its priority even ending can take long, so no key waits for that.
            threading.Thread(target=process.communicate, daemon=True).start()


def _miniature(world: World) -> World:
    """Only the types of a world's arrays matter to the compiler, so one entry of each is enough. An index must be 0."""
    arrays = {name: part for name, part in world.maps[0]._asdict().items() if isinstance(part, np.ndarray)}
    corners: dict[str, Any] = {
        name: np.full((1,) * array.ndim, array.dtype.kind in "bf", array.dtype) for name, array in arrays.items()
    }
    return World("", world.actions, StateSpace((1,)), (world.maps[0]._replace(**corners),), 1.0, 1)


def _end_with_the_app() -> None:
    os.read(0, 1)
    os._exit(0)


def _compile_all(world: World) -> None:
    setups = [set_up(world, algorithm, {}) for algorithm in ALGORITHMS.values()]
    jobs: list[tuple[Kernel[Any], tuple[Any, ...]]] = [(setup.kernel(), setup.example()) for setup in setups]
    for kernel, example in evaluation_kernel(world.maps[0]), *jobs:
        if not kernel.is_cached:
            kernel.compile(*example)


if __name__ == "__main__":
    miniature = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_app, daemon=True).start()
    _compile_all(miniature)
