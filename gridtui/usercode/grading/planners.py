"""Grading a planner: its values, and its policy if it gives one, against the exact ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gridtui.text import number
from gridtui.usercode.faults import Endless, Misfit, RuleError
from gridtui.usercode.grading import worlds
from gridtui.usercode.grading.reporting import finite, shown
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.grading.worlds import Arena
from gridtui.usercode.shapes.calling import Copy, fixed_rates, known_in
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.names import role_of
from gridtui.usercode.shapes.tables import as_table
from gridtui.world.mdp import Floats

SWEEPS = 300
_LEAST_Q = 10
"""Every problem's Q table has far larger values, so a table with none as large is meant as a policy."""
_NO_VALUES = "does not return a value for each state. End it with this line:\n\n    return V"
IGNORES_DONE = "It ignores `done`. That is right on FrozenLake, but wrong on CliffWalking and Taxi."
NEVER_SETTLES = "A planner never ends if it leaves out gamma, or does not set delta back to 0 before each sweep."
PROBLEMS = (
    (worlds.MIXED, 0.9), (worlds.UPHILL, 0.85), (worlds.FORK, 0.9), (worlds.FORK, 0.6), (worlds.LINE, 0.9),
    (worlds.RICH, 0.8), (worlds.COSTLY, 0.5),
)  # fmt: skip
LAKE = 16, 4
"""The states and actions of FrozenLake. Much homework is written for that size alone."""
FORMS = ("chances", "actions", "function")
"""The ways of writing a policy: a row of chances for each state, an action for each, or a function that gives it."""


class Problem(NamedTuple):
    """A problem is a world, a gamma and, for evaluation, a policy's chances by state and action."""

    arena: Arena
    gamma: float
    policy: Floats | None = None

    def backed_up(self, values: Floats) -> Floats:
        """Gives Q, by one step of looking ahead."""
        chances, rewards = _model(self.arena)
        return np.asarray(rewards + self.gamma * chances @ values)

    def solved(self, best: Callable[[Floats], Floats] | None = None, sweeps: int = SWEEPS) -> Floats:
        """Gives the values. `best` and `sweeps` are for working out what a mistake would give."""
        values = np.zeros(self.arena.shape[0])
        for _ in range(sweeps):
            q = self.backed_up(values)
            values = best(q) if best else q.max(axis=1) if self.policy is None else (q * self.policy).sum(axis=1)
        return values

    def sweeps(self, *, in_place: bool) -> Iterator[Floats]:
        """Yields the values after each of the first sweeps."""
        values = np.zeros(self.arena.shape[0])
        for _ in range(40):
            for states in [[state] for state in self.arena.live] if in_place else [self.arena.live]:
                q = self.backed_up(values)
                values[states] = (q.max(axis=1) if self.policy is None else (q * self.policy).sum(axis=1))[states]
            yield values


MISTAKES: dict[str, Callable[[Problem], Floats]] = {
    "Its values are all 0.": lambda p: p.solved(sweeps=0),
    "It does not look ahead, or it stops after one sweep.": lambda p: p.solved(sweeps=1),
    "It takes the min over actions.": lambda p: p.solved(lambda q: q.min(axis=1)),
    "It takes the plain mean over actions.": lambda p: p.solved(lambda q: q.mean(axis=1)),
    "It takes the max over actions, and so ignores the policy.": lambda p: p.solved(lambda q: q.max(axis=1)),
    "Its search for the best value starts at 0, so it fails when all are negative.": lambda p: p.solved(
        lambda q: q.max(axis=1).clip(0)
    ),
    "Gamma is misplaced: it discounts the reward too.": lambda p: p.gamma * p.solved(),
    **{
        f"It uses a fixed gamma of {gamma}, and not the one that it is given.": (
            lambda p, gamma=gamma: p._replace(gamma=gamma).solved()
        )
        for gamma in (0.9, 0.95)
    },
}


class Answer(NamedTuple):
    """An answer is what a planner returned for one problem. The policy is by state and action."""

    problem: Problem
    values: Floats | None
    policy: Floats | None

    def misses(self, true: Floats) -> list[int]:
        """Lists the states whose values are off by more than a coarse stopping rule would explain."""
        if self.values is None:
            return []
        return [state for state in self.problem.arena.live if not abs(self.values[state] - true[state]) <= _slack(true)]


def _slack(true: Floats) -> float:
    return 0.1 + 2e-4 * float(np.abs(true).max())


@cache
def _model(arena: Arena) -> tuple[Floats, Floats]:
    states, actions = arena.shape
    chances, rewards = np.zeros((states, actions, states)), np.zeros((states, actions))
    for state, action in np.ndindex(states, actions):
        for chance, next_state, reward, terminated in arena.P[state][action]:
            chances[state, action, next_state] += chance * (not terminated)
            rewards[state, action] += chance * reward
    return chances, rewards


