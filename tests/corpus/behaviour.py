"""Deciding whether a mutant behaves differently from its original. Nothing here comes from gridtui.

Both are run as plain Python, by the lines written for the original, on the same random tasks and with the same seeds.
"""

import io
import random
import signal
import warnings
from contextlib import redirect_stdout
from functools import cache
from types import SimpleNamespace

import numpy as np
from gymnasium.spaces import Discrete

PATIENCE = 1.0
"""Seconds of the processor's time."""


class Task:
    """A task is a random MDP with Gymnasium's interface. Its last two states are terminal."""

    def __init__(self, seed, states, actions, rewards, alpha, gamma, eps, limit):
        self.limit = limit
        self.seed, self.rates = seed, {"alpha": alpha, "gamma": gamma, "epsilon": eps}
        self.rng, self.nS, self.nA, self.rewards = random.Random(seed), states, actions, rewards
        self.observation_space, self.action_space = Discrete(states), Discrete(actions, seed=seed)
        self.P = {s: {a: self._outcomes(s) for a in range(actions)} for s in range(states)}
        self.unwrapped = self

    def _outcomes(self, state):
        if state >= self.nS - 2:
            return [(1.0, state, 0.0, True)]
        after = self.rng.sample(range(self.nS), 2)
        return [(p, s, self.rng.choice(self.rewards), s >= self.nS - 2) for p, s in zip((0.7, 0.3), after, strict=True)]

    def reset(self, seed=None):
        self.state, self.time = self.rng.randrange(3), 0
        return self.state, {}

    def step(self, action):
        _, self.state, reward, terminated = self.P[self.state][action][
            self.rng.random() < 0.3 and self.state < self.nS - 2
        ]
        self.time += 1
        return self.state, reward, terminated, self.time >= self.limit and not terminated, {}

    def old(self):
        def step(action):
            state, reward, terminated, _, info = self.step(action)
            return state, reward, terminated, info

        return SimpleNamespace(**vars(self), reset=lambda: self.reset()[0], step=step)


TASKS = [
    (1, 8, 4, [-1.0, 0.0, 1.0, 5.0], 0.3, 0.8, 0.3),
    (2, 13, 3, [-70.0, -20.0, -1.0], 0.7, 0.6, 0.0),
    (3, 6, 5, [0.0, 0.5, 2.0], 0.1, 0.9, 0.8),
]


def compare(mutant, original):
    """Gives "same", "differs", or "breaks" if the mutant raises an exception or does not end.

    A loop "runs on" if it does just what the original would do if episodes were never truncated.
    """
    usual = original.source, tuple(original.usage.items())
    if (actual := observe(mutant)) is None:
        return "breaks"
    if _alike(actual, _observed(*usual)):
        return "same"
    return "runs on" if original.shape == "loop" and _alike(actual, _observed(*usual, limit=np.inf)) else "differs"


def _alike(actual, expected):
    pairs = zip(actual, expected, strict=True)
    return all(one.shape == other.shape and np.allclose(one, other, 0, slack) for (one, _), (other, slack) in pairs)


@cache
def _observed(source, usage, **limit):
    return observe(SimpleNamespace(source=source, usage=dict(usage)), **limit)


def observe(program, limit=15):
    """Gives arrays of what a program does, each with how far another's may be from it and still be the same."""
    usual = signal.signal(signal.SIGVTALRM, _give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            return [each for task in TASKS for each in _observe(program, Task(*task, limit))]
    except Exception:
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)


def _give_up(*_):
    raise TimeoutError


def _observe(program, task):
    random.seed(task.seed), np.random.seed(task.seed)
    rng, shape = np.random.default_rng(task.seed), (task.nS, task.nA)
    names = {"__name__": __name__}
    exec(program.source, names)
    names |= {
        "env": task, "old_env": task.old(), "P": task.P, "nS": task.nS, "nA": task.nA, "episodes": 100,
        "alpha": task.rates["alpha"], "gamma": task.rates["gamma"], "eps": task.rates["epsilon"], "params": task.rates,
        "Q": rng.normal(size=shape) * ("learn" not in program.usage),
        "chances": rng.dirichlet(np.ones(task.nA), task.nS), "actions": rng.integers(task.nA, size=task.nS),
    }  # fmt: skip
    use = {
        job: compile(line, job, "exec" if job in ("make", "learn") else "eval") for job, line in program.usage.items()
    }
    exec(use.get("make", ""), names)
    if "learn" in use:
        for _ in range(400):
            s, s2, a, a2 = (task.rng.randrange(each) for each in (task.nS, task.nS, task.nA, task.nA))
            done, r = task.rng.random() < 0.15, task.rng.choice(task.rewards)
            names.update(s=s, a=a, r=r, s2=s2, a2=a2, done=done, s2_or_none=None if done else s2)
            names.update(trunc=not done and task.rng.random() < 0.1)
            exec(use["learn"], names)
        yield _table(eval(use.get("table", "Q"), names), shape), 1e-4
    if "train" in use:
        yield _table(eval(use["train"], names), shape), 1e-4
    if "act" in use:
        for names["s"] in 1, 2:
            taken = [eval(use["act"], names) for _ in range(1000)]
            yield np.bincount(taken, minlength=task.nA) / len(taken), 0.07
    if "plan" in use:
        values, policy = eval(use["plan"], names)
        yield np.array([values[state] for state in range(task.nS - 2)], float), 0.02
        yield np.array([] if policy is None else policy, float)[: task.nS - 2], 0


def _table(table, shape):
    return np.array([table[state] for state in range(shape[0])], float)
