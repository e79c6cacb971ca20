"""The home screen."""

import pytest

from gridtui.session.level_list import GROUPS, bundled_entries
from gridtui.tui.app import GridApp
from gridtui.tui.screens.home import HomeScreen

from driving import opened
from helpers import command, written


async def test_the_campaign_comes_first_and_shows_its_progress(monkeypatch):
    monkeypatch.setattr(GridApp, "action_learn", lambda app: app.notify("Lessons"), raising=False)
    async with opened() as ui:
        await ui.app.switch_screen(HomeScreen({}, ui.app.post, None, [], (6, 24, 15), "[b]Walk it blind"))
        await ui.settle()
        assert "6 of 24 lessons done, 15 stars" in ui.text and "Next: [b]Walk it blind" in ui.text
        assert "v Versus" in ui.lines[-1] and "n New level" in ui.lines[-1]
        await ui.press("m e enter")
        assert ui.said == "Lessons"


def test_every_bundled_level_is_in_a_known_group_with_the_easiest_first():
    levels = [entry.level for entry in bundled_entries()]
    places = [(GROUPS.index(level.group), level.difficulty) for level in levels]
    assert places == sorted(places) and levels[0].name == "Cliff"
    cliff = next(each for each in command("levels --json").json["levels"] if each["name"] == "cliff")
    assert (cliff["group"], cliff["difficulty"], cliff["stars"]) == ("First steps", 1, 0)


async def test_it_comes_back_to_the_level_that_was_left_and_lists_it_once():
    written("mine.txt", "name = 'A very long name for a rather small level'|---|S.G")
    async with opened("./mine.txt", manual=True) as ui:
        await ui.press("escape")
        assert ui.app.screen.chosen.path.name == "mine.txt"
        assert "This folder" in ui.text and "Still open" not in ui.text and "A very long name for a… " in ui.text


async def test_paging_never_loses_the_highlight():
    async with opened() as ui:
        for key in ["pagedown"] * 5 + ["pageup"] * 5:
            await ui.press(key)
            option = ui.app.screen.query_one("#levels").highlighted_option
            assert option and not option.disabled


@pytest.mark.parametrize("keys", ["", ":"])
async def test_a_list_with_no_room_can_be_paged(keys):
    async with opened(size=(1, 1)) as ui:
        for key in f"{keys} down pagedown pageup".split():
            await ui.pilot.press(key)
        assert ui.app._exception is None
