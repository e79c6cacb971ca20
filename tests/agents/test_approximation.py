"""Tile coding, policy gradients and R-max, against sums by hand, their reductions and the book's short corridor."""

import math
from pathlib import Path

import numpy as np
import pytest

import gridtui
from gridtui.draw.look import Look
from gridtui.draw.story import tell_update
from gridtui.world.generate import generate

from helpers import DOWN, LAKE, LEFT, RIGHT, UP, command, run_of, step_of, table

LINE = "moves = 2|---|S..G"
ON, BACK = 0, 1
"""The actions of a level with two moves."""


def told(run, step, update):
    lines = tell_update(run.world, run.algorithm, run.setup.options, step, update, Look())
    return " ".join("".join(text for text, _ in line) for line in lines)


def logistic(difference):
    return 1 / (1 + math.exp(-difference))


def test_one_update_moves_each_neighbour_by_the_share_of_tiles_that_it_has_in_common():
    run = run_of("S....|.....|.....|.....|....G", "linear-sarsa", alpha=0.5)
    lesson = run.teach(step_of(12, RIGHT, -16, 13, DOWN))
    moved = table(run).reshape(5, 5, 4)
    assert moved[1:4, 1:4, RIGHT].tolist() == [[-2, -4, -2], [-4, -8, -4], [-2, -4, -2]]
    assert np.count_nonzero(moved) == 9
    assert "Each of its 4 weights moved by -2, which also moved 8 cells nearby." in told(run, *lesson)
    states, shares = run.snapshot().glow
    assert (table(run)[states, RIGHT] == -8 * shares).all()


def test_linear_sarsa_with_a_weight_for_each_state_is_sarsa():
    linear, plain = gridtui.compare("cliff", ["linear-sarsa", "sarsa"], tile=1, tilings=1, episodes=30, seed=2)
    assert np.array_equal(linear.q, plain.q, equal_nan=True) and (linear.mean_return == plain.mean_return).all()


def test_a_world_with_no_map_has_no_tiles():
    assert gridtui.train(f"gym:{LAKE}", "linear-sarsa", episodes=1).params["tile"] == 1
    assert "has no map to lay tiles on" in command(f"train gym:{LAKE} --agent reinforce --tile 2").err


def test_the_table_is_what_the_weights_add_up_to_after_the_map_is_edited():
    run = run_of("S...|....|...G", "linear-sarsa", tile=2, tilings=1)
    run.advance(50)
    run.change(run_of("S....|.#...|....G", "sarsa").world)
    run.advance(1)
    assert table(run)[0].any() and (table(run)[[1, 5]] == table(run)[0]).all()


def test_actor_critic():
    run = run_of("S..G", "actor-critic", policy_alpha=0.5, value_alpha=0.25, gamma=0.5, initial_q=4)
    lesson = run.teach(step_of(0, RIGHT, 6, 1))  # the TD error is 6 + 0.5 × 4 - 4
    assert run.setup.values[:2].tolist() == [5, 4]
    assert run.setup.state.memory.theta[0, 0].tolist() == [-0.5, 1.5, -0.5, -0.5]
    assert table(run)[0, RIGHT] == pytest.approx(math.exp(2) / (math.exp(2) + 3))
    assert "h += 0.5 × δ × (1 - π for →, -π for others), so π: 25% to 71.1%" in told(run, *lesson)


EPISODE = step_of(0, BACK, -1, 0), step_of(0, ON, -1, 1), step_of(1, ON, 4, 3, terminated=True)
"""Its returns are 2, 3 and 4."""


def reinforced(**options):
    run = run_of(LINE, "reinforce", **{"policy_alpha": 0.1, "clip": 0} | options)
    lessons = [run.teach(step._replace(time=time)) for time, step in enumerate(EPISODE)]
    assert "No update until the episode is over" in told(run, *lessons[1])
    return run, told(run, *lessons[-1])


def test_reinforce_goes_through_an_episode_from_its_first_step():
    run, words = reinforced(baseline=False)
    lead = -0.1 * 2  # of going on over going back: each of the two preferences moves by half of alpha G
    lead += 2 * 0.1 * 3 * (1 - logistic(lead))
    assert table(run)[:3, ON] == pytest.approx([logistic(lead), logistic(0.4), 0.5])
    assert "Update 1 of 3: G = the rewards from [0,0] on = 2" in words and "0.1 × G × (1 - π for ←," in words


