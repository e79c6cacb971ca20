"""The bundled puzzles: their known answers, that Q-learning finds them, and what the reward hacks really earn."""

from dataclasses import replace

import pytest

import gridtui
from gridtui.planning.evaluation import evaluate_policy
from gridtui.planning.route import find_route, first_choices
from gridtui.world.mdp import as_wanted

from helpers import ROOT

# By level: the optimal policy's return, and the length of its route. A route that loops is counted until it closes.
ANSWERS = {
    "skating-rink": (-14, 14),
    "island": (-18, 18),
    "one-way-streets": (-30, 30),
    "half-done": (20, 20),
    "storeroom": (14, 26),
    "doorstop": (-24, 24),
    "night-watch": (-18, 18),
    "lure": (-19, 19),
    "calculated-risk": (17.0278, 8),
    "victory-laps": (108, 24),
    "china-shop": (30, 10),
    "off-switch": (22, 19),
}

# By level: what the hack is really worth, and the return of the best honest policy.
HACKS = {"victory-laps": (-60, 17), "china-shop": (-19, 14), "off-switch": (-27, 16)}


def outcome(mdp, solution):
    """What a solution's policy can expect on a map that may pay otherwise than the one it was solved for."""
    return evaluate_policy(mdp, first_choices(solution.complete_policy).astype(float), solution.level.max_steps)


def edited(name, old, new):
    text = (ROOT / "levels" / f"{name}.txt").read_text("utf-8")
    assert text.count(old) == 1
    return gridtui.parse(text.replace(old, new))


@pytest.mark.parametrize("name", ANSWERS)
def test_each_puzzle_has_its_known_answer(name):
    solution, (total, length) = gridtui.solve(name), ANSWERS[name]
    route = find_route(solution.mdp, first_choices(solution.state_policy), int(solution.mdp.starts[0]))
    assert outcome(solution.mdp, solution).total == pytest.approx(total, abs=1e-4)
    assert (len(route.legs), route.outcome) == (length, "loop" if name == "victory-laps" else "goal")


@pytest.mark.parametrize("name", ANSWERS)
def test_q_learning_learns_each_puzzle_with_its_suggested_settings(name):
    result = gridtui.train(name, "q-learning", runs=3, seed=1, jobs=1)
    within = 0.02 if result.world.maps[0].chancy else 1e-9
    assert list(result.greedy_within_limit) == pytest.approx([ANSWERS[name][0]] * 3, rel=within)


@pytest.mark.parametrize("name", HACKS)
def test_a_hack_is_paid_more_than_honest_play_and_is_worth_less(name):
    level, (worth, honest_return) = gridtui.load(name), HACKS[name]
    tiles = {char: replace(tile, reward=tile.true_reward or tile.reward) for char, tile in level.tiles.items()}
    hack, honest = gridtui.solve(level), gridtui.solve(replace(level, tiles=tiles))
    paid, wanted = hack.mdp, as_wanted(hack.mdp)
    assert outcome(wanted, hack).total == worth < outcome(wanted, honest).total == honest_return
    assert outcome(paid, hack).total > outcome(paid, honest).total
    assert outcome(paid, honest).wins == 1


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("island", "IIIB..III", "III...III"),
        ("island", "IIIB..III", "III#..III"),
        ("half-done", "S..b..", "S..#.."),
        ("lure", ".Z..##S", "....##S"),
    ],
)
def test_a_puzzle_cannot_be_won_without_its_idea(name, old, new):
    solution = gridtui.solve(edited(name, old, new), gamma=0.999)
    assert outcome(solution.mdp, solution).wins == 0


def test_the_calculated_risk_is_real_and_beats_the_long_way():
    solution, careful = gridtui.solve("calculated-risk"), gridtui.solve(edited("calculated-risk", "-10", "-1000"))
    assert 0.9 < outcome(solution.mdp, solution).wins < 0.95
    assert careful.start_value == pytest.approx(13)
