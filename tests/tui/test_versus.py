"""You against the learner."""

import hashlib
import re

import pytest

import gridtui
from gridtui.session.store import Store
from gridtui.tui.app import GridApp
from gridtui.world.generate import treasure_hunt

from driving import driven, opened
from helpers import command

BEST = "w d d d d w w d w d d s d"
"""On the map of seed 7."""
PIT = "w d d w"


def test_a_seed_always_gives_the_same_map():
    assert treasure_hunt(7).split("---")[1].split() == ["...P#...H", "#H....#.T", ".#H..#...", ".....#.#.", "S#...#.#."]
    assert hashlib.sha256("".join(map(treasure_hunt, range(50))).encode()).hexdigest()[:12] == "7d85b0ae7fd5"


@pytest.mark.parametrize("seed", [*range(30), 10**15])
def test_the_best_route_is_a_fair_walk_to_the_treasure(seed):
    assert 30 - 15 <= gridtui.solve(gridtui.parse(treasure_hunt(seed))).start_value <= 30 - 9


def test_the_learner_needs_what_a_plain_training_run_needs():
    options = {"alpha": 1, "epsilon": 0, "planning": 50, "initial_q": 30, "seed": 7}
    returns = gridtui.train(gridtui.parse(treasure_hunt(7)), "dyna-q", episodes=20, **options).mean_return
    assert list(returns).index(18) + 1 == 10


async def test_nothing_shows_through_the_fog():
    async with driven(GridApp(versus=7)) as ui:
        first = ui.text
        assert "seed 7" in ui.lines[0] and "".join(ui.lines[:-1]).count("?") == 44
        await ui.press("! tab f m l e ctrl+e enter")
        assert ui.text == first
        await ui.press("?")
        assert "Tiles" not in ui.text


async def test_the_player_wins_with_fewer_episodes_and_is_offered_another_map():
    async with driven(GridApp(versus=7)) as ui:
        await ui.press(PIT)
        assert re.search(r"You  ✗ ·.*\n +Learner  ✗ ·", ui.text)
        await ui.press(f"enter a {BEST}")
        assert "There is a way to score more." in ui.text and "win!" not in ui.text
        await ui.press(f"enter {BEST} enter")
        assert "You win!" in ui.text and "13 steps, scores 18" in ui.text and "?" not in "".join(ui.lines[:-1])
        assert re.search(r"You +Needed 3 episodes.*\n.*The learner +Needed 10 episodes", ui.text)
        await ui.press("n")
        assert "Episode 1 " in ui.lines[0] and "".join(ui.lines[:-1]).count("?") == 44
    assert Store().scores() == {}


@pytest.mark.parametrize(("last", "verdict"), [(BEST, "A draw!"), (PIT, "The learner wins.")])
async def test_the_learners_last_episode_decides_and_giving_up_counts(last, verdict):
    async with driven(GridApp(versus=7)) as ui:
        await ui.press("w r r " * 9)
        assert "Episode 10" in ui.lines[0] and "Needed" not in ui.text
        await ui.press(last)
        assert verdict in ui.text


async def test_keys_typed_past_the_end_do_not_change_the_verdict():
    async with driven(GridApp(versus=7)) as ui:
        for key in ("w r " * 10 + BEST).split():
            ui.send(key)
        await ui.sees("The learner wins.")
        await ui.settle()
        assert "Episode 10" in ui.lines[0] and "after 10 episodes" in ui.text


async def test_a_seed_can_be_typed_at_home():
    async with opened() as ui:
        await ui.press("v x enter")
        assert "seed must be" in ui.text
        await ui.press("backspace 4 2 enter")
        assert "seed 42" in ui.lines[0] and "esc Back" in ui.lines[-1]
        await ui.press("escape end up enter enter")
        assert re.search(r"You against the learner .* seed \d+", ui.lines[0])


def test_the_command_checks_its_seed():
    assert "needs a terminal" in command("versus --seed 7").err
    assert "seed" in command("versus --seed -1").err
