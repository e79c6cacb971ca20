"""Finding the function or class that a user means, or else saying which lines to add."""

import inspect
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from gridtui.text import plain, quoted
from gridtui.usercode.faults import NOT_RUN, Misfit, NothingFound, RuleError
from gridtui.usercode.loading.copying import fresh_copy
from gridtui.usercode.loading.program import Program
from gridtui.usercode.loading.source import split_spec
from gridtui.usercode.loading.statements import Statement
from gridtui.usercode.shapes.fitting import Fit, Piece, Shape, fit, fit_loop_around, trains
from gridtui.usercode.shapes.names import algorithm_named

Code = str | os.PathLike[str] | Callable[..., Any]
"""`FILE[:name]`, or a function or class itself."""

_UPDATE = "state, action, reward, next_state, done, Q, alpha, gamma"
_OUTLINES: dict[Shape, tuple[str, str, str]] = {
    "update": ("learn", _UPDATE, "Q[state, action] = ...  # the new value"),
    "loop": ("train", "env, episodes, alpha, gamma, epsilon", "return Q  # once it has been learned"),
    "planner": ("plan", "P, gamma", "return V  # P[state][action] lists (chance, next_state, reward, done)"),
    "choice": ("choose", "Q, state, epsilon", "return action"),
}


class Found(NamedTuple):
    """This is what was found in a user's code."""

    best: list[Fit]
    """There are several if nothing tells them apart."""
    helpers: list[Fit]
    """Those that fit too, and that the best ones call."""
    choices: list[str]
    """The names of the action choices beside them, which they do not call."""
    unreadable: list[RuleError]
    loops: Sequence[Fit] = ()
    """The training loops that are handed the best one, if that is an agent class."""
    other_loops: Sequence[str] = ()
    """The names of any other training loops beside them."""


class File(NamedTuple):
    """This is a file of code that has been read, with the name of what is meant in it, if one was given."""

    program: Program
    name: str


def read(code: Code) -> File | Callable[..., Any]:
    """Reads the code if it is in a file. None of it is run yet."""
    if callable(code):
        return code
    path, name = split_spec(os.fspath(code))
    return File(Program(path), name)


def find(code: File | Callable[..., Any], shapes: Sequence[Shape], algorithm: str = "") -> Found:
    """Finds what has one of those shapes. Where there are several, their names may say which is `algorithm`."""
    if not isinstance(code, File):
        name = getattr(code, "__name__", None) or getattr(getattr(code, "func", None), "__name__", "your rule")
        piece = Piece(plain(str(name)), code, partial(fresh_copy, code))
        return Found(_fitting([piece], shapes, piece.name), [], [], [])
    program, name = code
    file, defined = plain(str(program.path)), program.script.defined
    namespace = program.run([*defined, name], to_call=False)
    pieces = [_piece(program, each, namespace) for each in defined if callable(namespace.get(each))]
    try:
        if name and not callable(namespace.get(name)):
            raise NothingFound(f"{file} has no function or class {quoted(name)}. It has: {_listed(defined)}.")
        meant = [_piece(program, name, namespace)] if name else pieces
        if name and any(fit_loop_around(meant[0], agent) for each in pieces if (agent := fit(each, "class"))):
            meant += [each for each in pieces if isinstance(each.sample, type)]
        fits = _fitting(meant, shapes, file, algorithm)
    except Misfit as misfit:
        broken = [namespace[NOT_RUN].get(each) for each in defined if each not in namespace]
        for error in filter(None, [*program.unreadable, *broken]):
            raise error from None
        if isinstance(misfit, NothingFound) and "update" in shapes and not name and program.script.bare_loop:
            raise Misfit(_how_to_enclose(program.script.bare_loop, shapes)) from None
        raise
    fits = [replace(each, piece=_piece(program, each.piece.name)) for each in _as_named(fits, algorithm)]
    helpers = [each for each in fits if any(_uses(other.piece, each.piece) for other in fits if other is not each)]
    best = [each for each in fits if each not in helpers] or fits
    best = [each for each in best if each.shape != "loop"] or best
    best = [each for each in best if algorithm_named(each.piece.name) == algorithm] or best
    functions = [each for each in pieces if not isinstance(each.sample, type)]
    choices = [each for each in functions if fit(each, "choice") or algorithm_named(each.name) == "epsilon-greedy"]
    unused = [each.name for each in choices if not any(_uses(one.piece, each) for one in best)]
    loops, others = _loops_beside(best, meant if "loop" in shapes else [], algorithm)
    loops = [replace(each, piece=_piece(program, each.piece.name)) for each in loops]
    return Found(best, [each for each in helpers if each not in best], unused, program.unreadable, loops, others)


def _loops_beside(best: list[Fit], pieces: list[Piece], algorithm: str) -> tuple[list[Fit], list[str]]:
    """The training loops that are handed the best fit's agent, and the names of the other ones."""
    loops, others = [], []
    for piece in pieces:
        if algorithm_named(piece.name) in (algorithm, None) and not any(_uses(each.piece, piece) for each in best):
            if best[-1].shape == "class" and (loop := fit_loop_around(piece, best[-1])):
                loops.append(loop)
            elif trains(piece, piece.name):
                others.append(piece.name)
    return loops, others


