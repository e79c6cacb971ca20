"""The Python side of a run of a user's code: the compiled loop calls back to here for each choice and update."""

import ctypes
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np
from numpy.random.mtrand import set_bit_generator

from gridtui.agents.algorithm import Options
from gridtui.text import plain
from gridtui.usercode.faults import RuleError, crash
from gridtui.usercode.loading.copying import copy_of_data
from gridtui.usercode.shapes.calling import known_in
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import Fit
from gridtui.usercode.shapes.learner import Learner
from gridtui.usercode.shapes.tables import row_of
from gridtui.usercode.watchdog import WATCHDOG
from gridtui.world.mdp import Floats
from gridtui.world.world import World

_INT, _FLOAT, _BITS = ctypes.c_int64, ctypes.c_double, ctypes.c_uint64
_Learn = ctypes.CFUNCTYPE(_INT, _INT, _INT, _FLOAT, _INT, _INT, _INT, _FLOAT, _FLOAT, _BITS)
_Choose = ctypes.CFUNCTYPE(_INT, _INT, _FLOAT, _FLOAT, _BITS)

FAILED = -1
TERMINATED, TRUNCATED = 1, 2


class Failed(Exception):
    """Stops the loop. Compiled code cannot carry the real error."""


class Caller:
    """A caller holds one run's own copy of a user's code. The copy is made when the run takes its first step."""

    def __init__(self, found: Fit, world: World, options: Options, own: Mapping[str, Any]) -> None:
        self._fit, self._world, self._options, self._own = found, world, options, own
        self._learner: Learner | None = None
        self._q: Floats = np.zeros((0, 0))
        self._error: BaseException | None = None
        self._rates = (-1.0, -1.0)
        self._in_episode = False
        self._bits, self._python_bits = np.random.PCG64(0), random.Random(0).getstate()
        self._bits_state: Any = self._bits.state
        self._generators: list[Any] = []
        self._has_a_row = False
        self.learn, self.choose = _Learn(self._learn), _Choose(self._choose)
        self.learn.caller = self  # type: ignore[attr-defined]

    @contextmanager
    def running(self, q: Floats) -> Iterator[None]:
        """Lets the loop call back. Afterwards `q` holds the code's table, or the code's fault is raised."""
        with WATCHDOG.turn():
            set_bit_generator(self._bits)
            random.setstate(self._python_bits)
            self._q, self._rates = q, (-1.0, -1.0)
            if self._learner:
                self._learner.set("table", q)
                self._learner.set("gamma", self._options["gamma"])
            try:
                yield
            except Failed:
                assert self._error
                if isinstance(self._error, RuleError | KeyboardInterrupt):
                    raise self._error from self._error.__cause__
                raise crash(self._error, self._fit.piece.name) from self._error
            finally:
                self._python_bits = random.getstate()
                self._copy_table()
                is_finite = np.isfinite(q.sum())
                if not is_finite:
                    q[~np.isfinite(q)] = 0
            if not is_finite:
                raise RuleError(plain(f"{self._fit.piece.name} put NaN or infinity in its table."))

    def keep(self) -> Callable[[Caller], None]:
        """Copies all that the code has stored, and gives a function that takes a caller back to this moment."""
        learner, stored = self._learner, self._copy_of(self._stored())
        place = self._in_episode, self._python_bits, self._bits.state

        def put_back(caller: Caller) -> None:
            caller._learner = learner
            caller._in_episode, caller._python_bits, caller._bits.state = place
            if learner:
                for variables, values in zip(caller._variables(), caller._copy_of(stored), strict=True):
                    variables.update(values)
                caller._adopt(learner)

        return put_back

    def _variables(self) -> list[dict[str, Any]]:
        return [*self._learner.namespaces, self._learner.as_set] if self._learner else []

    def _stored(self) -> list[dict[str, Any]]:
        def is_data(name: str, value: object) -> bool:
            return not (name.startswith("__") or callable(value) or isinstance(value, ModuleType) or value is self._q)

        return [{name: value for name, value in each.items() if is_data(name, value)} for each in self._variables()]

    def _copy_of(self, stored: list[dict[str, Any]]) -> list[dict[str, Any]]:
        shared = [self._learner.instance, self._learner.known["env"]] if self._learner else []
        memo = {id(each): each for each in shared}
        return [{name: copy_of_data(value, memo) for name, value in each.items()} for each in stored]

    def _choose(self, state: int, alpha: float, epsilon: float, rng: int) -> int:
        """Gives the code's own action, if it has one. Either way, the state's row of `q` is brought up to date."""
        try:
            learner = self._learner
            if not (learner and self._in_episode and self._rates == (alpha, epsilon)):
                learner = self._prepare(alpha, epsilon, rng)
            action = learner.choose(state) if learner.act else 0
            if self._has_a_row:
                self._q[state] = row_of(learner.table, state, learner.shape[1])
        except BaseException as error:  # ctypes would print it and carry on
            self._error = error
            return FAILED
        return action

    def _learn(
        self, state: int, action: int, reward: float, next_state: int, next_action: int, ending: int,
        alpha: float, epsilon: float, rng: int,
    ) -> int:  # fmt: skip
        try:
            learner = self._learner
            if not (learner and self._in_episode and self._rates == (alpha, epsilon)):
                learner = self._prepare(alpha, epsilon, rng)
            if ending == TERMINATED and learner.needs_a_zero_row:
                next_state = self._zero_row(learner, next_state)
            learner.learn(state, action, reward, next_state, next_action, ending == TERMINATED, ending == TRUNCATED)
            if ending:
                self._in_episode = False
                self._copy_table()
            elif self._has_a_row:
                self._q[state, action] = row_of(learner.table, state, learner.shape[1])[action]
        except BaseException as error:
            self._error = error
            return FAILED
        return 0

    def _zero_row(self, learner: Learner, state: int) -> int:
        """Code that is not told of endings counts on a terminal state's values being 0, as the textbook does."""
        live = self._world.maps[0].live
        state = int(live.argmin()) if live[state] and not live.all() else state
        if not live[state] and self._options.get("initial_q") and self._q[state].any():
            self._copy_table()
            self._q[state] = 0
            if self._has_a_row:
                learner.write(self._q)
        return state

    def _prepare(self, alpha: float, epsilon: float, rng: int) -> Learner:
        if not self._learner:
            self._seed(rng + 1)
            self._adopt(self._build(alpha, epsilon))
            self._in_episode = False
        assert self._learner
        if not self._in_episode:
            self._seed(rng)
        self._learner.set("alpha", alpha)
        self._learner.set("epsilon", epsilon)
        self._rates, self._in_episode = (alpha, epsilon), True
        return self._learner

    def _build(self, alpha: float, epsilon: float) -> Learner:
        options = self._options
        known = known_in(Environment(self._world), alpha, options["gamma"], epsilon)
        known |= {"table": self._q, "max_steps": options["max_steps"]}
        if options.get("epsilon_decay", 1) != 1:
            known |= {"decay": options["epsilon_decay"], "min_epsilon": options.get("epsilon_min", 0.0)}
        learner = Learner(self._fit, known, self._own)
        if learner.table is not None and learner.table is not self._q and self._q.any():  # the run has a past
            learner.write(self._q)
        return learner

    def _adopt(self, learner: Learner) -> None:
        self._learner, self._generators = learner, learner.generators()
        self._has_a_row = not learner.uses_ours and learner.table is not None

    def _seed(self, rng: int) -> None:
        """Each episode is seeded from the run's own stream, so a saved run goes on as if it had never stopped."""
        random.seed(rng)
        self._bits_state["state"]["state"] = random.getrandbits(128)
        self._bits.state = self._bits_state
        for each in self._generators:
            if isinstance(each, np.random.Generator):
                bits = each.bit_generator
                is_usual = type(bits) is np.random.PCG64
                self._bits_state["state"]["state"] = seed = random.getrandbits(128)
                bits.state = self._bits_state if is_usual else type(bits)(seed).state
            else:
                each.seed(random.getrandbits(32))

    def _copy_table(self) -> None:
        if self._learner and self._has_a_row:
            self._q[...] = self._learner.read()
