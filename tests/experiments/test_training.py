import multiprocessing
import tracemalloc
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest
from scipy import stats

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.agents.run import Run
from gridtui.compiling import Kernel
from gridtui.planning.follow import greedy_returns
from gridtui.world.build import build

from helpers import LEFT, RIGHT, level_of

CLIFF = gridtui.load("cliff")


def test_a_process_pool_gives_what_threads_give():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        pooled = gridtui.train(CLIFF, "sarsa", runs=12, seed=4, executor=pool)
    threaded = gridtui.train(CLIFF, "sarsa", runs=12, seed=4)
    assert (pooled.episode_sums == threaded.episode_sums).all()
    np.testing.assert_array_equal(pooled.q, threaded.q)


def test_the_statistics_are_those_of_the_single_runs():
    result, returns = gridtui.train(CLIFF, runs=5, episodes=120, seed=3), []
    for index in range(5):
        run = Run(CLIFF, ALGORITHMS["q-learning"], {"seed": 3}, index)
        run.advance(episodes=120)
        returns.append(run.recent.history.sums[0])
    finals = np.array(returns)[:, -100:].mean(axis=1)
    assert result.mean_return == pytest.approx(np.mean(returns, axis=0))
    assert result.final_return == pytest.approx(finals.mean())
    assert result.ci95 == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(finals))
    assert result.curve().ci95 == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(returns))


@pytest.mark.parametrize("batch", [1, 700, 4_000_000])
@pytest.mark.parametrize("runs", [1, 3, 7, 41])
def test_each_run_is_made_once_and_in_order_however_the_batches_fall(runs, batch, monkeypatch):
    many = gridtui.train(CLIFF, runs=100, episodes=2, seed=3)
    monkeypatch.setattr("gridtui.experiments.training.BATCH", batch)
    assert (
        gridtui.train(CLIFF, runs=runs, episodes=2, seed=3).final_returns.tolist() == many.final_returns[:runs].tolist()
    )


def test_a_keyword_beats_the_level_which_beats_the_default():
    level = level_of("[agent]|alpha = 0.3|epsilon = 0.4|episodes = 7|---|S.G")
    result = gridtui.train(level, alpha=0.9)
    assert [result.params[name] for name in ("alpha", "epsilon", "gamma")] == [0.9, 0.4, 1]
    assert result.episodes == 7


def test_a_sweep_applies_to_the_agents_that_have_the_option():
    results = gridtui.compare(CLIFF, ["sarsa", "sarsa-lambda"], episodes=1, lambda_=[0.2, 0.8])
    assert [each.label for each in results] == ["SARSA", "SARSA(λ), lambda 0.2", "SARSA(λ), lambda 0.8"]


def test_a_table_that_keeps_changing_is_not_called_stable():
    assert not gridtui.train(CLIFF, "sarsa", until_stable=True, seed=1).stable.any()


def test_nor_is_one_with_actions_that_were_never_tried():
    assert not gridtui.train(level_of("S.T"), epsilon=0, alpha=1, initial_q=-50, until_stable=True, seed=1).stable.any()


def test_the_greedy_return_shares_ties_and_knows_a_loop():
    tables = np.full((2, 3, 4), -9.0)
    tables[0, :, RIGHT] = tables[0, 1, LEFT] = tables[1, :, LEFT] = 0
    returns = greedy_returns(build(level_of("S.G"))[0], tables, 1000, compile=False)
    assert returns == pytest.approx([-4, np.nan], nan_ok=True)


def test_past_its_budget_the_greedy_return_is_a_fair_estimate(monkeypatch):
    mdp, tables = build(level_of("S" + "|".join(["." * 12] * 12)[1:-1] + "G"))[0], np.zeros((1, 144, 4))
    exact = greedy_returns(mdp, tables, 600, compile=True)
    monkeypatch.setattr("gridtui.planning.follow.BUDGET", 0)
    monkeypatch.setattr(Kernel, "__call__", Kernel.uncompiled)
    estimate = greedy_returns(mdp, tables, 600, compile=False)
    assert estimate != exact
    assert estimate == pytest.approx(exact, rel=0.15)


def test_an_interruption_keeps_the_runs_that_finished():
    def interrupt(share):
        if share > 0.001:
            raise KeyboardInterrupt

    with pytest.raises(gridtui.Interrupted) as caught:
        gridtui.train(CLIFF, runs=10**6, seed=1, progress=interrupt)
    (result,) = caught.value.results
    assert 500 < result.runs < 10**5
    assert result.final_return == pytest.approx(-40.2, abs=1)


def test_memory_does_not_grow_with_runs_times_episodes():
    gridtui.train(CLIFF, runs=10)
    tracemalloc.start()
    gridtui.train(CLIFF, runs=10_000, jobs=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000 * 500  # less than a byte for each episode


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({"alpha": float("nan")}, "alpha must be a number from 0 to 1"),
        ({"alhpa": 0.1}, "Did you mean 'alpha'"),
        ({"agent": "sarsaa"}, "Did you mean 'sarsa'"),
        ({"runs": 10**9}, "runs must be"),
        ({"episodes": 2.5}, "whole number"),
        ({"planning": 5}, "It is for: dyna-q"),
        ({"alpha": [0.1, 0.2]}, "use gridtui.compare"),
    ],
)
def test_bad_options_are_explained(how, message):
    with pytest.raises(gridtui.InputError, match=message):
        gridtui.train(CLIFF, **how)
