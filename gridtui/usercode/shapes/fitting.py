"""The five shapes, and whether a function or class fits one."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter
from typing import Any, Literal, NamedTuple

from gridtui.usercode.faults import NOT_RUN
from gridtui.usercode.loading import bytecode
from gridtui.usercode.shapes.names import RATES, algorithm_named, role_of, roles_of

Shape = Literal["update", "class", "loop", "planner", "choice"]

_WORLD = ("n_states", "n_actions", "states", "actions", "actions_of", "env", "rng", "seed")
_SETTINGS = (*RATES, "min_epsilon", "decay", "params", *_WORLD)
_STEP = ("state", "action", "reward", "next_state")
_LENGTH = ("episodes", "max_steps")
ROLES: dict[str, tuple[str, ...]] = {
    "update": (*_STEP, "next_action", "terminated", "truncated", "info", "table", *_SETTINGS),
    "class": (*_SETTINGS, *_LENGTH, "table"),
    "loop": (*_SETTINGS, *_LENGTH, "table", "agent"),
    "planner": ("transitions", "gamma", "policy", "tolerance", "sweeps", *_WORLD),
    "choice": ("state", "table", *_SETTINGS),
    "choice from a row": ("row", *_SETTINGS),
}
"""What each kind of function can be given."""

_BY_POSITION = (*_STEP, "table", "params")
_NOT_TRAINING = re.compile(r"eval|test|record|render|plot|show|watch|demo|visuali", re.IGNORECASE)


class Match(NamedTuple):
    """A match says what each of a function's parameters stands for."""

    parameters: list[Parameter]
    roles: dict[str, str]
    """By parameter."""

    @property
    def unknown(self) -> list[str]:
        """The parameters that need a value, and have no known name."""
        return [each.name for each in self.parameters if each.default is each.empty and each.name not in self.roles]

    def takes(self, *roles: str) -> bool:
        """Says whether the function takes all those roles."""
        return set(roles) <= set(self.roles.values())


def match(function: Any, kind: str, *, method: bool = False) -> Match:
    """Matches a function's parameters by name. With `method`, the first is `self`."""
    try:
        parameters = list(inspect.signature(function).parameters.values())[method:]
    except TypeError, ValueError:
        parameters = []
    parameters = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return Match(parameters, roles_of([each.name for each in parameters], ROLES[kind]))


