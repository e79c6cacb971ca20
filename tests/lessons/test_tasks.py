"""Lessons of each kind, as a teacher might write them, against answers worked by hand."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridtui.errors import InputError
from gridtui.lessons.campaign import campaign, lesson_paths
from gridtui.lessons.proof import check_lesson, start
from gridtui.lessons.reading import read_lesson
from gridtui.lessons.task import type_number
from gridtui.session.store import Store

from helpers import ROOT, command, written

WORDS = "text = 'a'|goal = 'b'|closing = 'c'"


def file_of(lesson, rows="S..G", top="gamma = 1"):
    return Path(written("mine.txt", f"{top}|[lesson]|{lesson}|{WORDS}|---|{rows}"))


def task_of(*parts, **named):
    return start(read_lesson(file_of(*parts, **named)))


def walk(task, moves):
    for letter in moves:
        task.move({"U": "up", "R": "right", "D": "down", "L": "left"}[letter])
    return task.verdict


def test_any_walk_within_par_wins_and_a_slow_one_costs_a_star():
    for moves in "RD", "DR":
        assert walk(task_of("kind = 'walk'|par = 2|solution = 'RD'", "S.|.G"), moves).won
    task = task_of("kind = 'walk'|par = 2|solution = 'RD'", "S.|.G")
    assert walk(task, "URD") == (False, "3 steps, scores -3. Now do it in 2 steps.")
    task.submit()
    assert walk(task, "RD").won and task.slips == 1


def test_a_lucky_gamble_does_not_win_and_bad_luck_does_not_lose():
    verdicts = set()
    for seed in range(12):
        top = f"slip = 0.3|agent.seed = {seed}"
        bold = task_of("kind = 'walk'|par = 9|solution = 'optimal'", ".....|.###.|.#H#.|S...G|##H##", top)
        while not bold.verdict:
            walk(bold, "R" if bold.player.state >= 15 else "D")
        assert not bold.verdict.won
        forced = task_of("kind = 'walk'|solution = 'optimal'", "#H#|S.G|#H#", top)
        forced.play_solution()
        assert forced.is_won
        verdicts |= {"luck" in bold.verdict.words, "unlucky" * ("unlucky" in forced.verdict.words)}
    assert {True, "unlucky"} <= verdicts


def test_a_sarsa_update_uses_the_next_move_of_the_script():
    lesson = "kind = 'algorithm'|ask = 'update'|agent = '{}'|warm_up = 'RRR'|script = 'R?R'|solution = 0"
    for agent, right in ("sarsa", -2), ("q-learning", -1):
        task = task_of(lesson.format(agent), top="agent.alpha = 1")
        type_number(task, 5)
        assert (task.slips, task.is_won) == (1, False)
        assert task.run.setup.scores[0, 1] == -1  # the board keeps the old number until it is worked out
        type_number(task, right)
        assert task.is_won and task.run.setup.scores[0, 1] == right


def test_only_a_greedy_action_moves_the_player():
    task = task_of("kind = 'algorithm'|ask = 'action'|warm_up = 200|solution = 'RRR'", top="agent.alpha = 1")
    walk(task, "L")
    assert (task.slips, task.player.episode) == (1, [])
    assert walk(task, "RRR").won


def test_the_chance_of_reaching_a_tile_is_exact_and_a_tie_is_shared():
    lesson = "kind = 'tune'|dials = {T = [0, 5]}|reach = 'T'|solution = {T = 5}"
    task = task_of(lesson, "TSG", "tiles.T.reward = 0|tiles.G.reward = 0")
    task.submit()
    assert task.verdict == (
        False,
        "A perfect player reaches the treasure 50% of the time (its best routes tie), but 90% is needed.",
    )
    task.move("right")
    task.submit()
    assert task.verdict == (True, "A perfect player reaches the treasure.")


def test_a_trial_of_learners_gives_what_train_does():
    import gridtui

    lesson = "kind = 'predict'|agent = 'sarsa'|runs = 7|solution = 0"
    task = task_of(lesson, "....|SCCG", "agent = {episodes = 30, seed = 5}")
    result = gridtui.train(task.lesson.level, "sarsa", runs=7)
    figures = task.trial(task.lesson.level).figures
    assert figures["return"] == pytest.approx(result.final_returns)
    assert figures["greedy"] == pytest.approx(result.greedy_within_limit)


def test_a_design_with_a_loophole_is_shown_going_round():
    task = start(next(each for each in campaign() if each.name == "breadcrumbs"))
    for cell in (0, 0), (0, 1), (2, 0):
        task.click(cell)
    assert task.note == "Tiles go on plain floor only."
    task.submit()
    assert not task.verdict.won and "never reaches the goal" in task.verdict.words
    assert task.film[-1].panes[0].caption == "30 steps, score 28"


@pytest.mark.parametrize(
    ("lesson", "line", "cause", "fix"),
    [
        ("kind = 'wlak'|solution = 'R'", 3, "kind cannot be 'wlak'", '"walk" or'),
        ("kind = 'walk'|solution = 'RRR'|pra = 3", 5, "Unknown setting 'pra'", "Did you mean 'par'?"),
        ("kind = 'walk'", 2, "The lesson has no solution", "solution ="),
        ("kind = 'walk'|solution = 'right'", 4, "solution cannot be", '"RRUL"'),
        ("kind = 'walk'|par = 2|solution = 'RRR'", 5, "The solution does not win. 3 steps", "Change the solution"),
        ("kind = 'tune'|dials = {gama = [0, 1]}|solution = {gamma = 1}", 4, "Unknown setting 'gama'", "'gamma'"),
        ("kind = 'tune'|dials = {gamma = [0, 1]}|solution = {gamma = 1}", 3, "Nothing says when", "reach"),
        ("kind = 'tune'|dials = {slip = [0, 1]}|reach = 'G'|solution = {slip = 0}", 8, "is won before", "Ask for more"),
        ("kind = 'tune'|dials = {alpha = [0, 1]}|reach = 'G'|solution = {alpha = 0}", 4, "only to a learner", "agent"),
        ("kind = 'predict'|agent = 'mine.py'|solution = 1", 4, "agent cannot be 'mine.py'", "q-learning"),
        ("kind = 'predict'|agent = 'sarsa'|runs = 1|agent_ = 1|solution = 1", 6, "Unknown setting", "'agent'"),
        ("kind = 'algorithm'|ask = 'update'|script = 'R?R?'|solution = 1", 5, "has 2 of ?", "a number for each"),
        ("kind = 'design'|place = {X = 1}|avoid = 'G'|solution = {X = [[9, 9]]}", 6, "does not win", "Change"),
    ],
)
def test_a_broken_lesson_gets_place_cause_and_fix(lesson, line, cause, fix):
    problems = check_lesson(file_of(lesson))
    assert any(each.line == line and cause in each.cause and fix in each.fix for each in problems), problems
    assert command("check mine.txt").status == 1


def test_a_verdict_that_luck_decides_is_a_fault():
    lesson = "kind = 'predict'|agent = 'q-learning'|runs = 1|measure = 'steps'|solution = {}"
    task = task_of(lesson.format(0), top="agent.episodes = 1")
    (problem,) = check_lesson(file_of(lesson.format(task.outcome.right), top="agent.episodes = 1"))
    assert "luck" in problem.cause


VALUES = ["0", "-1", "1e400", "nan", "true", '"x"', '""', "[]", "[[]]", "{}", "[{}, {}]", "{a = 1}", '"R?"', "[1, 2]"]


@settings(max_examples=150)
@given(st.sampled_from(list(lesson_paths().values())), st.data())
def test_a_lesson_with_any_line_changed_is_judged_without_a_traceback(path, data):
    lines = path.read_text("utf-8").split("\n")
    index = data.draw(st.sampled_from([index for index, line in enumerate(lines) if " = " in line]))
    value = data.draw(st.sampled_from([None, *VALUES]))
    lines[index] = "" if value is None else f"{lines[index].partition(' = ')[0]} = {value}"
    Path("mine.txt").write_text("\n".join(lines), "utf-8")
    for problem in check_lesson(Path("mine.txt")):
        assert problem.cause and problem.fix and 1 <= problem.line <= len(lines)


def test_a_level_is_no_lesson():
    with pytest.raises(InputError, match="This level has no lesson"):
        read_lesson(ROOT / "levels" / "cliff.txt")


@pytest.mark.parametrize("version", [1, 2])
def test_stored_scores_open_whole_and_take_lessons(version):
    store = Store()
    store.path.parent.mkdir()
    shutil.copy(ROOT / "tests" / "stored" / f"scores-{version}.db", store.path)
    scores, theme, lessons = store.scores(), store.setting("theme"), {"blind": 2} if version > 1 else {}
    assert scores and theme and store.lesson_stars() == lessons
    assert store.record_lesson("corridor", 3) and store.record_lesson("corridor", 1)
    again = Store()
    assert (again.scores(), again.setting("theme"), again.lesson_stars()) == (scores, theme, lessons | {"corridor": 3})
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (2,)
    assert command("lessons --json").json["lessons"][0]["stars"] == 3


def test_a_wrong_number_in_a_solution_is_the_one_that_is_blamed():
    lesson = "kind = 'algorithm'|ask = 'update'|script = 'R?R?'|solution = [-0.9, -0.5]"
    (problem,) = check_lesson(file_of(lesson, top="agent.alpha = 0.5"))
    assert "Answer 1 is 0 + 0.5 × (-1 + 0 - 0) = -0.5, and not -0.9." in problem.cause


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
def test_a_lesson_is_checked_as_one_whatever_ends_its_lines(line_end):
    Path("mine.txt").write_text(next(iter(lesson_paths().values())).read_text("utf-8"), "utf-8", newline=line_end)
    assert "its solution wins" in command("check mine.txt").out
