"""The bundled lessons, and the figures that they teach."""

from itertools import groupby

import pytest

from gridtui.lessons.campaign import campaign, find_lesson, lesson_paths
from gridtui.lessons.proof import start
from gridtui.lessons.reading import read_lesson
from gridtui.world.bundled import bundled

from helpers import command


def task_of(name):
    return start(read_lesson(find_lesson(name)))


@pytest.mark.parametrize("name", lesson_paths())
def test_a_lesson_starts_unsolved_and_its_solution_wins(name):
    assert command("check", name) == (0, f"{name}: OK.\n  The lesson starts unsolved, and its solution wins.\n", "")


def test_the_campaign_has_every_kind_in_unbroken_chapters_with_hints():
    chapters = [chapter for chapter, _ in groupby(each.chapter for each in campaign())]
    assert len(campaign()) >= 24 and len(chapters) == len(set(chapters))
    assert {each.kind for each in campaign()} == {"walk", "algorithm", "predict", "tune", "design"}
    assert all(each.hints and len(each.title) <= 25 for each in campaign())
    assert not set(lesson_paths()) & set(bundled())


@pytest.mark.parametrize(
    ("thing", "word"), [("values", "number"), ("arrows", "arrow"), ("q", "Q-value"), ("chart", "chart")]
)
def test_the_first_lesson_to_show_a_thing_names_it(thing, word):
    assert word in next(each for each in campaign() if thing in each.shows).text


@pytest.mark.parametrize("term", ["alpha", "epsilon", "gamma", "q-value", "episode", "policy", "greedy", "sarsa"])
def test_a_term_is_stressed_where_it_is_first_used(term):
    passages = [text.lower() for each in campaign() for text in (each.text, each.goal, *each.hints, each.closing)]
    assert f"*{term}*" in next(text for text in passages if term in text)


def test_the_blind_robot_takes_as_long_as_a_random_walk():
    import gridtui
    from gridtui.lessons.lesson import tuned

    task = task_of("robot-blind")
    exact = gridtui.solve(tuned(task.lesson.level, {"step_reward": -1, "G": -1}), "random").stats.steps
    steps = task.trial(task.lesson.level).figures["steps"]
    assert abs(steps.mean() - exact) < 3 * steps.std() / len(steps) ** 0.5


def test_each_trip_carries_the_number_one_cell_back():
    task = task_of("one-number")
    for trip in range(1, 5):
        assert not task.is_won
        task.submit()
        for _ in range(4):
            task.move("right")
        assert task.run.setup.scores[:4].max(axis=1) == pytest.approx([0] * (4 - trip) + [7.29, 8.1, 9, 10][4 - trip :])
    assert task.is_won


def test_lessons_are_listed_in_playing_order():
    listing = command("lessons --json").json["lessons"]
    assert listing[0] == {
        "name": "corridor",
        "title": "The corridor",
        "chapter": "First steps",
        "kind": "walk",
        "stars": 0,
    }
    assert [each["name"] for each in listing] == list(lesson_paths())
    assert "corridor" in command("lessons").out
    assert "Did you mean 'corridor'?" in command("learn coridor").err
