"""The campaign, through the real app."""

import threading

import pytest

from gridtui.draw.layout import Detail
from gridtui.lessons.campaign import campaign, find_lesson
from gridtui.lessons.kinds import tried
from gridtui.lessons.moves import read_moves
from gridtui.lessons.reading import read_lesson
from gridtui.session.store import Store
from gridtui.text import setting
from gridtui.tui.app import GridApp

from driving import LARGE, SMALL, driven
from helpers import written


def opened(name, size=SMALL):
    return driven(GridApp(learning=read_lesson(find_lesson(name))), size)


def words(text):
    return "".join(text.replace("*", "").replace("┃", "").split())


async def skip_film(ui):
    while ui.app.screen.sitting.is_filming:
        ui.app.screen.sitting.next_shot(last=True)
        ui.app.screen.redraw()
        await ui.settle()


async def solve(ui, lesson):
    """With keys and clicks alone."""
    solution = lesson.solution
    if solution == "optimal":
        while not ui.app.screen.sitting.verdict:
            await ui.press("!")
            await ui.press(ui.app.screen.sitting.hint.split()[-1].rstrip("."))
    elif lesson.kind == "walk" or lesson.ask in ("moves", "action"):
        for move in read_moves(solution):
            await ui.press("enter " * ("to start again" in ui.text) + move.direction)
    elif lesson.choices:
        await ui.press("down " * [each.label for each in lesson.choices].index(solution) + "enter")
    elif lesson.kind in ("predict", "algorithm"):
        for index, value in enumerate(solution if lesson.ask else [solution]):
            await ui.press("enter " * bool(index) + " ".join(setting(value)) + " enter")
    elif lesson.kind == "tune":
        for name, values in lesson.dials.items():
            await ui.press("left " * len(values) + "right " * sorted(values).index(solution[name]) + "down")
        await ui.press("enter")
    else:
        for cell in (cell for cells in solution.values() for cell in cells):
            await ui.click(cell)
        await ui.press("enter")
    await skip_film(ui)


async def test_the_whole_campaign_is_won_from_the_home_screen_and_fits_a_small_terminal():
    async with driven(GridApp()) as ui:
        await ui.press("enter enter")
        for lesson in campaign():
            assert words(lesson.text) in words(ui.text) and words(lesson.goal) in words(ui.text), ui.text
            await solve(ui, lesson)
            assert words(lesson.closing) in words(ui.text) and "…" not in ui.text, ui.text
            assert not set("αγελ") & set(ui.text)
            least = Detail.Q if "q" in lesson.shows else Detail.VALUES if "values" in lesson.shows else Detail.ARROWS
            assert all(each.layout.detail >= least for each in ui.app.screen.query_one("LessonPage").placements), (
                ui.text
            )
            await ui.press("enter")
        assert "You have finished them all!" in ui.text
        await ui.press("escape")
        assert f"{len(campaign())} of {len(campaign())} lessons done" in ui.text
    stars = Store().lesson_stars()
    assert stars == {each.name: 1 if each.solution == "optimal" else 3 for each in campaign()}


async def test_hints_and_wrong_answers_cost_stars_and_the_best_is_kept():
    async with opened("half-as-good") as ui:
        await ui.press("4 enter")
        assert "worth 2" not in ui.text and "★★★" in ui.text  # nothing is given away during the film
        await ui.press("enter")
        assert "Not so" in ui.text and "The start is worth 2." in ui.text
        await ui.press("2 enter")
        assert "★ ★ ☆" in ui.text
        await ui.press("r h")
        assert "Hint 1 of 1" in ui.text
        await ui.press("! 2 enter")
        await skip_film(ui)
        assert "★ ☆ ☆" in ui.text
        await ui.press("escape")
        assert "Later is worth less       ★★☆" in ui.text


async def test_fog_hides_the_map_from_the_first_frame_and_in_the_list():
    async with opened("blind") as ui:
        assert "+10" not in ui.text
        await ui.press("d d")
        assert "Hole!" in ui.text and "★★★" in ui.text
        await ui.press("escape")
        assert "+10" not in ui.text


async def test_keys_work_while_a_verdict_is_being_worked_out(monkeypatch):
    gate, real = threading.Event(), tried.try_learners
    monkeypatch.setattr(tried, "try_learners", lambda *given: gate.wait() and real(*given))
    async with opened("optimism") as ui:
        ui.send("enter")
        await ui.sees("Working it out")
        ui.send("h")
        await ui.sees("Hint 1")
        gate.set()
        await ui.sees("never reach")


async def test_a_teachers_words_stay_text_and_enter_leaves_for_the_list():
    text = "[lesson]|kind = 'walk'|text = '[b]2 * 3 * 4[/] $x'|goal = 'Go.'|closing = 'Done.'|solution = 'R'|---|SG"
    async with opened(written("corridor.txt", text)) as ui:
        assert "[b]2 * 3 * 4[/] $x" in ui.text
        await ui.press("right enter")
        assert "0 of" in ui.text  # it is not the campaign's lesson of that name


@pytest.mark.parametrize("size", [SMALL, LARGE])
@pytest.mark.parametrize(
    ("name", "keys"), [("corridor", "right up"), ("three-prizes", "right"), ("breadcrumbs", "space")]
)
async def test_a_lesson_looks_as_it_did(name, keys, size, snapshot):
    async with opened(name, size) as ui:
        await ui.press(keys)
        assert "\n".join(ui.lines[1:]) == snapshot
