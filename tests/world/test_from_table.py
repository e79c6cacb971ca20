"""Tables as people write them."""

from fractions import Fraction

import numpy as np
import pytest

import gridtui
from gridtui.planning.graph import as_graph
from gridtui.world.mdp import outcomes
from gridtui.world.sampling import draw_start, sample_step, seed_rng

from helpers import ROOT, command

PAYS = {0: {0: [(1.0, 3, 1, True)]}, 1: {0: [(1.0, 3, 10, True)]}, 2: {0: [(1.0, 3, 100, True)]}, 3: {}}
"""Each of three states pays its own prize."""


def gambler(goal=100, heads=0.4):
    """The book's example 4.3. An action is a stake, so there is no action 0, and the two ends have none."""
    return [
        {
            stake: [
                (heads, capital + stake, int(capital + stake == goal), False),
                (1 - heads, capital - stake, 0, False),
            ]
            for stake in range(1, min(capital, goal - capital) + 1)
        }
        for capital in range(goal + 1)
    ]


def at_random(states, actions, width, seed=0):
    """Gives a table with no endings, and its next states, chances and rewards."""
    rng, shape = np.random.default_rng(seed), (states, actions, width)
    to, chance, reward = rng.integers(states, size=shape), rng.dirichlet(np.ones(width), shape[:2]), rng.random(shape)
    return np.stack([chance, to, reward, 0 * to], axis=-1).tolist(), to, chance, reward


def swept(to, chance, reward, gamma, sweeps):
    values = np.zeros(len(to))
    for _ in range(sweeps):
        values = (chance * (reward + gamma * values[to])).sum(axis=2).max(axis=1)
    return values


@pytest.mark.parametrize(
    "first",
    [
        {0: [(0.5, 0, -1, False), (0.5, 1, -1, True)]},
        [[[np.float32(0.5), np.int64(0), np.int8(-1), np.False_], [0.5, 1.0, -1.0, 1]]],
        {np.int64(0): ((0.25, 0, -1, 0), (Fraction(1, 2), 1, -1, True), (0.25, 0, -1, False), (0, 1, 99, True))},
        np.array([[(0.5, 0, -1, 0), (0.5, 1, -1, 1)]]),
        [[(np.float32(1 / 6), to, -1, False) for to in (0, 1) * 3]],
    ],
)
@pytest.mark.parametrize("last", [{}, [], None, [[]], [[(1, 1, 0, True)]]])
def test_every_spelling_is_the_same_toss(first, last):
    world = gridtui.from_table([first, last])
    if len(first[0]) == 6 and last and last[0]:  # nothing says that arriving ends it, so the ending is a step later
        assert world.maps[0].live.all()
    assert gridtui.solve(world).values.tolist() == [-2, 0]
    assert len(outcomes(world.maps[0], 0, 0)) == 2


def test_states_may_have_few_actions_or_none():
    world = gridtui.from_table(gambler(), starts=[50])
    solution = gridtui.solve(world)
    assert solution.values[[0, 25, 50, 75, 100]] == pytest.approx([0, 0.16, 0.4, 0.64, 0], abs=1e-12)
    assert np.flatnonzero(solution.policy[50]).tolist() == [50]
    assert np.flatnonzero(~np.isnan(solution.q[3])).tolist() == [1, 2, 3]
    run = gridtui.train(world, episodes=300, seed=1, epsilon=0.5).first_run
    assert run.setup.state.visits.any() and not run.setup.state.visits[np.isnan(solution.q)].any()


def test_a_state_is_terminal_only_if_no_step_is_ever_taken_from_it():
    table = [
        [[(1, 1, 1, True)], [(1, 2, 2, True)], [(1, 2, -9, False)], [(1, 0, 0, True)]],
        [[(1, 0, 50, False)]],  # only endings lead here
        [[(1, 1, 5, True)]],  # an ending leads here, and so does a step
    ]
    solution = gridtui.solve(gridtui.from_table(table))
    assert solution.values.tolist() == [2, 0, 5]
    assert solution.q[0].tolist() == [1, 2, -4, 0]
    assert gridtui.solve(gridtui.from_table(table, starts=[1])).start_value == 52


def test_an_ending_is_neither_a_win_nor_a_fall():
    snapshot = gridtui.train(gridtui.from_table(PAYS), episodes=5).first_run.snapshot()
    assert (snapshot.wins, snapshot.falls, gridtui.solve(gridtui.from_table(PAYS)).stats.wins) == (0, 0, 0)


