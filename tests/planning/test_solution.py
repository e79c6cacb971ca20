from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings

import gridtui
from gridtui.planning import horizon, sweeps, values
from gridtui.planning.evaluation import evaluate_policy
from gridtui.planning.graph import as_graph
from gridtui.planning.horizon import best_chance, best_return
from gridtui.world.build import build
from gridtui.world.generate import generate
from gridtui.world.mdp import is_terminal, outcomes

from helpers import DOWN, LEFT, RIGHT, level_of, level_texts, world_of


def solved(text, *policy, **options):
    return gridtui.solve(level_of(text), *policy, **options)


def as_printed(published):
    return pytest.approx(
        float(published), abs=0.51 * 10 ** -len(published.partition(".")[2]) if "." in published else 1e-9
    )


@pytest.mark.parametrize(
    "row",
    [
        "cliff optimal -11", "cliff epsilon-greedy -40.897", "cliff epsilon-soft -18.269",
        "cliff-deadly optimal -11", "cliff-deadly epsilon-greedy -32.142", "cliff-deadly epsilon-soft -17.661",
        "cliff-sutton optimal -13", "cliff-sutton epsilon-greedy -50.800", "cliff-sutton epsilon-soft -20.708",
        "cliff-slippery optimal -64.7092", "snakes-tiny optimal 7",
        "windy optimal -15", "windy-king optimal -7", "windy-gusts optimal -10.9646",
        "dyna-maze optimal 0.513342", "blocking-maze optimal 0.630249", "shortcut-maze optimal 0.463291",
        "russell-norvig optimal 0.7053", "four-rooms optimal 0.093109", "noisy-rewards optimal 0.362656",
        "frozen-lake optimal 0.542026", "frozen-lake-8x8 optimal 0.414640",
        "_,_,_,1|_,#,_,-1|S,_,_,_ optimal 0.4907", "S.D.G|K#### optimal -6", "$S.G optimal 2", "S.S.G optimal -3",
    ],
)  # fmt: skip
def test_the_published_value_at_the_start(row):
    level, policy, value = row.split()
    assert solved(level, policy).start_value == as_printed(value)


@pytest.mark.parametrize(
    ("level", "policy", "top_row"),
    [
        ("teleports", "optimal", [21.9775, 24.4194, 21.9775, 19.4194, 17.4775]),
        ("teleports", "random", [3.3090, 8.7893, 4.4276, 5.3224, 1.4922]),
        ("corners", "random", [0, -14, -20, -22]),
        ("russell-norvig", "optimal", [0.8116, 0.8678, 0.9178, 1]),
    ],
)
def test_the_published_top_row(level, policy, top_row):
    assert solved(level, policy).values[0] == pytest.approx(top_row, abs=5.1e-5)


def test_the_second_map_of_a_level_that_changes():
    assert solved("blocking-maze", phase=1).start_value == as_printed("0.463291")
    assert solved("shortcut-maze", phase=1).start_value == as_printed("0.630249")


def test_q_values():
    assert solved("cliff-sutton").q[3, 0] == pytest.approx([-13, -113, -14, -14])
    assert solved("snakes-tiny").q[0, 0] == pytest.approx([np.nan, 7, -2, np.nan], nan_ok=True)


def test_the_best_within_the_step_limit():
    assert best_chance(world_of("frozen-lake")) == as_printed("0.7442")
    assert best_chance(world_of("frozen-lake-8x8")) == as_printed("0.9132")
    assert best_return(world_of("snakes-tiny")) == 9  # undiscounted
    assert best_return(world_of("cliff"), max_steps=5) == -5


def test_a_loop_that_pays_is_unbounded():
    solution = solved("teleports", gamma=1)
    assert solution.start_value is None
    assert solution.unbounded.all()


def test_a_loop_that_pays_less_than_it_costs_is_not():
    assert solved("tiles.P.reward = 0.5|---|SP.G").start_value == -1.5


def test_a_cell_with_no_way_out_has_no_value():
    solution = solved("SG#..")
    assert solution.values[0] == pytest.approx([-1, 0, np.nan, np.nan, np.nan], nan_ok=True)
    assert solution.no_way_out == [(0, 3), (0, 4)]


def test_a_free_loop_is_worth_nothing_and_may_be_best():
    assert solved("step_reward = 0|---|S.H").start_value == 0


def test_ties_at_gamma_one_go_toward_an_ending():
    solution = solved("step_reward = 0|---|S..T")
    assert solution.values[0, :3] == pytest.approx(10)
    assert np.argwhere(solution.policy[0]).tolist() == [[0, RIGHT], [1, RIGHT], [2, RIGHT]]


def test_every_best_action_is_given():
    assert np.flatnonzero(solved("S.|.G").policy[0, 0]).tolist() == [RIGHT, DOWN]
    assert np.flatnonzero(solved("G.S.G").policy[0, 2]).tolist() == [RIGHT, LEFT]


def plain_sweeps(mdp, gamma, epsilon):
    """The textbook's value iteration, for the best policy that explores with chance epsilon."""
    chances, rewards = np.zeros((*mdp.legal.shape, len(mdp.live))), np.zeros(mdp.legal.shape)
    for state, action in np.argwhere(mdp.legal & mdp.live[:, None]).tolist():
        for chance, to, reward, event in outcomes(mdp, state, action):
            rewards[state, action] += chance * reward
            chances[state, action, to] += chance * (not is_terminal(event))
    found = np.zeros(len(mdp.live))
    for _ in range(300):
        q = rewards + gamma * chances @ found
        found = (1 - epsilon) * q.max(1, where=mdp.legal, initial=-1e9) + epsilon * q.mean(1, where=mdp.legal)
    return found


