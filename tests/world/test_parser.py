from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.options import AGENTS
from gridtui.world.bundled import bundled
from gridtui.world.format.writer import write

from helpers import level_of, level_texts

ROWS = ["S.#.", ".X.G", "K$DT"]
CLEAN = "slip = 0.2\n---\n" + "\n".join(ROWS) + "\n"


def separated(mark):
    return "slip = 0.2\n---\n" + "\n".join(map(mark.join, ROWS)) + "\n"


SAVED_FORMS = {
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "byte-order mark": "\ufeff" + CLEAN,
    "no final newline": CLEAN.rstrip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "trailing spaces": CLEAN.replace("\n", "  \t\n"),
    "indent": "    " + CLEAN.replace("\n", "\n    "),
    "tab indent": "\t" + CLEAN.replace("\n", "\n\t"),
    "no-break spaces": separated(" ").replace(" ", "\xa0"),
    "lower case": CLEAN.lower(),
    "code fence": f"```text\n{CLEAN}```\n",
    "front matter": "---\n" + CLEAN,
    "spaces as floor": CLEAN.replace("S.", "S ").replace("X.", "X "),
    "empty spreadsheet cells": separated(",").replace("S,.,", "S,,"),
    "quoted cells": separated(",").replace("S,.", '"S","."'),
    **{f"separated by {mark!r}": separated(mark) for mark in (",", ";", "\t", " ", ", ", "   ")},
}


def problems(text, **how):
    with pytest.raises(gridtui.LevelError) as caught:
        gridtui.parse(text.replace("|", "\n"), **how)
    return caught.value.problems


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it_is_the_same_level(form):
    Path("level.txt").write_bytes(SAVED_FORMS[form].encode())
    assert gridtui.load("level.txt") == gridtui.parse(CLEAN)


@pytest.mark.parametrize(
    ("text", "line", "column", "cause", "fix"),
    [
        ("S...|..|...G", 2, 3, "2 cells", "floor at an edge"),
        ("S. .||.. G", 2, 1, "blank line", "Delete"),
        ("S..|.?G", 2, 2, "Unknown tile '?'", "[tiles."),
        ("S,.,.|., ?,G", 2, 4, "Unknown tile", "[tiles."),
        ("slipp = 0.2|---|S.G", 1, 1, "Unknown setting", "'slip'"),
        ("alpha = 0.2|---|S.G", 1, 1, "Unknown setting", "[agent]"),
        ("[agent]|slip = 0.2|---|S.G", 2, 1, "Unknown setting", "above"),
        ("name = 'a'|gamma = nan|---|S.G", 2, 1, "gamma cannot be", "0 to 1"),
        ("slip = 0,2|---|S.G", 1, 9, "Expected", "slip = 0.2"),
        ("slip = 0.2|S.G", 2, 1, "Nothing separates", "---"),
        ("XXXX|XSGX|XXXX", 1, 1, "pits or walls", "#"),
        ("My first level|S..G", 1, 1, "title", "name ="),
        ("...G", 1, 1, "no start", "Put an S"),
        ("", 1, 1, "no map", "Draw one"),
        ("[tiles.J]|effect = 'jump'|---|SJG", 1, 1, "nowhere to land", "to ="),
        ("[tiles.J]|effect = 'jump'|to = 'a'|---|SJGaa", 5, 2, "2 times", "exactly one"),
        ("changes_at = [5]|---|S.G", 1, 1, "1 map", "one step count"),
        ("[agent]|agent = 'rule.py'|---|S.G", 2, 1, "Unknown setting", ""),
    ],
)
def test_a_fault_has_its_place_cause_and_fix(text, line, column, cause, fix):
    first = problems(text)[0]
    assert (first.line, first.column) == (line, column)
    assert cause in first.cause
    assert fix in first.fix


