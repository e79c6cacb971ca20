from pathlib import Path

import numpy as np
import pytest

import gridtui

from helpers import EVERYTHING, Q_RULE, ROOT, command, level_of, run_of, table, written

SARSA = Q_RULE.replace("params)", "params, next_action)").replace(
    "np.max(value[next_state])", "value[next_state, next_action]"
)
OWN_DRAW = Q_RULE.replace(
    "np.max(value[next_state])", "value[next_state, epsilon_greedy(value[next_state], params['epsilon'])]"
)


def trained(agent, level="cliff", **how):
    return gridtui.train(level_of(level), agent, **{"seed": 2, "episodes": 40} | how)


@pytest.mark.parametrize(("source", "built_in"), [(Q_RULE, "q-learning"), (SARSA, "sarsa")])
def test_a_right_rule_learns_the_same_table_as_the_built_in_one(source, built_in):
    assert (trained(written("rule.py", source)).q[:3] == trained(built_in).q[:3]).all()


def test_so_does_the_example():
    assert (trained(str(ROOT / "examples/my_rule.py")).q[:3] == trained("q-learning").q[:3]).all()


def test_illegal_moves_do_not_leak_into_max():
    runs = [run_of(EVERYTHING, agent) for agent in (written("rule.py", Q_RULE), "q-learning")]
    for run in runs:
        run.advance(600)
    assert (table(runs[0]) == table(runs[1])).all()


def test_a_rules_own_draws_follow_the_seed_however_the_run_is_cut_up():
    bulk, stepped = trained(written("rule.py", OWN_DRAW), episodes=3), run_of("cliff", "rule.py", seed=2)
    while stepped.episodes < 3:
        np.random.random()
        stepped.advance(1)
    assert (table(stepped) == table(bulk.first_run)).all()


def test_a_notebook_cell_runs_with_its_training_lines_left_in():
    cell = (
        Q_RULE
        + "params = {'alpha': 0.1}|env = CliffWorld()|results = learn_environment(env, q_learning)|a, b = results|"
    )
    assert trained(written("cell.py", cell)).steps == trained("q-learning").steps


def test_a_python_function_is_an_agent():
    def halve(state, action, reward, next_state, value, params):
        value[state, action] = reward / 2
        return value.copy()

    assert trained(halve, episodes=2).q[3, 0].tolist() == [-0.5, -50, -0.5, -0.5]


def test_one_of_several_functions_must_be_named():
    written("two.py", Q_RULE + SARSA.replace("q_learning", "sarsa"))
    assert "two.py:q_learning or two.py:sarsa" in command("train cliff --agent two.py").err
    assert trained("two.py:sarsa").steps == trained("sarsa").steps


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"alpha"', '"alfa"', "rule.py:3: KeyError: 'alfa'"),
        ("np.max(value[next_state])", "exit()", "rule.py:2: It called exit()"),
        ("np.max(value[next_state])", "np.log(-1.0)", "rule.py:2: The rule put nan"),
        ("return value", "return value[state]", "rule.py:4: The rule returned an array of shape (4,)"),
        ("params):", "params)", "rule.py:1: SyntaxError"),
    ],
)
def test_a_fault_shows_the_students_own_line(right, wrong, message):
    source = Q_RULE.replace(right, wrong)
    done = command("train cliff --agent", written("rule.py", source))
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert done.err.splitlines()[1].strip() in source


def test_an_endless_loop_is_broken_into(monkeypatch):
    monkeypatch.setattr("gridtui.usercode.watchdog.Watchdog.PATIENCE", 0.2)
    done = command("train cliff --agent", written("rule.py", Q_RULE.replace("return value", "while True: reward += 1")))
    assert "rule.py:4: It was still running" in done.err


def test_print_does_not_spoil_json():
    done = command(
        "train cliff --episodes 1 --json --agent", written("rule.py", Q_RULE.replace("return", "print('hi'); return"))
    )
    assert done.json["results"][0]["steps"] == done.err.count("hi\n")


def test_a_saved_run_never_runs_its_rule_unasked():
    command("train cliff --episodes 3 --save own.run --agent", written("rule.py", Q_RULE))
    written("rule.py", "open('ran', 'w')|" + Q_RULE)
    assert "never runs code" in command("train --load own.run").err
    assert not Path("ran").exists()
    assert command("train --load own.run --episodes 3 --agent rule.py --json").json["results"][0]["episodes"] == 6
