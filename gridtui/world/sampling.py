"""Random numbers, and sampling one step of a world.

The generator is SplitMix64 (Steele, Lea and Flood, 2014). Its whole state is one number in an array,
so a compiled loop can start thousands of runs by itself, and saving a run saves its luck with it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from gridtui.compiling import jitable
from gridtui.world.mdp import FELL, MDP, TICKETS

Stream = NDArray[np.uint64]

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_STIR = np.uint64(0xBF58476D1CE4E5B9)
_STIR_AGAIN = np.uint64(0x94D049BB133111EB)
_11, _27, _30, _31, _32 = (np.uint64(shift) for shift in (11, 27, 30, 31, 32))


@jitable
def random_bits(stream: Stream) -> np.uint64:
    bits: np.uint64 = stream[0] + _STRIDE
    stream[0] = bits
    bits = (bits ^ (bits >> _30)) * _STIR
    bits = (bits ^ (bits >> _27)) * _STIR_AGAIN
    return bits ^ (bits >> _31)


@jitable
def _ticket(stream: Stream) -> int:
    return int(np.int64(random_bits(stream) >> _11))


@jitable
def uniform(stream: Stream) -> float:
    """From 0 up to, but not including, 1."""
    return _ticket(stream) / TICKETS


@jitable
def happens(stream: Stream, chance: float) -> bool:
    return _ticket(stream) < math.ceil(chance * TICKETS)


@jitable
def below(stream: Stream, count: int) -> int:
    """One of 0 to count - 1."""
    return int(np.int64((random_bits(stream) >> _32) * np.uint64(count) >> _32))


@jitable
def seed_stream(stream: Stream, seed: int, which: int) -> None:
    """Start the `which`-th of a seed's unrelated streams."""
    stream[0] = np.uint64(seed)
    stream[0] = random_bits(stream) + np.uint64(which)
    stream[0] = random_bits(stream)


@jitable
def draw_start(mdp: MDP, stream: Stream) -> int:
    return int(mdp.starts[below(stream, len(mdp.starts)) if len(mdp.starts) > 1 else 0])


@jitable
def take(mdp: MDP, state: int, action: int, stream: Stream) -> tuple[int, float, int, int]:
    """Act once. Gives the move that was made, the reward, the next state and the event."""
    move = action
    if mdp.slippery:
        ticket, move = _ticket(stream), 0
        for passed in range(len(mdp.moves) - 1):
            move += int(ticket >= mdp.tickets[mdp.ground[state], action, passed])
    reward, next_state, event = mdp.reward[state, move], int(mdp.next_state[state, move]), int(mdp.event[state, move])
    if mdp.noisy:
        prize = mdp.prize[state, move]
        reward = mdp.prizes[prize, below(stream, mdp.prize_sizes[prize])]
    if len(mdp.starts) > 1 and event == FELL:
        next_state = int(np.uint32(next_state - int(mdp.starts[0]) + draw_start(mdp, stream)))
    return move, reward, next_state, event