def examine_planner(found: Fit, algorithm: str) -> Verdict:
    """Tests value iteration, policy iteration or policy evaluation. Only the results are judged."""
    name, fixed = found.piece.name, fixed_rates(found)
    if not found.has("gamma") and "gamma" not in fixed:
        raise Misfit(f"{name} has no gamma that gridtui can set. Give it a parameter called gamma, and use that.")
    problems = [Problem(arena, fixed.get("gamma", gamma)) for arena, gamma in PROBLEMS]
    try:
        verdict = _examine(found, algorithm, problems)
        return (
            replace(verdict, remark=IGNORES_DONE)
            if verdict.passed and _ignores_done(found, algorithm, problems[0])
            else verdict
        )
    except Endless:
        raise
    except RuleError:
        verdict = _examine(found, algorithm, [each for each in problems if each.arena.shape == LAKE])
        return replace(verdict, remark="It runs only in worlds of 16 states and 4 actions, so it was graded in those.")


def _ignores_done(found: Fit, algorithm: str, problem: Problem) -> bool:
    """Tries it where a terminal state has moves that cost something, as CliffWalking's goal has."""
    if algorithm == "policy-evaluation" or problem.gamma > 0.99:  # at gamma 1, such a planner would never end
        return False
    try:
        return bool(_answer(found, problem, "chances", costly_ends=True).misses(problem.solved()))
    except RuleError:
        return False


def _examine(found: Fit, algorithm: str, problems: list[Problem]) -> Verdict:
    name = found.piece.name
    if algorithm != "policy-evaluation":
        answers = [_answer(found, problem, "chances") for problem in problems]
        if algorithm == "value-iteration" and any(each.values is None for each in answers):
            raise Misfit(f"{name} {_NO_VALUES}")
        return _judge(answers)
    if not found.takes("policy"):
        raise Misfit(f"{name} is given no policy to evaluate. Give it a parameter called policy.")
    errors = []
    for form in FORMS:
        try:
            return _judge([_answer(found, _with_policy(problem, form), form) for problem in problems])
        except Endless:
            raise
        except RuleError as error:
            errors.append(error)
    raise max(errors, key=lambda error: not isinstance(error.__cause__, TypeError | IndexError | KeyError))


def _with_policy(problem: Problem, form: str) -> Problem:
    states, actions = problem.arena.shape
    rng = np.random.default_rng(states)
    chances = rng.dirichlet(np.ones(actions), states).round(2)
    chances[:, -1] = 1 - chances[:, :-1].sum(axis=1)
    sure = np.eye(actions)[rng.integers(actions, size=states)]
    return problem._replace(policy=(chances + sure) / 2 if form == "chances" else sure)


def _answer(found: Fit, problem: Problem, form: str, *, costly_ends: bool = False) -> Answer:
    env, (states, actions) = Environment(problem.arena.world), problem.arena.shape
    for state in set(range(states)) - set(problem.arena.live) if costly_ends else ():
        env.P[state] = {action: [(1.0, state, -100.0, True)] for action in range(actions)}
    chances = np.full((states, actions), 1 / actions) if problem.policy is None else problem.policy.copy()
    chosen = chances.argmax(axis=1)
    policy = {"chances": chances, "actions": chosen, "function": lambda state: int(chosen[state])}[form]
    known = known_in(env, 0.5, problem.gamma, 0.1) | {"transitions": env.P, "tolerance": 1e-6, "sweeps": SWEEPS}
    copy = Copy(found, known | {"policy": policy})
    parts = [_by_state(each, problem.arena) for each in _results(copy)]
    rows = [each for each in parts if each is not None and each.ndim == 1]
    policies = [np.eye(actions)[each.astype(int)] for each in rows if np.isin(each, range(actions)).all()]
    policies += [each for each in parts if each is not None and each.ndim == 2 and np.abs(each).max() < _LEAST_Q]
    values = [each for each in rows if not np.isin(each, range(actions)).all()]
    if not values and (len(rows) > 1 or problem.policy is not None or not any(each.any() for each in rows)):
        values = sorted(rows, key=np.count_nonzero)[:1]
    if not values and not policies:
        raise Misfit(f"{found.piece.name} {_NO_VALUES}")
    return Answer(problem, values[0] if values else None, policies[0] if policies and problem.policy is None else None)


def _results(copy: Copy) -> Sequence[Any]:
    """What a planner returns or, if it is a class that returns no values, what it keeps in its attributes."""
    result = copy.call()
    if copy.fit.constructor and (result is None or result is copy.instance or isinstance(result, Real)):
        return [each for name, each in vars(copy.instance).items() if role_of(name, ("values", "policy"))]
    return result if isinstance(result, tuple) else [result]