def test_reinforce_with_a_baseline():
    run, _ = reinforced(value_alpha=0.5, initial_q=4)
    lead = 0.1 * 2  # G - V is 2 - 4, then 3 - 3, then 4 - 4
    assert run.setup.values[:2].tolist() == [3, 4]
    assert table(run)[:2, ON] == pytest.approx([logistic(lead), 0.5])


def test_a_clipped_update_says_so():
    run, words = reinforced(baseline=False, clip=0.05)
    assert table(run)[1, ON] == pytest.approx(logistic(0.05))
    assert "0.05 (clipped) × (1 - π" in words


@pytest.mark.parametrize(("right", "value"), [(0.5, -12), (0.95, -44.21), (0.5858, -11.6569)])
def test_what_a_chance_of_going_right_is_worth_in_the_short_corridor(right, value):
    policy = [[right, 1 - right]] * 4
    assert gridtui.solve("short-corridor", policy).start_value == pytest.approx(value, rel=1e-4)


def test_reinforce_finds_the_best_chance_in_the_short_corridor_and_a_baseline_finds_it_sooner():
    plain = gridtui.train("short-corridor", "reinforce", baseline=False, policy_alpha=2**-13, runs=100, seed=1)
    helped, greedy = gridtui.compare("short-corridor", ["reinforce", "linear-sarsa"], runs=100, seed=1)
    assert plain.params["clip"] == helped.params["clip"] == 0
    assert -13 < plain.final_return < helped.final_return == pytest.approx(-11.6569, abs=0.4)
    assert helped.mean_return[50:150].mean() > plain.mean_return[50:150].mean() + 10
    assert helped.q[0, :3, ON] == pytest.approx([0.5858] * 3, abs=0.1) and greedy.final_return < -25
    assert gridtui.solve("short-corridor").start_value == -3


def test_r_max_is_hopeful_until_an_action_is_known_and_then_plans_back():
    run = run_of("gamma = 0.5|step_reward = 0|tiles.G.reward = 8|" + LINE, "r-max", known=2)
    assert "Tried 1 time of the 2" in told(run, *run.teach(step_of(0, ON, 0, 1))) and (table(run) == 8).all()
    run.teach(step_of(0, ON, 0, 1))
    assert table(run)[0].tolist() == [4, 8]
    for step in step_of(1, BACK, 0, 0), step_of(1, ON, 1, 3, terminated=True), step_of(1, ON, 3, 3, terminated=True):
        run.teach(step)
    run.teach(step_of(1, BACK, 0, 0))
    assert table(run)[:2].tolist() == [[2, 8], [2, 4]]


def test_r_max_plans_again_when_gamma_changes():
    run = run_of("gamma = 0.5|step_reward = 0|tiles.G.reward = 8|---|S..G", "r-max")
    run.advance(episodes=20)
    run.change(gamma=0.25)
    run.advance(1)
    assert table(run)[0, [UP, RIGHT, LEFT]] == pytest.approx([0.125, 0.5, 0.125])


def test_on_the_pier_only_directed_exploration_finds_the_prize():
    dithering, directed = gridtui.compare("pier", ["q-learning", "r-max"], runs=50, seed=1)
    assert not dithering.mean_return.any()
    assert directed.mean_return.sum() == pytest.approx(200 - 24)  # it steps off each side of each plank once


@pytest.mark.parametrize("agent", ["linear-sarsa", "reinforce", "actor-critic", "r-max"])
def test_the_defaults_learn_a_small_maze_in_every_run(agent):
    result = gridtui.train(gridtui.parse(generate("maze", (7, 7), seed=2)), agent, runs=50, seed=1)
    assert result.final_steps.max() < 1.5 * -result.optimal_return


def test_reinforce_with_no_baseline_has_no_values_to_measure():
    line = "train short-corridor --agent reinforce --no-baseline"
    assert "learns no values" in command(f"{line} --measure error").err
    assert "REINFORCE has policy_alpha and value_alpha" in command(f"{line} --alpha 0.1").err
    assert command(f"{line} --steps 9 --csv a.csv --json").status == 0 and Path("a.csv").read_text().endswith(",\n")


@pytest.mark.parametrize(("agent", "rate"), [("linear-sarsa", "alpha"), ("actor-critic", "value_alpha")])
def test_values_that_have_diverged_stop_the_training(agent, rate):
    run = run_of("cliff", agent)
    run.setup.state.memory.w[:] = 1e40
    with pytest.raises(gridtui.InputError, match=f"grew without bound. Use a smaller {rate} "):
        gridtui.resume(run, episodes=1)
