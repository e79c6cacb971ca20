"""The editor's brushes, tools, forms and test-play, through the real app."""

import re
import threading
from pathlib import Path

import pytest
from textual import events

import gridtui
from gridtui.tui import editing
from gridtui.tui.app import GridApp
from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.keys.editing import EDITING
from gridtui.world import search
from gridtui.world.brushes import KITS
from gridtui.world.format.settings import AGENT_SETTINGS, SETTINGS, TILE_SETTINGS
from gridtui.world.level_file import LevelFile

from driving import opened
from helpers import written

ROOM = "S....|.....|.....|....G"


def editor(text=ROOM):
    return opened(written("mine.txt", text), editing=True)


def drawn(ui, phase=0):
    return "|".join(map("".join, ui.app.file.level.maps[phase]))


def key_bars(ui):
    return "\n".join(ui.lines[-2:])


async def submit(ui, **values):
    for key, value in values.items():
        ui.app.screen.query_one(f"#{key}").value = value
    await ui.settle()
    await ui.press("enter")


async def paste(ui, text):
    ui.app.post_message(events.Paste(text))
    await ui.settle()


async def test_every_ready_made_tile_can_be_painted_and_saved():
    tiles = [tile for kit in KITS for tile in kit]
    async with editor("# Mine.|---|SG" + "." * len(tiles)) as ui:
        await ui.press("tab " * 20 + "right")
        assert not ui.app.file.is_edited
        await ui.press(" ".join(f"right {tile.char}" for tile in tiles) + " s")
        assert "Value at the start" in ui.text
    level = gridtui.load("mine.txt")
    assert [level.tiles[char] for char in level.maps[0][0][2:]] == tiles
    assert Path("mine.txt").read_text().startswith("# Mine.\n")


async def test_a_ready_made_tile_takes_a_free_character_and_is_undone_with_its_stroke():
    async with editor('tiles.B = {name = "bog"}  # wet|---|S.G') as ui:
        box = next(tile.char for tile in ui.app.workspace.editing.palette if tile.effect == "box")
        await ui.press(f"right {box}")
        assert box != "B" and ui.app.file.level.tiles[box].effect == "box" and "# wet" in ui.app.file.draft.header
        await ui.press("u")
        assert not ui.app.file.is_edited


async def test_a_box_and_a_target_share_a_cell_in_either_order_and_a_start_stands_on_ice():
    async with editor() as ui:
        await ui.press("I right O B right B O")
        level = ui.app.file.level
        start, first, second = (level.tiles[char] for char in level.maps[0][0][:3])
        assert (start.name, start.under, first.name, first.under) == ("start on ice", "I", "box on target", "O")
        assert first == second and level.is_start(start)


async def test_portals_work_both_ways_and_painting_one_again_moves_it():
    async with editor("S......G") as ui:
        await ui.press("right A right Z right right right right Z")
        assert drawn(ui) == "SA....ZG" and "Value at the start -2" in ui.text
        assert ui.app.file.level.tiles["Z"].to == "A"


async def test_maps_come_and_go_and_share_their_boxes():
    async with editor("S...G|.....") as ui:
        await ui.press("+ right # right B")
        assert (drawn(ui), drawn(ui, 1)) == ("S.B.G|.....", "S#B.G|.....") and "from step 1,000" in ui.text
        await ui.press("X m -")
        assert drawn(ui) == "S#X.G|....." and ui.app.file.level.changes_at == ()
        await ui.press("- p")
        assert "only map" in ui.said
        await submit(ui, changes_at="[5, 9]")
        assert len(ui.app.file.playable().maps) == 3
        await ui.press("p")
        await submit(ui, changes_at="5")
        assert "removes map 3" in ui.text


async def test_line_rectangle_and_fill_with_keys():
    async with editor() as ui:
        await ui.press("right r down down right right")
        assert drawn(ui) == ROOM and ui.app.workspace.editing.preview().maps[0][1] == tuple(".#.#.")
        assert "esc End rectangle" in key_bars(ui)
        await ui.press("space up left f X down down l left left $")
        assert drawn(ui) == "S###.|.#X#.|.###.|$$$.G"
        await ui.press("space up escape u u u")
        assert drawn(ui) == ROOM and "esc Back" in key_bars(ui)