@pytest.mark.parametrize(
    ("starts", "value"),
    [
        (1, 10),
        ([0, 2], 50.5),
        (range(3), 37),
        ({0, 1}, 5.5),
        (np.array([0, 0, 0, 1]), 3.25),
        ({0: 0.7, 1: 0.2, 2: 0.1, 3: 0}, 12.7),
        (np.array([0.7, 0.2, 0.1, 0]), 12.7),
    ],
)
def test_starts(starts, value):
    assert gridtui.solve(gridtui.from_table(PAYS, starts=starts)).start_value == pytest.approx(value, rel=1e-14)


def test_unequal_starts_are_sampled_and_every_figure_weighs_them():
    world = gridtui.from_table(PAYS, starts={0: 0.7, 1: 0.2, 2: 0.1})
    result = gridtui.train(world, steps=20_000, alpha=1, seed=1)
    assert result.first_run.setup.state.visits[:3, 0] / 20_000 == pytest.approx([0.7, 0.2, 0.1], abs=0.01)
    figures = result.optimal_return, result.best_possible, result.greedy_return[0], result.curve("value").mean[-1]
    assert figures == pytest.approx([12.7] * 4, rel=1e-14)
    firsts, rng = np.zeros((1, 20_000), np.uint64), np.zeros(1, np.uint64)
    seed_rng(firsts, 1, np.arange(20_000))
    rng[0] = firsts[0, 5]
    together = draw_start(world.maps[0], firsts)
    assert np.bincount(together) / 20_000 == pytest.approx([0.7, 0.2, 0.1], abs=0.01)
    with np.errstate(over="ignore"):
        assert draw_start(world.maps[0], rng) == together[5]


def test_a_saved_run_keeps_starts_missing_actions_and_pictures():
    world = gridtui.from_table(gambler(6), starts={2: 0.25, 3: 0.75}, pictures=list("0123456"))
    gridtui.save_run(gridtui.train(world, episodes=30, seed=1).first_run, "a.run")
    resumed = gridtui.resume(gridtui.load_run("a.run"), episodes=20).first_run
    assert np.array_equal(resumed.setup.block, gridtui.train(world, episodes=50, seed=1).first_run.setup.block)
    assert resumed.world.pictures == tuple("0123456")
    assert all(map(np.array_equal, resumed.mdp[:-9], world.maps[0][:-9], strict=True))
    assert gridtui.load_run("a.run", world).episodes == 30
    with pytest.raises(gridtui.InputError, match="another version"):
        gridtui.load_run("a.run", gridtui.from_table(gambler(6), starts=[2, 3]))


def test_a_stored_run_goes_on_as_it_did():
    result = gridtui.resume(ROOT / "tests/stored/tables-3/chain.run", episodes=20)
    assert (result.q.sum(), result.first_run.steps) == (43.55697160836829, 247)


def test_a_dense_table_with_very_many_rewards():
    table, *arrays = at_random(100, 4, 170)
    world = gridtui.from_table(table, gamma=0.5, max_steps=20)
    assert len(world.maps[0].reward_values) > 2**16
    assert gridtui.solve(world).values == pytest.approx(swept(*arrays, 0.5, 60), rel=1e-12)
    mdp, rng = world.maps[0], np.ones(1, np.uint64)
    with np.errstate(over="ignore"):
        moves = [sample_step(mdp, 7, 2, rng)[0] for _ in range(3000)]
    chances = mdp.chance[mdp.slip_class[7], 2]
    assert chances[moves].all()
    assert np.bincount(moves, minlength=len(chances)).cumsum() / 3000 == pytest.approx(chances.cumsum(), abs=0.03)


def test_a_big_table_whose_states_lead_all_over_is_solved_without_factoring(monkeypatch):
    table, *arrays = at_random(4100, 2, 3)
    world = gridtui.from_table(table, gamma=0.99)
    assert as_graph(world.maps[0]).is_big
    monkeypatch.delattr("scipy.sparse.linalg.splu")
    assert gridtui.solve(world).values == pytest.approx(swept(*arrays, 0.99, 2600), rel=1e-9)


def test_a_long_walk_is_factored_after_all():
    table = [{}, *([[(0.5, at - 1, -1, False), (0.5, at + 1, -1, False)]] for at in range(1, 4200)), {}]
    assert gridtui.solve(gridtui.from_table(table, starts=2100)).start_value == pytest.approx(-(2100**2), rel=1e-9)


@pytest.mark.parametrize("lap", [0, -1])
def test_a_loop_that_costs_nothing_does_not_keep_a_first_guess_that_was_too_high(lap):
    """The prize is 10,000, but it leads into a maze that costs 20,000, which is more than the sweeps first guess."""
    there = {0: [(1, 1, lap, False)], 1: [(1, 2, 10_000, False)]}
    back = {0: [(1, 0, -lap, False)], 1: [(1, 1, 7, True)]}
    maze = [{0: [(1, 3, -1, False)]}, {0: [(0.9999, 2, -1, False), (0.0001, 3, -1, True)]}]
    others = [{0: [(1, 0, -1, True)]}] * 4100
    assert gridtui.solve(gridtui.from_table([there, back, *maze, *others], starts=1)).start_value == 7


