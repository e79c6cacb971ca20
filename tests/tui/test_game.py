import re
import shutil
import string
import subprocess
import sys
from pathlib import Path

import pytest

import gridtui
from gridtui.session.store import Score, Store

from driving import LARGE, SMALL, opened
from helpers import Q_RULE, ROOT, command, written

BEST = "up " + "right " * 9 + "down"


async def test_the_best_route_by_hand_earns_three_stars_that_the_home_screen_shows():
    async with opened("cliff") as ui:
        await ui.press("m " + BEST + " left")
        assert re.search(r"Steps 11 +Score -11", ui.lines[0])
        assert "★ ★ ★" in ui.text
        assert re.search(r"You +11 steps, scores -11. A new best!.*\n.*Best play +11 steps, scores -11", ui.text)
        assert (ui.snapshot.q != 0).sum() == 11
        await ui.press("r right " + BEST)
        assert "★ ☆ ☆" in ui.text and "Your best is -11" in ui.text
    async with opened() as ui:
        await ui.press("down")
        assert re.search(r"Cliff +easy +★★★", ui.text)
        assert "Your best is -11" in ui.text
    assert {each["name"]: each["stars"] for each in command("levels --json").json["levels"] if each["stars"]} == {
        "cliff": 3
    }


async def test_learning_can_be_switched_off_and_values_are_hidden_until_asked_for():
    async with opened("cliff", manual=True, size=LARGE) as ui:
        await ui.press("up")
        assert not re.search(r"\.1", ui.text)
        await ui.press("tab")
        assert "moved its value for that ↑ from 0 to -0.1" in ui.text
        await ui.press("l right right")
        assert (ui.snapshot.q != 0).sum() == 1
        assert re.search(r"\.1", ui.text) and "not learning" in ui.text


@pytest.mark.parametrize("keys", ["d s a w", "D S A W", "6 2 4 8", "right down left up"])
async def test_every_way_of_moving(keys):
    async with opened(written("a.txt", "S..|..G"), manual=True) as ui:
        await ui.press(keys)
        assert [step.next_state for step in ui.state.frame.player.trail] == [1, 4, 3, 0]
        assert ui.app.theme == "dark"


async def test_no_letter_gives_an_answer_away_or_writes_a_file():
    async with opened("cliff", manual=True) as ui:
        before = ui.text
        await ui.press(" ".join(sorted(set(string.ascii_letters) - set("wasdWASDfFlLmMnNq"))))
        assert ui.text == before and not list(Path().iterdir())
        await ui.press("f5")
        assert Path("cliff.svg").exists()


async def test_escape_goes_back_to_where_the_player_came_from():
    async with opened("cliff") as ui:
        await ui.press("m")
        assert "esc Back" in ui.lines[-1] and "seed" not in ui.text and "γ" not in ui.text
        for keys, screen in [
            ("escape", "Play"), ("m m", "Play"), ("m ctrl+e g", "Game"), ("escape", "Edit"), ("escape", "Home"),
            ("escape", "Home"), ("m", "Game"), ("escape", "Home"),
        ]:  # fmt: skip
            await ui.press(keys)
            assert type(ui.app.screen).__name__ == f"{screen}Screen", keys
            assert screen != "Play" or not ui.state.frame.player


async def test_enter_leads_on_after_a_win_and_tries_again_after_a_failure():
    written("b.txt", "S.T")
    async with opened(written("a.txt", "HSG"), manual=True) as ui:
        await ui.press("enter left")
        assert "No goal this time." in ui.text and "enter Try again" in ui.text
        await ui.press("enter right")
        assert "Episode 2" in ui.lines[0] and "enter Next level" in ui.text
        for name in "b", "Cliff", "Four rooms":
            await ui.press("enter" if name == "b" else "n")
            assert ui.state.level.name == name and ui.state.frame.player


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_card_leaves_the_marked_moves_in_sight(size):
    async with opened("cliff", manual=True, size=size) as ui:
        await ui.press("d w w" + " d" * 10 + " s s")
        board, card = ui.text.split("╭")
        assert board.count("better") == 3
        assert re.findall(r"(\d)  At step (\d+), . (\w+) cost you (\d+)", card) == [
            ("1", "1", "right", "100"), ("2", "3", "up", "2"), ("3", "13", "right", "1"),
        ]  # fmt: skip


