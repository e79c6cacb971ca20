"""What `check` says of other tools' maps. Each fix that it offers is taken from the message and tried."""

import re
import shlex

import pytest

from helpers import command, written

FLAG = re.compile(r"""--rules \w+|--legend (?:"[^"]*"|'[^']*')""")
SETTING = re.compile(r'\w+ = (?:"(?:\\.|[^"\\])*"|\d+)|\[tiles\.(?:\w|"(?:\\.|[^"\\])")\]')


def checked(text, *flags):
    return command("check --json", written("map.txt", text), *flags).json["results"][0]


def only_fix(text, *flags):
    (problem,) = checked(text, *flags)["problems"]
    return problem["fix"]


def completed(flag, names):
    for name in names.split():
        flag = flag.replace("NAME", name, 1)
    return shlex.split(flag)


@pytest.mark.parametrize(
    ("text", "names", "offered"),
    [
        ("1,S,0|#,2,#", "goal floor goal", 2),
        ("S . -9|. . 30", "hole goal", 2),
        ("3|S|-15", "goal hole", 2),
        ("S01|102", "floor wall goal", 1),
        ("@..|.~.|..!", "start hole goal", 1),
        ('S"\\=$G', "floor floor floor", 1),
        ("WWWW|WPEW|WWWW", "wall start goal", 1),
        ("S🌲|.G", "wall", 1),
        ("######|#S$ .#|######", "", 1),
    ],
)
def test_each_flag_that_is_offered_works(text, names, offered):
    flags = FLAG.findall(only_fix(text))
    assert len(flags) == offered
    for flag in flags:
        assert checked(text, *completed(flag, names))["ok"], flag


def test_an_offered_legend_keeps_the_one_that_was_given():
    (flag,) = FLAG.findall(only_fix("S01|102", "--legend", "0=floor,1=wall"))
    assert checked("S01|102", *completed(flag, "goal"))["ok"]


@pytest.mark.parametrize("text", ["S*G", 'S"G', "S\\G", "S'G", "SéG", "S🌲G", "XXXX|XSGX|XXXX", "S$."])
def test_each_setting_that_is_offered_works(text):
    settings = SETTING.findall(only_fix(text))
    assert checked("|".join([*settings, "---", text]))["ok"]


@pytest.mark.parametrize("title", ["My first level", 'The "hard" one', "maps\\old one"])
@pytest.mark.parametrize("rows", ["S..|..G", "SFF|FHG", "#####|#@$.#|#####"])
def test_a_title_can_be_made_a_name_as_offered(title, rows):
    settings = SETTING.findall(only_fix(f"{title}|{rows}"))
    named = checked("|".join([*settings, "---", rows]))
    assert (named["ok"], named["rules"]) == (True, checked(rows)["rules"])


def test_a_preset_is_offered_to_a_map_with_settings():
    text = "name = 'Lake'|---|SFF|FHG"
    assert checked(f"{SETTING.findall(only_fix(text))[0]}|{text}")["ok"]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("%%%%|%?.%|%%%%", ""),
        ("%%%%|%P?%|%%%%", ""),
        ("#####|#?$.#|#####", "--rules sokoban"),
        ("#####|#@$?#|#####", ""),
        ("#?B#", "--rules maze"),
        ("#A?#", "--rules maze"),
        ("?.G|SS.", "--legend S=wall,P=start"),
        ("S?G", "--legend G=wall,2=goal"),
    ],
)
def test_a_missing_start_or_goal_is_asked_for_in_the_maps_own_characters(text, flags):
    cell = re.match(r"Put an? (\S+) on", only_fix(text.replace("?", " "), *flags.split()))[1]
    assert checked(text.replace("?", cell), *flags.split())["ok"]


def test_a_short_row_is_filled_with_the_maps_own_floor():
    floor = re.search("'(.)'", only_fix("P .%|%%|%%%%"))[1]
    assert checked(f"P .%|%%{floor * 2}|%%%%")["optimal_return"] == -1 + 9 + 500


def test_a_spaced_border_of_x_is_asked_about_and_both_answers_work():
    text = "X X X X X|X S   G X|X X X X X"
    assert "could be snake pits or walls" in checked(text)["problems"][0]["cause"]
    assert "Write each floor cell as '.'" in only_fix(text)
    dotted = text.replace("   ", " . ")
    assert checked(dotted.replace("X", "#"))["optimal_return"] == -2
    assert checked(f"[tiles.X]|---|{dotted}")["optimal_return"] == -2


def test_a_file_of_several_puzzles_is_named_as_that():
    assert "one puzzle" in only_fix("; 1|#####|#@$.#|#####||; 2|#####|#.$@#|#####")


def test_a_puzzle_that_cannot_be_solved_is_a_fault():
    assert "can never reach a target" in checked("#####|#$@.#|#####")["problems"][0]["cause"]


def test_a_bare_map_is_told_how_it_was_read():
    result = checked("S.X|#.G")
    assert result["remarks"] == [
        "The file has no settings, and was read with G as goal (ends the episode); S as start; X as snake pit (-10)."
    ]
    done = command("check map.txt")
    assert (done.status, result["remarks"][0] in done.out) == (0, True)
    assert checked("name = 'Mine'|---|SXG")["remarks"] == []


def test_spaces_that_may_only_separate_are_remarked_on():
    assert "9 cells wide" in checked("# # # # #|# S   G #|# # # # #")["remarks"][1]


@pytest.mark.parametrize(
    ("text", "remark", "then"),
    [("SXG|" + ".X.|" * 5 + "...", "crosses X", -14), ("ST.|..G", "ignores G", -3)],
)
def test_an_odd_best_route_is_remarked_on_with_a_fix_that_works(text, remark, then):
    result = checked(text)
    assert result["ok"]
    assert remark in result["remarks"][1]
    fixed = checked(text, *shlex.split(FLAG.search(result["remarks"][1])[0]))
    assert (fixed["optimal_return"], len(fixed["remarks"])) == (then, 1)


def test_a_bare_map_with_no_ending_is_a_fault():
    assert "ends an episode" in checked("S.$")["problems"][0]["cause"]
    assert checked("S.$G")["ok"]
