import copy
import multiprocessing
import pickle
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.planning.evaluation import evaluate_policy
from gridtui.runtime.run import Run
from gridtui.world.build import build
from gridtui.world.generate import generate

from helpers import LEFT, Q_RULE, RIGHT, level_of, written

CLIFF = gridtui.load("cliff")


def test_a_process_pool_gives_what_threads_give():
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        pooled = gridtui.train(CLIFF, "sarsa", runs=12, seed=4, executor=pool)
    threaded = gridtui.train(CLIFF, "sarsa", runs=12, seed=4)
    assert (pooled.mean_return == threaded.mean_return).all() and (pooled.curve().ci95 == threaded.curve().ci95).all()
    np.testing.assert_array_equal(pooled.q, threaded.q)


def test_the_statistics_are_those_of_the_single_runs():
    result, returns = gridtui.train(CLIFF, runs=5, episodes=120, seed=3), []
    for index in range(5):
        run = Run(build(CLIFF), ALGORITHMS["q-learning"], {"seed": 3}, index)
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


def test_a_policy_shares_its_ties_and_a_loop_earns_what_it_does_within_the_limit():
    mdp, (tied, stuck) = build(level_of("S.G")).maps[0], np.zeros((2, 3, 4), np.bool_)
    tied[:, RIGHT] = tied[1, LEFT] = stuck[:, LEFT] = True
    assert evaluate_policy(mdp, tied, 1000) == pytest.approx((-4, 4, 1, 0, -4, True))
    assert evaluate_policy(mdp, stuck, 999_999) == (-999_999, 999_999, 0, 1, -999_999, False)


def test_past_its_budget_the_greedy_return_is_a_fair_estimate_and_says_so(monkeypatch):
    level = level_of("max_steps = 600|---|S" + "|".join(["." * 12] * 12)[1:-1] + "G")
    exact = gridtui.train(level, alpha=0, episodes=1)
    monkeypatch.setattr("gridtui.planning.evaluation.BUDGET", 1)
    estimate = gridtui.train(level, alpha=0, episodes=1)
    assert estimate.greedy_return != exact.greedy_return
    assert estimate.greedy_return == pytest.approx(exact.greedy_return, rel=0.15)
    assert (exact.estimates, estimate.estimates) == ([], ["greedy_return", "greedy_within_limit"])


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
    gridtui.train(CLIFF, runs=400)  # enough to compile all that it needs, which takes memory of its own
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


def test_intervals_keep_their_precision_beside_a_huge_reward():
    small, huge = (
        gridtui.train(
            level_of(f"tiles.G.reward = {reward}|---|S....|.....|....G"), runs=100, episodes=50, seed=1, alpha=0
        )
        for reward in (0, 1e9)
    )
    assert huge.curve().ci95 == pytest.approx(small.curve().ci95, rel=1e-6)
    assert huge.ci95 == pytest.approx(small.ci95, rel=1e-6)


def test_equal_runs_have_no_spread():
    result = gridtui.train(level_of("step_reward = -0.1|---|S..G"), "value-iteration", runs=37, episodes=5)
    assert (result.ci95, result.curve().ci95.max()) == (0, 0)


def test_every_mean_covers_every_run():
    short = gridtui.train(CLIFF, steps=150, runs=200, seed=1)
    assert (np.count_nonzero(short.run_episodes), short.final_return, short.episodes) == (7, None, 0)
    longer, firsts = gridtui.train(CLIFF, steps=3000, runs=20, seed=1), gridtui.train(CLIFF, runs=20, seed=1)
    assert longer.episodes == longer.run_episodes.min() < longer.run_episodes.max()
    assert (longer.mean_return == firsts.mean_return[: longer.episodes]).all()


def test_tiny_rewards_are_learned_and_judged_as_usual_ones_are():
    usual, tiny = (level_of(f"step_reward = {reward}|---|S....|.....|....G") for reward in (-1, -(2.0**-30)))
    for agent in "q-learning", "prioritized-sweeping":
        one, other = (
            gridtui.train(level, agent, until_stable=True, alpha=1, epsilon=1, seed=1) for level in (usual, tiny)
        )
        assert one.episodes == other.episodes < 500
        assert other.greedy_return == other.optimal_return == -6 * 2.0**-30


def test_a_result_never_changes():
    result = gridtui.train(CLIFF, episodes=20, seed=1)
    run = result.first_run
    longer = gridtui.resume(run, episodes=5)
    assert (gridtui.resume(run, episodes=5).episodes, longer.episodes, longer.first_run.episodes) == (30, 25, 25)
    for each, episodes in (result, 20), (longer, 25):
        np.testing.assert_array_equal(each.q, gridtui.train(CLIFF, episodes=episodes, seed=1).q)


