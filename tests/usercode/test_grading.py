import re

import pytest

import gridtui

from corpus.programs import RIGHT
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
        ("sarsa", (MAX, DRAWN.replace("greedy(value[next_state]", "greedy(value[state]")), "from state's values"),
        ("sarsa", ("params)", "params, a2)", "next_state is None", "not a2", MAX, "value[next_state, a2]"), "action 0"),
        ("q-learning", ("    ahead =", "    if not reward: return\n    ahead ="), "when the reward is 0"),
        ("q-learning", ("is None", "is None or reward == 1"), "reward of 1"),
        ("q-learning", ("ahead - value[state, action])", "ahead) - value[state, action]"), "bracket"),
        (
            "q-learning",
            ("def", "params = dict(alpha=0.2, gamma=0.7)\ndef", "params):", "p):"),
            "alpha is always 0.2 and",
        ),
        ("q-learning", (MAX, "max([each for each in value[next_state] if each], default=0)"), "values that are 0"),
        ("sarsa", (MAX, DRAWN, 'params["gamma"] * ', ""), "Gamma is missing"),
        ("expected-sarsa", ("np.max", "np.mean"), "plain mean"),
    ],
)
def test_a_mistake_is_named(algorithm, changes, mistake):
    verdict = examined(algorithm, *changes)
    assert verdict.status != "pass"
    assert mistake in verdict.mistake


@pytest.mark.parametrize(
    ("algorithm", "changes", "message"),
    [
        ("q-learning", (MAX, f"max({MAX}, -500)"), "first wrong update"),
        ("q-learning", ("is None", "is None or next_state > 100"), "first wrong update"),
        ("q-learning", ('params["gamma"] * ', "", "np.max", "np.min"), "first wrong update"),
        ("q-learning", ("return value", "return ahead"), "the number that it returns"),
        ("sarsa", (MAX, "np.random.choice(value[next_state])"), "not drawn epsilon-greedily"),
    ],
)
def test_a_mistake_that_no_hint_explains_in_full_fails_with_none(algorithm, changes, message):
    verdict = examined(algorithm, *changes)
    assert (verdict.status, verdict.mistake) == ("fail", None)
    assert message in verdict.message


@pytest.mark.parametrize(
    ("name", "right", "wrong", "told"),
    [
        ("class-plain", "< self.epsilon", "> self.epsilon", "wrong way round"),
        ("class-dict_of_rows", "= initial_epsilon", "= final_epsilon", "least epsilon"),
        ("loop-plain", "(not terminated)", "(not (terminated or truncated))", "running out of steps"),
        ("loop-method", "gamma, epsilon\n", "gamma, 0.9\n", "began with 0.9"),
        ("loop-plain", "< epsilon", "< 0.5", "not epsilon-greedy"),
        ("loop-sarsa", "state, epsilon)\n        while", "state, 0)\n        while", "first action"),
        ("loop-sarsa", "= next_state, next_action", "= next_state, choose(Q, next_state, epsilon)", "takes another"),
        ("planner-in_place", "V[s] = max", "V[s] = min", "min over actions"),
        ("planner-lookahead", "] = 1.0\n    return", "] = 0.0\n    return", "policy is not optimal"),
        ("choice-table", "n_actions - 1", "n_actions - 2", "last action"),
    ],
)
def test_each_shape_is_told_what_is_wrong(name, right, wrong, told):
    program = next(each for each in RIGHT if each.name == name)
    verdict = gridtui.grade(written("code.py", program.source.replace(right, wrong)), program.algorithm)
    assert verdict.status == "fail" and told in str(verdict)


def test_a_loop_that_runs_on_after_truncation_passes_with_a_remark():
    source = next(each for each in RIGHT if each.name == "loop-plain").source.replace(" or truncated", "")
    verdict = gridtui.grade(written("code.py", source))
    assert verdict.passed and "truncated" in verdict.remark


def test_the_first_wrong_update_is_shown_with_its_numbers():
    done = command("grade --as q-learning --json", written("rule.py", Q_RULE.replace('params["gamma"] * ', "")))
    update = done.json["results"][0]["update"]
    before, ahead = update["before"], max(update["next_values"])
    assert update["expected"] == pytest.approx(before + 0.25 * (update["reward"] + 0.9 * ahead - before))
    assert update["actual"] == pytest.approx(before + 0.25 * (update["reward"] + ahead - before))
    told = command("grade --as q-learning rule.py")
    assert told.status == 1
    assert f"= {update['expected']:.7g}\n  actual" in told.out
    cells = re.findall(r"[ (\[][SGH.#][ )\]]", "".join(f"{row:14}" for row in told.out.split("\n\n")[2].splitlines()))
    assert len(cells) == 12 and cells[update["state"]].startswith("[")