def _match_update(function: Any, *, method: bool = False) -> Match:
    """Names that are not in the table are taken by position, unless a name that is known stands in the way."""
    found = match(function, "update", method=method)
    if not found.unknown and found.takes(*_STEP):
        return found
    names = [each.name for each in found.parameters if found.roles.get(each.name) != "next_action"]
    placed = dict(zip(names, _BY_POSITION, strict=False))
    agree = all(found.roles.get(name, role) == role for name, role in placed.items())
    return found._replace(roles=found.roles | placed) if len(placed) == len(_BY_POSITION) and agree else found


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece is one of the user's functions or classes."""

    name: str
    sample: Any
    """A copy that is only looked at."""
    fresh: Callable[[Mapping[str, Any]], Any]
    """It makes a copy that shares nothing with any other, and in which some global variables are replaced."""

    @cached_property
    def reach(self) -> list[Any]:
        return bytecode.reach(self.sample)

    @cached_property
    def functions(self) -> list[Any]:
        return [each for each in self.reach if inspect.isfunction(each)]

    @cached_property
    def globals_read(self) -> dict[str, Any]:
        """The global variables that it reads, with None for those that have no value."""
        return {
            name: each.__globals__.get(name)
            for each in self.functions
            for name in sorted(bytecode.globals_read(each.__code__))
        }

    def is_defined(self, name: str) -> bool:
        """Says whether a global variable has a value, or at least a line that would give it one."""
        return any(name in each.__globals__ or name in each.__globals__.get(NOT_RUN, ()) for each in self.functions)

    def reads_global(self, role: str) -> bool:
        """Says whether it reads a global variable that is named for that role."""
        return any(role_of(name, (role,)) and not callable(value) for name, value in self.globals_read.items())

    def has_local(self, role: str) -> bool:
        """Says whether one of its functions has a local variable that is named for that role."""
        return any(role_of(name, (role,)) for each in self.functions for name in each.__code__.co_varnames)

    def calls(self, *methods: str) -> bool:
        """Says whether it may call a method with one of those names."""
        return any(bytecode.attributes_read(each.__code__) & set(methods) for each in self.functions)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fit is a piece in one of the shapes, with how to call it."""

    piece: Piece
    shape: Shape
    main: Match
    """The function or, for a class, the method that does the work."""
    method: str = ""
    constructor: Match | None = None
    act: tuple[str, Match] | None = None
    agent: Fit | None = None
    """The class whose instance a training loop is handed."""

    @property
    def matches(self) -> list[Match]:
        return [each for each in (self.constructor, self.main, self.act and self.act[1]) if each]

    @property
    def unknown(self) -> list[str]:
        names = [name for each in self.matches for name in each.unknown]
        return names + [name for name, role in self.main.roles.items() if role == "agent" and not self.agent]

    def takes(self, role: str) -> bool:
        """Says whether it has a parameter for a role, or for a dict that holds it."""
        matches = [each for each in (self.constructor, self.main) if each]
        return any(each.takes(role) or (role in RATES and each.takes("params")) for each in matches)

    def has(self, role: str) -> bool:
        """Says whether a rate can reach it in any way: as a parameter, an attribute or a global variable."""
        stored = [name for each in self.piece.functions for name in bytecode.names_in(each.__code__, "STORE_ATTR")]
        in_attribute = bool(self.constructor) and any(role_of(name, (role,)) for name in stored)
        in_act = bool(self.act and self.act[1].takes(role))
        in_agent = bool(self.agent and self.agent.has(role))
        in_global = any(map(self.piece.reads_global, (role, "params")))
        return self.takes(role) or in_attribute or in_act or in_agent or in_global

    @cached_property
    def ends_with_none(self) -> bool:
        """Whether an ending is told to it as a `next_state` of None."""
        if self.main.takes("terminated"):
            return False
        own = next(each for each in self.main.parameters if self.main.roles.get(each.name) == "next_state")
        tested = {name for each in self.piece.functions for name in bytecode.compared_with_none(each.__code__)}
        is_tested = own.name in tested or any(role_of(name, ("next_state",)) for name in tested)
        return self.main.takes("table", "params") or own.default is None or is_tested


def fit(piece: Piece, shape: Shape, algorithm: str = "") -> Fit | None:
    """Gives a piece in that shape, if it looks like one. It may still have parameters that are `unknown`."""
    sample = piece.sample
    if isinstance(sample, type):
        return _fit_class(piece, shape, algorithm)
    if shape == "update":
        found = _match_update(sample)
        is_one = len(set(_STEP) & set(found.roles.values())) >= 3 or found.takes("reward", "table")
    elif shape == "loop":
        found = match(sample, "loop")
        is_one = (found.takes("env") or piece.reads_global("env")) and trains(piece, piece.name)
    elif shape == "planner":
        found = match(sample, "planner")
        is_one = _has_a_model(Fit(piece, shape, found)) and not piece.calls("step")
    elif shape == "choice":
        found = match(sample, "choice")
        found = found if found.takes("state") else match(sample, "choice from a row")
        has_epsilon = found.takes("epsilon") or found.takes("params") or piece.reads_global("epsilon")
        is_one = has_epsilon and (found.takes("state") or found.takes("row")) and not piece.calls("step")
        is_one = is_one and not match(sample, "update").takes("reward")
    else:
        return None
    return Fit(piece, shape, found) if is_one else None


def _has_a_model(found: Fit) -> bool:
    piece = found.piece
    is_global = piece.reads_global("transitions") or (piece.reads_global("env") and piece.calls("P"))
    return found.takes("transitions") or found.takes("env") or is_global


def trains(piece: Piece, name: str) -> bool:
    """Says whether a function or method of that name steps an environment and fills in a table."""
    stores = any(("STORE_SUBSCR", None) in bytecode.instructions(each.__code__) for each in piece.functions)
    return piece.calls("step") and stores and not _NOT_TRAINING.search(name)


def fit_loop_around(piece: Piece, agent: Fit) -> Fit | None:
    """Gives a function as a training loop, if it is handed an agent, steps an environment and has the agent learn."""
    if not inspect.isfunction(piece.sample) or _NOT_TRAINING.search(piece.name):
        return None
    found = Fit(piece, "loop", match(piece.sample, "loop"), agent=agent)
    is_handed_one = found.takes("agent") or piece.reads_global("agent")
    return found if is_handed_one and piece.calls("step") and piece.calls(agent.method) else None


def _fit_class(piece: Piece, shape: Shape, algorithm: str) -> Fit | None:
    own = piece.sample
    methods = {name: each for name, each in inspect.getmembers_static(own) if inspect.isfunction(each)}

    def named(role: str) -> list[str]:
        names = [name for name in methods if role_of(name, (role,))]
        return [*roles_of(names, [role] * len(names))]

    if shape == "planner":
        names = [name for name in methods if algorithm_named(name) == algorithm] or named("plan")
        fits = [Fit(piece, shape, match(methods[name], shape, method=True), name, match(own, shape)) for name in names]
        return next(filter(_has_a_model, fits), None)
    constructor = match(own, "class")
    for base in own.__mro__[1:-1]:  # what `**kwargs` hands on to a base class
        if "__init__" in methods and inspect.getfullargspec(methods["__init__"]).varkw and "__init__" in vars(base):
            known = {each.name for each in constructor.parameters}
            more = [each for each in match(base, "class").parameters if each.name not in known]
            parameters = [*constructor.parameters, *(each.replace(kind=each.KEYWORD_ONLY) for each in more)]
            constructor = Match(parameters, roles_of([each.name for each in parameters], ROLES["class"]))
    act = next(((name, match(methods[name], "choice", method=True)) for name in named("act")), None)
    updates = {name: _match_update(each, method=True) for name, each in methods.items() if name != "__init__"}
    whole = [name for name, found in updates.items() if found.takes(*_STEP)]
    learn = next((name for name in named("learn") if updates[name].takes("reward")), None)
    learn = learn or (whole[0] if len(whole) == 1 else None)
    if shape == "class" and learn:
        return Fit(piece, shape, updates[learn], learn, constructor, act)
    if shape == "choice" and act:
        return Fit(piece, shape, act[1], act[0], constructor)
    if shape == "loop" and not learn and (name := next(iter(named("train")), None)) and trains(piece, name):
        loop = Fit(piece, shape, match(methods[name], "loop", method=True), name, constructor)
        return loop if loop.takes("env") or piece.reads_global("env") else None
    return None
