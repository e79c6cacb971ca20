"""Grading an action choice: it must be epsilon-greedy. Ties may be broken in any way."""

from collections.abc import Callable, Iterator
from numbers import Integral
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from gridtui.text import number, quoted
from gridtui.usercode.faults import Misfit, RuleError
from gridtui.usercode.grading import worlds
from gridtui.usercode.grading.cases import Trial
from gridtui.usercode.grading.reporting import shown
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.shapes.calling import Copy, known_in
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.learner import NO_TABLE, Learner
from gridtui.usercode.shapes.tables import as_table, fill
from gridtui.world.mdp import Floats

_ARENAS = {2: worlds.CORRIDOR, 4: worlds.PLAIN, 8: worlds.DIAGONAL}


class Question(NamedTuple):
    """A question is a row of values, an epsilon, and how many times to ask."""

    row: list[float]
    epsilon: float
    draws: int


_ROWS: list[list[float]] = [
    [1, 5, 2, 3], [-4, -3, -9, -1], [7, 0, 1, 2], [-2, -1, 0, -3], [0, 3, 3, 1], [0, 0, 0, 0], [-3e6, -2e6, -4e6, -5e6],
    [2e-7, 1e-7, 3e-7, 0], [100.1, 100.4, 100.2, 100.3], [-1, 1], [2, 1], [1, 2, 3, 4, 5, 6, 7, 8],
]  # fmt: skip
QUESTIONS = (
    Question([1, 5, 2, 3], 0.4, 2000),
    *(Question(row, 0.0, 20) for row in _ROWS),
    *(Question(row, 1e-9, 10) for row in _ROWS),  # for code that refuses 0
    Question([-4, -3, -1, -9], 0.1, 1500),
    Question([3, 1, 0, 2], 1.0, 600),
    Question([0, 2, 2, -1], 0.6, 500),
    Question([1, 2, 3, 4, 5, 9, 7, 8], 0.8, 600),
    Question([2, 4], 0.5, 500),
)


def chances(row: list[float], epsilon: float) -> Floats:
    """Gives each action's chance under an epsilon-greedy policy that shares a tie evenly."""
    best = np.equal(row, max(row))
    return np.asarray(epsilon / len(row) + (1 - epsilon) * best / best.sum())


def is_likely(seen: Floats, due: Floats, draws: float) -> bool:
    """Says whether shares are within five standard errors of their chances. Bad luck fails one in a million."""
    return bool((np.abs(seen - due) <= 1e-6 + 5 * np.sqrt(np.abs(due * (1 - due)) / draws)).all())


def compared(row: list[float], epsilon: float, seen: Floats) -> list[str]:
    """Writes how often each action should be chosen, and how often it was."""
    due, actual = (", ".join(f"{share:.0%}" for share in each) for each in (chances(row, epsilon), seen))
    return [f"the values were {shown(row)}, and epsilon = {number(epsilon)}", f"expected {due}", f"actual   {actual}"]


def _explores_among(weights: Callable[[Any], Any]) -> Callable[[list[float], float], Floats]:
    def policy(row: list[float], epsilon: float) -> Floats:
        share = np.asarray(weights(np.array(row)), float)
        return np.asarray((1 - epsilon) * chances(row, 0) + epsilon * share / max(share.sum(), 1))

    return policy


MISTAKES: dict[str, Callable[[list[float], float], Floats]] = {
    "It never explores.": lambda row, epsilon: chances(row, 0),
    "It always explores.": lambda row, epsilon: chances(row, 1),
    "It explores with chance 1 - epsilon. The comparison is the wrong way round.": lambda row, epsilon: chances(
        row, 1 - epsilon
    ),
    "It prefers the worst action. Use argmax.": lambda row, epsilon: chances([-each for each in row], epsilon),
    "It explores among the other actions only. Exploring can pick the best one too.": _explores_among(
        lambda row: np.arange(len(row)) != row.argmax()
    ),
    "It never explores the last action. NumPy's randint leaves out its upper end.": _explores_among(
        lambda row: np.arange(len(row)) < len(row) - 1
    ),
    "It draws from a normal distribution. Use rand, not randn.": lambda row, epsilon: chances(
        row, NormalDist().cdf(epsilon)
    ),
    "Its search for the best value starts at 0, so it fails when none is positive.": lambda row, epsilon: chances(
        row if max(row) > 0 else [1, *row[1:]], epsilon
    ),
    "It never explores action 0.": _explores_among(lambda row: np.arange(len(row)) > 0),
}


