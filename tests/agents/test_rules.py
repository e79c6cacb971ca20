"""Each rule against numbers worked by hand. The map only gives the table its size."""

from itertools import product

import numpy as np
import pytest

from gridtui.agents.policies import epsilon_greedy, greedy

from helpers import DOWN, LEFT, RIGHT, UP, run_of, step_of, table

MAP = "S...G"


def taught(agent, *steps, start=None, **options):
    run = run_of(MAP, agent, **{"alpha": 0.5, "gamma": 0.9, "epsilon": 0.2} | options)
    for state, row in (start or {}).items():
        table(run)[state] = row
    for time, step in enumerate(steps):
        run.teach(step._replace(time=time))
    return table(run)


@pytest.mark.parametrize(
    ("agent", "next_value"), [("q-learning", 8), ("sarsa", 2), ("expected-sarsa", 0.8 * 8 + 0.2 * 3)]
)
def test_one_step_rules(agent, next_value):
    q = taught(agent, step_of(0, RIGHT, -1, 1, DOWN), start={0: 4, 1: [8, -2, 2, 4]})
    assert q[0].tolist() == pytest.approx([4, 4 + 0.5 * (-1 + 0.9 * next_value - 4), 4, 4])


def test_expected_sarsa_leaves_illegal_moves_out_of_its_mean():
    run = run_of("blocked = 'illegal'|---|S..G", "expected-sarsa", alpha=1, epsilon=0.5)
    table(run)[1] = [99, -2, 99, -6]
    assert run.teach(step_of(0, RIGHT, 0, 1))[1].after == 0.5 * -2 + 0.5 * -4


def test_double_q_lets_one_table_choose_and_the_other_judge():
    seen = {}
    for seed in range(10):
        run = run_of(MAP, "double-q", alpha=0.5, gamma=1, seed=seed)
        run.setup.state.memory.tables[:, 1] = [[9, 1, 0, 0], [2, 7, 0, 0]]
        update = run.teach(step_of(0, RIGHT, -1, 1))[1]
        seen[update.table] = update.after, table(run)[0, RIGHT]
    assert seen == {0: (0.5, 0.25), 1: (0, 0)}


THREE_STEPS = step_of(0, RIGHT, 1, 1, RIGHT), step_of(1, RIGHT, 2, 2, RIGHT), step_of(2, RIGHT, 4, 3, terminated=True)


def test_n_step_sarsa():
    assert not taught("n-step-sarsa", THREE_STEPS[0], n=2).any()
    q = taught("n-step-sarsa", *THREE_STEPS, n=2, start={2: 10})
    assert q[:3, RIGHT] == pytest.approx([0.5 * (1 + 0.9 * 2 + 0.81 * 10), 0.5 * (2 + 0.9 * 4), 7])


def test_sarsa_lambda():
    q, fade = taught("sarsa-lambda", *THREE_STEPS, lambda_=0.5), 0.45
    assert q[:3, RIGHT] == pytest.approx([0.5 * (1 + 2 * fade + 4 * fade**2), 0.5 * (2 + 4 * fade), 2])


def test_traces_are_replaced_and_do_not_pile_up():
    q = taught("sarsa-lambda", step_of(0, UP, 0, 0, UP), step_of(0, UP, 2, 0, LEFT), lambda_=1, gamma=1)
    assert q[0, UP] == 1


def test_monte_carlo_learns_from_first_visits_at_the_end():
    steps = step_of(0, UP, 1, 0, UP), step_of(0, UP, 2, 0, RIGHT), step_of(0, RIGHT, 4, 1, terminated=True)
    assert not taught("monte-carlo", *steps[:2]).any()
    assert taught("monte-carlo", *steps)[0, :2] == pytest.approx([0.5 * (1 + 0.9 * 2 + 0.81 * 4), 2])


def test_dyna_q_replays_what_it_has_seen():
    assert taught("dyna-q", step_of(3, RIGHT, 8, 4, terminated=True), planning=2)[3, RIGHT] == 7


def test_the_dyna_q_plus_bonus_counts_steps_across_episodes():
    run = run_of(MAP, "dyna-q-plus", alpha=1, gamma=0, kappa=0.001, planning=200)
    run.teach(step_of(3, RIGHT, 0, 4, terminated=True))
    for time in range(100):
        run.teach(step_of(0, UP, 0, 0, time=time % 50, truncated=time == 49))
    assert table(run)[3, RIGHT] == pytest.approx(0.01)


def test_prioritized_sweeping_works_back_from_the_surprise():
    steps = [step_of(state, RIGHT, 8 * (state == 3), state + 1, terminated=state == 3) for state in range(4)]
    assert taught("prioritized-sweeping", *steps, alpha=1, gamma=0.5, planning=3)[:4, RIGHT].tolist() == [0, 2, 4, 8]