async def test_line_rectangle_and_fill_with_the_mouse():
    async with editor() as ui:
        for tool, start, end in ("l", (0, 1), (3, 1)), ("r", (0, 2), (1, 3)):
            await ui.press(tool)
            await ui.pilot.mouse_down(offset=ui.place(start))
            x, y = ui.place(end)
            ui.app.post_message(events.MouseMove(None, x, y, 0, 0, 1, False, False, False, x, y))
            await ui.settle()
            await ui.pilot.mouse_up(offset=(x, y))
        await ui.press("f tab tab tab tab tab tab")
        await ui.click((2, 0))
        assert drawn(ui) == "S###.|X###.|X#...|X#..G"


async def test_a_tile_takes_its_letter_from_a_command_and_the_other_key_is_shown():
    letters = sorted({key for each in (*EDITING, *EVERYWHERE) for key in each.key.split(",") if len(key) == 1})
    async with editor("".join(f'[tiles."{char}"]|' for char in letters) + "---|SG" + "." * len(letters)) as ui:
        await ui.press("right " + " ".join(f"right {char}" for char in letters))
        assert drawn(ui) == "SG" + "".join(letters)
        assert "ctrl+s Save" in key_bars(ui) and "ctrl+l Line" in key_bars(ui)
        await ui.press("ctrl+s f1")
        assert not ui.app.file.is_edited and "ctrl+r Rectangle" in ui.text


def test_every_command_has_a_key_that_is_no_tile_and_no_ready_made_tile_takes_a_key():
    for binding in *EDITING, *EVERYWHERE:
        assert any(len(key) > 1 for key in binding.key.split(",")), binding
        assert not {tile.char for kit in KITS for tile in kit} & set(binding.key.split(","))


async def test_a_pasted_map_replaces_the_map_or_goes_at_the_cursor():
    async with editor() as ui:
        await paste(ui, "```\r\ns # .\r\n. . g\r\n```")
        await ui.press("r")
        assert drawn(ui) == "S#.|..G"
        await ui.press("down down right right")
        await paste(ui, "#B\nXX")
        await ui.press("c")
        assert drawn(ui) == "S#..|..#B|..XX" and ui.app.file.level.tiles["B"].effect == "box"
        await paste(ui, "slip = 0.5\n---\nS.G")
        await ui.press("r")
        assert ui.app.file.level.slip == 0.5
        await ui.press("u u u")
        assert not ui.app.file.is_edited


async def test_a_smaller_pasted_map_warns_of_what_the_other_maps_lose():
    async with editor() as ui:
        await ui.press("+")
        await paste(ui, "SG")
        assert "every map" in ui.text and "a goal" in ui.text


async def test_a_paste_that_is_no_map_gets_a_message_and_is_never_commands():
    cases = {"qd": "no tile for 'q'", "S..\n.": "Line 2", " \n": "no map", "S\x1b": "no tile", "x = [\n---\nS": "="}
    async with editor() as ui:
        for text, message in cases.items():
            await paste(ui, text)
            assert message in ui.said and not ui.app.file.is_edited and "Edit" in ui.lines[0]


async def test_a_tile_of_your_own_is_made_and_changed():
    async with editor("# Mine.|---|S.G") as ui:
        await ui.press("n")
        assert [field.id for field in ui.app.screen.query("Input")] == ["character", *TILE_SETTINGS]
        await submit(ui, character="#")
        assert "taken by the wall" in ui.text
        await submit(ui, character="L", name="[b]lava", reward="lots", color="#ff8800")
        assert "reward cannot be" in ui.text
        await submit(ui, reward="-50")
        await ui.press("right space")
        assert "Value at the start -51" in ui.text and "L [b]lava" in ui.text
        await ui.press("c")
        await submit(ui, reward="", effect="jump", to="1")
        tile = ui.app.file.level.tiles["L"]
        assert (tile.reward, tile.to, tile.color) == (None, "1", "#ff8800")