class Answer(NamedTuple):
    """An answer is how often each action was chosen, out of so many draws. Stated chances count as endless draws."""

    question: Question
    shares: Floats
    draws: float

    def fits(self, policy: Callable[[list[float], float], Floats]) -> bool:
        """Says whether a policy could have given it. Actions of equal value are taken together."""
        row, due = np.array(self.question.row), policy(*self.question[:2])
        alike = row[:, None] == row
        least = np.minimum(due, self.question.epsilon / len(row))
        floors = is_likely(np.minimum(self.shares, least), least, self.draws)
        return floors and is_likely(alike @ self.shares, alike @ due, self.draws)


def examine_choice(found: Fit, learner: Fit | None = None) -> Verdict:
    """Tests a function, or a class's `act`. `learner` is the same class as one that learns, if it does."""
    answers = list(_answers(found, learner))
    wrong = next((each for each in answers if not each.fits(chances)), None)
    if not wrong:
        if found.takes("min_epsilon") and not _starts_above_its_floor(found, learner):
            return Verdict("fail", "It explores by the least epsilon from the start, and ignores the first one.")
        return Verdict("pass")
    mistake = next((name for name, policy in MISTAKES.items() if all(each.fits(policy) for each in answers)), None)
    if not mistake and all(each.shares.max() == 1 and each.draws < np.inf for each in answers):
        mistake = "It makes the same choice every time. Seed the random numbers once, and not in each call."
    judged = f", to judge by {wrong.draws:,} calls" if wrong.draws < np.inf else ""
    message = f"{f'Its {found.method} is' if found.method else 'It is'} not epsilon-greedy{judged}."
    return Verdict("fail", message, mistake, numbers=compared(*wrong.question[:2], wrong.shares))


def _starts_above_its_floor(found: Fit, learner: Fit | None) -> bool:
    """The other questions set the floor to epsilon itself, which keeps any schedule still but hides this mistake."""
    question = Question([1, 5, 2, 3], 0.9, 1)
    trial = Trial(worlds.PLAIN, 0.5, 0.9, question.epsilon)
    firsts = (_answer(found, learner, trial, question, 0, min_epsilon=1e-6, decay=0.5) for _ in range(200))
    return any(each.shares[1] < 0.99 for each in firsts)


def _answers(found: Fit, learner: Fit | None) -> Iterator[Answer]:
    for index, question in enumerate(QUESTIONS):
        trial = Trial(_ARENAS[len(question.row)], 0.5, 0.9, question.epsilon)
        try:
            yield _answer(found, learner, trial, question, trial.arena.live[index % len(trial.arena.live)])
        except RuleError as error:
            if not trial.excuses(error):
                raise


def _answer(found: Fit, learner: Fit | None, trial: Trial, question: Question, state: int, **settings: float) -> Answer:
    table = np.tile(np.roll(question.row, 1).astype(float), (trial.arena.shape[0], 1))
    table += 10 * (np.arange(len(table)) % 3 - 1)[:, None]
    table[state] = question.row
    known = known_in(Environment(trial.arena.world), trial.alpha, trial.gamma, trial.epsilon) | settings
    copy = Learner(learner, known) if learner else Copy(found, known | {"table": table.copy()})
    copy.known["row"] = copy.known["table"][state]
    home = None if found.main.takes("table") or found.main.takes("row") else copy.own_table()
    if isinstance(copy, Learner):
        copy.write(table)
    elif home:
        fill(home[0][home[1]], table)
    elif not (found.main.takes("table") or found.main.takes("row")):
        raise Misfit(f"{found.piece.name} {NO_TABLE}")
    ask, counts, copy.known["state"] = copy.act or copy.call, np.zeros(len(question.row)), state
    for _ in range(question.draws):
        if copy.rate("epsilon") != trial.epsilon:
            copy.set("epsilon", trial.epsilon, insist=True)
        action = ask()
        if isinstance(action, np.ndarray | list) and np.shape(action) == counts.shape:
            return Answer(question, np.array(action, float), np.inf)
        if not (type(action) is int or isinstance(action, Integral)) or not 0 <= int(action) < len(counts):
            name = found.method or found.piece.name
            raise RuleError(f"{name} returned {quoted(action)}. The actions here are 0 to {len(counts) - 1}.")
        counts[int(action)] += 1
    after = as_table(home[0][home[1]] if home else copy.known["table"], table.shape)
    if after is None or not np.allclose(after, table):
        raise RuleError(f"{found.method or found.piece.name} changed the values that it was choosing from.")
    return Answer(question, counts / question.draws, question.draws)
