import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from textual import events

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.run import Run
from gridtui.session.analysis import errors
from gridtui.session.config import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.world.generate import generate
from gridtui.world.level_file import LevelFile

from driving import LARGE, driven, opened
from helpers import Q_RULE, command, table, written


def trained(level="cliff", agent="q-learning", **how):
    return table(gridtui.train(gridtui.load(level), agent, **{"seed": 1} | how).first_run)


async def test_it_starts_running_and_space_pauses():
    async with opened("cliff", paused=False) as ui:
        await ui.until(lambda: ui.snapshot.steps >= 2)
        await ui.press("space")
        steps = ui.snapshot.steps
        await ui.press("n n")
        assert ui.snapshot.steps == steps + 2
        assert re.search(rf"Q-learning +Episode 1 +Step {steps + 2} +Return -\d+ +paused", ui.lines[0])


async def test_each_agent_keeps_its_own_table_route_and_curve():
    async with opened("cliff") as ui:
        await ui.learn(500)
        await ui.press("a")
        assert not ui.snapshot.q.any()
        await ui.learn(500)
        assert "13 steps, scores -13" in ui.text
        assert (ui.snapshot.q == trained(agent="sarsa")).all()
        await ui.press("a")
        assert "11 steps, scores -11" in ui.text
        assert "━ Q-learning  ━ SARSA" in ui.text
        assert (ui.snapshot.q == trained()).all()


async def test_one_seed_gives_one_table_at_any_speed_and_steps_back_exactly():
    async with opened("cliff") as ui:
        await ui.press("n + + + + + + space")
        await ui.until(lambda: ui.snapshot.steps > 100)
        await ui.press("t")
        await ui.until(lambda: ui.snapshot.steps > 200_000)
        await ui.press("space")
        before = ui.snapshot
        await ui.press("b b b")
        assert ui.snapshot.steps == before.steps - 3
        await ui.press("n n n")
        assert (ui.snapshot.step, ui.snapshot.update) == (before.step, before.update)
        straight = gridtui.train(before.level, episodes=1, seed=1).first_run
        straight.advance(before.steps - straight.steps)
        assert (ui.snapshot.q == table(straight)).all()


async def test_the_panel_writes_out_the_update_and_the_slip():
    async with opened(written("ice.txt", "slip = 1|---|...|.S.|..G"), alpha=0.5, gamma=0.9, initial_q=2) as ui:
        await ui.press("n")
        assert re.search(r"Chose . \w+ \((greedy|explored)\), slipped . \w+, reward -1", ui.text)
        assert "target = r + γ × max Q(next) = -1 + 0.9 × 2 = 0.8" in ui.text
        assert re.search(r"TD error = -1.2 +Q\(\[1,1\], .\) = 2 \+ 0.5 × \(-1.2\) = +1.4", ui.text)


async def test_ties_unvisited_cells_and_loops_look_like_what_they_are():
    async with opened(written("box.txt", "S#..G"), epsilon=0, max_steps=4) as ui:
        assert not set("↑→↓←0") & set("".join(ui.lines[3:9]))
        await ui.press("N")
        await ui.until_paused()
        assert "no route yet" in ui.text and ui.state.route(ui.state.frame.side).outcome == "loop"
    async with opened(written("tie.txt", "S.|.G"), "value-iteration") as ui:
        await ui.press("n n n")
        assert "→↓" in ui.text


async def test_running_until_something_happens():
    async with opened("cliff", size=LARGE) as ui:
        for key, sign in ("f", "FELL"), ("g", "GOAL"):
            await ui.press(key)
            await ui.until_paused()
            assert sign in ui.text
        await ui.click((0, 4))
        await ui.press("enter")
        await ui.until_paused()
        assert (ui.snapshot.state, ui.snapshot.episode) == (4, 2)


async def test_a_reset_can_be_undone():
    async with opened("cliff") as ui:
        await ui.learn(5)
        await ui.press("r")
        assert ui.snapshot.steps == 0
        await ui.press("u")
        assert (ui.snapshot.q == trained(episodes=5)).all()


async def test_parameters_change_in_mid_run_and_show_what_if():
    async with opened("cliff", size=LARGE) as ui:
        await ui.press("n p 0 . 5 enter down left")
        assert (ui.snapshot.options["alpha"], ui.snapshot.options["epsilon"], ui.snapshot.steps) == (0.5, 0.05, 1)
        (shown,) = ui.state.findings.what_if.answer
        assert shown.final_return == gridtui.train(shown.level, runs=100, alpha=0.5, epsilon=0.05, seed=1).final_return
        assert "What if: 100 fresh runs" in ui.text
        await ui.press("7 enter")
        assert "epsilon must be a number from 0 to 1" in ui.said


