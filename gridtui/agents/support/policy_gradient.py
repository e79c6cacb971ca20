"""What the policy gradient agents share: a softmax policy and state values, both linear in tile-coded features.

Their memory has the fields of `new_weights`.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from gridtui.agents.algorithm import Options, RuleContext, Update
from gridtui.agents.memory import Sizes
from gridtui.agents.policies import SOFTMAX, is_legal
from gridtui.agents.support.prediction import BY_CHANCES, policy_of, v_table
from gridtui.agents.support.tiles import Tiles, add, even_weights, list_out_of_date, list_sharing, new_tiles, total
from gridtui.compiling import jitable
from gridtui.options import INITIAL_PREFERENCE, INITIAL_Q, TILE, TILINGS
from gridtui.text import percent
from gridtui.world.mdp import Floats


@jitable
def add_log_gradient(agent: RuleContext[Any], state: int, taken: int, amount: float) -> None:
    """Adds amount × ∇ ln π(A | S) to theta. For a softmax, that gradient is x(S, A) - Σ π(b | S) x(S, b)."""
    memory = agent.memory
    for action in range(len(agent.actions)):
        gradient = (1.0 if action == taken else 0.0) - memory.policy[state, action]
        add(memory.tiles, memory.theta[:, :, action], state, amount * gradient)


@jitable
def _tabulate(agent: RuleContext[Any], state: int) -> None:
    """Works out V(S), and π(a | S) in proportion to exp(h(S, a)), where the preference h is theta · x(S, a)."""
    memory, top, powers = agent.memory, -np.inf, 0.0
    policy = memory.policy
    memory.v[state] = total(memory.tiles, memory.w, state)
    for action in range(len(agent.actions)):
        legal = is_legal(agent, state, action)
        policy[state, action] = total(memory.tiles, memory.theta[:, :, action], state) if legal else -np.inf
        top = max(top, policy[state, action])
    for action in range(len(agent.actions)):
        policy[state, action] = math.exp(policy[state, action] - top)  # less the top one, so that none overflows
        powers += policy[state, action]
    for action in range(len(agent.actions)):
        policy[state, action] /= powers


@jitable
def catch_up(agent: RuleContext[Any]) -> None:
    """Brings the tables of π and V up to date, if the world has changed."""
    tiles = agent.memory.tiles
    for state in tiles.moved[: list_out_of_date(tiles)]:
        _tabulate(agent, state)


@jitable
def tabulate_around(agent: RuleContext[Any], state: int) -> None:
    """Brings the tables of π and V up to date, after an update of a state's weights."""
    tiles = agent.memory.tiles
    for other in tiles.moved[: list_sharing(tiles, state)]:
        _tabulate(agent, other)


def tell_policy(update: Update, amount: str) -> str:
    """Says how `add_log_gradient` moved the preferences h, given the formula of its amount."""
    before, after = update.details
    digits = next((digits for digits in range(3, 6) if percent(before, digits) != percent(after, digits)), 3)
    change = f"h += {amount} × (1 - π for {{action}}, -π for others)"
    return f"{change}, so π: {percent(before, digits)} to {percent(after, digits)}"


def new_weights(sizes: Sizes, options: Options) -> tuple[Floats, Floats, Floats, Floats, Tiles]:
    """Makes theta and the policy that it comes to, w and the values V that it comes to, and the tiles."""
    preferences = np.zeros((sizes.states, sizes.actions))
    preferences[:, 0] = options["initial_preference"]
    theta, preferences = even_weights(preferences, options)
    policy = SOFTMAX.chances(preferences, sizes.world.maps[sizes.phase].legal, {"temperature": 1.0})
    return theta, policy, *even_weights(v_table(sizes, options), options), new_tiles(sizes, options)


FOLLOWS_GRADIENT: dict[str, Any] = {"policy": BY_CHANCES, "scores": policy_of, "score_name": "π"}
"""What both policy gradient agents declare alike."""
GRADIENT_OPTIONS = (replace(TILE, default=1), replace(TILINGS, default=1), INITIAL_Q, INITIAL_PREFERENCE)
