"""What each move does."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridtui
from gridtui.world.build import build
from gridtui.world.mdp import DRAWS, LOST, outcomes
from gridtui.world.sampling import happens, sample_step, uniform

from helpers import level_of, level_texts


def results(text, cell, action, held=0):
    """Chances by next cell and reward. An ending has no next cell."""
    level, found = level_of(text), Counter()
    mdp, space = build(level).maps[0], build(level).space
    for chance, to, reward, event in outcomes(mdp, space.state(held, space.cell_at(cell)), level.actions.index(action)):
        found[None if event >= LOST else space.place(to), reward] += chance
    return dict(found)


@pytest.mark.parametrize(
    ("text", "cell", "action", "expected"),
    [
        ("S.G", (0, 1), "right", {(None, -1): 1}),
        ("STG", (0, 0), "right", {(None, 10): 1}),
        ("SHG", (0, 0), "right", {(None, -100): 1}),
        ("SXG", (0, 0), "right", {((0, 1), -10): 1}),
        ("S.CS", (0, 1), "right", {((0, 0), -100): 0.5, ((0, 3), -100): 0.5}),
        ("bump_reward = -5|---|S#G", (0, 0), "right", {((0, 0), -5): 1}),
        ("SXG", (0, 1), "up", {((0, 1), -1): 1}),  # a bump does not enter the pit again
        ("stay = true|slip = 1|---|SXG", (0, 1), "stay", {((0, 1), -10): 1}),
        ("slip = 0.2|slip_to = 'stay'|---|SX.", (0, 1), "right", {((0, 2), -1): 0.8, ((0, 1), -10): 0.2}),
        ("slip = 0.2|---|S.|..", (0, 0), "up", {((0, 0), -1): 0.9, ((0, 1), -1): 0.1}),
        (
            "slip = 0.3|slip_to = 'others'|---|.S.",
            (0, 1),
            "up",
            {((0, 1), -1): 0.8, ((0, 0), -1): 0.1, ((0, 2), -1): 0.1},
        ),
        ("moves = 8|---|S#|#.", (0, 0), "down-right", {((1, 1), -1): 1}),
        ("moves = 8|bump_reward = -5|---|S.", (0, 0), "up-right", {((0, 0), -5): 1}),
        ("S>H.", (0, 1), "right", {((0, 3), -1): 1}),  # blown over the hole
        ("S>.#.", (0, 1), "right", {((0, 2), -1): 1}),
        ("bump_reward = -5|---|S>.", (0, 1), "left", {((0, 1), -1): 1}),  # cancelled, which is no bump
        ("S.|.^", (1, 1), "down", {((1, 1), -1): 1}),  # the sum is clipped, not each part
        ("gusts = true|---|S>....", (0, 1), "right", {((0, column), -1): 1 / 3 for column in (2, 3, 4)}),
        ("gusts = true|---|S>....", (0, 2), "right", {((0, 3), -1): 1}),
        ("step_reward = [-12, 10]|---|S.", (0, 0), "right", {((0, 1), -12): 0.5, ((0, 1), 10): 0.5}),
        ("tiles.J = {effect = 'jump', to = 'X', reward = 4}|---|SJ.X", (0, 0), "right", {((0, 3), 4): 1}),
        ("tiles.T.when = 'leave'|---|ST", (0, 0), "right", {((0, 1), -1): 1}),
        ("tiles.T.when = 'leave'|---|ST", (0, 1), "up", {(None, 10): 1}),
        ("KSD", (0, 1), "right", {((0, 1), -1): 1}),
        ("S$", (0, 0), "right", {((0, 1), 5): 1}),
    ],
)
def test_a_move(text, cell, action, expected):
    assert results(text, cell, action) == pytest.approx(expected)


def test_what_is_held_opens_doors_empties_cells_and_survives_a_fall():
    assert results("KSD", (0, 1), "right", held=1) == {((0, 2), -1): 1}
    assert results("S$", (0, 0), "right", held=1) == {((0, 1), -1): 1}
    assert outcomes(build(level_of("SKC")).maps[0], 3 + 1, 1)[0].next_state == 3 + 0


def test_illegal_moves_are_not_offered():
    mdp = build(level_of("blocked = 'illegal'|stay = true|---|S#|.G")).maps[0]
    assert mdp.legal[0].tolist() == [False, False, True, False, True]


def test_anywhere_starts_on_floor_and_start_cells():
    assert build(level_of("start = 'anywhere'|---|S.X#.G")).maps[0].starts.tolist() == [0, 1, 4]


@given(level_texts())
def test_chances_sum_to_one_and_lead_where_the_agent_can_stand(text):
    mdp = build(gridtui.parse(text)).maps[0]
    for state in np.flatnonzero(mdp.live):
        for action in mdp.actions:
            found = outcomes(mdp, int(state), action)
            assert sum(each.chance for each in found) == pytest.approx(1)
            assert all(mdp.live[each.next_state] or each.event >= LOST for each in found)


@settings(max_examples=40)
@given(level_texts(), st.data())
def test_sampled_steps_match_the_model(text, data):
    mdp, stream, draws = build(gridtui.parse(text)).maps[0], np.ones(1, np.uint64), 1500
    state, action = (data.draw(st.sampled_from(each)) for each in (np.flatnonzero(mdp.live).tolist(), mdp.actions))
    with np.errstate(over="ignore"):
        seen = Counter(sample_step(mdp, state, action, stream)[1:] for _ in range(draws))
    for chance, to, reward, event in outcomes(mdp, state, action):
        assert (
            abs(seen.pop((reward, to, event), 0) / draws - chance)
            <= 5 * np.sqrt(abs(chance * (1 - chance)) / draws) + 1e-9
        )
    assert not seen


@given(level_texts(), st.floats(0, 1))
def test_every_ticket_goes_to_a_move_that_can_happen(text, slip):
    mdp = build(gridtui.parse(re.sub(r"(?m)^slip = .*", f"slip = {slip!r}", text))).maps[0]
    owned = np.diff(mdp.thresholds, prepend=0)
    assert (mdp.thresholds[..., -1] == DRAWS).all()
    assert not owned[mdp.chance == 0].any()
    assert owned / DRAWS == pytest.approx(mdp.chance, abs=1e-15)


def test_something_happens_just_when_a_uniform_draw_falls_below_its_chance():
    with np.errstate(over="ignore"):
        for seed in range(200):
            drawn = uniform(np.array([seed], np.uint64))
            for chance in (0.0, drawn, np.nextafter(drawn, 1), 1.0):
                assert happens(np.array([seed], np.uint64), chance) == (drawn < chance)
