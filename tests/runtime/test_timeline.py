"""Going to any moment of a run gives exactly the run that went straight there."""

import pytest

from gridtui.errors import InputError
from gridtui.runtime import timeline as module
from gridtui.runtime.run import Run
from gridtui.runtime.timeline import Moment, Timeline
from gridtui.usercode.finding import find_algorithm

from helpers import Q_RULE, run_of, world_of, written


def compiled(level="cliff", agent="q-learning", **options):
    run = run_of(level, agent, **options)
    run.compile()
    return run


def same(one, other):
    histories = one.recent.history, other.recent.history
    return (one.setup.block == other.setup.block).all() and (histories[0].sums == histories[1].sums).all()


@pytest.mark.parametrize(("level", "agent"), [("cliff-slippery", "sarsa"), ("blocking-maze", "dyna-q-plus")])
def test_any_episode_back_or_forward_is_exact(level, agent):
    timeline = Timeline(compiled(level, agent))
    while timeline.run.episodes < 300:
        timeline.advance(777)
    furthest = timeline.run.steps
    for episodes in 120, 0, 299, 1, 119, 121, 7:
        timeline.go_to(Moment(episodes=episodes))
        straight = compiled(level, agent)
        straight.advance(episodes=episodes)
        assert same(timeline.run, straight)
        assert timeline.furthest.steps == furthest


def test_after_millions_of_episodes_memory_is_bounded_and_no_gap_is_wide():
    timeline = Timeline(compiled())
    for _ in range(3000):
        timeline.advance(10_000)
    assert timeline.run.episodes > 2_000_000
    assert len(timeline._checkpoints) <= module.MOST
    for episodes in 2_000_000, 1_000_000, 30_000, 40:
        timeline.leap(to := Moment(episodes=episodes))
        assert episodes - timeline.run.episodes <= max(episodes / 8, 1000)
        timeline.go_to(to)
        straight = compiled()
        straight.advance(episodes=episodes)
        assert same(timeline.run, straight)


def test_it_is_exact_with_room_for_hardly_any_checkpoints(monkeypatch):
    monkeypatch.setattr(module, "MEMORY", 0)
    timeline = Timeline(compiled())
    for steps in 50_000, 20_000, 3, 49_999, 60_000:
        timeline.leap(Moment(steps))
        while not timeline.approach(Moment(steps), 1500):
            assert len(timeline._checkpoints) <= module.FEWEST
        straight = compiled()
        straight.advance(steps)
        assert same(timeline.run, straight)


def test_changes_happen_again_until_one_in_the_past_starts_a_new_future():
    timeline, straight = Timeline(compiled()), compiled()
    for driver in timeline, straight:
        driver.advance(4000)
    timeline.change(lambda run: run.change(alpha=0.9))
    straight.change(alpha=0.9)
    for driver in timeline, straight:
        driver.advance(4000)
    timeline.go_to(Moment(10))
    assert timeline.untouched and timeline.run.setup.options["alpha"] == 0.1
    timeline.go_to(Moment(8000))
    assert same(timeline.run, straight)

    timeline.go_to(Moment(2000))
    timeline.change(lambda run: run.change(epsilon=0.5))
    assert timeline.furthest.steps == 2000
    timeline.go_to(Moment(8000))
    straight = compiled()
    straight.advance(2000)
    straight.change(epsilon=0.5)
    straight.advance(6000)
    assert same(timeline.run, straight)


def test_a_rule_that_once_failed_can_be_gone_over_again():
    rule = written("rule.py", Q_RULE.replace("return", "assert reward > -100; return"))
    timeline = Timeline(Run(world_of("cliff"), find_algorithm(rule), {"seed": 3}))
    failures = 0
    while timeline.run.steps < 60:
        try:
            timeline.advance(1)
        except InputError:
            failures += 1
    block = timeline.run.setup.block.copy()
    for steps in 0, 60:
        timeline.go_to(Moment(steps))
    assert failures and (timeline.run.setup.block == block).all()


def test_replaying_before_the_first_step_changes_nothing():
    run = run_of("cliff", "value-iteration")
    Timeline(run).replay(0)
    assert run.steps == 0 and not run.setup.scores.any()


def test_a_greedy_route_crosses_the_blocks_that_its_policy_is_worked_out_in(monkeypatch):
    run = run_of("cliff")
    run.advance(episodes=500)
    monkeypatch.setattr("gridtui.planning.route.LazyPolicy.BLOCK", 3)
    route = run.snapshot().greedy_route()
    assert (route.outcome, route.total, [leg.state for leg in route.legs]) == ("goal", -11, [30, *range(20, 30)])