async def test_what_is_held_is_shown():
    async with opened(written("a.txt", "S$$G"), manual=True) as ui:
        await ui.press("d")
        assert "1 of 2 coins" in ui.text


async def test_a_changed_file_is_reloaded_and_a_broken_one_is_told():
    async with opened(written("a.txt", "S..G"), manual=True) as ui:
        written("a.txt", "S.?..G")
        await ui.sees("The last good level is still in play.")
        written("a.txt", "SG")
        await ui.until(lambda: ui.state.level.shape == (1, 2))
        await ui.press("d")
        assert "1 step, scores -1" in ui.text and "last good level" not in ui.text


async def test_a_users_rule_that_fails_is_told_and_costs_no_score():
    rule = written("rule.py", Q_RULE.split("\n")[0] + "\n    print('hello')\n    raise ValueError('oops')\n")
    async with opened(written("a.txt", "SG"), rule, manual=True) as ui:
        await ui.press("d")
        assert "oops" in ui.text and "★ ★ ★" in ui.text


async def test_keypad_moves_and_staying():
    async with opened(written("king.txt", "moves = 8|stay = true|---|S..|...|..G"), manual=True) as ui:
        await ui.press("3 . 3")
        assert ui.state.frame.player.result.earned == -3


async def test_a_chancy_level_is_scored_against_its_expectation():
    async with opened(written("ice.txt", "slip = 0.5|slip_to = 'stay'|---|SG"), manual=True) as ui:
        while not ui.state.frame.player.result:
            await ui.press("right")
        assert re.search(r"Best play +Scores -2 on average", ui.text)


async def test_the_route_that_is_shown_earns_three_stars_though_patience_would_earn_more():
    level = written("near.txt", "gamma = 0.5|step_reward = 0|tiles.P = {reward = 30, effect = 'end'}|---|TS...P")
    async with opened(level, manual=True) as ui:
        await ui.press("!")
        await ui.until_paused()
        assert "Best play chose ← left" in ui.text and "You chose" not in ui.text
        await ui.press("r left")
        assert "★ ★ ★" in ui.text and "1 step, scores 10 (10 if discounted). A more patient player" in ui.text
        assert "scores 30." in ui.text


async def test_wandering_is_no_perfect_game_and_its_worst_moves_are_marked():
    async with opened("blocking-maze", manual=True) as ui:
        await ui.press("left left left " + "right " * 8 + "up " * 5)
        assert "★ ☆ ☆" in ui.text
        assert "At step 1, ← left cost you 0.0614 in value. ↑ up was better." in ui.text
        assert [each.state for each in ui.state.frame.player.result.review.mistakes] == [48, 47, 46]


@pytest.mark.parametrize("rewards", [(-1e-9, -1e-9), (-1, 1e9), (-1, -1)])
async def test_one_wasted_move_costs_a_star_at_any_scale(rewards):
    async with opened(
        written("a.txt", "step_reward = {}|tiles.G.reward = {}|---|S....G".format(*rewards)), manual=True
    ) as ui:
        await ui.press("up" + " right" * 5)
        assert ui.state.frame.player.result.review.stars == 2


@pytest.mark.parametrize("keys", ["up" + " right" * 6, "right " * 5 + "up right"])
async def test_equal_discounted_returns_earn_equal_stars(keys):
    async with opened(written("a.txt", "gamma = 0.8|step_reward = 0|---|S.....T"), manual=True) as ui:
        await ui.press(keys)
        assert "★ ★ ☆" in ui.text and "(2.62 if discounted)" in ui.text


async def play_until(ui, keys, sign):
    for _ in range(40):
        await ui.press(f"r {keys}")
        if sign in ui.text:
            return
    pytest.fail(ui.text)


async def test_luck_is_called_luck_and_a_failure_is_never_a_best():
    async with opened(written("ice.txt", "slip = 0.5|tiles.G.reward = 500|---|H#|SG|H#"), manual=True) as ui:
        await play_until(ui, "right", "Unlucky! Every move was right.")
        assert "☆ ☆ ☆" in ui.text and "A new best" not in ui.text
        assert all(score.best == 500 for score in Store().scores().values())
        await play_until(ui, "up", "Lucky! That was a gamble.")
        assert "★ ☆ ☆" in ui.text


def test_a_failure_that_was_stored_gives_way_to_any_success():
    Store().record("level", Score(-1, 0))
    Store().record("level", Score(-50, 1))
    assert Store().scores() == {"level": (-50, 1)}


