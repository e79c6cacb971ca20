"""A user's code as an `Algorithm`. The usual loop runs, compiled, and calls back into Python at each step."""

import io
import math
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    Policy,
    RuleContext,
    Step,
    Update,
    q_table,
)
from gridtui.agents.memory import ByAction, Scratch, Sizes
from gridtui.agents.policies import EPSILON_GREEDY, best_value, by_preference, epsilon_greedy
from gridtui.compiling import jitable
from gridtui.options import ALPHA, ALPHA_DECAY, EPSILON, EPSILON_DECAY, EPSILON_MIN, OVERRIDES, Option
from gridtui.text import count, plain
from gridtui.usercode.faults import Endless, Misfit, RuleError
from gridtui.usercode.running.caller import FAILED, TERMINATED, TRUNCATED, Caller, Failed
from gridtui.usercode.shapes.calling import known_in, own_parameters
from gridtui.usercode.shapes.choosing import Found, find, read
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.learner import Learner
from gridtui.usercode.shapes.names import algorithm_named
from gridtui.usercode.watchdog import WATCHDOG
from gridtui.world.build import build
from gridtui.world.format.parser import parse
from gridtui.world.mdp import Bools, Floats
from gridtui.world.sampling import random_bits

_TAKEN = {"runs", "steps", "jobs", "measure", "progress", "policy", "explore", "theta", "level", *OVERRIDES}
"""Names that mean something else to `train`, and so cannot become options."""
_SCHEDULES = {each.name for each in (ALPHA_DECAY, EPSILON_DECAY, EPSILON_MIN)}
"""The loop acts on options of these names. The code may mean something else by them, such as an amount to subtract."""


class Memory(NamedTuple):
    """A user's algorithm keeps the Q table, and ways for compiled code to call the user's."""

    q: ByAction
    learn: Any
    choose: Any
    hidden: Scratch[Floats]
    """The values of illegal moves, while the rule sees -inf in their place."""


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Calls the user's rule on one step, showing it -inf for the illegal actions of S and S'."""
    q, hidden, before = agent.memory.q, agent.memory.hidden, agent.memory.q[step.state, step.action]
    states = step.state, step.next_state
    for row in range(2 if agent.restricted else 0):
        for action in range(len(agent.actions)):
            if not agent.legal[states[row], action]:
                hidden[row, action], q[states[row], action] = q[states[row], action], -np.inf
    ending = TERMINATED if step.terminated else TRUNCATED if step.truncated else 0
    answer = agent.memory.learn(
        step.state, step.action, step.reward, step.next_state, step.next_action, ending,
        agent.alpha, agent.epsilon, agent.rng[0],
    )  # fmt: skip
    for row in range(1 if agent.restricted else -1, -1, -1):
        for action in range(len(agent.actions)):
            if not agent.legal[states[row], action]:
                q[states[row], action] = hidden[row, action]
    if answer == FAILED:
        raise Failed
    return Update(
        step.state, step.action, np.nan, np.nan, agent.alpha, before, q[step.state, step.action], 1, 0, 0.0, False
    )


@jitable
def _ask(agent: RuleContext[Memory], state: int) -> int:
    action: int = agent.memory.choose(state, agent.alpha, agent.epsilon, agent.rng[0])
    if action == FAILED:
        raise Failed
    return action


@jitable
def own_action(agent: RuleContext[Memory], state: int) -> tuple[int, bool]:
    """Asks the user's class for its action. Any but a best one counts as exploring."""
    random_bits(agent.rng)  # its next episode is seeded from here
    action = _ask(agent, state)
    return action, agent.memory.q[state, action] < best_value(agent, agent.memory.q, state)


@jitable
def epsilon_greedy_on_its_table(agent: RuleContext[Memory], state: int) -> tuple[int, bool]:
    """Fetches a state's values from the table that the user's code keeps, and chooses epsilon-greedily."""
    _ask(agent, state)
    return epsilon_greedy(agent, state)


@jitable
def by_preference_on_its_table(agent: RuleContext[Memory], state: int) -> tuple[int, bool]:
    """Fetches a state's values in the same way, and chooses by softmax or UCB."""
    _ask(agent, state)
    return by_preference(agent, state)


def _unknown_chances(q: Floats, legal: Bools, options: Options) -> Floats:
    return np.full(q.shape, np.nan)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Says how many other values the user's rule changed. Its target is not known."""
    others = update.changed - 1
    return Explanation("", f"It also changed {count(others, 'other value')}." if others else "")


