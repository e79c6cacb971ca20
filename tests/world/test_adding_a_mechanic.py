"""A mechanic that is defined here and nowhere else: a lever that opens and shuts every barrier."""

from unittest import mock

import numpy as np
import pytest

import gridtui
from gridtui.world.mdp import BUMPED
from gridtui.world.mechanics.catalogue import MECHANICS
from gridtui.world.mechanics.mechanic import Mechanic
from gridtui.world.tiles import BARE_FLOOR

from driving import opened
from helpers import command, level_of, written


class Lever(Mechanic):
    effect = "lever"
    size = 2

    def look(self, ground, configurations, cells, tiles):
        barriers = ground.where(lambda tile: tile.name == "barrier")
        return np.where((configurations == 1) & barriers[cells], self.table.number(BARE_FLOOR), tiles)

    def step(self, board, configurations, moves):
        levers = board.ground.where(lambda tile: tile.effect == self.effect)
        return configurations ^ (levers[moves.entered] & (moves.event != BUMPED))

    def describe(self, configuration):
        return "barriers open" if configuration else "barriers shut"


LEVER = 'tiles.L = {effect = "lever", name = "lever"}|tiles.B = {effect = "wall", name = "barrier"}|---|'


@pytest.fixture(autouse=True)
def in_the_catalogue():
    MECHANICS.append(Lever)
    yield
    MECHANICS.remove(Lever)


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ("L.SBG", -6),
        ("SLLBG", -6),  # the second lever undoes the first, so one must be pulled again
        ("$L.SBG", -4),  # with a coin: 3 steps out, the last of which pays 5, and then the lever must be pulled twice
    ],
)
def test_it_is_solved_exactly_and_learned(row, value):
    level = level_of(LEVER + row)
    assert gridtui.solve(level).start_value == value
    assert gridtui.train(level, episodes=2000, epsilon=0.5, seed=1).greedy_return == value


def test_a_level_with_it_passes_the_check_only_if_the_lever_is_within_reach():
    assert command("check", written("good.txt", LEVER + "L.SBG")).status == 0
    assert command("check", written("bad.txt", LEVER + "..SBLG")).status != 0


def test_a_run_in_it_is_saved_and_resumed():
    level = level_of(LEVER + "L.SBG")
    gridtui.save_run(gridtui.train(level, episodes=5, seed=1).first_run, "a.run")
    resumed, unbroken = gridtui.resume("a.run", episodes=5), gridtui.train(level, episodes=10, seed=1)
    assert np.array_equal(resumed.first_run.setup.block, unbroken.first_run.setup.block)
    with mock.patch("gridtui.world.format.settings.MECHANICS", []), pytest.raises(gridtui.InputError, match="lever"):
        gridtui.load_run("a.run")


async def test_it_is_played_by_hand():
    async with opened(written("lever.txt", LEVER + "L.SBG"), manual=True) as app:
        await app.press("right")
        assert "Bumped" in app.text
        assert "barriers shut" in app.text
        await app.press("left left")
        assert "barriers open" in app.text
        await app.press("right right right right")
        assert "Reached the goal!" in app.text
