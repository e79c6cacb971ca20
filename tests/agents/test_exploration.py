"""Softmax, UCB, the floor under epsilon, and overriding a level's slip and step reward."""

import numpy as np
import pytest

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel

from helpers import EVERYTHING, RIGHT, UP, command, level_of, run_of, step_of, table


def shares(run, draws=4000):
    agent = run.setup.context(run.mdp)
    with np.errstate(over="ignore"):
        return np.bincount([run.setup.policy.choose(agent, 0)[0] for _ in range(draws)], minlength=4) / draws


def test_softmax_chooses_in_proportion_to_its_powers_and_does_not_overflow():
    run = run_of("S.G", explore="softmax", temperature=2)
    table(run)[0] = 1e6 + 2 * np.log([1, 2, 3, 4])
    assert run.snapshot().chances(slice(1))[0] == pytest.approx([0.1, 0.2, 0.3, 0.4])
    assert shares(run) == pytest.approx([0.1, 0.2, 0.3, 0.4], abs=0.025)


def test_ucb_tries_everything_and_then_adds_its_bonus():
    run = run_of("S.G", explore="ucb", bonus=1)
    visits, table(run)[0] = run.setup.state.visits, [1, 0, -9, -9]
    visits[0] = 5, 5, 0, 0
    assert shares(run) == pytest.approx([0, 0, 0.5, 0.5], abs=0.03)
    for tries, best in (2, RIGHT), (4, UP):  # ln 100 is 4.6, so the bonuses are 0.22 against 1.52 or 1.07
        visits[0] = 98 - tries, tries, 1, 1
        assert shares(run, 20)[best] == 1 == run.snapshot().chances(slice(1))[0, best]


def test_expected_sarsa_averages_over_the_policy_in_use():
    run = run_of("S.G", "expected-sarsa", explore="softmax", alpha=1)
    table(run)[1] = q = np.log([1, 2, 3, 4])
    assert run.teach(step_of(0, RIGHT, -1, 1))[1].after == pytest.approx(-1 + q @ [0.1, 0.2, 0.3, 0.4])


@pytest.mark.parametrize("explore", ["softmax", "ucb"])
@pytest.mark.parametrize("agent", [name for name, each in ALGORITHMS.items() if "explore" in each.all_options])
def test_every_learner_explores_so_with_legal_moves_only(agent, explore):
    run = run_of(EVERYTHING, agent, explore=explore)
    run.advance(120)
    assert not run.setup.state.visits[~run.mdp.legal].any() and "epsilon" not in run.setup.options


@pytest.mark.parametrize("explore", ["softmax", "ucb"])
def test_compiled_and_uncompiled_agree_and_a_saved_run_goes_on(explore, monkeypatch):
    whole = gridtui.train(level_of(EVERYTHING), "expected-sarsa", explore=explore, runs=400, episodes=20, seed=1)
    monkeypatch.setattr(Kernel, "__call__", Kernel.uncompiled)
    (run := run_of(EVERYTHING, "expected-sarsa", explore=explore)).advance(133)
    gridtui.save_run(run, "a.run")
    (run := gridtui.load_run("a.run")).advance(episodes=20 - run.episodes)
    assert (table(run) == table(whole.first_run)).all()


def test_epsilon_decays_to_its_floor_and_is_never_raised_by_it():
    for epsilon, last in (0.8, 0.15), (0.1, 0.1):
        (run := run_of("S.G", epsilon=epsilon, epsilon_decay=0.5, epsilon_min=0.15)).advance(episodes=5)
        assert run.current_options["epsilon"] == last


def test_an_option_of_another_way_of_exploring_is_refused_or_not_swept():
    assert "counts only with --explore softmax" in command("train cliff --temperature 2").err
    results = gridtui.compare("cliff", ["sarsa"], explore=["epsilon-greedy", "ucb"], epsilon=[0.1, 0.2], episodes=1)
    assert [each.params.get("epsilon") for each in results] == [0.1, 0.2, None]


def test_slip_and_step_reward_override_the_level_and_each_has_its_own_yardstick():
    results = command("train cliff --slip 0,0.1 --step-reward -2 --episodes 1 --json").json["results"]
    slippery = gridtui.solve(gridtui.load("cliff"), slip=0.1, step_reward=-2).start_value
    assert [each["optimal_return"] for each in results] == pytest.approx([-22, slippery]) and slippery < -30
    assert command("solve cliff --step-reward -2 --json").json["start_value"] == -22
    assert command("check cliff --step-reward -2 --json").json["results"][0]["optimal_return"] == -22
