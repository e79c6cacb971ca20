"""Examining one rule. This runs the file's code, so `grading` gives it a process of its own."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gridtui.usercode.grading.mistakes import NEXT_VALUE, WRONG_NEXT_VALUE, WRONG_UPDATE, Case, cases
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.loading.program import load_rule
from gridtui.usercode.shapes.learner import RuleError, UserRule
from gridtui.world.mdp import Floats

DRAWS = 1500
OWN_DRAW = (
    "It draws its own next action, which the agent then does not take. That is right on average, but SARSA is "
    "meant to learn from what really happens next: add a next_action parameter, and use that."
)
PAST_THE_END = "It bootstraps past the end. When next_state is None nothing follows, so the target is the reward alone."


@dataclass(frozen=True)
class Attempt:
    """An attempt is what a rule made of one case: the table that it left, or its error."""

    case: Case
    table: Floats
    error: str = ""

    @property
    def value(self) -> float:
        return float(self.table[self.case.state, self.case.action])

    @property
    def strays(self) -> list[list[int]]:
        """Entries that changed and should not have."""
        changed = ~np.isclose(self.table, self.case.table, rtol=1e-6, atol=1e-6)
        changed[self.case.state, self.case.action] = False
        return np.argwhere(changed).tolist()

    def gives(self, value: float) -> bool:
        """Says whether the rule ran, and updated the entry to that value, rounding aside."""
        return not self.error and abs(self.value - value) <= 1e-5 + 1e-6 * abs(value)


def examine(spec: str, algorithm: str) -> Verdict:
    """Tests the rule in `FILE.py[:function]` against an algorithm's own updates, and names its likely mistake."""
    np.random.seed(0)
    try:
        rule = load_rule(spec, prefer=algorithm.replace("-", "_"))
    except RuleError as error:
        return Verdict(spec, "error", str(error))
    answers = [_ask(rule, case) for case in cases()]
    next_value = NEXT_VALUE[algorithm]
    wrong = [each for each in answers if each.strays or not each.gives(each.case.moved_toward(next_value(each.case)))]
    if not wrong:
        return Verdict(spec, "pass")
    drawing = algorithm == "sarsa" and _draws(rule)
    lacks_next_action = algorithm == "sarsa" and rule.next_action_place is None
    if drawing or lacks_next_action:
        wrong = [
            each
            for each in answers
            if each.strays or not any(each.gives(each.case.moved_toward(v)) for v in _drawable(each.case))
        ]
        if not wrong or all(each.case.epsilon == 0 and each.case.next_state is not None for each in wrong):
            return _judge_draws(spec, rule, wrong)
    first = wrong[0]
    options = _drawable(first.case) if lacks_next_action else [next_value(first.case)]
    mistake = _diagnose(answers, wrong, lambda case: _drawable(case) if drawing else [next_value(case)], algorithm)
    return _failure(spec, first, [first.case.moved_toward(value) for value in options], mistake)


def _ask(rule: UserRule, case: Case) -> Attempt:
    table, params = case.table.copy(), {"alpha": case.alpha, "gamma": case.gamma, "epsilon": case.epsilon}
    try:
        rule.update((case.state, case.action, case.reward, case.next_state, table, params), case.next_action)
    except RuleError as error:
        return Attempt(case, case.table, str(error))
    return Attempt(case, table)


def _drawable(case: Case) -> list[float]:
    """The values of the next actions that an epsilon-greedy draw can give."""
    return case.row.tolist() if case.epsilon and case.next_state is not None else [float(case.row.max())]


def _draws(rule: UserRule) -> bool:
    case = replace(next(cases()), epsilon=1.0)
    return len({_ask(rule, case).value for _ in range(40)}) > 1


