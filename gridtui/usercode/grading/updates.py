"""Grading an update function or an agent class: on real episodes from its own fresh table, and on made-up updates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gridtui.usercode.faults import Endless, Misfit, RuleError
from gridtui.usercode.grading import choices
from gridtui.usercode.grading.cases import (
    NEXT_VALUES,
    TRIALS,
    Attempt,
    Case,
    Experience,
    NextValues,
    Trial,
    episodes,
    made_up,
)
from gridtui.usercode.grading.hints import diagnose
from gridtui.usercode.grading.reporting import wrong_update
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.shapes.calling import fixed_rates, known_in
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.learner import Learner
from gridtui.usercode.shapes.names import RATES
from gridtui.world.mdp import Floats

DRAWS = 1000
OWN_DRAW = (
    "It draws its own next action, which the agent then does not take. That is right on average, but SARSA is "
    "meant to learn from what really happens next: add a next_action parameter, and use that."
)


def examine_updates(found: Fit, algorithm: str) -> Verdict:
    """Tests some code's updates against an algorithm's own and, if it is a class that acts, its actions."""
    trials = trials_for(found, algorithm)
    if isinstance(rows := _learner(found, trials[0]).table, list) and rows[0] is rows[1]:
        fault = "Every row of its table is the same list, so an update changes all the states at once."
        return Verdict("fail", f"{fault} Make it with [[0.0] * n_actions for _ in range(n_states)].")
    attempts = [each for trial in trials for each in _attempts(found, trial, algorithm)]
    attempts.sort(key=lambda each: each.case.step.when is None)
    next_values, remark = NEXT_VALUES[algorithm], None
    if not all(each.is_right(next_values) for each in attempts):
        if (shares := _drawn_shares(found, trials[0], 1.0, 40)) and shares[0].max() < 1:
            if algorithm != "sarsa":
                is_all = all(each.is_right(_any_next) for each in attempts)
                return failure(attempts, algorithm, "It uses one drawn next action's value, as SARSA does." * is_all)
            if (verdict := _judge_draws(found, trials[0], attempts)) is not None:
                return verdict
            remark = OWN_DRAW
        else:
            return failure(attempts, algorithm)
    if not (remark or found.constructor or found.takes("decay") or _returns_sense(attempts)):
        fault = "Its update is right, but the number that it returns is neither the new value nor the TD error."
        return Verdict("fail", f"{fault} Return the table, or nothing.")
    if not found.act:
        return Verdict("pass", remark=remark)
    if not found.has("epsilon"):
        return Verdict("pass", remark=f"{remark or ''} Its {found.act[0]} has no epsilon, and was not graded.".strip())
    return replace(
        choices.examine_choice(replace(found, shape="choice", method=found.act[0], main=found.act[1], act=None), found),
        remark=remark,
    )


def trials_for(found: Fit, algorithm: str) -> list[Trial]:
    """Gives the trials, with any rate that the code fixes for itself. It must have each rate that it needs."""
    fixed = fixed_rates(found)
    for rate in ("alpha", "gamma", "epsilon")[: 3 if algorithm == "expected-sarsa" and found.shape != "loop" else 2]:
        own = found.shape == "loop" and (rate == "alpha" or found.piece.has_local(rate))  # it may count visits
        if not (found.has(rate) or rate in fixed or own):
            where = "its __init__" if found.constructor else "it"
            fix = f"Give {where} a parameter called {rate}, and use that in the update."
            raise Misfit(f"{found.piece.name} has no {rate} that gridtui can set. {fix}")
    return [trial._replace(**{rate: fixed[rate] for rate in fixed if not found.has(rate)}) for trial in TRIALS]  # type: ignore[arg-type]


def failure(
    attempts: list[Attempt], algorithm: str, mistake: str = "", next_values: NextValues | None = None
) -> Verdict:
    """Gives the verdict on attempts of which some are wrong. It shows the first of those."""
    next_values = next_values or NEXT_VALUES[algorithm]
    first = next(each for each in attempts if not each.is_right(next_values))
    return wrong_update(first, next_values, mistake or diagnose(attempts, next_values), sarsa=algorithm == "sarsa")


def _learner(found: Fit, trial: Trial) -> Learner:
    return Learner(found, known_in(Environment(trial.arena.world), trial.alpha, trial.gamma, trial.epsilon))


def _attempts(found: Fit, trial: Trial, algorithm: str) -> Iterator[Attempt]:
    usual = next(each for each in TRIALS if each.steps == trial.steps and each.arena is trial.arena)
    try:
        learner = _learner(found, trial)
    except RuleError as error:
        if trial.excuses(error):
            return
        raise
    table, attempts = learner.read(), []
    for step in episodes(usual):
        attempts.append(attempt := _attempt(learner, trial, step, table, algorithm))
        table = attempt.table
        if attempt.error or not np.isfinite(table).all():
            break
    for step, values in made_up(usual):
        attempts.append(_attempt(learner, trial, step, _written(learner, step, values), algorithm))
    if not all(each.error and trial.excuses(each.error) for each in attempts):
        yield from attempts


def _written(learner: Learner, step: Experience, values: Floats) -> Floats:
    """Code that is not told of an ending by `done` may count on the terminal state's values being 0."""
    if step.terminated and learner.needs_a_zero_row:
        values = values.copy()
        values[step.next_state] = 0
    learner.write(values)
    return learner.read()


