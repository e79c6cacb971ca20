"""Grading one piece of code, in this process."""

import os
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout, suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from gridtui.errors import InputError
from gridtui.text import plain, quoted, suggest
from gridtui.usercode.faults import Misfit, NothingFound, RuleError
from gridtui.usercode.grading.choices import examine_choice
from gridtui.usercode.grading.loops import examine_loop
from gridtui.usercode.grading.planners import NEVER_SETTLES, examine_planner
from gridtui.usercode.grading.reporting import from_error
from gridtui.usercode.grading.updates import examine_updates
from gridtui.usercode.grading.verdict import GRADED, LEARNERS, PLANNERS, Verdict
from gridtui.usercode.loading.source import split_spec
from gridtui.usercode.shapes.calling import seed_everything
from gridtui.usercode.shapes.choosing import Code, File, Found, find, read
from gridtui.usercode.shapes.fitting import Fit, Shape
from gridtui.usercode.shapes.names import algorithm_named
from gridtui.usercode.watchdog import WATCHDOG

_ALIKE = {"value-iteration", "policy-iteration"}
"""Only their results are judged, and those are the same."""


def grade(code: Code, as_: str = "q-learning") -> Verdict:
    """Checks that a function, a class or `"FILE[:name]"` is the algorithm `as_`, and says what is wrong if not.

    This runs a copy of the code, with what it prints hidden. See docs/grading.md for the shapes it may have.
    """
    algorithm = str(as_).strip().lower().replace("_", "-")
    if algorithm not in GRADED:
        raise InputError(f"There is no {quoted(as_)} to grade as. {suggest(algorithm, GRADED)}")
    if not (callable(code) or isinstance(code, str | os.PathLike)):
        raise InputError(f"grade takes a function, a class or the path of a file, not {quoted(code)}.")
    with open(os.devnull, "w", encoding="utf-8") as nowhere, redirect_stdout(nowhere), redirect_stderr(nowhere):
        try:
            opened = read(code)
            # Training code often ends by saving its table, which must not replace one that was really learned.
            with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, chdir(scratch):
                verdict = WATCHDOG.apart(lambda: examine(opened, algorithm))
        except RuleError as error:
            verdict = replace(from_error(error), is_empty=isinstance(error, NothingFound))
    if verdict.status == "timeout" and algorithm in PLANNERS:
        verdict = replace(verdict, remark=NEVER_SETTLES)
    return _labelled(verdict, code, algorithm)


def examine(code: File | Callable[..., Any], algorithm: str) -> Verdict:
    """Finds what is to be graded in some code, and grades it."""
    with WATCHDOG.turn(hurried=True):
        seed_everything(0)
        found = _find(code, algorithm)
        verdict = _of_all(found, algorithm)
        for loop in found.loops:
            verdict = _with_its_loop(verdict, loop, algorithm) if verdict.passed else verdict
    remarks = [verdict.remark, *(f"Its loop, {name}, was not graded." for name in found.other_loops)]
    if found.choices and algorithm in LEARNERS:
        remarks.append(f"Its {found.choices[0]} was not graded. Grading as epsilon-greedy does that.")
    if not verdict.passed:
        if (named := algorithm_named(verdict.name)) in GRADED and named != algorithm and {named, algorithm} != _ALIKE:
            remarks.append(f"If {verdict.name} is meant to be {named}, grade it as that.")
        remarks += [f"A cell could not be read: {error}" for error in found.unreadable[:1]]
    return replace(verdict, remark=" ".join(filter(None, remarks)) or None)


def _find(code: File | Callable[..., Any], algorithm: str) -> Found:
    """If there is nothing of that kind, it says what else there is to grade."""
    try:
        return find(code, _shapes(algorithm), algorithm)
    except NothingFound:
        for other in "value-iteration", "q-learning", "epsilon-greedy":
            with suppress(RuleError):
                name = find(code, _shapes(other), other).best[-1].piece.name
                named = algorithm_named(name)
                other = named if named in GRADED and _shapes(named) == _shapes(other) else other
                break
        else:
            raise
        raise NothingFound(f"Nothing there can be graded as {algorithm}. To grade {name}, use --as {other}.") from None


def _shapes(algorithm: str) -> tuple[Shape, ...]:
    return ("update", "class", "loop") if algorithm in LEARNERS else ("planner" if algorithm in PLANNERS else "choice",)


def _labelled(verdict: Verdict, code: Code, algorithm: str) -> Verdict:
    if callable(code):
        return replace(verdict, name=verdict.name or plain(str(getattr(code, "__name__", "It"))), algorithm=algorithm)
    return replace(verdict, file=str(split_spec(os.fspath(code))[0]), algorithm=algorithm)


def _of_all(found: Found, algorithm: str) -> Verdict:
    """Where nothing says which of several is meant, they must agree."""
    verdicts = [_of_one(each, found.helpers, algorithm) for each in found.best]
    right, wrong = ([each.name for each in verdicts if each.passed == passed] for passed in (True, False))
    if right and wrong:
        told = f"{' and '.join(right)} would pass, and {' and '.join(wrong)} would not"
        return Verdict("error", f"It has several that could be meant: {told}. Name one, as in FILE:{right[0]}.")
    return verdicts[-1]


def _with_its_loop(verdict: Verdict, loop: Fit, algorithm: str) -> Verdict:
    """A right class still learns nonsense if its loop tells it the wrong things.

    A loop that cannot be run here does not count against the class, since it may be meant for another agent or world.
    """
    own = Verdict("error") if loop.unknown else _of_one(loop, [], algorithm)
    if own.status == "fail":
        return replace(own, remark=f"{verdict.name} is right by itself, so look at how {own.name} calls it.")
    remark = own.remark if own.passed else f"Its loop, {loop.piece.name}, could not be run, and was not graded."
    return replace(verdict, remark=" ".join(filter(None, [verdict.remark, remark])) or None)


def _of_one(fit: Fit, helpers: list[Fit], algorithm: str) -> Verdict:
    seed_everything(0)
    try:
        if fit.shape == "choice":
            verdict = examine_choice(fit)
        else:
            examiner = {"loop": examine_loop, "planner": examine_planner}.get(fit.shape, examine_updates)
            verdict = examiner(fit, algorithm)
    except RuleError as error:
        verdict = from_error(error)
        if isinstance(error, Misfit) and fit.shape == "loop" and "env has no" in str(error) and len(helpers) == 1:
            verdict = _of_one(helpers[0], [], algorithm)
            remark = f"Its loop, {fit.piece.name}, needs an environment of its own, and was not graded."
            return replace(verdict, remark=f"{verdict.remark or ''} {remark}".strip())
    return replace(verdict, name=fit.piece.name)
