"""The published results of learning, within the noise of the runs made here."""

import numpy as np
import pytest

import gridtui
from gridtui.world.bundled import bundled

from helpers import DOWN, LEFT, RIGHT, UP


def compared(level, agents, **how):
    return gridtui.compare(gridtui.load(level), agents.split(), seed=1, **how)


@pytest.mark.parametrize(
    ("level", "alpha", "means", "spreads"),
    [
        ("cliff", 0.1, (-40.2, -19.7, -19.1), (6.0, 2.3, 2.2)),
        ("cliff-deadly", 0.1, (-31.7, -19.4, -18.6), (3.7, 2.0, 1.8)),
        ("cliff-sutton", 0.5, (-50.2, -26.8, -20.9), (7.2, 6.8, 2.0)),
    ],
)
def test_the_cliffs_learning_table(level, alpha, means, spreads):
    results = compared(level, "q-learning sarsa expected-sarsa", runs=2000, alpha=alpha)
    for result, mean, spread in zip(results, means, spreads, strict=True):
        assert result.final_return == pytest.approx(mean, abs=0.05 + 4 * spread * np.sqrt(2 / 2000))
        assert result.final_returns.std() == pytest.approx(spread, rel=0.2)


def test_q_learning_hugs_the_edge_and_sarsa_usually_keeps_a_row_away():
    q_learning, sarsa = compared("cliff", "q-learning sarsa", runs=1000)
    assert (q_learning.greedy_return == -11).all()
    assert 0.85 < (sarsa.greedy_return == -13).mean() < 0.95
    assert 0.03 < np.isnan(sarsa.greedy_return).mean() < 0.08


def test_tiny_snakes_reaches_its_six_values():
    (result,) = compared("snakes-tiny", "q-learning", until_stable=True)
    places = (0, 0, RIGHT), (0, 0, DOWN), (0, 1, DOWN), (0, 1, LEFT), (1, 0, RIGHT), (1, 0, UP)
    assert [result.q[place] for place in places] == pytest.approx([7, -2, 10, 4.6, 10, 4.6])
    assert result.stable.all()
    assert result.episodes < 150


def test_planning_cuts_the_episodes_that_the_dyna_maze_takes():
    results = compared("dyna-maze", "dyna-q", runs=300, episodes=50, planning=[0, 5, 50])
    needed = [int(np.argmax(result.mean_steps < 30)) + 1 for result in results]
    assert needed == pytest.approx([25, 5, 3], rel=0.25)
    assert results[0].mean_steps[0] == pytest.approx(869, rel=0.15)


def test_dyna_q_plus_finds_the_shortcut_and_dyna_q_seldom_does():
    def late_goals_a_step(result):
        reward = result.curve("reward")
        return (reward.mean[-1] - np.interp(5000, reward.x, reward.mean)) / 1000

    plain, plus = map(
        late_goals_a_step, compared("shortcut-maze", "dyna-q dyna-q-plus", runs=50, steps=6000, planning=50)
    )
    assert plain < 1 / 16 < plus  # the long way is 16 steps


def test_q_learning_overestimates_noisy_rewards_and_double_q_does_not():
    single, double = compared("noisy-rewards", "q-learning double-q", runs=300, steps=10_000)
    assert double.curve("value").mean[-1] < 0.362656 < single.curve("value").mean[-1] - 1


ORIGINALS = "greedy-trap rope-bridge key-and-door coin-run two-doors conveyors portals patience thin-ice labyrinth"


@pytest.mark.parametrize("name", ORIGINALS.split())
def test_q_learning_learns_each_original_level_with_its_suggested_settings(name):
    (result,) = compared(name, "q-learning", runs=21)
    learned, best = np.nan_to_num(result.greedy_return, nan=-np.inf), result.best_possible
    assert np.median(learned) >= best - 0.05 * abs(best)


@pytest.mark.parametrize("name", bundled())
def test_each_level_says_what_to_watch_for(name):
    assert 30 < len(gridtui.load(name).about) < 118


@pytest.mark.parametrize("agent", ["dyna-q", "prioritized-sweeping"])
def test_planning_copes_with_slippery_ice(agent):
    plain, planning = compared("frozen-lake", f"q-learning {agent}", episodes=3000, runs=20)
    assert planning.greedy_within_limit.mean() > 0.9 * plain.greedy_within_limit.mean() > 0.6