def _attempt(learner: Learner, trial: Trial, step: Experience, before: Floats, algorithm: str) -> Attempt:
    case = Case(trial.arena, step, before, *map(learner.rate, RATES))
    try:
        learner.learn(*step[:-1])
    except Endless, Misfit:
        raise
    except RuleError as error:
        return Attempt(case, before, error)
    attempt = Attempt(case, learner.read(), aside=learner.aside)
    if not attempt.is_right(NEXT_VALUES[algorithm]):  # it may decay a rate first, and then use it
        later = replace(attempt, case=replace(case, alpha=learner.rate("alpha"), epsilon=learner.rate("epsilon")))
        return later if later.is_right(NEXT_VALUES[algorithm]) else attempt
    return attempt


def _returns_sense(attempts: list[Attempt]) -> bool:
    """A function that changes the table may also return a measure of that change, but its caller may want the table."""
    told = [(each.aside, each.case.before, each.value, each.case.alpha) for each in attempts if each.aside is not None]
    returned, old, new, alpha = np.reshape(told, (-1, 4)).T
    error = (new - old) / alpha
    size, slack = np.abs(returned), 1e-9 + 1e-3 * (np.abs(old) + np.abs(error))
    readings = [(size, each) for each in (new, new - old, error, old + error)]
    readings += [(np.sqrt(size), error), (np.sqrt(2 * size), error)]  # a squared error, or half of one
    return any((np.abs(read - np.abs(due)) <= slack).all() for read, due in readings)


def _any_next(case: Case) -> list[float]:
    return case.row


def _drawn_shares(found: Fit, trial: Trial, epsilon: float, draws: int) -> tuple[Floats, Attempt] | None:
    """Makes one update many times, and gives how often it used each next action, if it gave more than one answer."""
    trial = trial._replace(epsilon=min(epsilon, 0.9))
    learner, step = _learner(found, trial), Experience(1, 1, -1.0, 2, 0, False, False, None)
    table, attempts = np.zeros(trial.arena.shape), []
    table[1], table[2] = [9, 3, -5, 1], [2, -4, 6, 8]
    for _ in range(draws):
        learner.set("epsilon", trial.epsilon, insist=True)
        attempts.append(_attempt(learner, trial, step, _written(learner, step, table), "sarsa"))
    if len({each.value for each in attempts}) == 1:
        return None
    used = [[each.gives(each.case.moved_toward(value)) for value in each.case.row] for each in attempts]
    return np.mean(used, axis=0), attempts[0]


def _judge_draws(found: Fit, trial: Trial, attempts: list[Attempt]) -> Verdict | None:
    """Finds fault with a SARSA that draws its own next action, unless it does so epsilon-greedily."""
    if not all(each.is_right(_any_next) for each in attempts):
        return failure(attempts, "sarsa", next_values=_any_next)

    def drawable(case: Case) -> list[float]:
        return case.row if case.epsilon else [max(case.row)]

    def from_old_state(case: Case) -> list[float]:
        own = case.table[case.step.state].tolist()
        return [value for value, old in zip(case.row, own, strict=True) if case.epsilon or old == max(own)]

    for epsilon in 0.2, 0.7:
        seen, example = _drawn_shares(found, trial, epsilon, DRAWS) or (np.zeros(4), attempts[0])
        due = choices.chances(example.case.row, epsilon)
        if not choices.is_likely(seen, due, DRAWS):
            old = choices.chances(example.case.table[1].tolist(), epsilon)
            is_old = choices.is_likely(seen, old, DRAWS) and all(each.is_right(from_old_state) for each in attempts)
            mistake = "It draws the next action from state's values. It should use next_state's." if is_old else None
            message = f"Its next action is not drawn epsilon-greedily, to judge by {DRAWS:,} calls."
            return Verdict("fail", message, mistake, numbers=choices.compared(example.case.row, epsilon, seen))
    if not all(each.is_right(drawable) for each in attempts):
        return failure(attempts, "sarsa", next_values=drawable)
    return None
