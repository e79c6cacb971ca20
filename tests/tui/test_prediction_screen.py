"""Drawing a policy, watching it being valued, and the live controls, through the real app."""

from pathlib import Path

import numpy as np
import pytest

import gridtui

from driving import LARGE, opened
from helpers import command, written


async def test_a_drawn_policy_is_valued_at_once_saved_and_learned():
    async with opened(written("mine.txt", "S..|..G"), size=LARGE) as ui:
        await ui.press("D")
        random = gridtui.solve("mine.txt", "random").start_value
        assert f"random policy, γ 1  V(start) {random:.4g}" in ui.text
        await ui.press("d right d right s")
        assert "your policy, γ 1  V(start) -3" in ui.text
        await ui.press("w")
        assert "no sure way" in ui.text
        await ui.press("space space ctrl+s")  # from up, through right, to down
        assert Path("mine-policy.txt").read_text() == ">>v\n...\n"
        assert command("solve mine.txt --policy mine-policy.txt --json").json["start_value"] == -3
        await ui.press("escape c")
        await ui.learn(300)
        one, other = (side.snapshot for side in ui.state.frame.sides)
        assert (one.algorithm.name, other.algorithm.name) == ("td", "mc-prediction")
        assert one.values[:3] == pytest.approx([-3, -2, -1]) and (one.visits == other.visits).all()
        assert "RMS error" in ui.text and "route" not in ui.text


async def test_a_drawing_follows_an_edit_of_the_map():
    async with opened(written("mine.txt", "S..|..G"), "td", policy=">>v/...") as ui:
        written("mine.txt", "moves = 2|---|S..G")
        await ui.until(lambda: ui.state.level.shape == (1, 4))
        assert ui.snapshot.options["policy"] == ">>.." and not ui.state.frame.fault


async def test_the_optimal_route_follows_the_slip_and_the_file_stays():
    async with opened(written("mine.txt", "....|....|SCCG")) as ui:
        await ui.press("p down down down")
        assert "orange: the optimal route" in ui.text
        assert len(ui.state.best_route(ui.state.frame.side).legs) == 5
        await ui.press("0 . 2 enter")
        assert len(ui.state.best_route(ui.state.frame.side).legs) == 7
        await ui.press("down - 2 enter escape y")
        assert (ui.state.level.slip, ui.state.level.step_reward) == (0.2, (-2,))
        assert "--slip 0.2 --step-reward -2" in ui.said and not ui.app.file.is_edited


async def test_a_new_first_value_starts_again_and_can_be_undone():
    async with opened("cliff") as ui:
        await ui.learn(3)
        before = ui.snapshot.q
        await ui.press("p " + "down " * [each.name for each in ui.state.options].index("initial_q") + "5 enter")
        assert (ui.snapshot.q == 5).all() and "Press u to undo" in ui.said
        await ui.press("escape u")
        assert np.array_equal(ui.snapshot.q, before)


async def test_the_way_of_exploring_can_be_changed_in_mid_run():
    async with opened("cliff") as ui:
        await ui.learn(3)
        await ui.press("p " + "down " * [each.name for each in ui.state.options].index("explore") + "right")
        assert "temperature" in ui.text and "epsilon" not in ui.snapshot.options and ui.snapshot.steps
        assert ui.state.option.name == "explore"