async def test_the_map_changes_by_hand_as_it_does_for_the_agent():
    async with opened(written("two.txt", "changes_at = [2, 3]|---|S..G|---|S.HG|---|S..G"), manual=True) as ui:
        await ui.press("up right")
        assert "map 2 of 3, 2 steps in all" in ui.text
        await ui.press("right")
        assert "Hole! The episode ends" in ui.text and "map 2 of 3" in ui.text
        await ui.press("r")
        assert "map 3 of 3" in ui.text


async def test_the_best_route_can_be_watched_and_the_next_level_opened():
    async with opened("snakes-tiny", manual=True) as ui:
        await ui.press("down right !")
        await ui.until_paused()
        assert ui.state.frame.player.earned == 9
        assert ui.state.frame.player.returns == (0,)
        await ui.press("n")
        assert ui.state.level.name == "Labyrinth" and ui.state.frame.player


async def test_fog_hides_what_was_not_stepped_on_and_counts_episodes():
    async with opened(written("fog.txt", "SX.|..T"), manual=True) as ui:
        await ui.press("f")
        assert ("".join(ui.lines[:-1]).count("?"), "★" in ui.text) == (5, False)
        await ui.press("right left")
        assert ("".join(ui.lines[:-1]).count("?"), "-10" in "".join(ui.lines[1:])) == (4, True)
        await ui.press("down right right r down right right")
        assert "Episodes to reach a goal: you 1, a fresh Q-learning 1." in ui.text
        assert re.search(r"Episodes to earn three stars: you 2, a fresh Q-learning \d+\.", ui.text)


async def test_in_fog_a_bump_finds_the_wall_and_an_episode_that_is_given_up_counts():
    async with opened(written("fog.txt", "S#.|..T"), manual=True) as ui:
        await ui.press("f left right")
        assert ui.state.frame.player.seen.keys() == {0, 1}
        await ui.press("r r down right right")
        assert "Episodes to reach a goal: you 2," in ui.text
        await ui.press("n")
        assert "in fog" in ui.lines[0] and "▼" not in ui.text


def test_scores_belong_to_a_levels_content():
    plain = gridtui.parse("S.G").fingerprint
    assert (
        gridtui.parse("# Mine\nname = 'x'\ntiles.G.color = 'red'\n[agent]\nalpha = 1\n---\ns . g").fingerprint == plain
    )
    assert all(gridtui.parse(text).fingerprint != plain for text in ("S.T", "S..G", "slip = 0.1\n---\nS.G"))


def test_two_copies_lose_no_score_even_if_killed():
    script = (
        "import os, sys; from gridtui.session.store import *\n"
        "for n in range(40): assert Store().record(f'{sys.argv[1]}{n}', Score(n, 1))\n"
        "os._exit(9)"
    )
    copies = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "ab"]
    assert [copy.wait() for copy in copies] == [9, 9]
    assert len(Store().scores()) == 80


def test_a_damaged_score_file_is_set_aside():
    store = Store()
    store.path.parent.mkdir()
    store.path.write_bytes(b"rubbish" * 1000)
    assert store.scores() == {}
    assert store.record("level", Score(-3, 2))
    assert Store().scores() == {"level": (-3, 2)}
    assert [path.read_bytes()[:7] for path in store.path.parent.glob("*.damaged-*")] == [b"rubbish"]


async def test_with_nowhere_to_write_the_game_goes_on(monkeypatch):
    monkeypatch.setenv("GRIDTUI_DATA", written("a-file", "") + "/data")
    async with opened("snakes-tiny", manual=True) as ui:
        await ui.press("right down f4")
        assert "could not be kept" in ui.text
        await ui.press("L")
        assert "Your best is 9" in ui.text


@pytest.mark.parametrize("sample", sorted((ROOT / "tests/stored").glob("scores-*.db")), ids=lambda path: path.name)
def test_stored_scores_open(sample):
    store = Store()
    store.path.parent.mkdir()
    shutil.copy(sample, store.path)
    levels = [gridtui.load(ROOT / "tests/stored/level-1.txt"), gridtui.parse("S.G")]
    assert [store.scores()[level.fingerprint] for level in levels] == [(-7.5, 2), (-2, 3)]
    assert store.setting("theme") == "light"
