"""Auto pace, the timeline and opening a level, through the real app."""

import re

import pytest

import gridtui
from gridtui.session.config import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.world.bundled import bundled
from gridtui.world.level_file import LevelFile
from gridtui.world.library import find

from driving import LARGE, driven, opened
from helpers import command, run_of, table


def fresh(agent="q-learning", **until):
    run = run_of("cliff", agent, seed=1)
    run.advance(**until)
    return table(run)


async def test_it_paces_itself_until_a_speed_key_and_formulas_wait_for_a_pause():
    async with opened("cliff", paused=False) as ui:
        await ui.sees("Chose")
        assert ui.lines[0].endswith("auto") and "target =" not in ui.text and "z Auto" not in ui.text
        await ui.press("space")
        assert "target =" in ui.text and ui.lines[1].endswith(".")
        for key, speed in ("+", "/s"), ("-", "/s"), ("t", "full speed"):
            await ui.press(f"z {key}")
            await ui.until(lambda speed=speed: ui.lines[0].endswith(speed))
            await ui.sees("z Auto")
        await ui.press("z")
        await ui.until(lambda: ui.lines[0].endswith("auto"))


async def test_keys_go_to_any_episode_and_the_future_is_kept():
    async with opened("cliff") as ui:
        await ui.learn(400)
        for key, episode in ("[", 399), ("{", 199), ("]", 200), ("home", 1), ("}", 2), ("[", 1), ("[", 1):
            await ui.press(key)
            assert re.search(rf"Episode {episode} +Step 0 +Return 0", ui.lines[0])
            assert (ui.snapshot.q == fresh(episodes=episode - 1)).all()
            assert str(episode) in next(line for line in ui.lines if "└" in line).split()
            assert ui.app.screen.query_one("Gauges").timelines[0][1].last == 400
        await ui.press("end")
        assert (ui.snapshot.q == fresh(episodes=400)).all() and "Episode 400" in ui.lines[0]


@pytest.mark.parametrize("episodes", [300, 1_000_000])
async def test_a_click_on_the_chart_goes_there_and_a_race_plays_on(episodes):
    async with opened("cliff", "q-learning,sarsa", size=LARGE) as ui:
        ui.playing.engine.do(lambda session: [slot.run.compile() for slot in session.mode.shown])
        await ui.learn(episodes)
        gauges = ui.app.screen.query_one("Gauges")
        ((region, axis),) = gauges.timelines
        column = axis.columns[len(axis.columns) // 2]
        await ui.pilot.click(gauges, offset=(region.x + column, region.y + 3))
        await ui.settle()
        one, other = (side.snapshot for side in ui.state.frame.sides)
        assert 1 < one.episode < episodes and axis.column_of(one.episode) == column
        assert (one.q == fresh(episodes=one.episode - 1)).all()
        assert (other.q == fresh("sarsa", steps=one.steps)).all()
        await ui.press("n n")
        assert (ui.state.frame.sides[1].snapshot.q == fresh("sarsa", steps=one.steps + 2)).all()


async def test_a_planner_goes_back_by_sweeps():
    async with opened("corners", "policy-iteration") as ui:
        await ui.press("n n n n [")
        assert "Sweep 3" in ui.lines[0] and "largest change" in ui.text
        await ui.press("home }")
        assert "Sweep 2" in ui.lines[0]


async def test_a_saved_run_goes_back_to_where_it_was_saved():
    command("train cliff --episodes 3 --seed 1 --save a.run")
    run = gridtui.load_run("a.run")
    async with driven(GridApp(LevelFile.unsaved(run.world.level), SessionConfig(loaded=run, paused=True))) as ui:
        await ui.press("] ] home")
        assert (ui.snapshot.q == fresh(episodes=3)).all() and "as far back as it goes" in ui.said


@pytest.mark.parametrize("name", bundled())
async def test_a_level_opens_with_its_own_agents_and_its_whole_description(name):
    file = LevelFile.open(find(name))
    async with driven(GridApp(file, SessionConfig(paused=True))) as ui:
        assert [side.snapshot.algorithm.name for side in ui.state.frame.sides] == list(
            file.level.show or ["q-learning"]
        )
        assert file.level.about in re.sub(r"\s+", " ", ui.text)
        assert "no episodes" not in ui.text and "esc Back" in ui.lines[-1]


@pytest.mark.parametrize(
    ("words", "agents"),
    [
        ("cliff", ["q-learning"]),
        ("dyna-maze", ["q-learning", "dyna-q"]),
        ("dyna-maze --alpha 0.5", ["q-learning", "dyna-q"]),
        ("dyna-maze --agent sarsa", ["sarsa"]),
        ("shortcut-maze --alpha 0.5,1", ["dyna-q", "dyna-q"]),
        ("shortcut-maze --manual", ["dyna-q"]),
        ("corners --manual", ["q-learning"]),
    ],
)
def test_the_command_takes_its_agents_from_the_level(words, agents, monkeypatch):
    configs = []
    monkeypatch.setattr("gridtui.cli.play.need_terminal", lambda: None)
    monkeypatch.setattr(GridApp, "__init__", lambda app, file, config, **_: configs.append(config))
    monkeypatch.setattr(GridApp, "run_to_exit", lambda app: 0)
    command(f"play {words}")
    assert [algorithm.name for algorithm, _ in configs[0].agents] == agents


async def test_the_copied_command_names_the_levels_agents():
    async with driven(GridApp(LevelFile.open(find("dyna-maze")), SessionConfig(paused=True))) as ui:
        await ui.press("y")
        seed = ui.snapshot.options["seed"]
        assert ui.app.clipboard == f"gridtui play dyna-maze --agent q-learning,dyna-q --seed {seed}"


async def test_escape_closes_a_panel_and_then_leaves():
    async with opened("cliff") as ui:
        await ui.press("p")
        assert "esc Close" in ui.lines[-1] and "esc Back" not in ui.lines[-1]
        await ui.press("escape")
        assert ui.app.workspace and not ui.state.panel
        await ui.press("escape")
        assert not ui.app.workspace


async def test_help_has_a_glossary():
    async with opened("cliff", size=(120, 70)) as ui:
        await ui.press("?")
        for word in "state", "action", "reward", "return", "episode", "policy", "Q-value", "alpha", "epsilon", "gamma":
            assert re.search(rf"  (. )?{word} +\w", ui.text)
