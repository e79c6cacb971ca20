"""An agent with no Q table and a policy of its own, defined here and nowhere else.

It is the one-step actor-critic of Sutton and Barto, section 13.5, with a softmax policy.
"""

import math
from typing import NamedTuple

import numpy as np
import pytest

import gridtui
from gridtui.agents.algorithm import NO_ACTION, Algorithm, Explanation, Policy, Update, one_step_target
from gridtui.agents.memory import ByAction, ByState
from gridtui.compiling import jitable
from gridtui.options import ALPHA, Option
from gridtui.runtime.run import Run
from gridtui.world.sampling import uniform

from driving import LARGE, opened
from helpers import RIGHT, step_of, world_of


class Memory(NamedTuple):
    preferences: ByAction
    v: ByState
    actor_alpha: float


def memory(sizes, options):
    return Memory(np.zeros((sizes.states, sizes.actions)), np.zeros(sizes.states), options["actor_alpha"])


@jitable
def chance(preferences, state, action):
    total = 0.0
    for other in range(preferences.shape[1]):
        total += math.exp(min(preferences[state, other] - preferences[state, action], 500.0))
    return 1 / total


@jitable
def choose(agent, state):
    action, left = 0, uniform(agent.rng) - chance(agent.memory.preferences, state, 0)
    while left >= 0 and action < len(agent.actions) - 1:
        action += 1
        left -= chance(agent.memory.preferences, state, action)
    return action, False


def chances(preferences, legal, options):
    weights = np.exp(preferences - preferences.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


@jitable
def learn(agent, step):
    preferences, v, actor_alpha = agent.memory
    before, next_value = v[step.state], 0.0 if step.terminated else v[step.next_state]
    target = step.reward + agent.gamma * next_value
    v[step.state] += agent.alpha * (target - before)
    surprise = 1 - chance(preferences, step.state, step.action)
    preferences[step.state, step.action] += actor_alpha * (target - before) * surprise
    return Update(step.state, NO_ACTION, next_value, target, agent.alpha, before, v[step.state], 2, 0, 0.0, False)


def explain(step, update, options):
    return Explanation(one_step_target("V(next)", step, update, options), "The actor follows the error.", table="V")


ACTOR_CRITIC = Algorithm(
    name="actor-critic",
    title="Actor-critic",
    about="A critic learns values, and an actor learns from the critic's errors.",
    rule=learn,
    explain=explain,
    policy=Policy(choose, chances),
    options=(ALPHA, Option("actor_alpha", 0.25, 0, 1, "The actor's step size")),
    memory=memory,
    scores=lambda memory: memory.preferences,
    score_name="H",
    values=lambda memory: memory.v,
)
ROOM = "S...|....|...G"


def test_one_step_changes_the_critic_and_the_actor_as_worked_by_hand():
    run = Run(world_of(ROOM), ACTOR_CRITIC, {"seed": 1, "alpha": 0.5})
    run.teach(step_of(0, RIGHT, -1, 1))
    assert run.setup.values[0] == -0.5
    assert run.setup.scores[0].tolist() == [0, 0.25 * -1 * 0.75, 0, 0]


def test_it_trains_with_an_option_of_its_own_and_has_no_epsilon():
    slow, quick = gridtui.compare(world_of(ROOM), [ACTOR_CRITIC], runs=20, episodes=300, seed=1, actor_alpha=[0, 0.5])
    assert quick.final_returns.mean() == pytest.approx(-5, abs=0.3)
    assert slow.final_returns.mean() < -20  # it walks at random
    with pytest.raises(gridtui.InputError, match="No chosen agent has the option epsilon"):
        gridtui.train(world_of(ROOM), ACTOR_CRITIC, epsilon=0.1)


def test_it_is_saved_and_resumed_as_if_it_had_never_stopped():
    gridtui.save_run(gridtui.train(world_of(ROOM), ACTOR_CRITIC, episodes=30, seed=1).first_run, "a.run")
    resumed = gridtui.resume("a.run", ACTOR_CRITIC, episodes=20).first_run
    unbroken = gridtui.train(world_of(ROOM), ACTOR_CRITIC, episodes=50, seed=1).first_run
    assert resumed.episodes == 50
    assert np.array_equal(resumed.setup.block, unbroken.setup.block)


def test_what_it_has_learned_follows_its_cells_when_the_map_is_resized():
    run = Run(world_of(ROOM), ACTOR_CRITIC, {"seed": 1})
    run.advance(episodes=10)
    preferences, v = run.setup.scores.reshape(3, 4, 4).copy(), run.setup.values.reshape(3, 4).copy()
    run.change(world_of("S....|.....|.....|....G"))
    assert np.array_equal(run.setup.scores.reshape(4, 5, 4), np.pad(preferences, ((0, 1), (0, 1), (0, 0))))
    assert np.array_equal(run.setup.values.reshape(4, 5), np.pad(v, (0, 1)))
    run.advance(episodes=10)
    assert run.setup.values.reshape(4, 5)[3, 3] < 0


async def test_it_plays_in_the_app_and_explains_its_update():
    async with opened("cliff", ACTOR_CRITIC, size=LARGE, alpha=0.5) as app:
        await app.press("n")
        reward = int(app.snapshot.step.reward)
        assert f"target = r + γ × V(next) = {reward} + 1 × 0 = {reward}" in app.text
        assert f"= 0 + 0.5 × ({reward}) =  {reward / 2:g}" in app.text
        assert "The actor follows the error." in app.text
        assert "H-values" in app.text
        assert not any(word in app.text for word in ("Q-values", "ε", "(greedy)"))
        await app.press("p")
        assert "actor_alpha" in app.text
        await app.press("p b i")
        assert app.snapshot.steps == 0
        assert app.text.count("25%") == 4
