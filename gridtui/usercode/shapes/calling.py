"""Making a fresh copy of a user's function or class, and calling it with what its parameters' names ask for."""

import random
from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter, signature
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.random.mtrand import set_bit_generator

from gridtui.usercode.loading.bytecode import functions_of, local_constants
from gridtui.usercode.shapes.environment import Environment
from gridtui.usercode.shapes.fitting import ROLES, Fit, Match
from gridtui.usercode.shapes.names import RATES, Params, role_of
from gridtui.usercode.shapes.tables import tables_among
from gridtui.usercode.watchdog import call

Known = dict[str, Any]
"""The values that users' code can be given, by role."""

_OF_THE_WORLD = ("n_states", "n_actions", "states", "actions", "env", "transitions", "agent")
_SETTINGS = (*RATES, "min_epsilon", "params", "episodes", "max_steps", "table")
_LEFT_AT_DEFAULT = ("decay",)


def known_in(env: Environment, alpha: float, gamma: float, epsilon: float) -> Known:
    """Gives the values that do not change from step to step. Any schedule for epsilon is made to keep it as it is."""
    return {
        "env": env, "n_states": env.observation_space, "n_actions": env.action_space, "actions_of": env.legal_actions,
        "states": range(env.nS), "actions": list(range(env.nA)), "table": np.zeros((env.nS, env.nA)),
        "alpha": alpha, "gamma": gamma, "epsilon": epsilon, "params": Params(alpha=alpha, gamma=gamma, epsilon=epsilon),
        "min_epsilon": epsilon, "decay": 1.0, "episodes": 100, "max_steps": 100, "info": {}, "truncated": False,
        "rng": np.random.default_rng(random.getrandbits(64)), "seed": random.getrandbits(31),
    }  # fmt: skip


def seed_everything(seed: int) -> None:
    """Seeds Python's and NumPy's shared generators. The watchdog puts the usual ones back after the turn."""
    random.seed(seed)
    set_bit_generator(np.random.PCG64(seed))


def bind(function: Callable[..., Any], found: Match, known: Known) -> Callable[[], Any]:
    """Gives a function that calls the user's with whatever `known` holds at the time."""

    def key(parameter: Parameter) -> str:
        role = found.roles.get(parameter.name)
        stays = role in _LEFT_AT_DEFAULT or (role == "table" and not found.takes("state"))
        if role and (parameter.default is parameter.empty or not stays):
            return role
        known[own := f"default {len(known)}"] = parameter.default
        return own

    by_name = {each.name: key(each) for each in found.parameters if each.kind is each.KEYWORD_ONLY}
    keys = [key(each) for each in found.parameters if each.name not in by_name]
    if by_name or len(keys) < 2:
        return lambda: call(function, [known[each] for each in keys], {n: known[k] for n, k in by_name.items()})
    arguments = itemgetter(*keys)
    return lambda: call(function, arguments(known))


def own_parameters(found: Fit) -> dict[str, Any]:
    """Gives the numeric parameters with defaults that are the code's own to define, with those defaults."""
    match = found.constructor or found.main
    return {
        each.name: each.default
        for each in match.parameters
        if isinstance(each.default, Real) and match.roles.get(each.name) in (None, "decay", "min_epsilon")
    }


def fixed_rates(found: Fit) -> dict[str, float]:
    """Gives the rates that the code takes from nowhere, and sets in a line such as `gamma = 0.9` of its own."""
    constants = [item for each in found.piece.functions for item in local_constants(each.__code__).items()]
    rates = {role: value for name, value in constants if (role := role_of(name, RATES))}
    return {role: value for role, value in rates.items() if not (found.takes(role) or found.piece.reads_global(role))}


def default_rates(found: Fit, rate: str) -> list[float]:
    """Lists the defaults that the code's functions have for a rate."""
    parameters = [each for function in found.piece.functions for each in signature(function).parameters.values()]
    return [
        float(each.default) for each in parameters if role_of(each.name, (rate,)) and isinstance(each.default, Real)
    ]


