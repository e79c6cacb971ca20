"""What `check` says of levels with boxes, guards and true rewards."""

import pytest

import gridtui
from gridtui.tui.editing import solve_draft
from gridtui.world.pasting import pasted_level, pasted_rows, with_rows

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
        assert "wants, is -20. An agent that was paid the true rewards would get -3." in " ".join(
            command(name, "mine.txt").out.split()
        )


def test_the_true_return_can_be_the_measure():
    assert "true return" in command("train china-shop --episodes 20 --seed 1 --measure true").out.lower()


def test_rest_is_suggested_only_for_a_guard_that_it_would_let_the_agent_pass():
    patrol = checked("tiles.E = {effect = 'guard', walks = 'left'}|---|S...E..G")
    assert "slip" not in patrol["problems"][0]["fix"]
    room = "tiles.Z = {effect = 'guard', walks = 'chase'%s}|---|S.....|...Z..|.....G"
    assert "slip = 0.2 among the settings of its tile, Z" in checked(room % "")["problems"][0]["fix"]
    assert not any("passed" in each["cause"] for each in checked(room % ", slip = 0.2")["problems"])


@pytest.mark.parametrize(
    ("rows", "column", "cause"),
    [("%%%%%%%|%P G .%|%%%%%%%", 4, "This guard cannot be passed"), ("%%%%%%|%P.%.%|%%%%%%", 5, "This food is out")],
)
def test_what_keeps_pac_man_from_finishing_is_named(rows, column, cause):
    (problem,) = checked(rows)["problems"]
    assert (problem["line"], problem["column"]) == (2, column)
    assert problem["cause"].startswith(cause)


def test_a_puzzle_that_can_be_spoilt_still_has_a_way_out():
    assert gridtui.solve(gridtui.parse("#######\n#     #\n# @$ .#\n#     #\n#######")).no_way_out == []


def test_the_editor_says_when_nothing_can_win_and_pastes_spaces_and_puzzles():
    draft = pasted_level("tiles.E = {effect = 'guard', walks = 'left'}\n---\nS...E..G", "mine")
    assert solve_draft(draft, 0).trouble.startswith("The level cannot be won.")
    assert with_rows(draft, 0, pasted_rows("#####\n#S G#\n#####", draft)).level.maps[0][1] == tuple("#S.G#")
    assert solve_draft(pasted_level("######\n#@$ .#\n######", "mine"), 0).solution.start_value == 8


def test_a_start_and_a_goal_can_be_typed_into_a_pasted_matrix():
    assert gridtui.parse("[[S,0,1],\n [1,0,G]]", legend="0=floor,1=wall").maps[0] == (tuple("S.#"), tuple("#.G"))