def _piece(program: Program, name: str, namespace: dict[str, Any] | None = None) -> Piece:
    sample = (namespace or program.run([name]))[name]
    return Piece(name, sample, lambda given: program.run([name], given=given)[name])


def _uses(user: Piece, used: Piece) -> bool:
    return any(each.__qualname__ == getattr(used.sample, "__qualname__", None) for each in user.reach)


def _listed(names: Sequence[str]) -> str:
    return plain(", ".join(names)) or "none"


def _as_named(fits: list[Fit], algorithm: str) -> list[Fit]:
    """Leaves out what is named for another algorithm, unless that is all there is."""
    kept = [
        each for each in fits if (algorithm_named(each.method) or algorithm_named(each.piece.name)) in (algorithm, None)
    ]
    return kept if algorithm and kept else fits


def _fitting(pieces: list[Piece], shapes: Sequence[Shape], place: str, algorithm: str = "") -> list[Fit]:
    tried = (next(filter(None, (fit(piece, each, algorithm) for each in shapes)), None) for piece in pieces)
    near = list(filter(None, tried))
    if "planner" in shapes and algorithm:
        near = [each for each in near if each.takes("policy") == (algorithm == "policy-evaluation")] or near
    near = _as_named(near, algorithm)
    if fits := [each for each in near if not each.unknown and not _lacking(each)]:
        return fits
    if near:
        raise Misfit(_how_to_wrap(near[-1], place))
    if "loop" not in shapes and "update" in shapes and (loops := [each for each in pieces if fit(each, "loop")]):
        what = f"{loops[-1].name} is a whole training loop, which gridtui grade can check. To watch it or train with it"
        raise Misfit(f"{place}: {what}, move its update into a function like this one:{_outline('update')}")
    if "loop" in shapes and (loops := [each for each in pieces if trains(each, each.name)]):
        what = f"{loops[-1].name} looks like a training loop, but gridtui cannot give it an environment"
        raise Misfit(f"{place}: {what}. Take that as a parameter called env, like this:{_outline('loop')}")
    name, *_ = _OUTLINES[shapes[0]]
    wanted = {"learn": "an update rule", "plan": "a planner", "choose": "an action choice"}[name]
    raise NothingFound(f"Nothing in {place} looks like {wanted}. Add one like this:{_outline(shapes[0])}")


def _lacking(found: Fit) -> list[str]:
    needed = ("state", "action", "reward", "next_state") if found.shape in ("update", "class") else ()
    return [role for role in needed if not found.main.takes(role)]


def _outline(shape: Shape) -> str:
    name, parameters, body = _OUTLINES[shape]
    return f"\n\n    def {name}({parameters}):\n        {body}"


def _how_to_enclose(loop: Statement, shapes: Sequence[Shape]) -> str:
    place = plain(f"{loop.file}:{loop.node.lineno}")
    what, outline = ("it", _outline("loop")) if "loop" in shapes else ("its update", _outline("update"))
    return f"{place}: This training loop is not in a function. Put {what} in one like this:{outline}"


def _how_to_wrap(found: Fit, place: str) -> str:
    """Writes a function that calls the user's own, with a gap for each parameter whose meaning is not known."""
    name, unknown = found.piece.name, found.unknown
    if unknown:
        why = f"gridtui cannot tell what to pass to {name} as {' and '.join(unknown)}."
    else:
        why = f"{name} has no parameter for {' or '.join(_lacking(found))}."
    opening = plain(why if place == name else f"{place}: {why}")
    if inspect.isclass(found.piece.sample) and found.shape == "planner":
        return f"{opening} Give it a default, or call your class from a function like this:{_outline('planner')}"
    if inspect.isclass(found.piece.sample):
        lines = "def __init__(self, n_states, n_actions, alpha, gamma, epsilon):", "def act(self, state):"
        methods = "\n    ".join([*lines, "def learn(self, state, action, reward, next_state, done):"])
        return f"{opening} Give any other parameter a default, and use these names:\n\n    {methods}"
    outline, parameters, _ = _OUTLINES[found.shape]
    offered = {"table": "Q", "terminated": "done", "transitions": "P", "row": "Q[state]"}
    given = {each: offered.get(role, role) for each, role in found.main.roles.items()}
    needed = [each.name for each in found.main.parameters if each.name in given or each.name in unknown]
    more = [each for each in given.values() if each.isidentifier() and each not in parameters.split(", ")]
    arguments = ", ".join(f"{each}={given.get(each, '...')}" for each in needed)
    heading = f"def {'my_' * (name == outline)}{outline}({', '.join([parameters, *more])}):"
    fix = "Add these lines, and fill in the dots" if unknown else "Add these lines, and pass on what is missing"
    return f"{opening} {fix}:\n\n    {heading}\n        {plain(f'return {name}({arguments})')}"
