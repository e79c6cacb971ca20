"""A seeded sample of what benchmarks/grader.py measures in full."""

from pathlib import Path

import pytest

import gridtui
from gridtui.usercode.grading.planners import IGNORES_DONE

from corpus.behaviour import compare
from corpus.mutation import mutants
from corpus.programs import RIGHT, SHAPES, hand_in
from helpers import posix_only

WITHOUT_DONE = "in_place", "lookahead", "evaluate_and_improve", "linear_system"


@pytest.mark.parametrize("program", RIGHT, ids=lambda each: each.name)
def test_a_right_program_passes_among_a_notebooks_clutter(program):
    verdict = gridtui.grade(hand_in(program.source, Path("homework.ipynb")), program.algorithm)
    remark = IGNORES_DONE if program.name.removeprefix("planner-") in WITHOUT_DONE else None
    assert (verdict.status, verdict.remark) == ("pass", remark), str(verdict)


@posix_only
@pytest.mark.parametrize("shape", SHAPES)
def test_no_mutant_that_behaves_differently_passes(shape, monkeypatch):
    if shape in ("loop", "planner"):  # these are quick to run, and many of their mutants never end
        monkeypatch.setattr("corpus.behaviour.PATIENCE", 0.2)
    programs = [each for each in RIGHT if each.shape == shape]
    wrong = [next(mutant for mutant in mutants(each, 20) if compare(mutant, each) == "differs") for each in programs]
    assert [each.source for each in wrong if gridtui.grade(hand_in(each.source, Path("a.py")), each.algorithm)] == []
