"""A user's function and class under gridtui and under the usual Gymnasium loop, and the marking of a whole class."""

import statistics
import sys
import time
from itertools import cycle, islice
from pathlib import Path

import gymnasium
import numpy as np
from measuring import HERE, command, heading, row, scratch_folder

import gridtui

sys.path.append(str(HERE.parent / "tests"))

from corpus.behaviour import compare
from corpus.mutation import mutants
from corpus.programs import RIGHT, hand_in

RUNS, EPISODES, ALPHA, GAMMA, EPSILON = 5, 500, 0.5, 1.0, 0.1


def learn(state, action, reward, next_state, done, Q, alpha, gamma):
    Q[state, action] += alpha * (reward + gamma * (not done) * Q[next_state].max() - Q[state, action])


class Agent:
    def __init__(self, n_states, n_actions, alpha, gamma, epsilon, rng):
        self.Q, self.alpha, self.gamma, self.epsilon, self.rng = (
            np.zeros((n_states, n_actions)),
            alpha,
            gamma,
            epsilon,
            rng,
        )

    def act(self, state):
        return int(self.rng.integers(4) if self.rng.random() < self.epsilon else self.Q[state].argmax())

    def learn(self, s, a, r, s2, done):
        self.Q[s, a] += self.alpha * (r + self.gamma * (not done) * self.Q[s2].max() - self.Q[s, a])


def under_gymnasium(code):
    """Gives the number of steps taken."""
    env, steps = gymnasium.make("CliffWalking-v1"), 0
    for seed in range(RUNS):
        agent = Agent(48, 4, ALPHA, GAMMA, EPSILON, np.random.default_rng(seed))
        for _ in range(EPISODES):
            (state, _), done = env.reset(), False
            while not done:
                action = agent.act(state)
                next_state, reward, done, _, _ = env.step(action)
                if code is learn:
                    learn(state, action, reward, next_state, done, agent.Q, ALPHA, GAMMA)
                else:
                    agent.learn(state, action, reward, next_state, done)
                state, steps = next_state, steps + 1
    return steps


def under_gridtui(code):
    options = {"alpha": ALPHA, "gamma": GAMMA, "epsilon": EPSILON, "seed": 1}
    return gridtui.train("cliff-sutton", code, runs=RUNS, episodes=EPISODES, **options).steps


def rate(loop, code):
    """Steps for each second of processor time, over all threads."""
    began = time.process_time()
    return loop(code) / (time.process_time() - began)


def hand_in_a_class(students):
    """Two in three are right, one never ends, and the rest are wrong. Every other one is a notebook."""
    right = [each for each in RIGHT if each.algorithm == "q-learning"]
    for number, program in enumerate(islice(cycle(right), students)):
        source = program.source
        if number == 0:
            source = "def learn(state, action, reward, next_state, value, params):\n    while True:\n        pass\n"
        elif number % 3 == 0:
            source = next(each for each in mutants(program) if compare(each, program) == "differs").source
        hand_in(source, Path(f"submissions/student-{number:03}/homework.{'ipynb' if number % 2 else 'py'}"))


if __name__ == "__main__":
    heading("code", "gridtui, steps a second", "Gymnasium loop", "times as fast")
    for name, code in ("update function", learn), ("class with its own act", Agent):
        under_gridtui(code)  # it compiles
        pairs = [(rate(under_gridtui, code), rate(under_gymnasium, code)) for _ in range(5)]
        ours, theirs = map(statistics.median, zip(*pairs, strict=True))
        row(name, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}")
    with scratch_folder():
        hand_in_a_class(120)
        seconds, _ = command("grade submissions --csv marks.csv")
        marks = Path("marks.csv").read_text("utf-8").splitlines()[1:]
        print(f"\n{len(marks)} submissions took {seconds:.1f} s, and {sum(',pass,' in each for each in marks)} passed.")