def test_value_iteration_sweeps_plainly():
    run = run_of(MAP, "value-iteration")
    run.advance(2)
    assert run.snapshot().values[:4].tolist() == [-2, -2, -2, -1]
    assert table(run)[:4, RIGHT].tolist() == [-3, -3, -2, -1]  # one step ahead from those values


def test_two_sweeps_give_both_halves_of_the_books_figure_4_1():
    run = run_of("corners", "policy-iteration")
    run.advance(2)
    snapshot = run.snapshot()
    assert snapshot.values[:8].tolist() == [0, -1.75, -2, -2, -1.75, -2, -2, -2]
    arrows = ["".join(np.array(list("^>v<"))[best]) for best in snapshot.greedy()[1][1:15]]
    assert " ".join(arrows) == "< < ^>v< ^ ^< ^>v< v ^ ^>v< >v v ^>v< > >"


def test_a_planner_goes_on_from_its_values_when_gamma_or_the_limit_changes():
    run = run_of("S.G", "value-iteration")
    run.advance(5)
    run.change(gamma=0.5, max_steps=1)
    run.advance(1)
    assert (run.snapshot().values[0], run.snapshot().earned) == (-1.5, -1)


SLIPS = [step_of(0, RIGHT, 4, 1), step_of(0, RIGHT, 2, 1), step_of(0, RIGHT, 0, 0), step_of(0, RIGHT, 3, 1)]


@pytest.mark.parametrize("agent", ["dyna-q", "dyna-q-plus", "prioritized-sweeping"])
def test_where_there_is_chance_the_model_counts_outcomes(agent):
    run = run_of("slip = 0.2|---|" + MAP, agent, alpha=1, gamma=0, planning=200, kappa=0)
    for step in SLIPS:
        run.teach(step)
    assert table(run)[0, RIGHT] == 2.25
    assert run.setup.state.memory.model.counts[0, RIGHT].tolist() == [3, 1, 0]


def test_where_there_is_none_it_keeps_the_last():
    assert taught("dyna-q", *SLIPS, alpha=1, gamma=0, planning=5)[0, RIGHT] == 3


def test_policy_iteration_starts_by_valuing_the_random_policy():
    run = run_of("corners", "policy-iteration")
    run.advance(3)
    assert run.snapshot().values[:4].tolist() == [0, -2.4375, -2.9375, -3]


def test_policy_iteration_does_not_flip_between_equal_policies():
    run = run_of("S.|.G", "policy-iteration")
    run.advance(60)
    assert "stable" in run.algorithm.explain(run.recent.trail[-1], run.recent.update, run.setup.options).remark
    assert run.snapshot().values[0] == -2
    assert run.setup.state.memory.policy[0].tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("agent", "options", "simpler"),
    [
        ("n-step-sarsa", {"n": 1}, "sarsa"),
        ("sarsa-lambda", {"lambda": 0}, "sarsa"),
        ("dyna-q", {"planning": 0}, "q-learning"),
        ("dyna-q-plus", {"planning": 0}, "q-learning"),
        ("expected-sarsa", {"epsilon": 0}, "q-learning"),
    ],
)
def test_one_algorithm_reduces_to_another(agent, options, simpler):
    runs = [run_of("cliff", each, max_steps=60, **options) for each in (agent, simpler)]
    for run in runs:
        run.advance(1500)
    assert table(runs[0]).any()
    assert (table(runs[0]) == table(runs[1])).all()


@pytest.mark.parametrize(
    ("values", "epsilon", "shares"),
    [
        ([0, 0, 0, 0], 0, [0.25] * 4),
        ([1, 0, 0, 0], 0.1, [0.925] + [0.025] * 3),
        ([1, 1, 0, 0], 0.1, [0.475] * 2 + [0.025] * 2),
    ],
)
def test_epsilon_greedy_shares(values, epsilon, shares):
    run = run_of("S.G")
    table(run)[0] = values
    agent = run.setup.context(run.mdp)._replace(epsilon=epsilon)
    with np.errstate(over="ignore"):
        chosen = np.bincount([epsilon_greedy(agent, 0)[0] for _ in range(20_000)]) / 20_000
    assert (np.abs(chosen - shares) < 4 * np.sqrt(np.array(shares) / 20_000)).all()


@pytest.mark.parametrize("state", [0, 1, 4])
def test_greedy_picks_each_best_legal_action_and_no_other(state):
    run = run_of('blocked = "illegal"|---|S..|...|..G')
    agent, legal = run.setup.context(run.mdp), run.mdp.legal[state]
    for values in product([-np.inf, -0.0, 0.0, 1.0], repeat=4):
        agent.memory.q[state] = values
        best = np.flatnonzero(legal & (agent.memory.q[state] == agent.memory.q[state, legal].max()))
        with np.errstate(over="ignore"):
            assert {greedy(agent, agent.memory.q, state) for _ in range(15 * len(best))} == set(best)
