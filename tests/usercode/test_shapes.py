"""Finding what is meant in a file, and what is said when nothing fits."""

import json
import os
from pathlib import Path

import pytest

import gridtui

from corpus.programs import RIGHT
from helpers import Q_RULE, command, written

SOURCES = {each.name: each.source for each in RIGHT}


def graded(source, algorithm="q-learning"):
    return gridtui.grade(written("rule.py", source), algorithm)


@pytest.mark.parametrize(
    "clutter",
    [
        "import os|os.chdir('/')",
        "while True: pass",
        "name = input('Your name? ')",
        "import a_package_that_nobody_has",
        "!pip install gym \\|  --quiet|%load_ext autoreload|files = !ls",
        "import sys|sys.exit(1)",
        "import time|time.sleep(1000)",
        "def train(env):|    while True:|        env.step(0)|table = train(None)|print(table)",
        "if __name__ == '__main__':|    import gridtui|    gridtui.train('cliff', q_learning, runs=10**6)",
    ],
)
def test_what_a_rule_does_not_need_is_not_run(clutter):
    here = os.getcwd()
    assert graded(f"{Q_RULE}{clutter}").passed
    assert os.getcwd() == here


def test_a_rule_may_use_a_dataclass_and_a_file_beside_it():
    Path("ann").mkdir()
    imports = "from __future__ import annotations|from dataclasses import dataclass|"
    written("ann/tools.py", imports + "@dataclass|class Row:|    values: list|while True: pass")
    source = "from tools import Row|" + Q_RULE.replace("value[next_state]", "Row(value[next_state]).values")
    assert gridtui.grade(written("ann/rule.py", source)).passed


def test_a_missing_import_is_blamed_only_if_the_rule_needs_it():
    verdict = graded("from absent import best|" + Q_RULE.replace("np.max", "best"))
    assert verdict.message.startswith("rule.py:1: ModuleNotFoundError")


def test_a_notebook_is_graded_by_its_last_definition_despite_a_broken_cell():
    cells = [Q_RULE.replace("np.max", "np.min"), "def scratch(:", "%%bash\nls -l", Q_RULE]
    Path("a.ipynb").write_text(json.dumps({"cells": [{"cell_type": "code", "source": each} for each in cells]}))
    assert gridtui.grade("a.ipynb").passed
    assert "is not a notebook" in gridtui.grade(written("b.ipynb", "[1")).message


def test_the_lines_to_add_make_unknown_names_fit():
    source = "def bump(Q, state, action, reward, there, done, alpha, gamma):|"
    source += "    Q[state, action] += alpha * (reward + gamma * (not done) * Q[there].max() - Q[state, action])|"
    why, _, lines = graded(source).message.partition("\n\n")
    assert "as there." in why and "rule.py:2" not in why
    assert graded(source + lines.replace("\n    ", "\n").lstrip().replace("...", "next_state")).passed


@pytest.mark.parametrize(
    ("source", "algorithm", "line"),
    [
        ("x = 1", "q-learning", "def learn(state, action, reward, next_state, done, Q, alpha, gamma):"),
        ("x = 1", "value-iteration", "def plan(P, gamma):"),
        ("x = 1", "epsilon-greedy", "def choose(Q, state, epsilon):"),
        (SOURCES["class-plain"].replace("n_states, n_a", "maze, n_a", 1), "q-learning", "def __init__(self, n_states,"),
        (SOURCES["loop-plain"].replace("return Q", "print(Q)"), "q-learning", "return Q"),
        (SOURCES["loop-plain"].replace("env, ", "").replace("Q =", "env = Maze(); Q ="), "q-learning", "train(env,"),
        (SOURCES["planner-in_place"].replace("return V", "return"), "value-iteration", "return V"),
    ],
)  # fmt: skip
def test_what_fits_no_shape_is_shown_the_lines_to_add(source, algorithm, line):
    verdict = graded(source, algorithm)
    assert verdict.status == "error"
    assert line in verdict.message.partition("\n\n")[2]


def test_of_several_rules_the_one_named_for_the_algorithm_is_graded():
    both = Q_RULE + SOURCES["update-sarsa_neuromatch"]
    assert [graded(both, each).name for each in ("q-learning", "sarsa")] == ["q_learning", "sarsa"]
    unclear = Q_RULE.replace("q_learning", "one") + Q_RULE.replace("q_learning", "two").replace("max", "min")
    assert "one would pass, and two would not" in graded(unclear).message


def test_a_files_own_epsilon_greedy_is_graded_if_it_is_used_and_mentioned_if_not():
    own = "def epsilon_greedy(q, e):|    return int(np.argmin(q))|"
    assert "epsilon_greedy was not graded" in graded(own + Q_RULE).remark
    assert "not your epsilon_greedy" in command("train cliff --episodes 1 --agent rule.py").err
    choice = "epsilon_greedy(value[next_state], params['epsilon'])"
    drawn = Q_RULE.replace("np.max(value[next_state])", f"value[next_state, {choice}]")
    assert graded(drawn, "sarsa").passed
    assert graded(own + drawn, "sarsa").status == "fail"


def test_a_training_loop_cannot_be_watched_and_is_told_what_can():
    done = command("train cliff --agent", written("loop.py", SOURCES["loop-plain"]))
    assert done.status == 2 and "def learn(" in done.err


@pytest.mark.parametrize(("code", "algorithm"), [(len, "dqn"), (3, "sarsa"), (None, "sarsa")])
def test_grade_refuses_what_it_cannot_grade(code, algorithm):
    with pytest.raises(gridtui.InputError):
        gridtui.grade(code, algorithm)


@pytest.mark.parametrize("test", ["s2 is None", "s2 == None", "not (s2 is not None)", "bool(s2 is None)"])
def test_a_rule_that_tests_for_none_is_given_it_at_an_ending(test):
    body = f"assert s2 != 3 or Q.shape != (12, 4) or r != 10|    ahead = 0 if {test} else Q[s2].max()"
    rule = f"def learn(s, a, r, s2, Q, alpha, gamma):|    {body}|    Q[s, a] += alpha * (r + gamma * ahead - Q[s, a])"
    assert graded(rule).passed


def test_a_lazy_import_is_understood():
    assert graded("lazy import numpy as xp|lazy import missing|" + Q_RULE.replace("np.", "xp.")).passed
