"""Homework in several parts: an agent with a loop around it, a planner in a class, and code written for one world."""

import re
from pathlib import Path

import numpy as np
import pytest

import gridtui

from helpers import command

AGENT = """\
import numpy as np

class Agent:
    def __init__(self, env, lr=0.1, epsilon=0.3, epsilon_decay=0.01, gamma=0.95):
        self.env, self.lr, self.epsilon, self.epsilon_decay, self.gamma = env, lr, epsilon, epsilon_decay, gamma
        self.Q = np.zeros((env.observation_space.n, env.action_space.n))

    def act(self, s):
        return self.env.action_space.sample() if np.random.random() < self.epsilon else int(self.Q[s].argmax())

    def update(self, s, a, r, done, s2):
        self.Q[s, a] += self.lr * (r + self.gamma * self.Q[s2].max() * (not done) - self.Q[s, a])

    def decay(self):
        self.epsilon = max(0.1, self.epsilon - self.epsilon_decay)
"""
LOOP = """
    for _ in range(episodes):
        s, _ = env.reset()
        while True:
            a = agent.act(s)
            s2, r, terminated, truncated, _ = env.step(a)
            agent.update(s, a, r, terminated, s2)
            s = s2
            if terminated or truncated:
                break
"""
OPENINGS = [
    "def train(env, episodes):\n    agent = Agent(env)",
    "def train(env, episodes):\n    agent = Agent(env, 0.5, gamma=0.8)",
    "def train(agent, env, episodes):",
    "agent = Agent(env)\nepisodes = 10**6\ndef train():",
]
PLANNER = """\
import numpy as np

class Solver:
    def __init__(self, env, gamma=0.9):
        self.P, self.gamma, self.V = env.P, gamma, np.zeros(env.nS)

    def worth(self, s, a):
        return sum(p * (r + self.gamma * self.V[s2] * (not done)) for p, s2, r, done in self.P[s][a])

    def value_iteration(self):
        for _ in range(200):
            for s in range(len(self.V)):
                self.V[s] = max(self.worth(s, a) for a in self.P[s])

    def policy_evaluation(self, policy):
        for _ in range(200):
            for s in self.P:
                self.V[s] = sum(chance * self.worth(s, a) for a, chance in enumerate(policy[s]))
        return self.V
"""


def graded(source, algorithm="q-learning", name=""):
    Path("homework.py").write_text(source, "utf-8")
    return gridtui.grade(f"homework.py:{name}", algorithm)


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_loop_around_an_agent_is_graded_with_the_rates_that_the_agent_has(opening):
    source = f"{AGENT}{opening}{LOOP}    return agent.Q"
    assert graded(source).passed
    verdict = graded(source.replace("r, terminated, s2)", "r, terminated or truncated, s2)"))
    assert (verdict.status, verdict.name, verdict.update["truncated"]) == ("fail", "train", True)
    assert (
        graded(
            source.replace("agent.update(s, a, r, terminated, s2)", "agent.update(s2, a, r, terminated, s)"),
            name="train",
        ).status
        == "fail"
    )


def test_a_loop_that_is_given_alpha_must_hand_it_on():
    verdict = graded(f"{AGENT}def train(env, episodes, alpha):\n    agent = Agent(env){LOOP}    return agent.Q")
    assert (verdict.status, verdict.update["expected"], verdict.update["actual"]) == ("fail", -0.25, -0.1)


@pytest.mark.parametrize(
    ("loop", "remark"),
    [
        (f"def train(agent, env, episodes, logger):{LOOP}", "Its loop, train, could not be run, and was not graded."),
        (
            "def run(agent, env, episodes, learns=False):" + LOOP.replace("agent.update", "learns and agent.update"),
            "Its loop, run, could not be run, and was not graded.",
        ),
        ("def old(env, Q):\n    Q[0] = env.step(0)", "Its loop, old, was not graded."),
    ],
)
def test_a_loop_that_is_not_graded_is_named(loop, remark):
    verdict = graded(AGENT + loop)
    assert (verdict.status, verdict.name, verdict.remark) == ("pass", "Agent", remark)


def test_a_loop_outside_any_function_is_shown_where_to_go():
    verdict = graded("import gym\nfor _ in range(9):\n    Q[0] = env.step(0)")
    assert verdict.status == "error" and "def train(env, episodes" in verdict.message
    assert verdict.gist == "homework.py:2: This training loop is not in a function."


def test_an_agents_own_decay_is_not_taken_for_gridtuis(patient):
    Path("agent.py").write_text(AGENT, "utf-8")
    Path("renamed.py").write_text(AGENT.replace("epsilon_decay", "reduction"), "utf-8")
    one, other = (gridtui.train("cliff", file, episodes=20, seed=1) for file in ("agent.py", "renamed.py"))
    np.testing.assert_array_equal(one.q, other.q)


def test_rows_that_are_one_list_are_named():
    source = AGENT.replace("np.zeros((env.observation_space.n, env.action_space.n))", "[[0.0] * env.nA] * env.nS")
    assert "same list" in graded(source).message


def test_grading_writes_nothing_in_the_current_folder():
    Path("q.npy").write_text("mine")
    source = f"{AGENT}{OPENINGS[2]}{LOOP}    np.save('q.npy', agent.Q)"
    assert graded(source).passed and command("grade homework.py").status == 0
    assert Path("q.npy").read_text() == "mine"


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-evaluation"])
def test_a_planner_can_be_a_class(algorithm):
    verdict = graded(PLANNER, algorithm)
    assert (verdict.status, verdict.remark) == ("pass", None)
    assert (
        "discounts the reward" in graded(PLANNER.replace("(r + self.gamma * ", "self.gamma * (r + "), algorithm).mistake
    )


