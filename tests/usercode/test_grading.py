import pytest

import gridtui

from helpers import Q_RULE, command, written

MAX = "np.max(value[next_state])"
EXPECTED = f"(1 - params['epsilon']) * {MAX} + params['epsilon'] * value[next_state].mean()"
DRAWN = "value[next_state, epsilon_greedy(value[next_state], params['epsilon'])]"


def examined(algorithm, *changes):
    source = Q_RULE
    for right, wrong in zip(changes[::2], changes[1::2], strict=True):
        assert right in source
        source = source.replace(right, wrong)
    return gridtui.grade(written("rule.py", source), algorithm)


@pytest.mark.parametrize(
    ("algorithm", "changes"),
    [
        ("q-learning", ()),
        ("q-learning", (MAX, "sorted(value[next_state].tolist())[-1]")),
        ("q-learning", ("    ahead =", "    value = value.astype('float32')\n    ahead =")),
        ("q-learning", ("    ahead =", "    print(state); value = value.copy()\n    ahead =")),
        ("sarsa", ("params)", "params, next_action=None)", MAX, "value[next_state][next_action]")),
        ("sarsa", ("next_state, value", "next_state, next_action, value", MAX, "value[next_state, next_action]")),
        ("expected-sarsa", (MAX, EXPECTED)),
    ],
)
def test_any_right_rule_passes(algorithm, changes):
    verdict = examined(algorithm, *changes)
    assert (verdict.status, verdict.remark) == ("pass", None)


def test_a_sarsa_that_draws_its_own_action_passes_with_a_remark():
    verdict = examined("sarsa", MAX, DRAWN)
    assert verdict.status == "pass"
    assert "next_action" in verdict.remark


@pytest.mark.parametrize(
    ("algorithm", "changes", "mistake"),
    [
        ("q-learning", ("0 if next_state is None else ", ""), "past the end"),
        ("q-learning", ("0 if next_state is None else ", "", MAX, "value[next_state + 0].max()"), "past the end"),
        ("q-learning", ("next_state is None", "not next_state"), "state 0"),
        ("q-learning", ('params["gamma"] * ', ""), "Gamma is missing"),
        ("q-learning", ('reward + params["gamma"] * ahead', 'params["gamma"] * (reward + ahead)'), "misplaced"),
        ("q-learning", ("ahead - value[state, action])", "(ahead - value[state, action]))"), "misplaced"),
        ("q-learning", ('params["gamma"]', "0.9"), "fixed number"),
        ("q-learning", ("+=", "-="), "sign is flipped"),
        ("q-learning", ("value[state, action] +=", "value[state] +="), "wrong entry"),
        ("q-learning", ("np.max", "np.argmax"), "argmax"),
        ("q-learning", (MAX, DRAWN), "as SARSA does"),
        ("sarsa", (), "takes the max"),
        ("sarsa", ("params)", "params, next_action)"), "takes the max"),
        ("sarsa", (MAX, "np.random.choice(value[next_state])"), "epsilon-greedily"),
        ("sarsa", (MAX, DRAWN, 'params["gamma"] * ', ""), "Gamma is missing"),
        ("expected-sarsa", ("np.max", "np.mean"), "plain mean"),
    ],
)
def test_a_mistake_is_named(algorithm, changes, mistake):
    verdict = examined(algorithm, *changes)
    assert verdict.status != "pass"
    assert mistake in verdict.mistake


def test_the_first_wrong_update_is_shown_with_its_numbers():
    done = command("grade --as q-learning --json", written("rule.py", Q_RULE.replace('params["gamma"] * ', "")))
    update = done.json["results"][0]["update"]
    before, ahead = update["before"], max(update["next_values"])
    assert update["expected"] == pytest.approx(before + 0.25 * (update["reward"] + 0.9 * ahead - before))
    assert update["actual"] == pytest.approx(before + 0.25 * (update["reward"] + ahead - before))
    told = command("grade --as q-learning rule.py")
    assert told.status == 1
    assert f"= {update['expected']:g}\n  actual" in told.out


def test_a_hang_or_an_exit_costs_one_row():
    sources = {
        "good": Q_RULE,
        "loop": "while True: pass",
        "exit": "exit(0)",
        "kill": "import os; os._exit(0)",
        "random": "1 +",
    }
    files = [written(f"{name}.py", source) for name, source in sources.items()]
    done = command("grade --as q-learning --time-limit 8 --json", *files, "missing.py")
    assert [each["status"] for each in done.json["results"]] == ["pass", "timeout", *["error"] * 4]
    assert "1 of 2 pass" in command("grade --as q-learning good.py exit.py").out
    assert command("grade --as q-learning good.py").status == 0