def _by_state(thing: Any, arena: Arena) -> Floats | None:
    """Reads a number for each state or, failing that, a table. States that nobody can stand in may be left out."""
    states = arena.shape[0]
    try:
        if callable(thing) or isinstance(thing, Mapping):
            look_up = thing if callable(thing) else thing.__getitem__
            thing = [look_up(state) if state in arena.live else look_up(arena.live[0]) for state in range(states)]
        array = np.array(thing, float)
    except Exception:
        return as_table(thing, arena.shape)
    if array.size == states:  # it may be laid out as the map is
        return np.where(np.isin(range(states), arena.live), array.ravel(), 0)
    return array if array.shape == arena.shape else None


def _judge(answers: list[Answer]) -> Verdict:
    for answer in answers:
        problem, true = answer.problem, answer.problem.solved()
        if (missed := answer.misses(true)) and answer.values is not None:
            state = max(missed, key=lambda each: np.nan_to_num(abs(answer.values[each] - true[each]), nan=np.inf))  # type: ignore[index]
            expected, actual = float(true[state]), float(answer.values[state])
            lines = [*_working(problem, state, true), f"expected V[{state}] = {number(expected, 5)}"]
            lines.append(f"actual   V[{state}] = {shown(actual)}")
            fitting = (name for name, made in MISTAKES.items() if not any(a.misses(made(a.problem)) for a in answers))
            mistake = next(fitting, None) or _stops_too_soon(answers)
            message = f"{len(missed)} of {len(problem.arena.live)} values are wrong."
            return _failure(problem, state, message, lines, (expected, actual), mistake)
        q = problem.backed_up(true)
        for state in problem.arena.live if answer.policy is not None else ():
            assert answer.policy is not None
            if not abs(answer.policy[state] @ q[state] - true[state]) <= 2 * _slack(true):
                best, chosen = int(q[state].argmax()), int(answer.policy[state].argmax())
                chances = answer.policy[state].round(3).tolist()
                lines = [
                    f"the actions are worth {shown(q[state].round(2).tolist())}",
                    f"a best action is {_named(problem, best)}",
                ]
                lines.append(
                    f"it chose action {_named(problem, chosen)}"
                    if max(chances) == 1
                    else f"its chances are {shown(chances)}"
                )
                message = f"Its policy is not optimal in state {state}."
                return _failure(problem, state, message, lines, (best, chosen), None)
    return Verdict("pass")


def _stops_too_soon(answers: list[Answer]) -> str | None:
    """Says so if all the values are ones that a right planner passes through on its way."""

    def is_partly_swept(answer: Answer) -> bool:
        sweeps = chain(*(answer.problem.sweeps(in_place=in_place) for in_place in (True, False)))
        return any(not answer.misses(values) for values in sweeps)

    def is_a_policys(answer: Answer) -> bool:
        if answer.values is None or answer.problem.policy is not None:
            return False
        gaps = np.abs(answer.problem.backed_up(answer.values) - answer.values[:, None]).min(axis=1)
        return bool(gaps[answer.problem.arena.live].max() <= 0.1)

    wrong = [each for each in answers if each.misses(each.problem.solved())]
    if all(map(is_partly_swept, wrong)):
        return "It stops sweeping too soon. Go on until the largest absolute change, over all the states, is small."
    if all(map(is_a_policys, wrong)):
        return "Its values are those of a worse policy. Does it try every action, and go on until none changes?"
    return None


def _named(problem: Problem, action: int) -> str:
    return f"{action} ({problem.arena.world.actions[action]})"


def _working(problem: Problem, state: int, true: Floats) -> list[str]:
    """All that is needed to work out a state's value by hand, from the true values of its neighbours."""
    if problem.policy is None:
        actions = [int(problem.backed_up(true)[state].argmax())]
        lines = [f"a best action is {_named(problem, actions[0])}"]
    else:
        actions = np.flatnonzero(problem.policy[state]).tolist()
        lines = [f"the policy's chances are {shown(problem.policy[state].tolist())}"]
    P = problem.arena.P[state]
    lines += [f"P[{state}][{each}] = {shown([list(outcome) for outcome in P[each]])}" for each in actions]
    onward = sorted({next_state for each in actions for _, next_state, _, done in P[each] if not done})
    values = ", ".join(f"V[{each}] = {number(float(true[each]), 5)}" for each in onward)
    return lines + [f"the true values are {values}"] * bool(onward)


def _failure(
    problem: Problem, state: int, message: str, lines: list[str], values: tuple[float, float], mistake: str | None
) -> Verdict:
    update = {"state": state, "gamma": problem.gamma, "expected": values[0], "actual": finite(values[1])}
    board = problem.arena.board(state, None, f"This is state [{state}], at gamma = {number(problem.gamma)}.")
    return Verdict("fail", message, mistake, update=update, board=board, numbers=lines)
