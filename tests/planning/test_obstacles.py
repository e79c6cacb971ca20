"""What `check` says of levels with boxes, guards and true rewards."""

import pytest

from helpers import MOVING, command, written


def checked(text):
    return command("check --json", written("mine.txt", text)).json["results"][0]


@pytest.mark.parametrize(
    ("rows", "line", "column", "cause"),
    [
        ("B..|S.O", 9, 1, "This box can never reach a target, because it cannot be pushed at all."),
        (".B..|S...|..O.", 9, 2, "This box can never reach a target."),
        ("SB.OO", 9, 4, "There are 2 targets, but 1 box."),
        ("SB.#P|#D###|#G###", 9, 5, "No box can ever reach this plate."),
        ("S..Z..G", 9, 4, "This guard cannot be passed: whenever the agent tries for the goal at [0,6], it is caught."),
        ("S.B.G", 9, 3, "This box cannot be pushed out of the way to the goal at [0,4]."),
    ],
)
def test_an_obstacle_is_named_at_its_place(rows, line, column, cause):
    settings = MOVING if "P" in rows else MOVING.replace("tiles.P = {effect = 'plate', opens = 'D'}", "")
    problems = checked(settings + rows)["problems"]
    assert (line, column, cause) in [(each["line"], each["column"], each["cause"]) for each in problems]


def test_a_plate_opens_a_door_as_a_key_does():
    assert checked(MOVING + "SBP|#D#|#G#")["route_length"] == 3


def test_too_many_states_is_a_problem_of_the_level():
    rows = ["." * 40] * 40
    rows[5] = "S.B.B.B.B.O".ljust(40, ".")
    result = command("check", written("mine.txt", MOVING + "|".join(rows)))
    assert result.status == 1
    assert "mine.txt:9:1: " in result.out
    assert "4 boxes" in result.out
    assert "Fix: Remove one of them" in result.out


def test_a_paying_loop_is_a_remark_only_where_there_is_a_true_reward():
    assert not checked("tiles.L = {reward = 5}|---|SL.G")["ok"]
    hacked = checked("tiles.L = {reward = 5, true_reward = -1}|---|SL.G")
    assert hacked["ok"]
    assert "pays without bound" in hacked["remarks"][0]


def test_check_and_solve_put_the_true_return_beside_the_paid_one():
    text = "tiles.V = {reward = -1, true_reward = -20}|tiles.G.reward = 0|---|SVG|..."
    assert [checked(text)[key] for key in ("optimal_return", "true_return", "wanted_return")] == [-1, -20, -3]
    for name in "check", "solve":
        assert "wants, is -20. Paid that instead, the optimal policy earns -3." in " ".join(
            command(name, "mine.txt").out.split()
        )


def test_the_true_return_can_be_the_measure():
    assert "true return" in command("train china-shop --episodes 20 --seed 1 --measure true").out.lower()