class Copy:
    """A copy is a user's function or class, made afresh and ready to call.

    A setting that is no parameter of theirs is put in the global variable or the attribute that is named for it.
    """

    def __init__(self, found: Fit, known: Known, own: Mapping[str, Any] | None = None) -> None:
        self.fit, self.known, self.instance = found, known, None
        if found.agent:
            known["agent"] = Copy(found.agent, known).instance
        given = {name: role for name, value in found.piece.globals_read.items() if (role := self._role(name, value))}
        thing = found.piece.fresh({name: known[role] for name, role in given.items()})
        self.namespaces = list({id(each.__globals__): each.__globals__ for each in functions_of(thing)}.values())
        self.homes = [(space, name, role) for space in self.namespaces for name, role in given.items()]
        """The variables and attributes that hold settings."""
        main = found.main
        if found.constructor:
            self.instance = bind(thing, _with(found.constructor, own or {}), known)()
            self.namespaces.insert(0, attributes := getattr(self.instance, "__dict__", {}))
            for name, value in attributes.items():
                if (role := role_of(name, (*RATES, "min_epsilon", "episodes"))) and isinstance(value, Real):
                    self.homes.append((attributes, name, role))
                    is_its_own = found.constructor.takes(role) or (role in RATES and found.constructor.takes("params"))
                    attributes[name] = value if is_its_own else known[role]
            thing = getattr(self.instance, found.method)
        else:
            main = _with(main, own or {})
        self.call_with = partial(bind, thing, main)
        self.call = self.call_with(known)
        self.act = bind(getattr(self.instance, found.act[0]), found.act[1], known) if found.act else None
        self.as_set = {role: self.reading(role) for role in RATES}
        """Each rate as the code held it when it was last set."""

    def _role(self, name: str, value: object) -> str | None:
        """What a global variable is to be replaced by, if anything."""
        roles = [role for role in (*_OF_THE_WORLD, *_SETTINGS) if role in ROLES[self.fit.shape] and role in self.known]
        role = role_of(name, tuple(role for role in roles if role in _OF_THE_WORLD or not self.fit.takes(role)))
        if role in ("table", "transitions") and not self.fit.piece.is_defined(name):  # it was meant to be a local one
            return None
        kinds: dict[str | None, Any] = {"table": np.ndarray | list, "params": dict, "transitions": dict | list}
        kind = kinds.get(role, object if role in _OF_THE_WORLD else Real)
        return role if value is None or (isinstance(value, kind) and not callable(value)) else None

    def reading(self, role: str) -> Any:
        """Gives a rate as the code holds it now."""
        homes = {name: space for space, name, each in self.homes if each == role}
        name = min(homes, key=len, default=None)  # `epsilon` rather than `initial_epsilon`
        return self.known[role] if name is None else homes[name].get(name)

    def rate(self, role: str) -> float:
        """Gives a rate as it was set or, if the code has since decayed it, as it is now."""
        now = self.reading(role)
        return float(self.known[role] if now == self.as_set[role] or not isinstance(now, Real) else now)

    def set(self, role: str, value: Any, *, insist: bool = False) -> None:
        """Changes a setting. A rate that the code has changed for itself is left alone, unless we `insist`."""
        if role not in RATES or insist or self.reading(role) == self.as_set[role]:
            self.known[role] = value
            for space, name, each in self.homes:
                if each == role:
                    space[name] = value
            if role in RATES:
                self.known["params"][role], self.as_set[role] = value, value

    def own_table(self) -> tuple[dict[str, Any], str] | None:
        """Finds the table that the code keeps for itself: the namespace that it is in, and its name there."""
        attributes = getattr(self.known["agent"] if self.fit.agent else self.instance, "__dict__", {})
        for space in attributes, *self.namespaces:
            is_instance = space is attributes
            variables = {name: value for name, value in space.items() if is_instance or role_of(name, ("table",))}
            if names := tables_among(variables, self.known["table"].shape):
                return space, names[0]
        return None

    def generators(self) -> list[Any]:
        """Lists the random number generators that the code keeps for itself."""
        kinds = np.random.Generator, np.random.RandomState, random.Random
        values = [self.known["rng"], *(value for space in self.namespaces for value in space.values())]
        return list({id(each): each for each in values if isinstance(each, kinds)}.values())


def _with(found: Match, own: Mapping[str, Any]) -> Match:
    """The same match, with other defaults for the code's own parameters."""
    parameters = [each.replace(default=own[each.name]) if each.name in own else each for each in found.parameters]
    return Match(parameters, {name: role for name, role in found.roles.items() if name not in own})
