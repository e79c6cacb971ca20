"""A world that is built by hand, with no map: a chain of five states, with a small prize near and a large one far."""

import numpy as np
import pytest

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.world.tabular import tabular_world

CASH_IN, GO_ON = range(2)


def chain(**changes):
    """Cashing in pays 1 and ends. Going on works four times in five, and from the last state pays 10 and ends."""
    chance, reward = np.zeros((2, 5, 2, 2))
    next_state, terminated = np.zeros((5, 2, 2), int), np.zeros((5, 2, 2), bool)
    chance[:, CASH_IN, 0], reward[:, CASH_IN, 0], terminated[:, CASH_IN, 0] = 1, 1, True
    chance[:, GO_ON], next_state[:, GO_ON] = (0.8, 0.2), [[1, 0], [2, 1], [3, 2], [4, 3], [4, 4]]
    reward[4, GO_ON, 0], terminated[4, GO_ON, 0] = 10, True
    arrays = {"starts": [0], "chance": chance, "next_state": next_state, "reward": reward, "terminated": terminated}
    return tabular_world("Chain", ["cash in", "go on"], gamma=0.9, **arrays | changes)


def test_it_is_solved_exactly():
    # V = 0.8 × 0.9 × V(next) + 0.2 × 0.9 × V, and at the end V = 0.8 × 10 + 0.2 × 0.9 × V.
    values = [8 / 0.82 * (0.72 / 0.82) ** to_go for to_go in (4, 3, 2, 1, 0)]
    assert gridtui.solve(chain()).state_values == pytest.approx(values, rel=1e-12)
    assert gridtui.solve(chain(), gamma=0.5).start_value == 1


@pytest.mark.parametrize("agent", ["q-learning", "dyna-q", "value-iteration"])
def test_it_is_learned(agent):
    options = {} if ALGORITHMS[agent].plans else {"initial_q": 10, "alpha": 0.1}
    assert gridtui.train(chain(), agent, episodes=300, seed=1, **options).greedy_return == pytest.approx(10)


def test_a_saved_run_brings_the_world_with_it():
    gridtui.save_run(gridtui.train(chain(), episodes=30, seed=1).first_run, "a.run")
    resumed, unbroken = (
        gridtui.resume("a.run", episodes=20).first_run,
        gridtui.train(chain(), episodes=50, seed=1).first_run,
    )
    assert resumed.world.actions == ("cash in", "go on")
    assert np.array_equal(resumed.setup.block, unbroken.setup.block)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"starts": [5]}, "from 0 to 4"),
        ({"next_state": np.full((5, 2, 2), -1)}, "from 0 to 4"),
        ({"chance": np.ones((5, 2, 2))}, "add up to 1"),
        ({"reward": np.zeros((5, 2))}, "by state, action and outcome"),
        ({"reward": np.full((5, 2, 2), np.nan)}, "within a billion"),
    ],
)
def test_arrays_that_are_no_world_are_refused(change, message):
    with pytest.raises(gridtui.InputError, match=message):
        chain(**change)
