"""A class as an agent, fresh and seeded runs, and code that does not come back."""

import random
import threading
import time

import numpy as np
import pytest

import gridtui
from gridtui.runtime.timeline import Timeline

from corpus.programs import RIGHT
from helpers import Q_RULE, command, run_of, table, written

DYNA = """\
import random
class Dyna:
    def __init__(self, n_states, n_actions, alpha, gamma, epsilon, replays=3):
        self.Q, self.model = np.zeros((n_states, n_actions)), {}
        self.alpha, self.gamma, self.epsilon, self.replays = alpha, gamma, epsilon, replays
    def act(self, state):
        return random.randrange(4) if random.random() < self.epsilon else self.Q[state].argmax()
    def learn(self, s, a, r, s2, done):
        self.model[s, a] = r, s2, done
        for s, a in [(s, a), *random.choices(list(self.model), k=self.replays)]:
            r, s2, done = self.model[s, a]
            self.Q[s, a] += self.alpha * (r + self.gamma * (not done) * self.Q[s2].max() - self.Q[s, a])
"""
seen = []


def noise():
    return random.random() + np.random.random() + np.random.default_rng().random()


def remembers(state, action, reward, next_state, value, params):
    seen.append(state)
    value[state, action] = -len(seen) - noise()


def trained(agent, **how):
    return gridtui.train("cliff", agent, **{"seed": 2, "episodes": 5} | how)


@pytest.mark.parametrize("program", [each for each in RIGHT if each.shape == "class"], ids=lambda each: each.name)
def test_a_class_in_any_style_learns_the_way_to_the_goal(program):
    result = gridtui.train(gridtui.parse("S...G"), written("agent.py", program.source), episodes=80, alpha=0.5, seed=1)
    assert result.q[0, :4].argmax(axis=-1).tolist() == [1] * 4


def test_its_own_act_chooses_and_it_need_not_have_a_table():
    source = "class Walker:|    def act(self, state): return 1|    def learn(self, s, a, r, s2, done): pass"
    done = command("train --episodes 3 --json", written("line.txt", "S...G"), "--agent", written("walker.py", source))
    assert done.json["results"][0]["steps"] == 12
    assert "no Q table" in done.err


def test_an_action_that_does_not_exist_is_blamed_on_act():
    done = command("train cliff --agent", written("dyna.py", DYNA.replace("return random", "return 4; random")))
    assert "dyna.py:6: act returned 4" in done.err


def test_its_own_parameter_is_swept_and_compared_with_a_built_in_agent():
    done = command(
        "train cliff --episodes 30 --seed 1 --json --replays 0,20 --agent", written("dyna.py", DYNA) + ",sarsa"
    )
    none, many, sarsa = done.json["results"]
    assert [each["params"].get("replays") for each in (none, many, sarsa)] == [0, 20, None]
    assert many["steps"] < none["steps"] / 2
    assert "'--replays'" in command("train cliff --replay 1 --agent dyna.py").err


def test_going_back_in_time_takes_its_model_back_too():
    timeline, straight = Timeline(run_of("cliff", written("dyna.py", DYNA))), run_of("cliff", "dyna.py")
    for _ in range(6):
        timeline.advance(100)
    timeline.replay(0)
    straight.advance(600)
    assert timeline.run.steps == 600 and (table(timeline.run) == table(straight)).all()


def test_every_run_of_a_function_starts_fresh_and_follows_the_seed():
    state = random.getstate()
    first, again, other = trained(remembers), trained(remembers), trained(remembers, seed=3)
    assert np.array_equal(first.q, again.q, equal_nan=True) and not np.array_equal(first.q, other.q, equal_nan=True)
    assert seen == [] and random.getstate() == state


def test_every_run_of_a_file_starts_fresh_and_so_does_a_file_beside_it():
    written("counter.py", "calls = []")
    source = "from counter import calls|" + Q_RULE.replace("return value", "calls.append(1); print(len(calls))")
    done = command("train cliff --runs 3 --episodes 1 --agent", written("rule.py", source))
    assert done.err.split().count("1") == 3


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("gridtui.usercode.watchdog.Watchdog.PATIENCE", 0.1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("while True: reward += 1", "still running"),
        ("import time; time.sleep(1000)", "would sleep"),
        ("input()", "input"),
    ],
)
def test_code_that_does_not_come_back_is_stopped_everywhere(impatient, line, message):
    rule = written("rule.py", Q_RULE.replace("return value", line))
    with pytest.raises(gridtui.InputError, match=f"rule.py:4: .*{message}"):
        trained(rule)
    assert message in gridtui.grade(rule).message
    assert message in command("record cliff out.gif --agent rule.py").err
    assert time.sleep.__module__ == "time"


def test_code_that_cannot_be_stopped_does_not_hold_up_the_next(impatient, monkeypatch):
    monkeypatch.setattr(threading, "gate", threading.Event(), raising=False)
    rule = written("rule.py", Q_RULE.replace("return value", "import threading; threading.gate.wait()"))
    try:
        with pytest.raises(gridtui.InputError, match=r"rule\.py:4: It never came back"):
            trained(rule)
        monkeypatch.setattr("gridtui.usercode.watchdog.Watchdog.PATIENCE", 3)
        assert gridtui.grade(written("good.py", Q_RULE)).passed
    finally:
        threading.gate.set()
