"""The real app on a pseudo-terminal of 200 x 60.

python benchmarks/app.py [MINUTES of full speed, for the memory figures]
"""

import random
import statistics
import sys
from pathlib import Path

from measuring import GRIDTUI, heading, row, scratch_folder
from terminal import Terminal

import gridtui
from gridtui.world.generate import generate

BARE = """
import numpy, textual.app, textual.widgets
class Bare(textual.app.App):
    def compose(self): yield textual.widgets.Static("Episode")
Bare().run()
"""


def ms(seconds):
    return f"{1000 * seconds:.0f} ms"


def spread(times):
    return f"median {ms(statistics.median(times))}, 95% within {ms(statistics.quantiles(times, n=20)[-1])}"


def first_frame(args):
    times = []
    for _ in range(7):
        with Terminal(args) as terminal:
            times.append(terminal.until("Episode"))
    return statistics.median(times)


def key_waits(terminal, count=120):
    """Half of these keys only change the view, and half go through the learning thread."""
    waits = []
    for key, sign in [("i", "Run to this cell"), ("i", "RMS"), (" ", "paused"), (" ", "full speed")] * (count // 4):
        terminal.frames_a_second(random.uniform(0.05, 0.1))
        waits.append(terminal.press(key).until(sign))
    return waits


def racing(level, minutes=0.0):
    with Terminal([*GRIDTUI, "play", level, "--agent", "q-learning,sarsa"]) as terminal:
        terminal.until("Episode")
        terminal.press("ot").until("full speed")
        terminal.frames_a_second(12)  # time to compile, if that has never been done
        name = f"{level}: race and answer key at full speed"
        row(name, f"{terminal.frames_a_second(5):.0f} frames a second; keys: {spread(key_waits(terminal))}")
        sizes = [terminal.frames_a_second(minutes * 12) and terminal.megabytes for _ in range(5 if minutes else 0)]
        if sizes:
            row(f"memory over {minutes:g} minutes of that", ", ".join(f"{size:.0f}" for size in sizes) + " MB")


def watching():
    with Terminal([*GRIDTUI, "play", "cliff", "--seed", "1"]) as terminal:
        terminal.until("Episode")
        terminal.press("t").frames_a_second(8)
        row("cliff at full speed", f"{terminal.frames_a_second(5):.0f} frames a second")
        terminal.press(" ").frames_a_second(3)
        terminal.process.cpu_percent()
        terminal.frames_a_second(10)
        row("paused", f"{terminal.process.cpu_percent():.1f}% of a core")
        terminal.press("p").until("100 fresh runs")
        waits = []
        for alpha in 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8:
            final = gridtui.train("cliff", runs=100, alpha=alpha, seed=1).final_return
            terminal.frames_a_second(0.3)
            waits.append(terminal.press("\x1b[C").until(f"last 100: {final:.3g}"))
        row(
            "what if, from a key to its 100 runs drawn", f"median {ms(statistics.median(waits))}, most {ms(max(waits))}"
        )


def editing(side, signs):
    """Each stroke walls the start in, or lets it out again."""
    Path("map.txt").write_text(generate("lake", (side, side), seed=5).replace("\nS.", "\nS#"))
    with Terminal([*GRIDTUI, "edit", "map.txt"]) as terminal:
        terminal.until(signs[1])
        terminal.press("\x1b[B").frames_a_second(6)
        waits = []
        for key, sign in list(zip("#u", signs, strict=True)) * 20:
            waits.append(terminal.press(key).until(sign))
            terminal.frames_a_second(0.15)
        return spread(waits)


if __name__ == "__main__":
    with scratch_folder():
        heading("measure", "result")
        ours, bare = first_frame([*GRIDTUI, "play", "cliff"]), first_frame([sys.executable, "-c", BARE])
        row("first frame", f"{ms(ours)}, {ours / bare:.1f}x a bare Textual and NumPy app's {ms(bare)}")
        watching()
        racing("cliff", float(sys.argv[1]) if sys.argv[1:] else 1)
        for side in 100, 1000:
            Path(name := f"rooms-{side}.txt").write_text(generate("rooms", (side, side), seed=5))
            racing(name)
        row("editor, 50 x 50: from a stroke to the new answer", editing(50, ["cannot be won", "Value at the start"]))
        row("editor, 1,000 x 1,000: from a stroke to its drawing", editing(1000, ["unsaved", "Edit"]))
