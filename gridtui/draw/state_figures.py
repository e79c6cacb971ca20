"""What a figure has in place of a board, for a world with no map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from gridtui.draw.look import LIGHT
from gridtui.draw.states import learned
from gridtui.runtime.snapshot import Snapshot

MAX_DOTS, MAX_NAMES = 5000, 12


def dot_size(states: int) -> float:
    """Gives the size of a marker, of which there is one for each of so many states."""
    return 5 if states <= 100 else 2.5


def plot_by_state(axes: Axes, snapshot: Snapshot, title: str, caption: str, *, actions: bool) -> None:
    """Plots a run's greedy actions, or else its values, against the state. What it knows nothing of is left out."""
    names, total = snapshot.world.actions, len(snapshot.q)
    states = np.flatnonzero(snapshot.mdp.live)[:: total // MAX_DOTS + 1]
    values, greedy = learned(snapshot, states)
    rows, heights = np.nonzero(greedy) if actions else (slice(None), values)
    axes.plot(states[rows], heights, "o", markersize=dot_size(total), color=LIGHT.accent)
    axes.set(title=title, xlabel=f"state ({caption})", ylabel="action" if actions else "value")
    axes.xaxis.set_major_locator(MaxNLocator(nbins="auto", integer=True))
    axes.grid(alpha=0.2)
    if actions and len(names) <= MAX_NAMES:
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.5, -0.5)