async def test_the_settings_form_has_every_setting_and_agent_option():
    async with editor("[agent]|gamma = 0.5  # short|---|S.G") as ui:
        await ui.press("p")
        assert {field.id for field in ui.app.screen.query("Input")} == {"size", *SETTINGS, *AGENT_SETTINGS}
        await submit(ui, moves="2", gamma="0.9", alpha="0.3", rules="frozenlake")
        await ui.press("s")
        level = gridtui.load("mine.txt")
        assert level == ui.app.file.level and "gamma = 0.9  # short" in Path("mine.txt").read_text()
        assert (level.moves, level.agent, level.rules) == (2, {"alpha": 0.3}, "frozenlake")
        await ui.press("p")
        await submit(ui, rules="")
        assert ui.app.file.level.rules is None


async def test_shrinking_warns_before_it_removes_a_goal():
    async with editor() as ui:
        await ui.press("p 2 x 2 enter")
        assert "removes a goal" in ui.text
        await ui.press("escape")
        assert drawn(ui) == ROOM and "2x2" in ui.text
        await ui.press("enter y")
        assert drawn(ui) == "S.|.."


async def test_save_as_refuses_bad_names_and_asks_before_replacing():
    written("other.txt", "S.T")
    async with editor() as ui:
        await ui.press("right # a")
        for name, message in {
            "": "Type a name for",
            ".": "folder",
            "no/such": "Cannot write",
            "x" * 300: "long",
        }.items():
            await submit(ui, file=name)
            assert message in ui.text
        await submit(ui, file="other")
        assert "other.txt already exists" in ui.text and Path("other.txt").read_text() == "S.T"
        await ui.press("y")
        assert "other.txt" in ui.lines[0] and "unsaved" not in ui.text
    assert "#" in Path("other.txt").read_text() and "#" not in Path("mine.txt").read_text()


async def test_the_solution_can_be_hidden():
    async with editor() as ui:
        await ui.press("o right #")
        assert "-7" not in ui.text and "o Show" in key_bars(ui)
        await ui.press("o")
        assert "Value at the start -7" in ui.text


async def test_test_play_offers_both_turns_and_says_how_to_come_back():
    async with editor() as ui:
        for there, by_hand, back in ("g", True, "escape"), ("e", False, "i escape e"):
            await ui.press(there)
            assert ui.state.by_hand == by_hand and re.search(r"\b(e|esc) Back to editor", ui.lines[-1])
            await ui.press(back)
            assert "Edit" in ui.lines[0]
        await ui.press("right # escape")
        assert "unsaved changes" in ui.text


@pytest.mark.parametrize("played", [False, True])
async def test_a_level_past_the_limit_gives_its_message(played, monkeypatch):
    monkeypatch.setattr(search, "MAX_STATES", 500)
    async with editor() as ui:
        await ui.press("e e " * played + "down right B right B right B")
        assert "past the limit" in ui.lines[1]
        await ui.press("g")
        await ui.until(lambda: "past the limit" in ui.said)
        assert "Edit" in ui.lines[0]
        await ui.press("u u e")
        await ui.sees("Back to editor")


async def test_painting_goes_on_during_a_slow_solve_and_only_the_last_map_is_solved_after_it(monkeypatch):
    built, release, build = [], threading.Event(), editing.build
    async with editor() as ui:
        monkeypatch.setattr(editing, "build", lambda level: built.append(level) or (release.wait(30) and build(level)))
        ui.send("right"), ui.send("#")
        await ui.until(lambda: built)
        for key in ["right", "#"] * 3:
            ui.send(key)
        await ui.until(lambda: drawn(ui).startswith("S####") and "solving" in ui.text)
        release.set()
        await ui.settle()
        assert len(built) == 2 and built[1] == ui.app.file.level


async def test_playing_a_level_past_the_limit_ends_the_app_with_its_message(monkeypatch):
    monkeypatch.setattr(search, "MAX_STATES", 100)
    app = GridApp(LevelFile.open(Path(written("mine.txt", 'tiles.B.effect = "box"|---|S....|.B.B.|.....|....G'))))
    async with app.run_test():
        assert "past the limit" in str(app.refusal)
