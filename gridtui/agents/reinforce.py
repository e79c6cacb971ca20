"""REINFORCE, with or without a baseline. Sutton and Barto, sections 13.3 and 13.4.

The book also scales the policy's step by gamma^t, which is left out here as it is in `actor_critic.py`.

The option `clip` is not in the book, and at 0 it does nothing. Where each step has a cost, the first returns can be a
hundred times the size of later ones. A step size that suits the later ones then lets one early episode rule out the way
to the goal for good, unless each update is clipped.
"""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Explanation, Options, RuleContext, Step, Update
from gridtui.agents.memory import Actions, ByAction, ByState, Sizes, States
from gridtui.agents.monte_carlo import glow
from gridtui.agents.support.policy_gradient import (
    FOLLOWS_GRADIENT,
    GRADIENT_OPTIONS,
    add_log_gradient,
    catch_up,
    new_weights,
    tabulate_around,
    tell_policy,
)
from gridtui.agents.support.tiles import Tiles, add
from gridtui.compiling import jitable
from gridtui.options import BASELINE, CLIP, POLICY_ALPHA, VALUE_ALPHA
from gridtui.text import count, number, setting
from gridtui.world.mdp import Floats, Ints
from gridtui.world.world import World


class Memory(NamedTuple):
    """REINFORCE keeps the policy's weights theta and the baseline's weights w, their tables, and the episode so far."""

    theta: ByAction
    policy: ByAction
    w: ByState
    v: ByState
    tiles: Tiles
    states: States
    actions: Actions
    rewards: Floats
    length: Ints
    policy_alpha: float
    value_alpha: float
    clip: float
    baseline: bool


@jitable
def _clipped(amount: float, clip: float) -> float:
    return min(max(amount, -clip), clip) if clip else amount


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Records the step and, after the last one, adds alpha (G - V(S)) ∇ ln π(A | S) to theta for each step.

    With no baseline, V counts as 0. When an episode is truncated, the return is completed with the next state's V.
    """
    _theta, policy, w, v, tiles, states, actions, rewards, length = agent.memory[:9]
    policy_alpha, value_alpha, clip, baseline = agent.memory[9:]
    states[step.time], actions[step.time], rewards[step.time] = step.state, step.action, step.reward
    length[0] = step.time + 1
    catch_up(agent)
    update = Update(-1, NO_ACTION, 0.0, 0.0, 0.0, 0.0, 0.0, 0, 0, 0.0, False, (0.0, 0.0))  # none yet
    if not (step.terminated or step.truncated):
        return update

    next_value = v[step.next_state] if baseline and step.truncated else 0.0
    returns = rewards  # each reward is replaced by the return from its step on
    for time in range(step.time, -1, -1):
        returns[time] += agent.gamma * (returns[time + 1] if time < step.time else next_value)

    for time in range(step.time + 1):
        state, action, target = states[time], actions[time], returns[time]
        before, chance = v[state] if baseline else 0.0, policy[state, action]
        error = target - before
        add(tiles, w, state, value_alpha * error)
        add_log_gradient(agent, state, action, _clipped(policy_alpha * error, clip))

        tabulate_around(agent, state)
        if time == 0:
            after, chances = v[state] if baseline else 0.0, (chance, policy[state, action])
            numbers = next_value, target, value_alpha, before, after
            update = Update(state, action, *numbers, step.time + 1, 0, 0.0, False, chances)
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts the update of an episode's first step into words, or says that the updates wait for its end."""
    if update.state < 0:
        return Explanation("", f"No update until the episode is over. It remembers {count(step.time + 1, 'step')}.")
    rest = f", then {number(update.next_value)}" * (step.truncated and options["baseline"])
    formula = f"the {'discounted ' * (options['gamma'] < 1)}rewards from {{state}} on{rest}"
    amount = float(options["policy_alpha"] * (update.target - update.before))
    if (clipped := _clipped(amount, options["clip"])) != amount:
        remark = tell_policy(update, f"{setting(clipped)} (clipped)")
    else:
        error = "(G - V)" if options["baseline"] else "G"
        remark = tell_policy(update, f"{setting(options['policy_alpha'])} × {error}")
    return Explanation(formula, remark, f"Update 1 of {update.changed:,}: G", "G - V", "V" * options["baseline"])


def defaults(world: World, chosen: Options) -> Options:
    """Fits the step size to the size of the returns, and clips only where steps have a cost and there is a baseline."""
    mdp = world.maps[0]
    rewards = np.abs(mdp.reward[mdp.live])
    if not (cost := float(np.median(rewards))):
        return {"policy_alpha": _rounded(0.3 / (rewards.max() or 1))}
    if chosen.get("baseline", BASELINE.default):
        return {"policy_alpha": _rounded(0.02 / cost), "clip": 0.03}
    horizon = min(chosen["max_steps"], 1 / (1 - chosen["gamma"]) if chosen["gamma"] < 1 else np.inf)
    return {"policy_alpha": _rounded(0.05 / (rewards.mean() * horizon))}


def _rounded(rate: float) -> float:
    return min(float(f"{rate:.1g}"), POLICY_ALPHA.high)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes fresh weights, and arrays long enough for an episode of `max_steps`."""
    most = int(options["max_steps"])
    episode = np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most), np.zeros(1, np.int64)
    rates = options["policy_alpha"], options.get("value_alpha", 0.0), options["clip"]
    return Memory(*new_weights(sizes, options), *episode, *rates, options["baseline"])


ALGORITHM = Algorithm(
    name="reinforce",
    title="REINFORCE",
    about="Learns chances, not values: after each episode it favours the moves that paid.",
    rule=learn,
    explain=explain,
    options=(POLICY_ALPHA, VALUE_ALPHA, *GRADIENT_OPTIONS, CLIP, BASELINE),
    memory=new_memory,
    values=lambda memory: memory.v if memory.baseline else None,
    glow=glow,
    defaults=defaults,
    **FOLLOWS_GRADIENT,
)
