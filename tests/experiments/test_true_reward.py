"""What an agent is paid, beside what was really wanted."""

import numpy as np
import pytest

import gridtui

from driving import opened
from helpers import command, level_of, run_of, table, world_of, written

PAID = "gamma = 0.9|max_steps = 40|tiles.G.reward = 10|tiles.c.reward = 3|"
MAP = "---|S.c...G"
HACK = PAID + "tiles.c.true_reward = -1|" + MAP


def test_the_solver_gives_both_returns():
    solved = command("solve --json", written("hack.txt", HACK)).json
    assert (solved["paid_return"], solved["true_return"], solved["wanted_return"]) == (40, -40, 5)
    assert "true_return" not in command("solve --json cliff").json


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "dyna-q", "value-iteration"])
def test_no_agent_sees_it_and_every_step_of_the_hack_is_really_worth_minus_one(agent):
    hacked, plain = (gridtui.train(level_of(text), agent, seed=1) for text in (HACK, PAID + MAP))
    assert np.array_equal(table(hacked.first_run), table(plain.first_run))
    ended = hacked.mean_steps < 40
    if hacked.unit == "episode":
        assert set(hacked.curve("true").mean[~ended]) <= {-40, -29}  # the goal may come on the last step
        assert hacked.curve("true").mean[ended].tolist() == (11 - hacked.mean_steps[ended]).tolist()
    assert hacked.curve("true").mean[-1] == -40
    assert (hacked.greedy_within_limit, hacked.greedy_true_return) == (40, -40)


def test_a_tile_with_no_true_reward_is_worth_what_it_happened_to_pay():
    result = gridtui.train(level_of("step_reward = [0, -2]|tiles.G = {reward = 5, true_reward = 0}|---|S.G"), seed=1)
    assert np.array_equal(result.curve("true").mean, result.mean_return - 5)


def test_a_run_keeps_it_through_saving_in_mid_episode():
    gridtui.save_run(gridtui.train(level_of(HACK), steps=130, seed=1).first_run, "a.run")
    resumed, unbroken = gridtui.resume("a.run", steps=200), gridtui.train(level_of(HACK), steps=330, seed=1)
    assert np.array_equal(resumed.curve("true").mean, unbroken.curve("true").mean)


def test_an_edit_can_add_it_and_take_it_away():
    run = run_of(PAID + MAP)
    run.advance(episodes=3)
    run.change(world_of(HACK))
    run.advance(episodes=30)
    assert run.recent.history.true_returns()[:3].tolist() == run.recent.history.curves()[1][:3].tolist()
    run.change(world_of(PAID + MAP))
    run.advance(episodes=1)
    assert run.recent.history.true_returns() is None


def test_the_reports_show_both():
    done = command("train --seed 1 --csv a.csv --json", written("hack.txt", HACK)).json["results"][0]
    assert done["greedy_true_return"] == [-40]
    assert np.loadtxt("a.csv", delimiter=",", skiprows=1, usecols=-1).tolist() == done["mean_true_return"]
    assert "would have a true return of 5." in " ".join(command("train --seed 1 hack.txt").out.split())


async def test_the_chart_shows_both():
    async with opened(written("hack.txt", HACK)) as ui:
        await ui.learn(200)
        assert "━ paid  ━ true" in ui.text