@settings(max_examples=50)
@given(level_texts())
def test_values_agree_with_plain_sweeps(text):
    level = gridtui.parse(text)
    mdp = build(level).maps[0]
    for policy, epsilon in ("optimal", 0), ("epsilon-soft", 0.3), ("random", 1):
        exact = gridtui.solve(level, policy, epsilon=epsilon).state_values
        assert exact[mdp.live] == pytest.approx(plain_sweeps(mdp, level.gamma, epsilon)[mdp.live], abs=1e-7)


@settings(max_examples=80)
@given(level_texts(gammas=[1]))
def test_at_gamma_one_the_policy_earns_what_the_value_promises(text):
    solution = gridtui.solve(gridtui.parse(text))
    if solution.start_value is not None:
        earned = evaluate_policy(solution.mdp, solution.complete_policy, 20_000)
        assert earned.total == pytest.approx(solution.start_value, abs=1e-5)
    else:
        assert (solution.unbounded | solution.trapped | solution.undefined)[solution.mdp.starts].any()


@pytest.mark.parametrize("gamma", [0.99, 1])
@pytest.mark.parametrize("kind", ["lake", "rooms", "maze"])
def test_the_sweeps_for_big_maps_agree_with_linear_solves(kind, gamma, monkeypatch):
    graph = as_graph(build(gridtui.parse(generate(kind, (70, 70), 3).replace("slip = 0\n", "slip = 0.3\n"))).maps[0])
    assert graph.is_big
    swept = values.optimal_values(graph, gamma).values
    monkeypatch.setattr(values, "FIRST_WAVES", 1)
    mixed = values.optimal_values(graph, gamma).values
    monkeypatch.setattr(sweeps, "Waves", lambda *_: None)
    solved = pytest.approx(values.optimal_values(graph, gamma).values, rel=1e-11, abs=0)
    assert swept == solved and mixed == solved


@pytest.mark.parametrize("hole", ["H", "C"])
def test_winding_routes_are_solved_without_factoring(hole, monkeypatch):
    header, _, picture = generate("lake", (80, 80), 4).rpartition("---")
    level = gridtui.parse(f"{header}---{picture.replace('H', hole)}")
    with monkeypatch.context() as patch:
        patch.setattr(values, "evaluate", None)
        quick = gridtui.solve(level)
    monkeypatch.setattr(sweeps, "Waves", lambda *_: None)
    factored = gridtui.solve(level)
    assert quick.state_values == pytest.approx(factored.state_values, rel=1e-12, nan_ok=True)
    assert (quick.state_policy == factored.state_policy).all()


@settings(max_examples=150)
@given(level_texts(gammas=[0.9, 1, 1]))
def test_the_sweeps_for_big_maps_know_the_whole_language(text):
    level = gridtui.parse(text.replace("moves = 8", "moves = 4").replace("stay = true", ""))  # compiled only once
    with mock.patch.object(sweeps, "Waves", return_value=None):
        factored = gridtui.solve(level).state_values
    with mock.patch("gridtui.planning.graph.WORTH_COMPILING", 0):
        assert gridtui.solve(level).state_values == pytest.approx(factored, rel=1e-10, abs=1e-10, nan_ok=True)


def test_a_value_of_nothing_is_exactly_zero():
    solution = solved("gamma = 0.99|step_reward = 0|slip = 0.1|---|.....|..HG.|HH.S.")
    assert solution.values[0].tolist() == [0] * 5
    assert solution.values[2, 2] == pytest.approx(-5 / (1 - 0.99 * 0.05))


def test_a_tiny_value_is_right_beside_a_huge_one():
    level = "gamma = 0.999999|step_reward = -1e-9|tiles.E = {effect = 'end', reward = 1e9, when = 'leave'}|---|S#E"
    assert solved(level).values[0, [0, 2]] == pytest.approx([-0.001, 1e9], rel=1e-9)


def test_a_small_cost_is_no_tie_beside_a_huge_prize():
    policy = solved("step_reward = -0.01|tiles.G.reward = 1e9|tiles.X.reward = -0.02|---|SX|.G").policy
    assert np.flatnonzero(policy[0, 0]).tolist() == [DOWN]


def test_running_out_of_iterations_is_an_error(monkeypatch):
    monkeypatch.setattr(values, "SPARE_IMPROVEMENTS", -17)
    with pytest.raises(gridtui.InputError, match="do not settle"):
        solved("frozen-lake")


@pytest.mark.parametrize(
    ("level", "value", "loop"),
    [
        ("tiles.P.reward = 1|---|SP.H", None, [(0, 0), (0, 1), (0, 2)]),
        ("tiles.P.reward = 1|---|SP", None, [(0, 0), (0, 1)]),
        ("tiles.P.reward = 1|---|SP.T", 10, []),
        ("tiles.P.reward = 1|---|GS......P", -1, [(0, 7), (0, 8)]),
    ],
)
def test_a_loop_whose_rewards_cancel_is_named_where_it_matters(level, value, loop):
    solution = solved(level)
    assert (solution.start_value, solution.cells(solution.cancelling_loops)) == (value, loop)
    assert not solution.no_way_out and not solution.unbounded.any()


@pytest.mark.parametrize(
    ("level", "exact"),
    [
        ("S...X|....G", True),
        ("max_steps = 3|---|S....G", True),
        ("step_reward = 0|gamma = 0.5|---|TS..$G", True),
        ("gamma = 0.5|slip = 0.2|---|S....|$...G", False),
    ],
)
def test_past_its_budget_the_best_return_is_proved_or_called_an_estimate(level, exact, monkeypatch):
    true = best_return(world_of(level))
    monkeypatch.setattr(horizon, "BUDGET", 0)
    found = best_return.__wrapped__(world_of(level))
    assert (true.exact, found.exact, found) == (True, exact, pytest.approx(true))
