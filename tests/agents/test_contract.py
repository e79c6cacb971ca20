"""What every agent must do, on a level with every feature."""

import numpy as np
import pytest

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.draw.look import Look
from gridtui.draw.story import tell_update
from gridtui.runtime.reference import episode
from gridtui.text import number
from gridtui.world.sampling import seed_rng

from helpers import EVERYTHING, level_of, run_of, table

pytestmark = pytest.mark.parametrize("agent", ALGORITHMS)


def trained(agent, **how):
    return gridtui.train(level_of(EVERYTHING), agent, **{"seed": 1} | how)


@pytest.fixture(autouse=True)
def always_compile(monkeypatch):
    monkeypatch.setattr("gridtui.compiling.PATIENCE", -1)


def test_it_learns_with_its_defaults(agent):
    first, result = trained(agent, runs=8, episodes=1), trained(agent, runs=8, episodes=3000)
    if ALGORITHMS[agent].predicts:
        assert result.mean_error[-1] < (1e-6 if ALGORITHMS[agent].plans else first.mean_error[0] / 2)
    elif ALGORITHMS[agent].plans:
        assert result.q == pytest.approx(gridtui.solve(result.level, phase=1).q, abs=1e-6, nan_ok=True)
    else:
        assert result.final_return > first.final_return + 20
        assert np.nanmean(result.greedy_return) > result.best_possible - 15


def test_one_seed_gives_one_table_compiled_or_not_stepped_or_in_bulk(agent, monkeypatch):
    episodes = 3 if ALGORITHMS[agent].plans else 25
    bulk = trained(agent, runs=700, episodes=episodes).first_run
    monkeypatch.setattr(Kernel, "__call__", Kernel.uncompiled)
    stepped = run_of(EVERYTHING, agent)
    while stepped.episodes < episodes:
        stepped.advance(1)
        update, setup = stepped.recent.update, stepped.setup
        lines = tell_update(setup.world, setup.algorithm, setup.options, stepped.recent.trail[-1], update, Look())
        told = "".join(text for line in lines for text, _ in line)
        assert update.state < 0 or f" {number(update.after)} " in told
        assert update.state < 0 or update.after == pytest.approx(
            update.before + update.alpha * (update.target - update.before)
        )
    assert (stepped.setup.block == bulk.setup.block).all()
    assert not stepped.setup.state.visits[~setup.world.maps[0].legal & ~setup.world.maps[1].legal].any()


def test_jobs_do_not_change_the_result(agent):
    one, three = (trained(agent, runs=30, episodes=80, jobs=jobs) for jobs in (1, 3))
    assert (one.mean_return == three.mean_return).all() and (one.curve().ci95 == three.curve().ci95).all()
    np.testing.assert_array_equal(one.greedy_return, three.greedy_return)


def test_resuming_equals_never_having_stopped(agent, request):
    unit = "episodes" if ALGORITHMS[agent].plans else "steps"  # a sweep is both
    if unit == "steps":
        request.getfixturevalue("patient")
    gridtui.save_run(trained(agent, **{unit: 133}).first_run, "half.run")  # in mid-episode, before the map changes
    resumed, whole = gridtui.resume(gridtui.load_run("half.run"), **{unit: 400}), trained(agent, **{unit: 533})
    assert (table(resumed.first_run) == table(whole.first_run)).all()
    unsaved = 133 * (agent == "policy-evaluation")  # past errors are not stored, so its curves start where it resumed
    assert (resumed.mean_return == whole.mean_return[unsaved:]).all()


def test_the_fast_loop_equals_the_reference_loop(agent):
    if ALGORITHMS[agent].plans:
        pytest.skip("a planner takes no steps")
    text = EVERYTHING.replace("[150]", "[1000000]")
    fast, plain = gridtui.train(level_of(text), agent, episodes=20, seed=1), run_of(text, agent)
    context, env_rng = plain.setup.context(plain.mdp), np.zeros(1, np.uint64)
    with np.errstate(over="ignore"):
        seed_rng(env_rng, 1, 1)
        returns = [
            sum(step.reward for step in episode(plain.algorithm, context, plain.mdp, 30, env_rng)) for _ in range(20)
        ]
    assert returns == fast.mean_return.tolist()
    assert (table(plain) == table(fast.first_run)).all()
