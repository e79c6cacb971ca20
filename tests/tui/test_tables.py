"""Watching a world that has no map."""

import re
from pathlib import Path

import pytest

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.tui.app import GridApp

from driving import LARGE, SMALL, driven, opened_table
from helpers import command

TAXI = "gym:Taxi-v4"
MAP_WORDS = re.compile(r"\b(cell|map|route|tile|tiling|arrow|board|square)s?\b(?! scroll)", re.I)
# Waiting costs 1 and leads on. Cashing in ends it, and pays 1 in state 0 and 5 in state 1, which cannot wait.
CHAIN = [{0: [(1, 1, -1, False)], 1: [(1, 2, 1, True)]}, {1: [(1, 2, 5, True)]}, {}]


def chain():
    return gridtui.from_table(CHAIN, name="Chain", actions=["wait", "cash"])


def row(ui, state):
    """The words after a state's number, in its row of the table."""
    return next(found[1].split() for line in ui.lines[3:] if (found := re.match(rf"[ @▶…•]+{state} (.*)", line)))


@pytest.fixture
def launched(monkeypatch):
    """Gives the app that a command line would run."""

    def launch(line):
        apps = []
        monkeypatch.setattr("gridtui.cli.play.need_terminal", lambda: None)
        monkeypatch.setattr(GridApp, "run_to_exit", lambda app: apps.append(app) or 0)
        assert command(line).err == ""
        return apps[0]

    return launch


async def test_the_table_and_the_picture_follow_the_present_state():
    async with opened_table(TAXI) as ui:
        for key in "nnnnnnbb":
            await ui.press(key)
            state, step = ui.snapshot.state, ui.snapshot.step
            assert re.search(rf"@ +{state} ", ui.text) and f"In state {step.state}, chose" in ui.text
            entries = re.search(rf"[@…] +{step.state} (.*)", ui.text)[1].split()
            assert float(entries[step.action]) == pytest.approx(ui.snapshot.update.after, abs=0.01)
            drawn = re.sub(r"\x1b\[[\d;]*m", "", ui.snapshot.world.pictures[state]).split("\n")
            assert all(each in line for each, line in zip(drawn, ui.lines[4:11], strict=True))


async def test_every_view_shows_what_it_says():
    async with opened_table(chain(), alpha=1, epsilon=1) as ui:
        await ui.learn(50)
        assert [row(ui, each) for each in range(3)] == [["4", "1", "wait"], ["–", "5", "cash"], ["terminal"]]
        await ui.sees("greedy policy scores 4")
        await ui.press("v")
        assert "State values" in ui.text and row(ui, 0) == ["4", "wait"]
        await ui.press("v")
        assert "Visits" in ui.text and sum(map(int, row(ui, 0))) == 50
        await ui.press("v")
        assert "Rewards" in ui.text and row(ui, 0) == ["-1", "1"]


async def test_the_answer_key_marks_a_wrong_action_and_the_inspector_says_why():
    async with opened_table(chain(), alpha=1, epsilon=0) as ui:
        await ui.learn(20)  # with no exploring, it never goes back to waiting
        await ui.press("o")
        assert row(ui, 0)[-5:] == ["1", "4", "✗", "cash", "wait"]
        await ui.press("i home up up")
        assert re.search(r"wait +untried +4 .* 1 \(-1\)", ui.text)
        await ui.press("down enter")
        await ui.press("space down")
        assert "This state is terminal" in ui.text


async def test_the_states_that_a_trace_reaches_are_lit():
    async with opened_table("gym:CliffWalking-v1", "sarsa-lambda", size=(120, 70), epsilon=1) as ui:
        await ui.press("n " * 12)
        lit = {int(each) for each in re.findall(r"• +(\d+) ", ui.text)}
        assert lit and lit == set(ui.snapshot.visits.any(axis=1).nonzero()[0]) - {ui.snapshot.state}


async def test_a_click_inspects_a_racers_state():
    async with opened_table(TAXI, "q-learning,sarsa") as ui:
        assert ui.text.count("+---------+") == 4
        state = ui.state.frame.sides[1].snapshot.state
        await ui.pilot.click(offset=(70, next(y for y, line in enumerate(ui.lines) if "@" in line[40:]) + 1))
        await ui.settle()
        assert (ui.state.frame.focus, ui.state.cursor) == (1, (state + 1,))


async def test_a_run_is_saved_and_opened_again(launched):
    async with driven(launched(f"play {TAXI} --seed 1 --alpha 0.5 --paused")) as ui:
        await ui.press("] ] n s y")
        before = ui.snapshot
        assert ui.app.commands == [f"gridtui play {TAXI} --agent q-learning --alpha 0.5 --seed 1"]
    async with driven(launched("play --load taxi-v4-q-learning.run --paused")) as ui:
        assert (ui.snapshot.q == before.q).all() and ui.snapshot.state == before.state
        assert "|Y| : |B: |" in ui.text and "Drive the yellow taxi" in ui.text
        await ui.press("r u")
        assert ui.snapshot.steps == before.steps


async def test_a_run_on_a_table_of_your_own_opens(launched):
    gridtui.save_run(gridtui.train(chain(), episodes=50, alpha=1, epsilon=1, seed=1).first_run, "chain.run")
    async with driven(launched("play --load chain.run --paused")) as ui:
        assert row(ui, 0) == ["4", "1", "wait"]
    async with driven(launched("play --load chain.run --fresh --agent sarsa --paused")) as ui:
        assert row(ui, 0) == ["·", "·"]


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_nothing_speaks_of_a_map_and_its_keys_do_nothing(size):
    async with opened_table(chain(), size=size) as ui:
        screen = ui.app.screen
        for key in [*"emDfgL", "escape", *"nnvvvvooiipp?", "escape", *"cnc"]:
            await ui.press(key)
            assert not MAP_WORDS.findall(ui.text + ui.said), ui.text
        assert ui.app.screen is screen and "slip" not in [each.name for each in ui.state.options]


async def test_no_agent_speaks_of_a_map():
    async with opened_table(chain(), size=LARGE) as ui:
        for algorithm in ALGORITHMS.values():
            ui.playing.engine.do(lambda session, each=algorithm: session.choose(each))
            for _ in range(3):
                await ui.until(lambda: ui.playing.engine.is_idle)
                await ui.pilot.pause(0.01)
                assert not MAP_WORDS.findall(ui.text), ui.text
                ui.playing.engine.do(lambda session: session.step())


def test_a_recording_and_a_replay_show_the_table():
    assert command(f"record {TAXI} taxi.gif --episodes 2 --max-steps 2").status == 0
    assert Path("taxi.gif").read_bytes().startswith(b"GIF")
    page = gridtui.replay(gridtui.train(chain(), episodes=3, seed=1)).html
    assert "cash" in page and "terminal" in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"play {TAXI} --manual", "Playing by hand needs a map"),
        (f"play {TAXI} --slip 0.1", "has no map"),
        (f"play {TAXI} --rules frozenlake", "has none"),
        (f"edit {TAXI}", "This needs a map"),
    ],
)
def test_what_needs_a_map_says_so(line, message):
    status, _, err = command(line)
    assert status == 2 and message in err