async def test_what_if_uses_fewer_runs_on_a_big_level():
    async with opened(written("big.txt", generate("blank", (100, 100)))) as ui:
        await ui.press("p")
        runs = ui.state.findings.what_if.answer[0].runs
        assert runs < 100
        assert f"What if: {runs} fresh run" in ui.text


@pytest.mark.parametrize(
    ("agent", "target", "exploring"), [("q-learning", "optimal policy", -40.9), ("sarsa", "best with ε 0.1", -18.3)]
)
async def test_the_answer_key_is_the_agents_own(agent, target, exploring):
    async with opened("cliff", agent, size=LARGE) as ui:
        await ui.learn(500)
        await ui.press("o")
        for text in f"True values  {target}", f"if exploring {exploring}", "Errors  scores -1", "✗", "RMS error":
            assert text in ui.text


async def test_the_answer_key_shows_the_values_of_the_policy_and_not_its_best_q():
    async with opened("cliff-sutton", "sarsa", size=(200, 60)) as ui:
        await ui.press("o")
        assert re.search(r"-20.7( +-100){10}", ui.text) and "V(start) -20.71" in ui.text
    walk = written(
        "walk.txt", "step_reward = 0|blocked = 'illegal'|tiles.L.effect = 'end'|tiles.G.reward = 1|---|L..S..G"
    )
    async with opened(walk, "monte-carlo", size=LARGE, epsilon=1, alpha=0.002) as ui:
        await ui.learn(20_000)
        await ui.press("o")
        assert re.search(r"0.167 +0.333 +0.500 +0.667 +0.833", ui.text)
        assert float(re.search(r"RMS error ([\d.]+)", ui.text)[1]) < 0.03


async def test_the_route_stops_at_a_tie_that_the_agent_cannot_break():
    async with opened("dyna-maze") as ui:
        await ui.press("v v g")
        await ui.until_paused()
        assert np.count_nonzero(ui.snapshot.q) == 1
        assert "no route yet" in ui.text and not ui.state.route(ui.state.frame.side).legs
    async with opened(written("open.txt", "S..|...|..G"), "value-iteration") as ui:
        await ui.press("n n n n")
        assert "4 steps, scores -4" in ui.text


async def test_a_planner_counts_sweeps_and_shows_them_before_it_is_compiled(monkeypatch):
    compiled, ready = Run.compile, []
    monkeypatch.setattr(Run, "compile", lambda run, wait=True: bool(ready) and compiled(run))
    async with opened("corners", "policy-iteration") as ui:
        for key in "nn":
            ui.send(key)
        await ui.sees("Sweep 2")
        await ui.sees("-1.75")  # the board is a widget of its own, and may be drawn a frame later
        assert "-1.75" in ui.text and "State values" in ui.text and re.search("Return …", ui.lines[0])
        ready.append(True)
        await ui.settle()
        scores = gridtui.train("corners", "policy-iteration", episodes=2).mean_return
        assert ui.snapshot.history.sums[0].tolist() == scores.tolist()
        assert f"Return {scores[1]:.4g}" in ui.lines[0]


@pytest.mark.parametrize(
    ("agent", "text"), [("monte-carlo", "G - Q = "), ("n-step-sarsa", "G - Q = "), ("double-q", "   Q[12]\\(")]
)
async def test_an_update_is_told_in_the_algorithms_own_terms(agent, text):
    async with opened(written("a.txt", "S.G"), agent, alpha=0.5, alpha_decay=0.5) as ui:
        await ui.press("N")
        await ui.until_paused()
        assert re.search(text, ui.text) and ("TD error" in ui.text) == (agent == "double-q")
        assert " + 0.5 × " in ui.text and "α 0.25" in ui.text  # the alpha that it used, not the one since


async def test_of_a_users_rule_only_what_was_seen_is_told():
    async with opened("cliff", written("all.py", Q_RULE.replace("return", "value[0] = 7; return"))) as ui:
        await ui.press("n")
        assert re.search(r"Q\(\[3,0\], .\) was 0, and after your rule it is +-\d", ui.text)
        assert "It also changed 4 other values." in ui.text and "target" not in ui.text and "all.py" in ui.lines[0]


