from pathlib import Path

from textual import events

import gridtui

from driving import opened
from helpers import written

HEADER = "# Mine.|slip = 0  # dry|---|"


def editor():
    return opened(written("mine.txt", HEADER + "S...|....|...G|"), editing=True)


def saved(name="mine.txt"):
    return Path(name).read_text().replace("\n", "|")


async def test_painting_with_keys_solves_again_and_saves_with_the_comments():
    async with editor() as ui:
        assert "Value at the start -5" in ui.text
        await ui.press("right b down down b")
        assert "cannot be won" in ui.text
        await ui.press("u")
        assert "Value at the start -5" in ui.text
        await ui.press("y $ s")
        assert "Value at the start 1" in ui.text and "unsaved" not in ui.text
    assert saved() == HEADER + "S#..|.#..|.$.G|"


async def test_painting_with_the_mouse():
    async with editor() as ui:
        row, columns, _ = next(each for each in ui.app.screen.query_one("EditorPage").swatches if each[2] == "X")
        await ui.pilot.click(offset=(columns[1], row))
        await ui.pilot.mouse_down(offset=ui.place((1, 0)))
        x, y = ui.place((1, 3))
        ui.app.post_message(events.MouseMove(None, x, y, 0, 0, 1, False, False, False, x, y))
        await ui.pilot.mouse_up(offset=(x, y))
        await ui.press("s")
    assert saved() == HEADER + "S...|XXXX|...G|"


async def test_size_and_settings():
    async with editor() as ui:
        await ui.press("p 4 x 5 " + "down " * 6 + "2 enter")
        assert "slip cannot be 2" in ui.text
        await ui.press("backspace 0 . 2 enter s")
    assert saved() == "# Mine.|slip = 0.2  # dry|---|S....|.....|...G.|.....|"


async def test_editing_from_play_keeps_what_was_learned():
    async with opened("cliff") as ui:
        await ui.learn(500)
        learned = ui.snapshot.q
        await ui.press("e down down right right # e")
        assert (ui.snapshot.q == learned).all()
        await ui.learn(500)
        assert "13 steps, scores -13" in ui.text
        await ui.press("e s")
    assert gridtui.solve(gridtui.load("cliff.txt")).start_value == -13


async def test_keys_typed_ahead_go_to_the_screen_that_they_were_meant_for():
    async with opened(written("mine.txt", "S.G")) as ui:
        for key in "L", "n":
            ui.send(key)
        await ui.sees("my-level.txt")
        await ui.settle()


async def test_a_level_with_no_start_cannot_be_played():
    async with editor() as ui:
        await ui.press("# e")
        assert "no start" in ui.said and "Edit" in ui.lines[0]


async def test_quitting_with_unsaved_work_asks():
    for answer, expected in ("d", "S..."), ("s", "SH.."):
        async with editor() as ui:
            await ui.press("right H q")
            assert "unsaved changes" in ui.text
            await ui.press("escape q")
            ui.send(answer)
            await ui.until(lambda: not ui.app.is_running or ui.app._exit)
        assert expected in saved()
        assert [path.name for path in Path().iterdir()] == ["mine.txt"]


async def test_a_file_changed_on_disk_is_not_overwritten_unasked():
    async with editor() as ui:
        await ui.press("right H")
        written("mine.txt", "S.T")
        await ui.press("s")
        assert "changed on disk" in ui.text
        await ui.press("c")
    assert (saved(), "SH.." in saved("mine-2.txt")) == ("S.T", True)


async def test_edits_are_rescued_if_the_app_is_ended_from_outside():
    async with editor() as ui:
        await ui.press("right H")
    assert "SH.." in saved("mine-unsaved.txt")


async def test_the_home_screen_offers_this_folders_levels_and_new_ones():
    for name, text in {"mine.txt": "S..T", "broken.txt": "S..?G", "notes.txt": "Buy milk."}.items():
        written(name, text)
    async with opened() as ui:
        assert "mine" in ui.text and "broken" in ui.text and "notes" not in ui.text
        await ui.press("down down enter")
        assert ui.state.level.name == "mine"
        await ui.press("L n s")
    assert gridtui.solve(gridtui.load("my-level.txt")).start_value == -12


async def test_the_home_screen_finds_a_level_among_thousands_of_other_files():
    for index in range(2000):
        written(f"log-{index}.txt", "Nothing to report.")
    written("mine.txt", "S..T")
    async with opened() as ui:
        assert "mine" in ui.text


async def test_a_change_on_disk_while_the_settings_are_open_is_not_overwritten_unasked():
    async with editor() as ui:
        await ui.press("p")
        written("mine.txt", "S.T")
        await ui.until(lambda: "Reloaded" in ui.said)
        await ui.press("4 x 5 enter s")
        assert "changed on disk" in ui.text and saved() == "S.T"


async def test_saving_in_test_play_saves_the_level():
    async with editor() as ui:
        await ui.press("right H e s")
        assert "SH.." in saved() and "Saved the level" in ui.said and not list(Path().glob("*.run"))
        await ui.press("S")
        assert "Saved the run" in ui.said and Path("mine-q-learning.run").exists()


async def test_a_players_test_saves_with_control_s_and_moves_with_s():
    async with editor() as ui:
        await ui.press("right H g s")
        assert "SH.." not in saved() and "Steps 1" in ui.lines[0]
        await ui.press("ctrl+s")
        assert "SH.." in saved()


async def test_keys_that_are_typed_ahead_keep_their_order():
    async with editor() as ui:
        for key in ["down", "#", "right", "X", "right", "#", "s"]:
            ui.send(key)
        await ui.settle()
    assert saved() == HEADER + "S...|#X#.|...G|"