def test_all_faults_are_found_at_once():
    assert [each.line for each in problems("slip = 2|gama = 1|---|S..|.?.|.G")] == [1, 2, 5, 6]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_other_encodings_are_refused(encoding):
    Path("level.txt").write_bytes('name = "Café"\n---\nS.G\n'.encode(encoding))
    with pytest.raises(gridtui.LevelError, match=r"level.txt:1:\d+: The file is not UTF-8"):
        gridtui.load("level.txt")


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: "S" + "." * 1000, "1,000 x 1,000"),
        (lambda: "S\n" + ".\n" * 1000, "1,000 x 1,000"),
        (lambda: "S" + "$" * 63, "limit of 62"),
        (lambda: "tiles.B.effect = 'box'\n---\nS" + "B" * 51, "limit of 50"),
        (lambda: "changes_at = [1, 2]" + ("\n---\nS" + "." * 999 + ("\n" + "." * 1000) * 999) * 3, "2,000,000 states"),
        (lambda: "S" + "$" * 999 + ("\n" + "$" * 1000) * 999, "limit of 62"),
        (lambda: "S.G" + " " * 2**23, "8 MB"),
        (lambda: "\n" * 300_000 + "S.G", "200,000 lines"),
        (lambda: "S.G\n---\n" * 200, "100 maps"),
        (lambda: "a = " + "[" * 900 + "]" * 900 + "\n---\nS.G", "nested too deeply"),
        (lambda: "a" + ".a" * 5000 + " = 1\n---\nS.G", "2,000 characters"),
    ],
)
def test_a_refusal_names_the_limit(make, limit):
    assert limit in problems(make())[0].cause


@pytest.mark.parametrize(
    ("text", "rules"),
    [("SFF|FHG", "frozenlake"), ("_ _ 1|S _ -1", "berkeley"), ("#####|#A B#|#####", "maze"), ("S.HG", None)],
)
def test_a_bare_map_gets_the_one_preset_that_fits(text, rules):
    assert level_of(text).rules == rules


def test_settings_beat_the_preset():
    level = level_of("rules = 'frozenlake'|slip = 0|---|SFG")
    assert (level.slip, level.gamma, level.max_steps) == (0, 0.99, 100)


def test_a_defined_letter_is_not_its_other_case():
    assert level_of("[tiles.g]|reward = 3|---|SgG").maps == ((("S", "g", "G"),),)


def test_a_name_loses_its_escape_codes_and_keeps_the_rest():
    assert level_of(r'name = "\u001b[2J[/b]迷路"|---|S.G').name == "[2J[/b]迷路"


def test_a_bundled_level_is_found_from_any_folder_unless_a_file_has_its_path():
    assert gridtui.load("levels/cliff.txt") == gridtui.load("cliff")
    Path("levels").mkdir()
    Path("levels/cliff.txt").write_text("S.G")
    assert gridtui.load("levels/cliff.txt").shape == (1, 3)
    with pytest.raises(gridtui.InputError, match="Did you mean 'cliff'"):
        gridtui.load("clif")


@given(level_texts())
def test_a_level_survives_writing_and_parsing(text):
    level = gridtui.parse(text)
    assert gridtui.parse(write(level)) == level


@pytest.mark.parametrize("text", [*bundled(), "_ _ 1.5|S # -10", "SFF|FHG", "#####|#A B#|#####"])
def test_so_does_each_bundled_level_and_preset(text):
    level = level_of(text)
    assert gridtui.parse(write(level)) == level


@given(level_texts(), st.data())
def test_damaged_text_is_a_level_or_a_message(text, data):
    at = data.draw(st.integers(0, len(text)))
    damage = data.draw(st.text(st.sampled_from(' \n\t,;"[]=.-#SX1\0é'), max_size=4))
    try:
        level = gridtui.parse(text[:at] + damage + text[at + data.draw(st.integers(0, 6)) :])
    except gridtui.LevelError as error:
        assert all(each.line >= 1 and each.column >= 1 and each.cause and each.fix for each in error.problems)
    else:
        assert gridtui.parse(write(level)) == level


def test_a_level_can_name_every_built_in_agent_and_nothing_else():
    assert tuple(ALGORITHMS) == AGENTS
    assert gridtui.parse('[agent]\nshow = ["sarsa", "dyna-q"]\n---\nSG').show == ("sarsa", "dyna-q")
    with pytest.raises(gridtui.LevelError, match="one or two of: q-learning"):
        gridtui.parse('[agent]\nshow = ["mine.py"]\n---\nSG')