async def test_a_run_is_still_there_after_a_visit_to_the_list_of_levels():
    async with opened("cliff") as ui:
        await ui.learn(7)
        learned = ui.snapshot.q
        await ui.press("L down enter L up enter")
        assert (ui.state.level.name, ui.snapshot.history.episodes) == ("Cliff", 7)
        assert (ui.snapshot.q == learned).all()


async def test_a_saved_run_can_be_repeated_and_found_again():
    command("train cliff --episodes 3 --alpha 0.3 --seed 1 --save a.run")
    run = gridtui.load_run("a.run")
    app = GridApp(
        LevelFile.unsaved(run.world.level), SessionConfig([(run.algorithm, {})], run, paused=True, saved=Path("a.run"))
    )
    async with driven(app) as ui:
        await ui.press("y r y u L enter")
        assert ui.snapshot.steps == run.steps
    assert app.commands == [
        "gridtui play --load a.run",
        "gridtui play --load a.run --fresh --agent q-learning --alpha 0.3 --seed 1",
    ]
    assert all("needs a terminal" in command(line.removeprefix("gridtui")).err for line in app.commands)


async def test_the_inspector_shows_belief_truth_and_model():
    async with opened("cliff-slippery", size=LARGE) as ui:
        await ui.click((2, 1))
        true = gridtui.solve(ui.state.level).q[2, 1, 1]
        row = next(line for line in ui.lines if "→ right" in line)
        assert re.search(rf"untried +{true:.2f} +0 +25% ", row)
        assert all(outcome in row for outcome in ("33% [1,1] -1", "33% [2,2] -1", "33% [3,0] -100"))


async def test_a_race_is_on_matched_seeds_and_steps():
    async with opened("cliff") as ui:
        await ui.press("c")
        await ui.learn(1500)
        one, other = (side.snapshot for side in ui.state.frame.sides)
        assert (one.q == trained(steps=one.steps)).all()
        assert (other.q == trained(agent="sarsa", steps=one.steps)).all()
        assert one.falls > 2 * other.falls


@pytest.mark.parametrize("agent", ["sarsa-lambda", "dyna-q", "policy-iteration"])
async def test_any_agent_can_be_chosen_and_shows_what_is_special(agent):
    async with opened("cliff") as ui:
        await ui.press("A " + "down " * list(ALGORITHMS).index(agent) + "enter n n n")
        assert ALGORITHMS[agent].title in ui.lines[0]
        assert len(ui.snapshot.glow[0]) > 1


async def test_a_big_map_scrolls_with_the_agent():
    async with opened(written("big.txt", "|".join(["G" + "." * 299, *["." * 300] * 298, "." * 299 + "S"]))) as ui:
        await ui.press("n")
        (board,) = ui.app.screen.query_one("Stage").placements
        assert 299 in board.rows and 299 in board.columns and 0 not in board.columns
        assert re.search("[▀▄]", ui.text) and "Q at [29" in ui.text
        await ui.press("o")
        board, answers = ui.app.screen.query_one("Stage").placements
        assert (answers.rows, answers.columns) == (board.rows, board.columns)


async def test_the_run_the_picture_and_the_command_can_be_taken_away():
    async with opened("cliff", "sarsa", alpha=0.25) as ui:
        await ui.learn(7)
        await ui.press("s P y")
        assert ui.app.clipboard == "gridtui play cliff --agent sarsa --alpha 0.25 --seed 1"
        assert "will not repeat" not in ui.said
        repeated = command("train --episodes 7 --json", *shlex.split(ui.app.clipboard)[2:]).json["results"][0]
        assert repeated["steps"] == ui.snapshot.steps
        assert (table(gridtui.load_run("cliff-sarsa.run")) == ui.snapshot.q).all()
        assert "SARSA" in Path("cliff.svg").read_text("utf-8")
        await ui.press("p right escape y")
        assert "will not repeat" in ui.said


async def test_the_theme_is_remembered():
    async with opened("cliff") as ui:
        await ui.press("d")
        await ui.app.workers.wait_for_complete()
    async with opened() as ui:
        assert ui.app.theme == "light"


async def test_the_palette_runs_a_command():
    async with opened("cliff") as ui:
        await ui.press(": R a c e space t w o")
        await ui.sees("Key: c")
        await ui.until(lambda: "Key: space" not in ui.text)
        await ui.press("enter")
        await ui.until(lambda: len(ui.state.frame.sides) == 2)


