"""Random keys, clicks, resizes and file damage.

For a long run: MONKEY_ROUNDS=100 MONKEY_ACTS=400 pytest tests/tui/test_monkey.py
"""

import os
import random
from pathlib import Path

import pytest
from textual import events
from textual.binding import Binding

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.compiling import Kernel
from gridtui.lessons.campaign import campaign
from gridtui.tui.app import GridApp
from gridtui.tui.keys import common, editing, game, home, learning, playing
from gridtui.world.bundled import bundled

from driving import driven, opened, opened_table
from helpers import Q_RULE, written


def _is_table(table):
    return isinstance(table, tuple) and isinstance(table[0], Binding)


ROUNDS, ACTS = int(os.environ.get("MONKEY_ROUNDS", 3)), int(os.environ.get("MONKEY_ACTS", 150))
SCREENS = common, editing, game, home, learning, playing
TABLES = [table for keys in SCREENS for table in vars(keys).values() if _is_table(table)]
KEYS = [key.key.split(",")[0] for table in TABLES for key in table if key.action != "app.quit"]
KEYS += [*"#SGK$CX^éIBO=EAZR", *["escape", "enter"] * 4]
SIZES = [(1, 1), (2, 40), (90, 2), (12, 7), (30, 12), (80, 24), (80, 24), (120, 40), (200, 60)]


def _click_anywhere(ui, rng):
    x, y = rng.randrange(ui.app.size.width), rng.randrange(max(ui.app.size.height - 1, 1))
    for kind in events.MouseDown, events.MouseUp:
        ui.app.post_message(kind(None, x, y, 0, 0, rng.choice([1, 3]), False, False, False, x, y))


@pytest.mark.parametrize("seed", range(ROUNDS))
async def test_the_app_survives_a_monkey(seed):
    rng, levels, agents = random.Random(seed), list(bundled().values()), [*ALGORITHMS, written("rule.py", Q_RULE)]
    text = levels[seed % len(levels)].read_text("utf-8")
    async with opened(written("level.txt", text), agents[seed % len(agents)], paused=False, ascii=seed % 4 == 3) as ui:
        for _ in range(ACTS):
            act = rng.random()
            if act < 0.05:
                await ui.pilot.resize_terminal(*rng.choice(SIZES))
            elif act < 0.15:
                _click_anywhere(ui, rng)
            elif act < 0.16:
                Path("level.txt").unlink(missing_ok=True)
            elif act < 0.19:
                written("level.txt", text[: rng.choice([None, rng.randrange(len(text))])])
            elif act < 0.21:
                ui.app.post_message(events.Paste(rng.choice([text, text.rpartition("---")[2], "S.B\n.OG", "q?"])))
            else:
                ui.send(rng.choice(KEYS))
            if rng.random() < 0.6:
                await ui.pilot.pause(0.003)
            assert ui.app._exception is None
        await ui.pilot.pause(0.2)
        if ui.app.workspace and ui.playing:  # the engine still answers
            ui.playing.engine.do(lambda session: session.pause())
            await ui.until(lambda: ui.playing.engine.is_idle)


def _odd_table(rng):
    """It may have one state or many, a dozen actions of which some are not on offer, and awkward names."""
    states, actions = rng.choice([1, 7, 150]), rng.choice([1, 3, 12])
    table = [
        {
            action: [(0.5, rng.randrange(states), rng.choice([-1, 0, 1e6]), rng.random() < 0.1) for _ in range(2)]
            for action in range(actions)
            if not action * state or rng.random() < 0.7
        }
        for state in range(states)
    ]
    names = [f"{rng.choice(['[b]', '歩く', 'a very long name for an action '])}{each}" for each in range(actions)]
    pictures = ["\n".join(["\x1b[38;5;200m猫" * (state % 50)] * (state % 9)) for state in range(states)]
    return gridtui.from_table(table, actions=names, pictures=rng.choice([(), pictures]), gamma=0.9, max_steps=30)


@pytest.mark.parametrize("seed", range(ROUNDS * 2 // 3))
async def test_a_world_with_no_map_survives_a_monkey(seed, monkeypatch):
    if "MONKEY_ROUNDS" not in os.environ:  # each odd table needs machine code of its own, for each agent
        monkeypatch.setattr(Kernel, "compile_in_background", lambda *_: None)
    rng = random.Random(seed)
    world = _odd_table(rng) if seed % 2 else rng.choice(["gym:Taxi-v4", "gym:FrozenLake-v1", "gym:CliffWalking-v1"])
    keys = KEYS + [key.key.split(",")[0] for key in playing.PLAYING_A_TABLE] * 4
    async with opened_table(world, rng.choice(list(ALGORITHMS)), paused=False, ascii=seed % 4 == 3) as ui:
        for _ in range(ACTS):
            act = rng.random()
            if act < 0.08:
                await ui.pilot.resize_terminal(*rng.choice(SIZES))
            elif act < 0.15:
                _click_anywhere(ui, rng)
            else:
                ui.send(rng.choice(keys))
            await ui.pilot.pause(0.003)
            assert ui.app._exception is None


@pytest.mark.parametrize("seed", range(ROUNDS))
async def test_the_editor_survives_a_monkey_that_stays_in_it(seed):
    rng, levels = random.Random(seed), list(bundled().values())
    leaving = "leave", "app.browse", "test_play"
    choices = [key.key.split(",")[0] for key in editing.EDITING if not key.action.startswith(leaving)]
    choices += [*"SG#I=|AZRQ12.", *["up", "down", "left", "right", "enter"] * 3]
    async with opened(written("level.txt", levels[seed % len(levels)].read_text("utf-8")), editing=True) as ui:
        for _ in range(ACTS):
            if ui.app.screen.is_modal and rng.random() < 0.2:
                await ui.press("escape")
            elif rng.random() < 0.03:
                ui.app.post_message(events.Paste(rng.choice(["S.I\n.#G", "q?", "_ 1\nS -1", "SF\nHG"])))
            else:
                ui.send(rng.choice(choices))
            await ui.pilot.pause(0.003)
            assert ui.app._exception is None


@pytest.mark.parametrize("contest", [False, True])
@pytest.mark.parametrize("seed", range(ROUNDS))
async def test_a_game_survives_a_monkey_that_stays_in_it(seed, contest):
    rng = random.Random(seed)
    choices = [*"wasd" * 8, *"13795rn!fl", "tab", "enter", "enter", "f4"]
    start = driven(GridApp(versus=seed)) if contest else opened(rng.choice(list(bundled())), manual=True)
    async with start as ui:
        for _ in range(ACTS):
            if rng.random() < 0.08:
                await ui.pilot.resize_terminal(*rng.choice(SIZES))
            ui.send(rng.choice(choices))
            await ui.pilot.pause(0.003)
            assert ui.app._exception is None


@pytest.mark.parametrize("seed", range(ROUNDS // 3))
async def test_every_lesson_survives_a_monkey(seed):
    rng = random.Random(seed)
    choices = [*"wasd" * 4, *"0125.-,hr!", "backspace", *["enter", "space"] * 3]
    async with driven(GridApp(learning=campaign()[0])) as ui:
        for lesson in campaign():
            ui.app._show_lesson(lesson)
            for _ in range(ACTS // 12):
                if rng.random() < 0.05:
                    await ui.pilot.resize_terminal(*rng.choice(SIZES))
                ui.send(rng.choice(choices))
                await ui.pilot.pause(0.002)
                assert ui.app._exception is None
