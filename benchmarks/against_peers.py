"""gridtui beside the fastest peers that we know, in one run."""

import statistics
import sys
from functools import partial

from measuring import command, heading, peer, row, seconds
from peers import scipy_sweeps

import gridtui
from gridtui.planning.graph import as_graph
from gridtui.planning.values import optimal_values
from gridtui.world.build import build


def rate(runs, jobs=None):
    """As many steps as the peer takes, near enough: a run of 500 episodes is about 10,000."""
    level, episodes = gridtui.load("cliff-sutton"), max(120_000 // runs, 500)
    results = [gridtui.train(level, runs=runs, episodes=episodes, alpha=0.5, seed=seed, jobs=jobs) for seed in range(9)]
    return statistics.median(result.steps / result.seconds for result in results)


def learning(rounds=7):
    """The two take turns, so that a machine whose speed drifts treats them alike."""
    heading("runs", "JAX, one core", "gridtui, one core", "gridtui, all cores", "ratio", "its range")
    for runs in 1, 100, 1000:
        turns = [(peer("jax_q_learning.py", runs), rate(runs, 1), rate(runs)) for _ in range(rounds)]
        rates = (f"{statistics.median(each) / 1e6:.0f}" for each in zip(*turns, strict=True))
        ratios = [ours / theirs for theirs, _, ours in turns]
        row(f"{runs:,}", *rates, f"{statistics.median(ratios):.2f}x", f"{min(ratios):.2f} to {max(ratios):.2f}")


def whole_process():
    line = "train cliff-sutton --agent q-learning,sarsa --runs 100 --episodes 500 --alpha 0.5"
    theirs = seconds(partial(peer, "gymnasium_loop.py", 100), 1)
    warm, cold = seconds(partial(command, line), 9), command(line, cold=True)[0]
    row("2 agents x 100 runs, whole process", f"Gymnasium {theirs:.1f} s", f"{warm:.2f} s", f"{theirs / warm:.0f}x")
    row("the same, first time ever", "", f"{cold:.1f} s", f"{theirs / cold:.1f}x")


def solving(side=300):
    text = "slip = 0.2\ngamma = 0.99\n---\nS" + (("." * side + "\n") * side)[1:-2] + "G"

    def from_text():
        build.cache_clear()
        return gridtui.solve(gridtui.parse(text)).start_value

    model, graph = scipy_sweeps.model(side, 0.2, 0.99), as_graph(build(gridtui.parse(text)).maps[0])
    assert abs(from_text() - scipy_sweeps.start_value(model)) < 1e-5
    for job, theirs, ours in (
        ("with the model's building", lambda: scipy_sweeps.start_value(scipy_sweeps.model(side, 0.2, 0.99)), from_text),
        ("solving alone", lambda: scipy_sweeps.start_value(model), lambda: optimal_values(graph, 0.99)),
    ):
        theirs, ours = seconds(theirs), seconds(ours)
        row(f"slippery {side} x {side}, {job}", f"SciPy {theirs:.2f} s", f"{ours:.3f} s", f"{theirs / ours:.1f}x")


if __name__ == "__main__":
    sys.stdout.write("Q-learning on the 4 x 12 cliff, in millions of steps a second:\n")
    learning()
    heading("job", "peer", "gridtui", "ratio")
    whole_process()
    solving()
