"""A whole class at once."""

import csv
from pathlib import Path

import pytest

from gridtui import cores
from gridtui.usercode.grading import processes
from gridtui.usercode.watchdog import Watchdog

from corpus.programs import hand_in
from helpers import Q_RULE, command, posix_only, written


def rule_that(line):
    return Q_RULE.replace("return value", line)


def test_each_student_gets_one_row_whatever_the_others_do():
    handed_in = {
        "=1+1/week 3/hw.ipynb": Q_RULE,
        "bo/hw.py": rule_that("import os; os._exit(0)"),
        "cy/hw.py": "from random_tools import np\n" + Q_RULE,
        "cy/random_tools.py": "import numpy as np",
        "cy/sarsa.py": Q_RULE.replace("q_learning", "learn").replace("np.max", "np.min"),
        "cy/.ipynb_checkpoints/hw-checkpoint.ipynb": "def learn(:",
        "di/hw.py": Q_RULE.replace('params["gamma"] * ', ""),
        "ed/hw.py": rule_that("raise ValueError('\\x1b[2J\\n=cmd()')"),
        "flo/essay.txt": "",
        "gus.py": "def learn(:",
    }
    for name, source in handed_in.items():
        hand_in(source, Path("class", name))
    done = command("grade class --csv marks.csv")
    with open("marks.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(each["student"], each["status"], each["passed"]) for each in rows] == [
        ("'=1+1", "pass", "1"), ("bo", "error", "0"), ("cy", "pass", "1"), ("di", "fail", "0"), ("ed", "error", "0"),
        ("flo", "error", "0"), ("gus", "error", "0"),
    ]  # fmt: skip
    assert rows[3]["mistake"] == "Gamma is missing."
    assert all(cell.isprintable() for each in rows for cell in each.values())
    assert done.status == 1 and "2 of 7 pass" in done.out and "\x1b[2J" not in done.out


@posix_only
def test_the_limit_holds_where_no_exception_can_break_in():
    done = command("grade --time-limit 0.5 --json", written("rule.py", rule_that("sum(range(10**15))")), "missing.py")
    assert [each["status"] for each in done.json["results"]] == ["timeout", "error"]


def test_a_file_that_ran_out_of_time_by_the_clock_is_tried_again_alone(monkeypatch):
    usual, tries = processes._Grader.grade, []

    def starved_at_first(self, file, seconds):
        tries.append(file)
        return usual(self, file, seconds) if tries.count(file) > 1 else None

    monkeypatch.setattr(processes._Grader, "grade", starved_at_first)
    assert processes.grade_files([written("rule.py", Q_RULE)], "q-learning", 10)[0].passed


def test_code_that_is_starved_of_the_processor_is_not_taken_for_stuck():
    watchdog = Watchdog()
    watchdog.hurried = True
    assert [watchdog._is_overdue(*each) for each in [(1, 20), (0, 20), (4, 4)]] == [False, True, True]


@pytest.mark.parametrize(("quota", "usable"), [("100000 100000", 1), ("150000 100000", 2), ("max 100000", 64)])
def test_only_the_cores_that_a_container_allows_are_counted(monkeypatch, quota, usable):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "QUOTA", Path(written("cpu.max", quota)))
    assert cores.usable_cores() == usable


def test_marks_are_not_written_over_a_submission_and_an_empty_folder_is_refused():
    assert command("grade --csv rule.py", written("rule.py", Q_RULE)).status == 2
    assert Path("rule.py").read_text() == Q_RULE
    Path("empty").mkdir()
    assert "no .py or .ipynb file" in command("grade empty").err
