"""Tile coding and policy gradients, through the real app."""

import math

import numpy as np

from driving import LARGE, opened
from helpers import written


async def test_the_board_shows_each_chance_and_the_sentence_follows_it():
    async with opened(written("mine.txt", "S..|..G"), "actor-critic", size=LARGE, policy_alpha=1) as ui:
        await ui.press("n")
        assert "That move earned -1, and its chance of making it drops from 25% to 11%." in ui.text
        assert "Chances" in ui.text and ui.text.count("25%") >= 16 and "30%" in ui.text
        await ui.press("b")
        assert (ui.snapshot.q == 0.25).all()
        await ui.press("v")
        assert "State values" in ui.text


async def test_small_cells_show_the_largest_chance():
    async with opened("dyna-maze", "reinforce") as ui:
        await ui.press("n")
        assert "Largest chance" in ui.text and "chance that it takes its likeliest move" in ui.text
        assert ui.text.count("25%") > 40


async def test_values_that_diverge_pause_the_app(monkeypatch):
    monkeypatch.setattr("gridtui.agents.linear_sarsa.q_table", lambda sizes, options: np.full((40, 4), 1e40))
    async with opened("cliff", "linear-sarsa") as ui:
        await ui.press("space")
        await ui.until(lambda: ui.state.frame.fault)
        assert "grown without bound. Lower alpha" in ui.text and not ui.state.frame.running


async def test_the_numbers_behind_a_choice_or_an_update_are_on_screen():
    async with opened("pier", "r-max") as ui:
        await ui.press("n n n")
        assert "← 1" in ui.text and "→ 1" in ui.text  # its hopes for a cell that it has never left
    async with opened("random-walk", "td-lambda") as ui:
        await ui.press("N")
        await ui.until_paused()
        assert "0.5 + 0.123305 × (-0.5)" in ui.text and "α × trace = 0.05 × 2.466." in ui.text
    async with opened(written("level.txt", "moves = 2\n---\nS.G"), explore="ucb") as ui:
        await ui.learn(20)
        await ui.press("i left left")
        right, left = ui.snapshot.visits[0]
        assert "bonus" in ui.text and f"{2 * math.sqrt(math.log(right + left) / left):.3f}" in ui.text