@pytest.mark.parametrize("agent", ["sarsa", "prioritized-sweeping", "rule.py"])
@pytest.mark.parametrize("copied", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copy_of_a_result_or_a_run_goes_on_learning(agent, copied):
    written("rule.py", Q_RULE)
    result, whole = (gridtui.train(CLIFF, agent, episodes=episodes, seed=1) for episodes in (5, 10))
    for run in copied(result).first_run, copied(result.first_run):
        np.testing.assert_array_equal(gridtui.resume(run, episodes=5).q, whole.q)


def test_a_lone_run_that_is_interrupted_is_kept_as_far_as_it_got():
    def interrupt(share):
        if share > 0.001:
            raise KeyboardInterrupt

    with pytest.raises(gridtui.Interrupted) as caught:
        gridtui.train(CLIFF, episodes=10**7, seed=1, progress=interrupt)
    (part,) = caught.value.results
    assert 10**4 <= part.episodes < 10**7
    whole = gridtui.train(CLIFF, episodes=part.episodes + 3, seed=1)
    np.testing.assert_array_equal(gridtui.resume(part.first_run, episodes=3).q, whole.q)


def peak_bytes(job):
    job()
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_long_run_takes_little_more_than_its_curves():
    level = level_of("SG")
    assert peak_bytes(lambda: gridtui.compare(level, "sarsa", episodes=10**6, alpha=[0.1, 0.2, 0.3, 0.4])) < 1.5 * 64e6


def test_a_sweep_does_not_keep_a_whole_table_for_each_result(patient):
    level, alphas = gridtui.parse(generate("blank", (100, 100))), np.linspace(0.1, 1, 40)
    assert peak_bytes(lambda: gridtui.compare(level, "sarsa", episodes=1, max_steps=5, alpha=alphas)) < 40 * 640_000 / 3


def test_names_and_paths_stand_for_levels_agents_and_runs():
    assert (
        gridtui.solve("cliff").start_value == gridtui.solve(Path(written("long.txt", "S" + "." * 10 + "G"))).start_value
    )
    own, built_in = (
        gridtui.train("cliff", each, episodes=3, seed=1) for each in (Path(written("r.py", Q_RULE)), "q-learning")
    )
    assert (own.steps, own.agent) == (built_in.steps, "r.py")
    gridtui.save_run(built_in.first_run, Path("a.run"))
    assert gridtui.resume("a.run", episodes=2).episodes == gridtui.load_run("a.run", "cliff").episodes + 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: gridtui.save_run(result, "a.run"), "first_run"),
        (lambda result: gridtui.save_run(result.first_run, None), "file's name"),
        (lambda result: gridtui.save_run(result.first_run, written("mine.txt", "S.G")), "force=True"),
        (lambda result: gridtui.resume(result), "first_run"),
        (lambda result: gridtui.resume(result.first_run, "sarsa"), "learned by q-learning, so sarsa cannot"),
        (lambda result: result.curve("returns"), "Did you mean 'return'"),
        (lambda result: gridtui.load(None), "not None"),
        (lambda result: gridtui.load("cliff", rules=["maze"]), "Unknown rules"),
        (lambda result: gridtui.load_run(None), "not None"),
        (lambda result: gridtui.parse(Path("mine.txt")), "use gridtui.load"),
        (lambda result: gridtui.solve(result), "A level is"),
        (lambda result: gridtui.solve(CLIFF, np.zeros(4)), "The policy needs an action"),
        (lambda result: gridtui.solve(CLIFF, phase=0.0), "no such map"),
        (lambda result: gridtui.train(CLIFF, None), "An agent is"),
        (lambda result: gridtui.train(CLIFF, max), "Nothing in max looks like an update rule"),
        (lambda result: gridtui.train(CLIFF, executor=object()), "get_executor"),
        (lambda result: gridtui.train(CLIFF, progress=True), "progress must be"),
        (lambda result: gridtui.compare(CLIFF, [["sarsa"]]), "An agent is"),
    ],
)
def test_a_wrong_argument_is_an_input_error(call, message):
    with pytest.raises(gridtui.InputError, match=message):
        call(gridtui.train(CLIFF, episodes=1))


def test_compiled_code_does_not_depend_on_the_number_of_maps():
    many = level_of(f"changes_at = {list(range(10, 1000, 10))}" + "|---|S.G|---|.SG" * 50)
    runs = [Run(build(level), ALGORITHMS["sarsa"], {}) for level in (level_of("S.G"), many)]
    runs[0].compile()
    assert runs[1].compile(wait=False)
    runs[1].advance(2000)
    assert runs[1].snapshot().phase == 99
