"""Whether a run that came from a file is one that the loop could have made.

Compiled code does not check its indexes, so every number that is used as one is checked here first.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.memory import Role, all_within, arrays, parts
from gridtui.options import LARGEST_REWARD
from gridtui.runtime.loop import FOREVER
from gridtui.runtime.setup import Setup


def is_sound(setup: Setup) -> bool:
    """Says whether a state's counters are possible, and its memory is as its algorithm declares."""
    (states, actions), counters = setup.state.visits.shape, setup.state.counters[0]
    ends = {Role.STATES: states, Role.ACTIONS: actions}
    for _, array, role in arrays(setup.state):
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            return False
        if array.dtype.kind == "b" and not all_within(array.view(np.uint8), 0, 2):
            return False
        if role in ends and not all_within(array, 0, ends[role]):
            return False
    return bool(
        0 <= counters["episodes"] <= counters["steps"] < FOREVER // 64
        and counters["state"] < states
        and -1 <= counters["action"] < actions
        and 0 <= counters["time"] < setup.options["max_steps"]
        and all(0 <= counters[name] <= 1 for name in ("alpha", "epsilon"))
        and is_plausible(np.array([counters["earned"], counters["banked"], *setup.state.true_earned]))
        and all(part.is_sound(int(counters["time"])) for _, part, _ in parts(setup.state) if hasattr(part, "is_sound"))
    )


def step_size(setup: Setup) -> str:
    """Names the option to lower when an agent's values have stopped being plausible."""
    return "value_alpha" if "value_alpha" in setup.options else "alpha"


def is_plausible(sums: NDArray[Any] | float) -> bool:
    """Says whether these could be sums of rewards or of steps. Larger ones would overflow when added up."""
    return bool((np.abs(sums) <= FOREVER * LARGEST_REWARD).all())
