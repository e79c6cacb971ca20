"""A student's rule as an `Algorithm`. The usual loop runs, compiled, and calls back into Python for each update."""

import ctypes
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator

from gridtui.agents.algorithm import TD_OPTIONS, Algorithm, Explanation, Options, RuleContext, Step, Update, q_table
from gridtui.agents.memory import ByAction, Scratch, Sizes
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.compiling import jitable
from gridtui.text import count, plain
from gridtui.usercode.loading.program import load_rule
from gridtui.usercode.shapes.learner import RuleError, UserRule
from gridtui.world.mdp import Floats

_INT, _FLOAT = ctypes.c_int64, ctypes.c_double
_Callback = ctypes.CFUNCTYPE(_INT, _INT, _INT, _FLOAT, _INT, _INT, _FLOAT, _FLOAT, _FLOAT, ctypes.c_uint64)
_one_at_a_time = threading.RLock()  # np.random is shared by the whole process


class Memory(NamedTuple):
    """A user's algorithm keeps the Q table, and a way for compiled code to call the rule."""

    q: ByAction
    call: Any
    hidden: Scratch[Floats]
    """The values of illegal moves, while the rule sees -inf in their place."""


class _Failed(Exception):
    """Stops the loop. Compiled code cannot carry the real error."""


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Calls the user's rule on one step, showing it -inf for the illegal actions of S and S'."""
    q, hidden, before = agent.memory.q, agent.memory.hidden, agent.memory.q[step.state, step.action]
    states = step.state, step.next_state
    for row in range(2 if agent.restricted else 0):
        for action in range(len(agent.actions)):
            if not agent.legal[states[row], action]:
                hidden[row, action], q[states[row], action] = q[states[row], action], -np.inf
    following = -1 if step.terminated else step.next_state
    worked = agent.memory.call(
        step.state, step.action, step.reward, following, step.next_action,
        agent.alpha, agent.gamma, agent.epsilon, agent.rng[0],
    )  # fmt: skip
    for row in range(1 if agent.restricted else -1, -1, -1):
        for action in range(len(agent.actions)):
            if not agent.legal[states[row], action]:
                q[states[row], action] = hidden[row, action]
    if not worked:
        raise _Failed
    return Update(
        step.state, step.action, np.nan, np.nan, agent.alpha, before, q[step.state, step.action], 1, 0, 0.0, False
    )


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Says how many other values the user's rule changed. Its target is not known."""
    others = update.changed - 1
    return Explanation("", f"It also changed {count(others, 'other value')}." if others else "")


class _Caller:
    def __init__(self, rule: UserRule) -> None:
        self._rule = rule
        self._q: Floats = np.zeros((0, 0))
        self._error: RuleError | None = None
        source = "".join(rule.lines)
        self._draws = not source or "random" in source or "epsilon_greedy" in source
        names = getattr(rule.function, "__globals__", {}).values()
        self._uses_random_module = any(
            each is random or isinstance(getattr(each, "__self__", 0), random.Random) for each in names
        )
        self._bits = np.random.PCG64(0)
        self._rng_state: Any = self._bits.state
        self.pointer = _Callback(self._call)

    def new_memory(self, sizes: Sizes, options: Options) -> Memory:
        return Memory(q_table(sizes, options), self.pointer, np.zeros((2, sizes.actions)))

    def _call(
        self, state: int, action: int, reward: float, next_state: int, next_action: int,
        alpha: float, gamma: float, epsilon: float, rng: int,
    ) -> bool:  # fmt: skip
        try:
            if self._draws:
                self._seed(rng)
            params = {"alpha": alpha, "gamma": gamma, "epsilon": epsilon}
            args = state, action, reward, None if next_state < 0 else next_state, self._q, params
            self._rule.update(args, None if next_action < 0 else next_action)
        except BaseException as error:  # ctypes would print it and carry on
            self._error = error if isinstance(error, RuleError) else RuleError(plain(f"{self._rule.file}: {error!r}"))
            return False
        return True

    def _seed(self, rng: int) -> None:
        """Seeding for each step, from the run's own stream, makes a rule's draws repeat however the run is cut up."""
        self._rng_state["state"]["state"] = rng * rng * rng % 2**128
        self._bits.state = self._rng_state
        set_bit_generator(self._bits)
        if self._uses_random_module:
            random.seed(rng)

    @contextmanager
    def running(self, q: Floats) -> Iterator[None]:
        with _one_at_a_time, np.errstate(all="ignore"):
            self._q, usual = q, get_bit_generator()
            try:
                yield
            except _Failed:
                assert self._error
                raise self._error from self._error.__cause__
            finally:
                set_bit_generator(usual)
            if not np.isfinite(q.sum()):
                q[~np.isfinite(q)] = 0
                raise RuleError(plain(f"{self._rule.file}: The rule put NaN or infinity in another state's values."))


@dataclass(frozen=True, eq=False, kw_only=True)
class _UserAlgorithm(Algorithm):
    caller: _Caller

    def afresh(self) -> Algorithm:
        """The file is run again, so that what it keeps cannot leak from run to run."""
        assert self.source
        return user_algorithm(self.source)

    def running(self, memory: Memory) -> AbstractContextManager[object]:
        return self.caller.running(memory.q)

    def __reduce__(self) -> tuple[Any, ...]:
        return user_algorithm, (self.source,)

    def __deepcopy__(self, memo: object) -> Algorithm:
        return self


def user_algorithm(spec: str | Callable[..., Any]) -> Algorithm:
    """Makes an algorithm of a function, or of the rule in `FILE.py[:function]`, which is run to find it."""
    with _one_at_a_time:
        rule = load_rule(spec)
    caller, title = _Caller(rule), plain(getattr(rule.function, "__name__", "your rule"))
    on_policy = rule.next_action_place is not None
    return _UserAlgorithm(
        name=spec if isinstance(spec, str) else title,
        title=plain(Path(spec).name) if isinstance(spec, str) else title,
        about=f"Your rule, from {plain(rule.file)}.",
        rule=learn,
        explain=explain,
        policy=EPSILON_GREEDY,
        options=TD_OPTIONS,
        on_policy=on_policy,
        converges_to="epsilon-soft" if on_policy or "sarsa" in title.lower() else "optimal",
        memory=caller.new_memory,
        caller=caller,
        source=spec,
    )
