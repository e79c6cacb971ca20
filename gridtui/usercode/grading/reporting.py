"""Turning a wrong update, or an error, into a verdict."""

import math
from typing import Any

from gridtui.text import number
from gridtui.usercode.faults import Endless, RuleError
from gridtui.usercode.grading.cases import Attempt, NextValues
from gridtui.usercode.grading.verdict import Verdict


def from_error(error: RuleError) -> Verdict:
    """Gives the verdict on code that could not be run to its end."""
    return Verdict("timeout" if isinstance(error, Endless) else "error", str(error))


def shown(value: Any) -> str:
    """Writes a number or a list of them, finely enough to check by hand."""
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    return str(value) if value is None or isinstance(value, bool) or not math.isfinite(value) else number(value, 7)


def finite(value: Any) -> Any:
    """Gives a number, or a list of them, with None for what JSON cannot hold."""
    if isinstance(value, list):
        return list(map(finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def wrong_update(attempt: Attempt, next_values: NextValues, mistake: str | None, *, sarsa: bool) -> Verdict:
    """Gives the verdict that shows one wrong update, on its board and with its numbers."""
    case, step = attempt.case, attempt.case.step
    expected = list(dict.fromkeys(map(case.moved_toward, next_values(case))))
    update: dict[str, Any] = {
        "state": step.state, "action": step.action, "reward": step.reward,
        "next_state": None if step.terminated else step.next_state,
        "next_action": None if step.terminated else step.next_action,
        "terminated": step.terminated, "truncated": step.truncated,
        "alpha": case.alpha, "gamma": case.gamma, "epsilon": case.epsilon,
        "before": case.before, "next_values": None if step.terminated else case.row,
        "expected": expected[0] if len(expected) == 1 else expected,
        "actual": None if attempt.error else attempt.value, "also_changed": attempt.strays[:5],
    }  # fmt: skip

    def named(*names: str) -> str:
        return ", ".join(f"{name} = {shown(update[name])}" for name in names)

    entry, chosen = f"Q[{step.state}, {step.action}]", ["next_action"] * (sarsa and update["next_action"] is not None)
    lines = [
        named("state", "action", "reward", *(["terminated"] if step.terminated else ["next_state", *chosen])),
        named("alpha", "gamma", *["epsilon"] * math.isfinite(case.epsilon), *["truncated"] * step.truncated),
        f"{entry} was {shown(case.before)}"
        + f", and Q[{step.next_state}] was {shown(case.row)}" * (not step.terminated),
        f"expected {entry} = {'one of ' * (len(expected) > 1)}{shown(update['expected'])}",
    ]
    lines += [] if attempt.error else [f"actual   {entry} = {shown(attempt.value)}"]
    lines += [f"Q{stray} changed, and should not have" for stray in update["also_changed"]]
    where = f"step {step.when[1]} of episode {step.when[0]}" if step.when else "a step with a made-up table"
    outcome = "stayed there" if step.next_state == step.state else f"came to state ({step.next_state})"
    caption = f"In state [{step.state}] the agent chose {case.arena.world.actions[step.action]}, and {outcome}."
    return Verdict(
        "error" if attempt.error else "fail",
        str(attempt.error or f"The first wrong update is at {where}."),
        mistake,
        update={name: finite(value) for name, value in update.items()},
        board=case.arena.board(step.state, step.next_state, caption),
        numbers=lines,
    )