async def test_a_search_that_starts_after_the_palette_has_closed_does_no_harm():
    async with opened("cliff") as ui:
        await ui.press(":")
        palette = ui.app.screen
        await ui.press("escape")
        await ui.until(lambda: not palette.children)
        search = palette._gather_commands("e")  # keys bring this about only by rare luck in their timing
        await ui.until(lambda: search.is_finished)
        await ui.press("n")
        assert ui.snapshot.steps == 1


async def test_a_saved_file_is_reloaded_and_a_broken_one_keeps_the_last_good_level():
    async with opened(written("mine.txt", "S..G")) as ui:
        await ui.learn(5)
        learned = ui.snapshot.q
        written("mine.txt", "S.?G")
        await ui.sees("mine.txt:1:3: Unknown tile")
        Path("mine.txt").unlink()
        await ui.sees("Cannot read mine.txt")
        assert ui.state.level.maps[0] == (tuple("S..G"),)
        written("mine.txt", "S.XG")
        await ui.until(lambda: ui.state.level.maps[0] == (tuple("S.XG"),))
        assert "mine.txt" not in ui.text
        assert (ui.snapshot.q == learned).all()


async def test_a_faulty_rule_pauses_on_its_line_and_is_reloaded_when_saved(capfd):
    async with opened("cliff", written("rule.py", Q_RULE.replace("np.max", "np.maximal")), paused=False) as ui:
        await ui.sees("rule.py:2: AttributeError")
        assert "np.maximal(value[next_state])" in ui.text and "paused" in ui.lines[0]
        written("rule.py", Q_RULE.replace("return", "print('\\x1b[2Jseen', reward); return"))
        await ui.until(lambda: "Reloaded" in ui.said)
        await ui.press("n")
        assert "print: [2Jseen -1" in ui.text
        assert np.count_nonzero(ui.snapshot.q) == 1
    assert "seen" not in "".join(capfd.readouterr())


async def test_a_class_is_watched_with_its_table_and_starts_fresh_after_a_reset():
    source = (
        "calls = []|class Walker:|    def __init__(self, n_states, n_actions):|"
        "        self.Q = np.zeros((n_states, n_actions))|    def act(self, state): return 0|"
        "    def learn(self, s, a, r, s2, done): calls.append(s); self.Q[s, a] = -7 * len(calls)"
    )
    async with opened("cliff", written("walker.py", source)) as ui:
        for keys in "n n", "r n n":
            await ui.press(keys)
            assert sorted(ui.snapshot.q[:, 0][ui.snapshot.q[:, 0] != 0]) == [-14, -7]


async def test_an_endless_loop_in_a_rule_is_broken_into(monkeypatch):
    monkeypatch.setattr("gridtui.usercode.watchdog.Watchdog.PATIENCE", 0.2)
    async with opened("cliff", written("rule.py", Q_RULE.replace("return value", "while True: reward += 1"))) as ui:
        await ui.press("n")
        assert "rule.py:4: It was still running" in ui.text


async def test_a_name_stays_text_everywhere():
    name = "[/b][red]迷路 <a>&"
    written("odd[b].txt", f'name = "{name}\\u001b"|about = "{name}"|tiles.G.name = "{name}"|---|S.G')
    async with opened("odd[b].txt", size=LARGE) as ui:
        for keys in "P", "?", "escape g", "e", "p", "escape L":
            await ui.press(keys)
            await ui.sees(name[:11])
            assert "\x1b" not in ui.text
    assert "&lt;a&gt;&amp;" in Path("odd[b].svg").read_text("utf-8")


async def test_the_key_bar_can_be_clicked():
    async with opened("cliff") as ui:
        for label in "Step", "Help":
            await ui.pilot.click(offset=(ui.lines[-1].index(label), 23))
            await ui.settle()
        assert ui.snapshot.steps == 1
        assert "Looking closer" in ui.text or "Watching" in ui.text


async def test_a_key_typed_just_after_closing_the_help_is_not_lost():
    async with opened("cliff") as ui:
        await ui.press("?")
        ui.send("?")
        await ui.press("n")
        assert ui.snapshot.steps == 1


async def test_full_speed_starts_again_after_a_pause():
    async with opened("cliff") as ui:
        await ui.press("t space t")
        assert (ui.state.frame.running, ui.state.frame.speed) == (True, None)


async def test_a_planner_opens_on_the_values_of_its_sweep_and_has_no_return_in_a_new_world():
    async with opened("russell-norvig", "value-iteration") as ui:
        await ui.press("n")
        assert "State values" in ui.text and "-0.04" in ui.text and "-0.08" not in ui.text.partition("Q at")[0]
        assert "Return …" not in ui.text
        await ui.press("p down down - 2 enter")
        assert "Return …" in ui.text