@pytest.mark.parametrize(
    ("general", "particular"),
    [("np.zeros(env.nS)", "np.zeros(16)"), ("in self.P[s])", "in range(4))\n        return self.V.reshape(4, 4)")],
)
def test_a_planner_for_frozen_lake_alone_is_graded_in_worlds_of_that_size(general, particular):
    source = PLANNER.replace(general, particular)
    verdict = graded(source, "value-iteration")
    assert verdict.passed and "16 states" in verdict.remark
    assert graded(source.replace("= max(", "= min("), "value-iteration").status == "fail"


def test_a_planners_report_holds_all_that_its_expected_value_is_made_of():
    verdict = graded(PLANNER.replace("range(200)", "range(1)"), "value-iteration")
    report = " ".join(verdict.numbers)
    values = {int(state): float(value) for state, value in re.findall(r"V\[(\d+)\] = ([-\d.]+)", verdict.numbers[2])}
    outcomes = re.findall(r"\[([\d.]+), (\d+), ([-\d.]+), (\w+)\]", report)
    backup = sum(
        float(p) * (float(r) + (0 if done == "True" else 0.9 * values[int(to)])) for p, to, r, done in outcomes
    )
    assert backup == pytest.approx(verdict.update["expected"], abs=0.01)


TRAINING = """\
import numpy as np

def play(env, Q):
    s, _ = env.reset()
    for _ in range(8):
        s, _, terminated, truncated, _ = env.step(int(Q[s].argmax()))
        if terminated or truncated:
            break

def train(env, episodes, alpha, gamma, epsilon):
    Q = np.zeros((env.nS, env.nA))
    N = np.zeros((env.nS, env.nA))
    for episode in range(episodes):
        pass  # before
        s, _ = env.reset()
        while True:
            a = np.random.randint(env.nA) if np.random.rand() < epsilon else int(Q[s].argmax())
            s2, r, terminated, truncated, _ = env.step(a)
            N[s, a] += 1
            Q[s, a] += alpha * (r + gamma * Q[s2].max() - Q[s, a])
            s = s2
            if terminated or truncated:
                break
        pass  # after
    return Q
"""


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("every", [1, 20])
def test_a_loop_may_test_its_agent_between_episodes(when, every):
    source = TRAINING.replace(f"pass  # {when}", f"if episode % {every} == 0: play(env, Q)")
    assert graded(source).passed
    assert graded(source.replace("gamma * ", "")).mistake == "Gamma is missing."
    assert graded(source.replace("< epsilon", "< 0")).status == "fail"


@pytest.mark.parametrize(("size", "told"), [("1 / N[s, a]", "1 / N,"), ("alpha / (1 + N[s, a])", "alpha / (N + 1),")])
def test_a_step_size_may_fall_with_the_visits(size, told):
    source = TRAINING.replace("+= alpha *", f"+= {size} *")
    source = source if "alpha" in size else source.replace("alpha, ", "")
    assert (verdict := graded(source)).passed and told in verdict.remark
    assert not graded(source.replace("gamma * ", "")).passed


@pytest.mark.parametrize(
    ("right", "wrong", "mistake"),
    [("pass  # before", "Q[:] = 0", "a new table for each episode"), ("s = s2", "pass", "set state = next_state")],
)
def test_a_mistake_in_the_loop_and_not_in_the_update_is_named(right, wrong, mistake):
    assert mistake in graded(TRAINING.replace(right, wrong)).mistake


SWEEPING = """\
def value_iteration(P, gamma):
    V = [0.0] * len(P)
    while True:
        delta = 0
        for s in P:
            best = max(sum(p * (r + gamma * V[s2] * (not done)) for p, s2, r, done in P[s][a]) for a in P[s])
            delta, V[s] = max(delta, abs(best - V[s])), best
        if delta < 1e-6:
            return V
"""


@pytest.mark.parametrize(
    ("right", "wrong", "mistake"),
    [
        ("abs(best - V[s])", "best - V[s]", "too soon"),
        ("max(delta, abs(best - V[s]))", "abs(best - V[s])", "too soon"),
        ("for a in P[s]", "for a in list(P[s])[1:]", "try every action"),
    ],
)
def test_a_planners_mistake_is_named(right, wrong, mistake):
    assert mistake in graded(SWEEPING.replace(right, wrong), "value-iteration").mistake


def test_a_planner_that_ignores_done_passes_with_a_remark():
    assert graded(SWEEPING, "value-iteration").remark is None
    verdict = graded(SWEEPING.replace(" * (not done)", ""), "value-iteration")
    assert verdict.passed and "CliffWalking" in verdict.remark


def test_code_of_another_kind_is_told_what_to_be_graded_as():
    assert "use --as value-iteration" in graded(SWEEPING).message
    assert "use --as q-learning" in graded(TRAINING, "value-iteration").message


@pytest.mark.parametrize(
    ("choice", "mistake"),
    [
        ("np.random.randint(len(row)) if np.random.randn() < epsilon else row.argmax()", "not randn"),
        ("np.random.randint(len(row)) if np.random.rand() < epsilon else row.clip(0).argmax()", "starts at 0"),
        ("1 if np.random.default_rng(42).random() < epsilon else row.argmax()", "Seed"),
    ],
)
def test_an_action_choices_mistake_is_named(choice, mistake):
    source = f"import numpy as np\ndef choose(q_row, epsilon):\n    row = q_row\n    return {choice}\n"
    assert mistake in graded(source, "epsilon-greedy").mistake
