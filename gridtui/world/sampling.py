"""Random numbers, and sampling one step of a world.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one number in an array,
so saving a run saves its random numbers with it, and NumPy can seed a whole row of runs at once.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import jitable
from gridtui.world.mdp import DRAWS, FELL, FEW_MOVES, MDP, Ints

Rng = NDArray[np.uint64]

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_STIR = np.uint64(0xBF58476D1CE4E5B9)
_STIR_AGAIN = np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31, _32 = (np.uint64(shift) for shift in (11, 27, 30, 31, 32))


@jitable
def random_bits(rng: Rng) -> np.uint64:
    """Draws 64 random bits."""
    bits: np.uint64 = rng[0] + _STRIDE
    rng[0] = bits
    bits = (bits ^ (bits >> _30)) * _STIR
    bits = (bits ^ (bits >> _27)) * _STIR_AGAIN
    return bits ^ (bits >> _31)


@jitable
def _draw(rng: Rng) -> int:
    return int(np.int64(random_bits(rng) >> _11))


@jitable
def uniform(rng: Rng) -> float:
    """Draws a number from 0 up to, but not including, 1."""
    return _draw(rng) / DRAWS


@jitable
def happens(rng: Rng, chance: float) -> bool:
    """Draws whether something with that chance happens."""
    return _draw(rng) < math.ceil(chance * DRAWS)


@jitable
def below(rng: Rng, count: int) -> Any:
    """Draws one of 0 to count - 1."""
    return np.int64((random_bits(rng) >> _32) * np.uint64(count) >> _32)


def seed_rng(rng: Rng, seed: int, which: int | Ints) -> None:
    """Starts the generator on the `which`-th of a seed's unrelated streams."""
    rng[0] = np.uint64(seed)
    rng[0] = random_bits(rng) + np.uint64(which)
    rng[0] = random_bits(rng)


@jitable
def draw_evenly(numbers: NDArray[np.uint32], rng: Rng) -> Any:
    """Draws one of some numbers, each as likely. A lone one takes no random number."""
    return numbers[below(rng, len(numbers)) if len(numbers) > 1 else 0]


@jitable
def _draw_place(thresholds: Ints, rng: Rng) -> Any:
    """Draws a place among running totals, by halving. Like `below`, it also works on a row of generators."""
    draw = np.int64(random_bits(rng) >> _11)
    place, span = draw * 0, len(thresholds)
    while span > 1:
        place = place + span // 2 * (draw >= thresholds[place + span // 2 - 1])
        span -= span // 2
    return place


@jitable
def draw_start(mdp: MDP, rng: Rng) -> Any:
    """Draws the state that an episode begins in."""
    return mdp.starts[_draw_place(mdp.start_thresholds, rng)] if mdp.uneven else draw_evenly(mdp.starts, rng)


@jitable
def sample_step(mdp: MDP, state: int, action: int, rng: Rng) -> tuple[int, float, int, int]:
    """Takes one action, and gives the move that was made, the reward, the next state and the event."""
    move = action
    if mdp.slippery and mdp.tabular and len(mdp.moves) > FEW_MOVES:
        move = int(_draw_place(mdp.thresholds[mdp.slip_class[state], action], rng))
    elif mdp.slippery:
        draw, move = _draw(rng), 0
        for passed in range(len(mdp.moves) - 1):
            move += int(draw >= mdp.thresholds[mdp.slip_class[state], action, passed])
    reward, next_state, event = mdp.reward[state, move], int(mdp.next_state[state, move]), int(mdp.event[state, move])
    if mdp.noisy:
        reward_id = mdp.reward_id[state, move]
        reward = mdp.reward_values[reward_id, below(rng, mdp.reward_counts[reward_id])]
    if len(mdp.scatter) > 1 and event == FELL:
        next_state = int(np.uint32(next_state + int(draw_evenly(mdp.scatter, rng))))
    return move, reward, next_state, event
