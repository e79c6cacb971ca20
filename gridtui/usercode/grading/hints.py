"""The mistakes that students often make in an update. One is named only if it gives every answer that the code gave."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from gridtui.text import number
from gridtui.usercode.grading.cases import NEXT_VALUES, Attempt, Case, NextValues, mean

PAST_THE_END = "It looks past the end. When the episode has terminated nothing follows, so the target is the reward."


def _paid(case: Case, reward: float) -> Case:
    return replace(case, step=case.step._replace(reward=reward))


def _mixed(case: Case, greedy: float, others: float) -> list[float]:
    return [(1 - case.epsilon) * greedy + case.epsilon * others]


WRONG_NEXT_VALUE: dict[str, NextValues] = {
    "It takes the max over next actions, as Q-learning does.": NEXT_VALUES["q-learning"],
    "It averages over the policy's next actions, as Expected SARSA does.": NEXT_VALUES["expected-sarsa"],
    "It looks ahead with the action just taken, Q[next_state, action].": lambda c: [c.row[c.step.action]],
    "It uses the next action's value, as SARSA does.": NEXT_VALUES["sarsa"],
    "It uses argmax, which is an action's number, where it needs that action's value.": lambda c: [
        c.row.index(max(c.row))
    ],
    "It takes the min over next actions.": lambda c: [min(c.row)],
    "It takes the plain mean of the next values.": lambda c: [mean(c.row)],
    "It adds up the next values.": lambda c: [sum(c.row)],
    "It looks ahead from state, not next_state.": lambda c: [c.table[c.step.state].max()],
    "It takes the max over the whole table, not over next_state's row.": lambda c: [c.table.max()],
    "Its search for the best value starts at 0, so it fails when all are negative.": lambda c: [max(*c.row, 0)],
    "It leaves the values that are 0 out of its max.": lambda c: [max(filter(None, c.row), default=0)],
    "It shares epsilon among the other actions only. Exploring can pick the best one too.": lambda c: _mixed(
        c, max(c.row), (sum(c.row) - max(c.row)) / (len(c.row) - 1)
    ),
    "It gives 1 - epsilon to each of several tied actions. They share it.": lambda c: _mixed(
        c, max(c.row) * c.row.count(max(c.row)), mean(c.row)
    ),
    "It swaps epsilon and 1 - epsilon.": lambda c: _mixed(c, mean(c.row), max(c.row)),
}
"""These are for steps that do not end the episode."""

Update = Callable[[Case, float], float]
"""It gives the new value, from a case and what the next state is worth."""


def _nothing_ahead_when(condition: Callable[[Case], bool]) -> Update:
    return lambda c, ahead: c.moved_toward(0 if condition(c) else ahead)


def _skipped_when(condition: Callable[[Case], bool]) -> Update:
    return lambda c, ahead: c.before if condition(c) else c.moved_toward(ahead)


WRONG_UPDATE: dict[str, Update] = {
    "It changes nothing.": _skipped_when(lambda c: True),
    "It skips the update at an ending. The last reward must be learned too.": _skipped_when(
        lambda c: c.step.terminated
    ),
    "It skips the update when the reward is 0. The next state's value still counts then.": _skipped_when(
        lambda c: c.step.reward == 0
    ),
    "At an ending it stores the reward. It should move toward it by alpha, as ever.": lambda c, ahead: (
        c.step.reward if c.step.terminated else c.moved_toward(ahead)
    ),
    "It does not look ahead: the next state's value is missing.": _nothing_ahead_when(lambda c: True),
    "It takes state 0 for an ending. Test `next_state is None`, not `not next_state`.": _nothing_ahead_when(
        lambda c: c.step.next_state == 0
    ),
    "It takes next action 0 for an ending. Test `next_action is None`, not `not next_action`.": _nothing_ahead_when(
        lambda c: c.step.next_action == 0
    ),
    "It takes a reward of 1 for an ending.": _nothing_ahead_when(lambda c: c.step.reward == 1),
    "It takes running out of steps for an ending. Only `terminated` makes the next state worth 0.": (
        _nothing_ahead_when(lambda c: c.step.truncated)
    ),
    "Gamma is missing.": lambda c, ahead: replace(c, gamma=1).moved_toward(ahead),
    "Gamma is misplaced: it discounts the reward too.": lambda c, ahead: _paid(c, c.gamma * c.step.reward).moved_toward(
        ahead
    ),
    "Gamma is misplaced: it discounts the reward, not the next value.": lambda c, ahead: (
        c.before + c.alpha * (c.gamma * c.step.reward + ahead - c.before)
    ),
    "Gamma is misplaced: it discounts the old value too. Check the brackets.": lambda c, ahead: (
        c.before + c.alpha * (c.step.reward + c.gamma * (ahead - c.before))
    ),
    "Gamma is misplaced: it multiplies the whole TD error.": lambda c, ahead: (
        c.before + c.alpha * c.gamma * (c.step.reward + ahead - c.before)
    ),
    "A bracket closes too soon: alpha must multiply the old value that is subtracted too.": lambda c, ahead: (
        c.alpha * (c.step.reward + c.gamma * ahead)
    ),
    "Alpha multiplies only the reward. Put brackets round the whole TD error.": lambda c, ahead: (
        c.alpha * c.step.reward + c.gamma * ahead
    ),
    "Alpha and gamma are swapped.": lambda c, ahead: replace(c, alpha=c.gamma, gamma=c.alpha).moved_toward(ahead),
    "Alpha is missing.": lambda c, ahead: c.step.reward + c.gamma * ahead,
    "Alpha and 1 - alpha are swapped.": lambda c, ahead: replace(c, alpha=1 - c.alpha).moved_toward(ahead),
    "A sign is flipped: it moves away from the target.": lambda c, ahead: 2 * c.before - c.moved_toward(ahead),
    "A sign is flipped: the next value is subtracted.": lambda c, ahead: c.moved_toward(-ahead),
    "A sign is flipped: the reward is subtracted.": lambda c, ahead: _paid(c, -c.step.reward).moved_toward(ahead),
    "A sign is flipped: the old value is added to the TD error.": lambda c, ahead: (
        c.moved_toward(ahead) + 2 * c.alpha * c.before
    ),
    "The old value is not subtracted in the TD error.": lambda c, ahead: c.moved_toward(ahead) + c.alpha * c.before,
    "It stores alpha times the TD error. Add that to the old value.": lambda c, ahead: c.moved_toward(ahead) - c.before,
    "The reward is missing.": lambda c, ahead: _paid(c, 0).moved_toward(ahead),
    "Its table holds whole numbers, so every fraction is lost. Make it of floats.": lambda c, ahead: int(
        c.moved_toward(ahead)
    ),
}


def diagnose(attempts: list[Attempt], next_values: NextValues) -> str | None:
    """Names the known mistake that accounts for every attempt, right or wrong, if there is one."""
    wrong = [each for each in attempts if not each.is_right(next_values)]
    in_order = [*wrong, *attempts]  # a mistake that does not fit is then soon ruled out
    for mistake, explains in _explanations(wrong, next_values):
        if all(map(explains, in_order)):
            return mistake
    if all(each.case.step.terminated and _looks_past_the_end(each) for each in wrong):
        return PAST_THE_END
    if all(each.strays for each in wrong):
        return "It changes the wrong entry. Only Q[state, action] should change."
    return None


def _explanations(wrong: list[Attempt], next_values: NextValues) -> Iterator[tuple[str, Callable[[Attempt], bool]]]:
    def updating(update: Update) -> Callable[[Attempt], bool]:
        return lambda each: each.gives(*(update(each.case, ahead) for ahead in next_values(each.case)))

    def looking(ahead: NextValues) -> Callable[[Attempt], bool]:
        return lambda each: each.is_right(next_values if each.case.step.terminated else ahead)

    def with_rates(rates: dict[str, float]) -> Callable[[Attempt], bool]:
        return lambda each: replace(each, case=replace(each.case, **rates)).is_right(next_values)  # type: ignore[arg-type]

    yield from ((mistake, updating(update)) for mistake, update in WRONG_UPDATE.items())
    yield from ((mistake, looking(ahead)) for mistake, ahead in WRONG_NEXT_VALUE.items())
    for rates in _fixed_rates(wrong, next_values):
        fixed = " and ".join(f"{name} is always {number(value)}" for name, value in rates.items())
        yield f"It uses a fixed number, or a global one, and not what it is given: {fixed}.", with_rates(rates)


def _fixed_rates(wrong: list[Attempt], next_values: NextValues) -> Iterator[dict[str, float]]:
    """Works out the rates that would give the wrong answers. The new value is linear in each rate."""

    def solved(rate: str, attempts: list[Attempt], **others: float) -> dict[str, float]:
        for each in attempts:
            cases = [replace(each.case, **others, **{rate: value}) for value in (0, 1)]  # type: ignore[arg-type]
            low, high = (case.moved_toward(next_values(case)[0]) for case in cases)
            if abs(high - low) > 0.1 and len(set(next_values(each.case))) == 1 and not each.error:
                return {rate: round((each.value - low) / (high - low), 4)}
        return {}

    alpha = solved("alpha", [each for each in wrong if not any(each.case.row)])
    guesses = [alpha, solved("gamma", wrong), solved("epsilon", wrong), alpha | solved("gamma", wrong, **alpha)]
    guesses += [guesses[3] | solved("epsilon", wrong, **guesses[3])]
    return (each for each in guesses if each and all(0 <= value <= 1 for value in each.values()))


def _looks_past_the_end(attempt: Attempt) -> bool:
    """With a `next_state` of None, that is an error, or else NumPy hands over the whole table."""
    if attempt.error:
        return "NoneType" in str(attempt.error) or "KeyError: None" in str(attempt.error)
    case = attempt.case
    going_on = replace(case, step=case.step._replace(terminated=False, next_action=None))
    aheads = [case.table.max(), *(value for next_values in NEXT_VALUES.values() for value in next_values(going_on))]
    return attempt.gives(*map(case.moved_toward, aheads))
