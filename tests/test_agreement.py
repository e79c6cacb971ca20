"""The outputs, held against each other on random levels: discounts, zero rewards, ties and extreme scales."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.scene import solution_scene
from gridtui.planning import values
from gridtui.planning.evaluation import evaluate_policy
from gridtui.planning.optimum import optimum
from gridtui.planning.route import find_route, first_choices
from gridtui.runtime.run import Run
from gridtui.session import analysis
from gridtui.session.game import Game
from gridtui.session.modes import Solo
from gridtui.session.slot import AgentSlot
from gridtui.session.store import Store
from gridtui.world.build import build
from gridtui.world.mdp import LOST, outcomes

from helpers import level_texts


@st.composite
def levels(draw, slips=(0, 0.1, 2 / 3)):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(3, 6))
    cells = draw(st.lists(st.sampled_from("........#GTHHCXP>"), min_size=rows * columns, max_size=rows * columns))
    for place, char in zip(
        draw(st.permutations(range(len(cells)))), draw(st.sampled_from(["SG", "SG$"])), strict=False
    ):
        cells[place] = char
    scale = draw(st.sampled_from([1, 1, 1e-9, 1e6]))
    rewards = {"G": draw(st.sampled_from([0, 1, 1000])), "T": 10, "H": -100, "C": -100, "X": -10, "$": 5}
    rewards["P"] = draw(st.sampled_from([-2, 0, 1]))
    header = [
        f"gamma = {draw(st.sampled_from([0, 0.5, 0.9, 0.99, 0.999999, 1, 1]))}",
        f"step_reward = {scale * draw(st.sampled_from([0, 0, -1, -0.04]))}",
        f"slip = {draw(st.sampled_from(slips))}",
        f"max_steps = {draw(st.sampled_from([60, 200]))}",
        *(f"tiles.'{char}'.reward = {scale * reward}" for char, reward in rewards.items()),
    ]
    drawn = ["".join(cells[first : first + columns]) for first in range(0, len(cells), columns)]
    return gridtui.parse("\n".join([*header, "---", *drawn]))


def learned(level, agent, steps):
    run = Run(build(level), ALGORITHMS[agent], {"seed": 1, "alpha": 1})
    run.compile()
    run.advance(steps)
    return run.snapshot()


def close_to(value, level):
    return pytest.approx(value, rel=1e-9, abs=1e-12 * max(abs(tile.reward[0]) for tile in level.used if tile.reward))


@settings(max_examples=300)
@given(levels())
def test_solving_takes_few_iterations_and_satisfies_bellmans_equation_in_every_state(level):
    with patch.object(values, "evaluate", wraps=values.evaluate) as evaluate:
        solution = gridtui.solve(level)
    assert evaluate.call_count <= 30
    mdp, found = solution.mdp, solution.state_values
    for state, action in np.argwhere(solution.state_policy).tolist():
        terms = [
            chance * term
            for chance, to, reward, event in outcomes(mdp, state, action)
            for term in (reward, 0 if event >= LOST else level.gamma * found[to])
        ]
        assert abs(sum(terms) - found[state]) <= 1e-11 * sum(map(abs, terms))


@settings(max_examples=60)
@given(levels(), st.sampled_from([("q-learning", "optimal"), ("sarsa", "epsilon-soft")]))
def test_the_answer_key_equals_solve(level, pair):
    agent, policy = pair
    key = analysis.truth(analysis.Target.of(Run(build(level), ALGORITHMS[agent], {}).snapshot())).solution
    solution, cells = gridtui.solve(level, policy), np.arange(key.world.space.cells)
    shown, live = solution_scene(key).read(cells), key.mdp.live[cells]
    np.testing.assert_array_equal(shown.value[live], solution.values.ravel()[live])
    assert (shown.best == solution.policy.reshape(shown.best.shape)).all()


@settings(max_examples=100)
@given(levels(slips=[0]))
def test_following_the_shown_route_earns_the_shown_return_and_three_stars(level):
    solution = gridtui.solve(level)
    route = find_route(solution.mdp, first_choices(solution.state_policy), int(solution.mdp.starts[0]))
    assume(route.outcome == "goal")
    game = Game(Solo([AgentSlot(Run(build(level), ALGORITHMS["q-learning"], {}), 0)]), Store())
    game.demonstrate()
    while game.is_demonstrating:
        game.step_demonstration()
    shown = game.player().earned
    game.retry()
    for leg in route.legs:
        game.move(level.actions[leg.action])
    result = game.player().result
    assert (result.review.stars, result.earned, shown) == (3, close_to(route.total, level), result.earned)
    if find_route(solution.mdp, solution.state_policy, int(solution.mdp.starts[0])).outcome == "goal":
        assert optimum(build(level), level.gamma, level.max_steps, 0).stats.total == close_to(route.total, level)


@settings(max_examples=60)
@given(levels(), st.sampled_from(["q-learning", "value-iteration"]))
def test_no_agent_beats_an_exact_best(patient, level, agent):
    result = gridtui.train(level, agent, runs=3, episodes=100, seed=1)
    assert result.estimates == []
    for earned in *result.greedy_within_limit, *filter(None, [result.optimal_return]):
        assert earned <= result.best_possible or earned == close_to(result.best_possible, level)


@settings(max_examples=150)
@given(levels(slips=[0]), st.sampled_from([5, 30, 200, 5000]))
def test_the_route_on_the_board_is_what_the_agents_own_table_does_however_its_ties_fall(level, steps):
    snapshot = learned(level, "q-learning", steps)
    route, greedy = snapshot.greedy_route(), snapshot.q == snapshot.q.max(axis=1, keepdims=True)
    assert all(greedy[leg.state, leg.action] for leg in route.legs)
    if route.outcome in ("goal", "loss"):
        stats = evaluate_policy(snapshot.mdp, greedy, 10_000)
        assert stats[:3] == (
            close_to(route.total, level),
            pytest.approx(len(route.legs)),
            pytest.approx(float(route.outcome == "goal")),
        )
    elif route.outcome == "loop":
        assert not evaluate_policy(snapshot.mdp, greedy, 10_000).ends


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=40)
@given(level_texts(), st.integers(0, 99))
def test_a_policys_return_is_what_plain_steps_add_up_to(text, seed):
    level = replace(gridtui.parse(text), max_steps=700)
    mdp, rng = build(level).maps[0], np.random.default_rng(seed)
    policy = np.where(mdp.legal, rng.random(mdp.legal.shape), -1)
    policy = policy == policy.max(axis=1, keepdims=True)
    onward, rewards = np.zeros((len(policy),) * 2), np.zeros(len(policy))
    for state, action in np.argwhere(policy).tolist():
        for chance, to, reward, event in outcomes(mdp, state, action):
            onward[state, to] += chance * (event < LOST)
            rewards[state] += chance * reward
    earned = np.zeros(len(policy))
    for _ in range(level.max_steps):
        earned = rewards + onward @ earned
    assert evaluate_policy(mdp, policy, level.max_steps).total == pytest.approx(earned[mdp.starts].mean(), abs=1e-8)