def one(*outcomes):
    return [[[(1, 1, 0, False)]], [[(1, 0, 0, True)], list(outcomes)]]


@pytest.mark.parametrize(
    ("table", "given", "message"),
    [
        (one((0.33, 0, 0, False), (0.66, 1, 0, False)), {}, r"chances in P\[1\]\[1\] add up to 0.99,"),
        (one((0, 0, 0, False)), {}, r"P\[1\]\[1\] add up to 0,"),
        (one((0.5, 0, 0, False), (0.5, 7, 0, False)), {}, r"P\[1\]\[1\]\[1\] leads to state 7, which is missing"),
        (one((1, -1, 0, False)), {}, "leads to state -1"),
        (one((1, 0.5, 0, False)), {}, "next state 0.5"),
        (one((1, None, 0, True)), {}, "next state None"),
        (one((1, np.nan, 0, True)), {}, "next state nan"),
        (one((-1, 0, 0, False), (2, 0, 0, False)), {}, r"P\[1\]\[1\]\[0\] has the chance -1"),
        (one((np.nan, 0, 0, False)), {}, "chance nan"),
        (one((1, 0, np.inf, False)), {}, "reward inf"),
        (one((1, 0, "1", False)), {}, "reward '1'"),
        (one((1, 0, 0, "False")), {}, "'False' for terminated"),
        (one((1, 0, True, -1)), {}, "-1 for terminated"),
        (one((1, 0, 0)), {}, r"P\[1\]\[1\]\[0\] is \(1, 0, 0\), but an outcome is"),
        (one(1, 0, 0, False), {}, r"P\[1\]\[1\] must be a list of outcomes"),
        ({0: {}, 2: {}}, {}, "P has no state 1"),
        ({"a": {}}, {}, "P has the state 'a'"),
        ({0: {"up": []}}, {}, r"P\[0\] has the action 'up'"),
        ([3], {}, r"P\[0\] must be a dict or a list"),
        ("cliff", {}, "P must be a dict or a list"),
        ({}, {}, "P has no outcomes"),
        (np.ones((2, 2, 2)) / 2, {}, "must be a list of outcomes"),
        (PAYS, {"starts": [4]}, "starts has 4"),
        (PAYS, {"starts": "0"}, "starts has '0'"),
        (PAYS, {"starts": None}, "starts has None"),
        (PAYS, {"starts": []}, "starts is empty"),
        (PAYS, {"starts": [3]}, "start in state 3, which has no actions"),
        (PAYS, {"starts": {0: 0.5, 1: 0.4}}, "in starts add up to 0.9"),
        (PAYS, {"starts": {0: 2, 1: -1}}, r"starts\[0\] is 2"),
        (PAYS, {"actions": ["a", "b"]}, "each of the table's 1 action"),
        (PAYS, {"pictures": ["a"]}, "a picture for every state"),
        (PAYS, {"gamma": 2}, "gamma must be"),
        ([{10**9: [(1, 0, 0, True)]}], {}, "past the limit of 256"),
        ([[[(1 / 3000, to, 0, False) for to in range(3000)]]] * 3000, {}, "past the limit of 4,000,000"),
    ],
)
def test_a_fault_is_named(table, given, message):
    with pytest.raises(gridtui.InputError, match=message):
        gridtui.from_table(table, **given)


def test_a_policy_is_an_array_by_state():
    world = gridtui.from_table(gambler(4, 0.5), starts=[1])
    assert gridtui.solve(world, [0, 1, 2, 1, 0]).start_value == 0.25
    assert gridtui.train(world, "td", policy=[0, 1, 1, 1, 0], episodes=300, alpha=0.05, seed=1).mean_error[-1] < 0.15
    for policy, message in ([1, 2, 1, 1, 1], "action 2 in state 1"), ([1], "each of the 5 states.$"), (">>", "a map"):
        with pytest.raises(gridtui.InputError, match=message):
            gridtui.solve(world, policy)


def test_names_and_pictures_stay_text():
    wild = "\x1b]0;title\x07\x1b[2J\x1b[31m[b]a\x1b[0m\x08\r\n\x9b"
    world = gridtui.from_table(PAYS, name="=a\x1b[2J", actions=["[b]\x07go"], pictures=[wild] * 4)
    assert world.pictures[0] == "\x1b[31m[b]a\x1b[0m"
    gridtui.save_run(gridtui.train(world, episodes=5).first_run, "a.run")
    printed = command("train --load a.run --episodes 5 --csv a.csv").out
    assert "[b]go" in printed and "\x1b" not in printed and "\x07" not in printed