@dataclass(frozen=True, eq=False, kw_only=True)
class _UserAlgorithm(Algorithm):
    def running(self, memory: Memory) -> AbstractContextManager[object]:
        caller: Caller = memory.learn.caller
        return caller.running(memory.q)

    def outside(self, memory: Memory) -> Callable[[Any], None]:
        put_back = memory.learn.caller.keep()
        return lambda memory: put_back(memory.learn.caller)

    def __reduce__(self) -> tuple[Any, ...]:
        return user_algorithm, (self.source,)

    def __deepcopy__(self, memo: object) -> Algorithm:
        return self


def user_algorithm(spec: str | Callable[..., Any]) -> Algorithm:
    """Makes an algorithm of a function or class, or of the one in `FILE[:name]`, which is run to find it."""
    found = find(read(spec), ("update", "class"))
    fit, *others = found.best
    if others:
        named = " or ".join(f"{spec}:{each.piece.name}" for each in found.best)
        raise Misfit(plain(f"{spec} has several rules. Name one: {named}"))
    name, on_policy, own = fit.piece.name, fit.main.takes("next_action"), _own_options(fit)
    usual = [each for each in TD_OPTIONS if each not in (ALPHA, ALPHA_DECAY) or fit.has("alpha")]
    origin, remark = f", from {spec}" if isinstance(spec, str) else "", _remark(found)
    return _UserAlgorithm(
        name=spec if isinstance(spec, str) else name,
        title=plain(Path(spec).name) if isinstance(spec, str) else name,
        about=plain(f"Your {'agent' if fit.constructor else 'rule'}, {name}{origin}. {remark}".strip()),
        rule=learn,
        explain=explain,
        policy=_policy(fit, {each.name for each in own.values()}),
        options=(*usual, *own.values()),
        on_policy=on_policy,
        converges_to="epsilon-soft" if on_policy or "sarsa" in (algorithm_named(name) or "") else "optimal",
        memory=partial(_new_memory, fit, own),
        source=spec,
        remark=remark,
    )


def _own_options(fit: Fit) -> dict[str, Option]:
    """By parameter."""
    return {
        name: Option(
            "own_" * (name in _SCHEDULES) + name.removesuffix("_"), default, -(10**15), 10**15,
            f"A parameter of {fit.piece.name}.", live=False,
        )
        for name, default in own_parameters(fit).items()
        if not isinstance(default, bool) and math.isfinite(default) and abs(default) <= 10**15 and name not in _TAKEN
    }  # fmt: skip


def _policy(fit: Fit, own: set[str]) -> Policy:
    policy = EPSILON_GREEDY
    if fit.act:
        epsilons = [replace(each, needs=None) for each in (EPSILON, EPSILON_DECAY, EPSILON_MIN) if fit.has("epsilon")]
        policy = Policy(own_action, _unknown_chances, tuple(epsilons))
    elif not fit.main.takes("table"):
        others = {name: replace(each, choose=by_preference_on_its_table) for name, each in policy.others.items()}
        policy = replace(policy, choose=epsilon_greedy_on_its_table, others=others)
    return replace(policy, options=tuple(each for each in policy.options if each.name not in own))


def _new_memory(fit: Fit, own: dict[str, Option], sizes: Sizes, options: Options) -> Memory:
    def value(option: Option) -> float:
        given: float = options[option.name]
        return int(given) if isinstance(option.default, int) and given.is_integer() else given

    caller = Caller(fit, sizes.world, options, {name: value(option) for name, option in own.items()})
    return Memory(q_table(sizes, options), caller.learn, caller.choose, np.zeros((2, sizes.actions)))


def _remark(found: Found) -> str:
    fit = found.best[0]
    if fit.act:
        lacks = f"{fit.piece.name} has no Q table that gridtui can find, so any values or greedy policy shown"
        return "" if _has_a_table(fit) else f"{lacks} are those of an empty table."
    unused = f"gridtui chooses the actions, and not your {' or '.join(found.choices)}."
    return plain(f"{unused} To choose them, write a class with act.") if found.choices else ""


def _has_a_table(fit: Fit) -> bool:
    with WATCHDOG.turn(hurried=True), redirect_stdout(io.StringIO()):
        try:
            return Learner(fit, known_in(Environment(build(parse("S..G"))), 0.1, 0.9, 0.1)).table is not None
        except Endless:
            raise
        except RuleError:  # it may need the real world, and if it fails there too, the run says why
            return True
