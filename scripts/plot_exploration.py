"""Plot the episodes that each way of exploring needs to find the prize, against the length of the pier."""

import sys

import numpy as np
from matplotlib.figure import Figure

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.look import LIGHT
from gridtui.runtime.run import Run
from gridtui.world.build import build
from gridtui.world.bundled import bundled
from gridtui.world.mdp import WON

LENGTHS, RUNS = range(2, 13), 51
EXPLORERS = {
    "Q-learning, epsilon-greedy": ("q-learning", {}),
    "Q-learning, UCB": ("q-learning", {"explore": "ucb"}),
    "Q-learning, initial_q 1": ("q-learning", {"initial_q": 1}),
    "R-max": ("r-max", {}),
}


def pier(length):
    """The bundled level, with the prize that many steps from the start."""
    settings, water = bundled()["pier"].read_text("utf-8").split("---")[0], "H" * (length + 1)
    return build(gridtui.parse(f"{settings}---\n{water}\nS{'.' * (length - 1)}G\n{water}\n"))


def episodes_needed(world, agent, options, index):
    run = Run(world, ALGORITHMS[agent], {"seed": 1, **options}, index)
    run.compile()
    run.advance(events=1 << WON)
    return run.episodes


figure = Figure(figsize=(9, 5.5), layout="constrained")
axes, piers = figure.subplots(), [pier(length) for length in LENGTHS]
for (label, explorer), color, marker in zip(EXPLORERS.items(), LIGHT.series, "osD^", strict=False):
    needed = [[episodes_needed(world, *explorer, index) for index in range(RUNS)] for world in piers]
    low, median, high = np.percentile(needed, [25, 50, 75], axis=1)
    axes.plot(LENGTHS, median, marker=marker, color=color, label=label)
    axes.fill_between(LENGTHS, low, high, color=color, alpha=0.15, linewidth=0)
    print(f"{label}: {', '.join(f'{each:,.0f}' for each in median)}")
figure.suptitle(f"The pier: {RUNS} runs at each length", fontsize=15, weight="bold")
axes.set(title="Episodes until the prize is first found: the median, and the middle half of the runs", yscale="log")
axes.set(xlabel="steps from the start to the prize", ylabel="episodes", xticks=LENGTHS)
axes.yaxis.set_major_formatter("{x:,.0f}")
axes.spines[["top", "right"]].set_visible(False)
axes.grid(alpha=0.2)
axes.legend(frameon=False)
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "pier.png", dpi=120)
