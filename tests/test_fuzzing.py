"""Whatever people hand us, damaged at random, works or gets a message.

For a long run: FUZZ_ROUNDS=5000 pytest tests/test_fuzzing.py
"""

import copy
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridtui
from gridtui.lessons.campaign import lesson_paths
from gridtui.lessons.reading import read_lesson
from gridtui.world.format.writer import write

from helpers import MOVING

pytestmark = pytest.mark.usefixtures("patient")
fuzzed = settings(max_examples=int(os.environ.get("FUZZ_ROUNDS", 100)))

PUZZLE = f"tiles.o.one_way = 'up'|tiles.T = {{reward = 2, true_reward = 0}}|{MOVING}S.BO.o|IIPD.G|E#T..Z|".replace(
    "|", "\n"
)
SCRAPS = [*" \n\t,;\"'[]{}=.-#SBEI>v1\0é", "---\n", "true", "nan", "1e400", "-1", "null", "[]"]
SETTINGS = {
    "effect": ["slide", "box", "plate", "target", "guard", "key", "door", "jump", "wall", "start", "end"],
    "walks": ["up", "right", "random", "chase", "sideways"],
    "one_way": ["left", "random", ["up"]],
    **{key: [*"DBIOPSG#.?", "", "DD", ["D"]] for key in ("under", "opens", "to")},
    **{
        key: [0, 1, 0.5, -1e300, [1, 2], [], "a", True]
        for key in ("finish", "reward", "true_reward", "slip", "reverse")
    },
}
ODD_VALUES = [None, True, -1, 0, 2, 0.5, 10**30, float("nan"), float("inf"), "", "a", [], [[]], {}, {"a": 1}, (1, 2)]


@st.composite
def damaged(draw, text):
    at = draw(st.integers(0, len(text)))
    return (
        text[:at] + "".join(draw(st.lists(st.sampled_from(SCRAPS), max_size=3))) + text[at + draw(st.integers(0, 6)) :]
    )


@st.composite
def with_an_odd_part(draw, whole):
    """Nested lists and dicts, with one part at any depth replaced or removed."""
    holder = [copy.deepcopy(whole)]
    parent, key = holder, 0
    while isinstance(parent[key], list | dict) and parent[key] and draw(st.integers(0, 4)):
        parent = parent[key]
        key = draw(st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent))))
    if parent is not holder and draw(st.integers(0, 4)) == 4:
        del parent[key]
    else:
        parent[key] = draw(st.sampled_from(ODD_VALUES))
    return holder[0]


def assert_placed(error):
    assert error.problems
    assert all(each.line >= 1 and each.column >= 1 and each.cause and each.fix for each in error.problems)


def assert_solved_or_refused(make_world, policy="optimal"):
    """At gamma 0.9 every policy has a finite value."""
    try:
        solution = gridtui.solve(make_world(), policy, gamma=0.9)
    except gridtui.LevelError as error:
        assert_placed(error)
    except gridtui.InputError as error:
        assert re.search(r"\w+ \w+.*\.$", str(error))
    else:
        assert np.isfinite(solution.start_value)


def checked_level(text):
    level = gridtui.parse(text)
    assert gridtui.parse(write(level)) == level
    return level


@fuzzed
@given(damaged(PUZZLE))
def test_a_damaged_puzzle(text):
    assert_solved_or_refused(lambda: checked_level(text))


@fuzzed
@given(st.data())
def test_a_tile_with_any_mix_of_settings(data):
    keys = data.draw(st.lists(st.sampled_from(list(SETTINGS)), min_size=1, max_size=3, unique=True))
    lines = [f"tiles.Q.{key} = {json.dumps(data.draw(st.sampled_from(SETTINGS[key])))}\n" for key in keys]
    assert_solved_or_refused(lambda: checked_level("".join(lines) + PUZZLE.replace("S.B", "SQB")))


@fuzzed
@given(st.sampled_from(list(lesson_paths().values())).flatmap(lambda path: damaged(path.read_text("utf-8"))))
def test_a_damaged_lesson(text):
    Path("lesson.txt").write_text(text, "utf-8")
    try:
        lesson = read_lesson(Path("lesson.txt"))
    except gridtui.LevelError as error:
        assert_placed(error)
    else:
        assert lesson.goal.strip() and lesson.closing.strip()


@fuzzed
@given(st.data(), st.sampled_from([("policy.txt", ">>v\n^.G\n"), ("policy.json", "[1, 1, 2, 0, 1, 0]")]))
def test_a_damaged_policy_file(data, sample):
    name, text = sample
    Path(name).write_text(data.draw(damaged(text)), "utf-8")
    assert_solved_or_refused(lambda: gridtui.parse("S..\n..G"), name)


@fuzzed
@given(st.sampled_from([[1, 1, 0], [[0.25] * 4, [0, 1, 0, 0], [1, 0, 0, 0]]]).flatmap(with_an_odd_part))
def test_a_damaged_policy_array(policy):
    assert_solved_or_refused(lambda: gridtui.parse("S.G"), policy)


TABLE = {
    "table": {0: {0: [[1.0, 1, 10, True]], 1: [[0.5, 0, 4, False], [0.5, 2, 4, False]]}, 1: {}, 2: [[[1, 1, 0, True]]]},
    "starts": {0: 0.5, 2: 0.5},
    "actions": ["quit", "stay"],
    "pictures": ["a", "b", "c"],
    "name": "Dice",
    "gamma": 1,
    "max_steps": 10,
}


@fuzzed
@given(st.data(), st.sampled_from(["table"] * 5 + list(TABLE)))
def test_a_damaged_table(data, part):
    parts = TABLE | {part: data.draw(with_an_odd_part(TABLE[part]))}
    assert_solved_or_refused(lambda: gridtui.from_table(parts.pop("table"), **parts))


def test_a_slip_in_a_policys_json_is_placed():
    Path("policy.json").write_text("[1,\n 1 0]", "utf-8")
    with pytest.raises(gridtui.InputError, match=r"policy\.json:2:4: Expecting ','"):
        gridtui.solve(gridtui.parse("S.G"), "policy.json")
