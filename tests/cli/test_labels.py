"""Each figure that a command prints is what its label says."""

import re

import pytest

import gridtui
from gridtui.planning import horizon

from helpers import Q_RULE, command, written

NEAR_PRIZE = "gamma = 0.5|step_reward = 0|tiles.P = {reward = 30, effect = 'end'}|---|TS...P"


def words(line):
    return " ".join(command(line).out.split())


def test_check_keeps_the_optimal_policy_apart_from_the_best_chance():
    assert words("check russell-norvig").endswith(
        "earns 0.7053 in 7.7 steps on average. It reaches a goal 98.63% of the time. "
        "A player who cared only for reaching a goal could do so 100% of the time."
    )
    (facts,) = command("check russell-norvig --json").json["results"]
    assert (facts["optimal_success"], facts["success"]) == pytest.approx((72 / 73, 1))


def test_check_keeps_it_apart_from_the_best_return():
    text = words("check " + written("near.txt", NEAR_PRIZE))
    assert "at gamma 0.5 earns 10 in 1 step." in text and "A more patient player could earn 30." in text
    (facts,) = command("check near.txt --json").json["results"]
    assert [facts[key] for key in ("optimal_return", "route_length", "best_return", "estimates")] == [10, 1, 30, []]


def test_an_estimate_is_marked_in_text_json_and_python(monkeypatch):
    monkeypatch.setattr(horizon, "BUDGET", 0)
    written("coin.txt", "name = 'estimated'|gamma = 0.3|slip = 0.2|tiles.'$'.reward = 20|---|GS....$|.......")
    for name in "check", "train":
        assert "could earn about " in words(f"{name} coin.txt")
    assert "best_return" in command("check coin.txt --json").json["results"][0]["estimates"]
    assert command("train coin.txt --json").json["results"][0]["estimates"] == ["best_possible"]
    result = gridtui.train("coin.txt")
    assert str(result.best_possible).startswith("about") and result.optimal_return.exact


def test_the_yardstick_is_the_optimal_policy_at_the_runs_gamma():
    line = "train patience --gamma 0.8 --agent value-iteration"
    assert "Value iteration 10 10 optimal policy 10 10 A more patient player could earn 30." in words(line)
    assert "500 sweeps" in words(line)
    (result,) = command(f"{line} --json").json["results"]
    assert (result["optimal_return"], result["best_possible"]) == (10, 30)


def test_each_row_has_its_own_yardstick():
    lines = command("train cliff --max-steps 5,1000").out.splitlines()
    assert [line.split()[-1] for line in lines if line.startswith("Q-learning, max")][:2] == ["-5", "-11"]
    assert "too short to reach the goal" in " ".join(lines) and "It needs 11 steps." in " ".join(lines)


def test_a_mean_over_some_of_the_runs_is_not_shown_as_one_over_all():
    text = words("train cliff --steps 150 --runs 200 --seed 1")
    assert "last" not in text and "finished no episode in 193 of 200 runs" in text
    assert re.search(r"in 90 runs -1000 in 10 runs", words("train cliff --agent sarsa --runs 100 --seed 1"))


def test_a_policy_that_never_ends_still_earns():
    assert "optimal policy 2000 2000 yes The optimal policy never ends" in words("train teleports --seed 1")
    (result,) = command("train teleports --seed 1 --json").json["results"]
    assert (result["optimal_return"], result["greedy_return"], result["greedy_ends"]) == (2000, [2000], [False])


def test_where_no_policy_is_optimal_it_says_why():
    assert "No policy is optimal at gamma 1, because a loop pays" in words("train teleports --gamma 1 --episodes 2")
    assert "rewards on a loop through [0,0] [0,1] [0,2] cancel" in words(
        "solve " + written("a.txt", "tiles.P.reward = 1|---|SP.H")
    )


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("solve teleports --policy random", "The arrows are not: they are greedy for those values."),
        ("solve cliff --gamma 0.99995", "gamma 0.99995"),
        ("train cliff --episodes 1 --gamma 0.9999999,1", "gamma 0.9999999"),
        ("solve corners", "-2 (the mean of 14 starts)"),
        ("solve cliff --show q", "Q matrix the terminal is too narrow for a board"),
        ("train blocking-maze --steps 2000", "optimal policy, map 2"),
        ("train cliff", "Return per episode, smoothed"),
    ],
)
def test_a_label(line, text):
    assert text in words(line)


def test_rules_are_named_after_their_files(tmp_path):
    (tmp_path / "here/ann").mkdir()
    agents = ",".join(written(name, Q_RULE) for name in ("a.py", "b.py", "ann/b.py"))
    lines = command(f"train cliff --episodes 1 --agent {agents}").out.splitlines()
    assert [line.split()[0] for line in lines[4:7]] == ["a.py", "b.py", "ann/b.py"]


@pytest.mark.parametrize("name", ["check", "solve", "train"])
def test_it_says_when_a_bundled_level_hides_a_file(name):
    assert command(f"{name} corners").err == ""
    assert "this folder has no corners.txt" in command(f"{name} corners.txt").err
    written("corners.txt", "S.G")
    assert (
        "Opened the bundled level corners. For the file in this folder, write corners.txt"
        in command(f"{name} corners").err
    )
    assert command(f"{name} corners.txt").err == ""
    with pytest.warns(UserWarning, match="bundled"):
        assert gridtui.load("corners").shape == (4, 4)
    assert gridtui.load("./corners").shape == (1, 3)


def test_the_printed_arrows_carry_no_glow():
    assert "*" not in command("train cliff --agent dyna-q --episodes 20 --seed 1").out
