"""Prediction, against the book's random walks and values worked by hand."""

from pathlib import Path

import numpy as np
import pytest

import gridtui

from helpers import RIGHT, command, level_of, run_of, written


@pytest.mark.parametrize(
    ("agent", "alpha", "errors"),
    [
        ("td", 0.05, [0.175, 0.110, 0.053, 0.036]),
        ("td", 0.15, [0.095, 0.057, 0.069, 0.070]),
        ("mc-prediction", 0.01, [0.213, 0.184, 0.145, 0.097]),
        ("mc-prediction", 0.04, [0.181, 0.134, 0.111, 0.107]),
    ],
)
def test_the_five_state_walk(agent, alpha, errors):
    result = gridtui.train("random-walk", agent, alpha=alpha, runs=4000, seed=1)
    assert result.mean_error[[9, 24, 49, 99]] == pytest.approx(errors, abs=0.002)


@pytest.mark.parametrize(
    ("n", "alpha", "error"), [(1, 0.8, 0.345), (1, 0.4, 0.412), (4, 0.4, 0.264), (32, 0.1, 0.364), (32, 0.4, 0.536)]
)
def test_the_nineteen_state_walk(n, alpha, error):
    result = gridtui.train("random-walk-19", "td", n=n, alpha=alpha, episodes=10, runs=4000, seed=1)
    assert result.mean_error.mean() == pytest.approx(error, abs=0.004)


def test_the_true_values_are_sixths_and_sweeps_find_them():
    sixths = np.arange(1, 6) / 6
    assert gridtui.solve("random-walk", "random").values[0, 1:6] == pytest.approx(sixths)
    assert gridtui.train("random-walk", "policy-evaluation", episodes=300).first_run.setup.values[1:6] == pytest.approx(
        sixths
    )


def test_lambda_0_is_td_and_every_agent_meets_the_same_episodes():
    td, traces, mc = gridtui.compare("frozen-lake", ["td", "td-lambda", "mc-prediction"], lambda_=0, seed=3)
    assert (td.first_run.setup.values == traces.first_run.setup.values).all() and td.first_run.setup.values.any()
    assert (td.first_run.setup.state.visits == mc.first_run.setup.state.visits).all()


def test_traces_and_returns_worked_by_hand():
    values = {}
    for agent in "td", "td-lambda", "mc-prediction":
        run = run_of(
            "gamma = 0.5|step_reward = 0|tiles.G.reward = 8|---|S..G", agent, policy=">>>.", alpha=0.5, lambda_=0.5
        )
        run.advance(episodes=1)
        values[agent] = run.setup.values[:3].tolist()
    assert values == {"td": [0, 0, 4], "td-lambda": [0.25, 1, 4], "mc-prediction": [1, 2, 4]}


@pytest.mark.parametrize("agent", ["value-iteration", "policy-iteration", "policy-evaluation"])
def test_a_sweep_in_place_uses_new_values_at_once(agent):
    text, swept = "gamma = 0.5|step_reward = 0|moves = 2|tiles.G.reward = 8|---|G..S", []
    for in_place in False, True:
        (run := run_of(text, agent, in_place=in_place)).advance(1)
        swept.append(run.setup.values[1:].tolist())
    assert swept == ([[8, 0, 0], [8, 4, 2]] if agent == "value-iteration" else [[4, 0, 0], [4, 1, 0.25]])


@pytest.mark.parametrize(
    "text", [">>v\n...\n", "\ufeff>>v\r\nS.G\r\n\r\n", "> > v\n. . .", "→,→,↓\n.,.,G\n", "name = 'x'\n---\n>>v\n..G"]
)
def test_a_policy_file_as_people_save_it(text):
    Path("policy.txt").write_bytes(text.encode())
    solution = gridtui.solve(level_of("S..|..G"), Path("policy.txt"))
    assert (solution.start_value, solution.name, solution.stats.steps) == (-3, "policy.txt", 3)
    assert solution.values[1, :2] == pytest.approx([-5.4, -3.8]) and solution.policy[0, 0, RIGHT]


def test_arrays_of_actions_and_of_chances():
    level = level_of("moves = 2|---|S.G")
    assert gridtui.solve(level, [0, 0, 0]).start_value == -2
    chances = np.array([[0.75, 0.25]] * 3)
    assert gridtui.solve(level, chances).start_value == pytest.approx(-28 / 9)
    result = gridtui.train(level, "td", policy=chances, alpha=0.002, episodes=20_000, seed=1)
    assert result.mean_error[-1] < 0.1
    gridtui.save_run(result.first_run, "a.run")
    assert (gridtui.resume("a.run", episodes=1).first_run.setup.scores[:2] == chances[:2]).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve cliff --policy small.txt", "The policy is 1 x 3, but the map is 4 x 10"),
        ("solve cliff --policy ragged.txt", "ragged.txt:2:3: This row has 2 cells"),
        ("solve cliff --policy optiml", "Did you mean 'optimal'?"),
        ("train random-walk --agent td --policy .^^^^^.", "At [0,1] the policy goes up"),
        ("train cliff --agent td --policy " + "/".join(["^" * 10] * 4), "no true values"),
        ("train cliff --policy optimal", "No chosen agent has the option policy"),
        ("train cliff --measure error --steps 100", "Leave out steps"),
    ],
)
def test_a_policy_that_does_not_fit_gets_a_message(line, message):
    written("small.txt", ">>v"), written("ragged.txt", ">>v|..")
    result = command(line)
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize(("agent", "policy"), [("q-learning", "optimal"), ("expected-sarsa", "epsilon-soft")])
def test_the_error_of_a_control_agent_is_from_its_own_limit(agent, policy):
    level = level_of("S..|.HG")
    result = gridtui.train(level, agent, measure="error", episodes=40, epsilon=0.3, seed=1)
    q, live = result.q.reshape(6, 4), [0, 1, 2, 3]
    believed = q.max(axis=1) if policy == "optimal" else 0.7 * q.max(axis=1) + 0.3 * q.mean(axis=1)
    true = gridtui.solve(level, policy, epsilon=0.3).state_values
    assert result.mean_error[-1] == pytest.approx(np.sqrt(np.mean((believed - true)[live] ** 2)))


def test_the_error_is_in_json_and_csv():
    (result,) = command("train random-walk --agent td --runs 3 --seed 1 --json --csv a.csv").json["results"]
    assert len(result["mean_error"]) == 100 and result["params"]["policy"] == "random"
    assert float(Path("a.csv").read_text().split()[-1].split(",")[-1]) == result["mean_error"][-1]