def _judge_draws(spec: str, rule: UserRule, ungreedy: list[Attempt]) -> Verdict:
    """Each update was a possible one. Are they as frequent as an epsilon-greedy policy makes them?"""
    for epsilon in (0.2, 0.7):
        case = replace(next(cases()), epsilon=epsilon)
        answers, results = [_ask(rule, case) for _ in range(DRAWS)], [case.moved_toward(value) for value in case.row]
        seen = np.array([sum(each.gives(result) for each in answers) for result in results]) / DRAWS
        due = epsilon / len(results) + (1 - epsilon) * (case.row == case.row.max())
        if (np.abs(seen - due) > 5 * np.sqrt(due * (1 - due) / DRAWS)).any():
            mistake = "Its next action is not drawn epsilon-greedily."
            if seen[case.row.argmax()] == 1:
                mistake = "It takes the max over next actions, as Q-learning does. SARSA uses the action chosen next."
            elif seen[case.action] == 1:
                mistake = "It looks ahead with the action just taken, value[next_state, action]."
            shares = [", ".join(f"{share:.0%}" for share in each) for each in (due, seen)]
            message = f"Over {DRAWS:,} calls, the next actions should be used {shares[0]} of the time, not {shares[1]}."
            return replace(_failure(spec, answers[0], results, mistake), message=message)
    if ungreedy:
        first = ungreedy[0]
        return _failure(spec, first, [first.case.moved_toward(first.case.row.max())], "It explores even at epsilon 0.")
    return Verdict(spec, "pass", remark=OWN_DRAW)


def _diagnose(
    answers: list[Attempt], wrong: list[Attempt], next_values: Callable[[Case], list[float]], algorithm: str
) -> str | None:
    """The known mistake that accounts for every answer."""
    if all(each.case.next_state is None for each in wrong):
        if all(each.gives(each.case.before) for each in wrong):
            return "It skips the update at an ending. The last reward must be learned too."
        if all(each.gives(each.case.reward) for each in wrong):
            return "At an ending it stores the reward. It should move toward it by alpha, as ever."
        return PAST_THE_END
    if wrong[0].error and wrong[0].case.table.shape[1] == 4:
        return PAST_THE_END if wrong[0].case.next_state is None else None
    if wrong[0].strays:
        return "It changes the wrong entry. Only value[state, action] should change."
    going_on = [each for each in answers if each.case.next_state is not None]
    if all(each.case.next_state == 0 for each in wrong):
        return "It takes state 0 for an ending. Test `next_state is None`, not `not next_state`."
    if all(each.case.table.shape[1] != 4 for each in wrong):
        return "It assumes four actions. Use value.shape[1]."
    for mistake, update in WRONG_UPDATE.items():
        if all(
            any(each.gives(update(each.case, next_value)) for next_value in next_values(each.case)) for each in going_on
        ):
            return mistake
    for mistake, wrong_next_value in WRONG_NEXT_VALUE.items():
        if wrong_next_value is not NEXT_VALUE[algorithm] and all(
            each.gives(each.case.moved_toward(wrong_next_value(each.case))) for each in going_on
        ):
            return mistake
    if all(any(each.gives(each.case.moved_toward(value)) for value in each.case.row) for each in going_on):
        return "It uses the value of one chosen next action, as SARSA does." if algorithm != "sarsa" else None
    friendly = [each for each in going_on if (each.case.alpha, each.case.gamma) == (0.25, 0.9)]
    for alpha, gamma in ((a, g) for a in (0.25, 0.1, 0.5) for g in (0.9, 0.99, 0.95, 0.8)):
        if all(
            any(
                each.gives(replace(each.case, alpha=alpha, gamma=gamma).moved_toward(v)) for v in next_values(each.case)
            )
            for each in friendly
        ):
            return (
                "It has a fixed number where it should read params." if wrong[0].case.next_state is not None else None
            )
    return None


def _failure(spec: str, answer: Attempt, expected: list[float], mistake: str | None) -> Verdict:
    case = answer.case
    update: dict[str, Any] = {name: value for name, value in vars(case).items() if name != "table"}
    update |= {"before": case.before, "next_values": None if case.next_state is None else case.row.tolist()}
    update |= {
        "expected": float(expected[0]) if len(expected) == 1 else expected,
        "actual": None if answer.error else answer.value,
    }
    update["also_changed"] = answer.strays[:5]
    return Verdict(spec, "error" if answer.error else "fail", answer.error, mistake, update=update)


if __name__ == "__main__":
    file, agent, report = sys.argv[1:]
    with np.errstate(all="ignore"):
        verdict = examine(file, agent)
    Path(report).write_text(json.dumps(asdict(verdict)), "utf-8")
    os._exit(0)  # whatever threads the file left running
