"""The waits for the compiler, each from an empty cache."""

import os
import statistics
import tempfile
from contextlib import contextmanager

from measuring import GRIDTUI, command, heading, row, scratch_folder
from terminal import Terminal

from gridtui.agents.catalogue import ALGORITHMS

TRAIN = "train cliff-sutton --agent q-learning,sarsa --runs 100"


@contextmanager
def cold_app(*args):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        os.environ["GRIDTUI_CACHE"] = empty
        with Terminal([*GRIDTUI, "play", "cliff", "--seed", "1", *args], (120, 40)) as terminal:
            terminal.until("Return")
            yield terminal
        del os.environ["GRIDTUI_CACHE"]


def key_waits(agent):
    """From the first frame on, and for as long as the agent's code takes to compile."""
    keys = [("i", "Run to this cell"), ("i", "Quit"), ("n", "paused"), (" ", "▶")]
    with cold_app("--agent", agent) as terminal:
        for key, sign in keys * 12:
            yield terminal.press(key).until(sign)
            terminal.frames_a_second(0.05)


def full_speed_waits():
    """Each wait is from choosing an agent until it is named, and then until "compiling" is gone for good."""
    with cold_app() as terminal:
        terminal.press("t").frames_a_second(60)
        for algorithm in list(ALGORITHMS.values())[1:]:
            terminal.press("A").until("Choose an agent")
            terminal.press("\x1b[B").frames_a_second(0.3)
            yield terminal.press("\r").until_for_good(f" {algorithm.title} ", "full speed", "compiling")


if __name__ == "__main__":
    with scratch_folder():
        heading("from an empty cache", "result")
        command(TRAIN)
        warm, cold = (statistics.median(command(TRAIN, cold=cold)[0] for _ in range(5)) for cold in (False, True))
        row("2 agents x 100 runs, whole process", f"{cold:.1f} s, {cold / warm:.1f}x the warm {warm:.2f} s")
        waits = [wait for agent in ALGORITHMS for wait in key_waits(agent)]
        row(
            f"{len(waits)} keys, over every agent, while it compiles",
            f"median {1000 * statistics.median(waits):.0f} ms, most {1000 * max(waits):.0f} ms",
        )
        row("full speed after choosing an agent, a minute in", f"most {1000 * max(full_speed_waits()):.0f} ms")