async def test_a_race_says_that_its_numbers_are_errors():
    async with opened("random-walk", "td,mc-prediction") as ui:
        await ui.press("o")
        assert sum("errors" in line for line in ui.lines) == 2


async def test_an_edit_that_walls_the_goal_in_is_remarked_on():
    async with opened(written("mine.txt", "S..G")) as ui:
        written("mine.txt", "S..#G")
        await ui.until(lambda: "no goal can be reached" in ui.said)


async def test_a_pause_is_shown_before_boards_that_are_slow_to_copy_and_then_they_catch_up(monkeypatch):
    monkeypatch.setattr("gridtui.session.engine.MANY_STATES", 0)
    async with opened("cliff") as ui:
        await ui.press("t")
        await ui.until(lambda: ui.snapshot.steps > 100)
        frames, show = [], ui.playing.show
        ui.playing.show = lambda state: (frames.append(state.frame), show(state))
        await ui.press("space")
        await ui.until_paused()
        first_paused = next(each for each in frames if not each.running)
        assert first_paused.sides is not frames[-1].sides and "paused" in ui.text
        steps = ui.snapshot.steps
        await ui.press("n")
        assert ui.snapshot.steps == steps + 1


@pytest.mark.parametrize("key", ["A", "?", ":"])
async def test_a_dialog_that_is_told_twice_to_close_leaves_the_screen_under_it(key):
    async with opened("cliff") as ui:
        screen = ui.app.screen
        await ui.press(key)
        dialog = ui.app.screen
        dialog.dismiss(), dialog.dismiss()
        await ui.settle()
        assert dialog is not screen and ui.app.screen is screen


async def test_a_board_with_no_room_for_errors_does_not_claim_to_show_them():
    async with opened(written("big.txt", generate("rooms", (90, 90))), "q-learning,sarsa", size=LARGE) as ui:
        await ui.press("o")
        assert ui.text.count("values  ") >= 2 and ui.text.count("██ wrong arrow") == 2 and "errors" not in ui.text


async def test_a_planners_fresh_run_is_charted_only_until_it_has_settled():
    async with opened("cliff", "value-iteration", size=LARGE) as ui:
        await ui.press("p")
        assert "ends at -11" in ui.text and re.search(r"─ [12]\d\b", ui.text)


async def test_a_race_names_its_lines_and_says_when_one_side_is_many_episodes_ahead():
    async with opened("cliff", "q-learning,sarsa", size=(200, 60)) as ui:
        await ui.learn(50)
        await ui.press("o")
        assert "Q exploring -40.9" in ui.text and "S exploring -18.27" in ui.text
    async with opened("cliff", "q-learning,reinforce", size=(200, 60)) as ui:
        await ui.learn(300)
        assert all(f"episode {side.snapshot.episode}" in ui.text for side in ui.state.frame.sides)


@pytest.mark.parametrize("keys", ["N N N n n n n", "f f f", "g g N n", "N n N"])
async def test_keys_that_are_typed_ahead_of_a_run_to_some_moment_wait_their_turn(keys):
    async with opened("cliff") as ui:
        for key in keys.split():
            await ui.press(key)
            await ui.until_paused()
        slowly = ui.snapshot.steps
    async with opened("cliff") as ui:
        for key in keys.split():
            ui.app.post_message(events.Key(key, key))
        await ui.until(lambda: ui.snapshot.steps >= slowly)
        await ui.until_paused()
        assert ui.snapshot.steps == slowly


async def test_changing_one_side_of_a_race_in_the_past_ends_the_future_of_both():
    async with opened("cliff", "q-learning,sarsa") as ui:
        await ui.learn(200)
        await ui.press("home ] ] p tab 0 . 5 enter escape")
        assert [curve.history.episodes for curve in ui.state.frame.curves] == [
            curve.episodes for curve in ui.state.frame.curves
        ]


async def test_the_key_says_when_an_agent_cannot_reach_the_true_values():
    async with opened("short-corridor", "reinforce") as ui:
        await ui.press("o")
        assert "cannot tell cells apart" in ui.text


async def test_a_planners_error_is_charted_by_the_sweeps_that_it_has_made():
    async with opened("cliff", "value-iteration") as ui:
        await ui.press("o n n n")
        assert errors(ui.state.frame.side, ui.state.truth(ui.state.frame.side))[0].tolist() == [1, 2, 3]
