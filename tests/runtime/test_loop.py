"""Mistakes that a loop can make round a right rule, and going back in time."""

from itertools import pairwise

import numpy as np
import pytest

from gridtui.runtime.history import History
from gridtui.runtime.timeline import Moment, Timeline
from gridtui.session.human import HumanPlayer
from gridtui.world.mdp import FELL

from helpers import DOWN, LEFT, RIGHT, UP, run_of, table, world_of


def steps_of(run, count):
    for _ in range(count):
        run.advance(1)
        yield run.recent.trail[-1]


def test_sarsa_takes_the_action_that_it_learned_from():
    for step, following in pairwise(steps_of(run_of("cliff", "sarsa", epsilon=1), 300)):
        assert step.terminated or step.next_action == following.action


def test_q_learning_chooses_after_it_has_updated():
    for seed in range(20):
        assert len({step.action for step in steps_of(run_of("S#G", epsilon=0, seed=seed), 4)}) == 4


@pytest.mark.parametrize(
    "agent", ["q-learning", "sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda", "monte-carlo"]
)
def test_a_cut_off_is_not_an_ending(agent):
    run = run_of("S.G", agent, gamma=0.9, alpha=1, epsilon=0, max_steps=1, initial_q=-1)
    table(run)[0, RIGHT] = 0
    (step,) = steps_of(run, 1)
    assert (table(run)[0, RIGHT], step.terminated, step.truncated) == (-1.9, False, True)


@pytest.mark.parametrize(
    "agent", ["q-learning", "sarsa", "expected-sarsa", "n-step-sarsa", "sarsa-lambda", "monte-carlo"]
)
def test_nothing_follows_an_ending(agent):
    run = run_of("SG", agent, alpha=1, epsilon=0, max_steps=1, initial_q=5)
    table(run)[0, RIGHT] = 6
    (step,) = steps_of(run, 1)
    assert (table(run)[0, RIGHT], step.terminated, step.truncated) == (-1, True, False)


def test_alpha_and_epsilon_decay_by_the_episode():
    run = run_of("S.G", alpha=0.8, epsilon=0.4, alpha_decay=0.5, epsilon_decay=0.25)
    run.advance(episodes=2)
    assert (run.current_options["alpha"], run.current_options["epsilon"]) == (0.2, 0.025)


def test_a_map_changes_on_its_step():
    run = run_of("changes_at = [5]|---|S#G|---|S.G")
    assert [run.snapshot().phase for _ in steps_of(run, 6)] == [0, 0, 0, 0, 1, 1]


def test_it_can_stop_at_an_event_or_a_cell():
    run = run_of("cliff")
    assert run.advance(events=1 << FELL)
    assert (run.recent.trail[-1].event, run.snapshot().falls) == (FELL, 1)
    assert run.advance(cell=5)
    assert run.snapshot().state == 5


def test_an_edited_level_keeps_what_was_learned():
    run = run_of("S..G|....")
    run.advance(200)
    before = table(run).reshape(2, 4, 4).copy()
    run.change(world_of("S#.G$|.....|....."))
    assert (table(run).reshape(2, 3, 5, 4)[:, :2, :4] == before).all()


@pytest.mark.parametrize("agent", ["q-learning", "sarsa"])
def test_the_agent_learns_from_moves_by_hand(agent):
    hand = HumanPlayer(Timeline(run := run_of("snakes-tiny", agent)))
    assert not hand.move(UP)  # illegal
    assert all(map(hand.move, [DOWN, RIGHT]))
    assert (table(run)[0, DOWN], table(run)[2, RIGHT], hand.returns) == (-10, 10, [0])


def test_sarsa_learns_from_the_next_move_that_the_player_really_makes():
    hand = HumanPlayer(Timeline(run := run_of("S..G", "sarsa", alpha=1)))
    table(run)[1] = [5, 6, 7, -20]
    hand.move(RIGHT)
    hand.move(LEFT)
    assert table(run)[0, RIGHT] == -21


@pytest.mark.parametrize("agent", ["sarsa", "prioritized-sweeping"])
def test_stepping_back_is_exact_and_going_on_repeats(agent):
    timeline = Timeline(run := run_of("cliff-slippery", agent, planning=1))
    timeline.advance(995)
    states = []
    for step in range(12):
        if step == 8:
            timeline.change(lambda run: run.change(alpha=0.9))
        states.append(run.setup.block.copy())
        timeline.advance(1)
    last = run.setup.block.copy()
    for state in reversed(states):
        timeline.go_to(Moment(timeline.run.steps - 1))
        assert (run.setup.block == state).all()
    timeline.advance(12)
    assert (run.setup.block == last).all()


def test_a_thousand_steps_can_be_undone_after_full_speed():
    timeline, straight = Timeline(run_of("cliff")), run_of("cliff")
    timeline.run.compile()
    for stride in [3000] * 200 + [1]:
        timeline.advance(stride)
    for _ in range(1001):
        timeline.go_to(Moment(timeline.run.steps - 1))
    straight.advance(599_000)
    assert (timeline.run.setup.block == straight.setup.block).all()
    assert timeline.run.recent.history.episodes == straight.episodes


def test_history_keeps_early_episodes_exactly_and_stays_small():
    returns, history = np.arange(1e6), History()
    for part in np.array_split(returns, 37):
        history = history.extended(np.stack([part, part]))
    episodes, means, _ = history.curves()
    assert (means[:4096] == returns[:4096]).all()
    assert means[1:] == pytest.approx((episodes[1:] + episodes[:-1] - 1) / 2)
    assert len(means) < 6000


def test_a_decaying_rate_ends_at_zero():
    run = run_of("SG", alpha=0.5, epsilon=0.5, alpha_decay=0.75, epsilon_decay=0.75)
    run.advance(episodes=1500)
    assert run.counters["alpha"] == run.counters["epsilon"] == pytest.approx(0.5 * 0.75**1500, rel=1e-9, abs=0)
    run.advance(episodes=1500)
    assert run.counters["alpha"] == run.counters["epsilon"] == 0
