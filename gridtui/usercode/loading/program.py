"""Running a student's file, and finding the rule in it."""

import __future__

import ast
import inspect
import linecache
import re
import sys
import tokenize
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gridtui.text import plain
from gridtui.usercode.shapes.learner import RuleError, UserRule, crash, fault_at
from gridtui.world.mdp import Floats

SHAPE = "def learn(state, action, reward, next_state, value, params)"

# The notebook's cell goes on to train and plot with helpers of its own. Such lines are passed over.
_NOTEBOOK = re.compile(r"CliffWorld|QuentinsWorld|learn_environment|plot_\w+|plt")


def epsilon_greedy(q: Floats, epsilon: float) -> int:
    """Chooses a random action with chance epsilon, or else a greedy one. Illegal actions, at -inf, are never chosen."""
    values = np.asarray(q).tolist()
    least = -sys.float_info.max if np.random.random() < epsilon else max(values)
    choices = [action for action, value in enumerate(values) if value >= least]
    return choices[int(np.random.random() * len(choices))]


def split_spec(spec: str) -> tuple[Path, str]:
    """Splits `FILE.py[:function]` into the file and the function's name, which may be empty."""
    file, colon, name = spec.rpartition(".py:")
    return (Path(file + ".py"), name) if colon else (Path(spec), "")


def load_rule(spec: str | Callable[..., Any], prefer: str = "") -> UserRule:
    """Runs `FILE.py[:function]` and finds the rule in it. Among several, one named `prefer` is taken."""
    if callable(spec):
        try:
            inspect.signature(spec)
        except (TypeError, ValueError):
            raise RuleError(f"{plain(repr(spec))} is not a rule in this shape: {SHAPE}") from None
        file = getattr(getattr(spec, "__code__", None), "co_filename", "your rule")
        return UserRule(spec, file, linecache.getlines(file))
    path, name = split_spec(spec)
    file, lines = str(path), []
    try:
        with tokenize.open(path) as stream:
            lines = stream.read().replace("\xa0", " ").split("\n")
        tree = ast.parse("\n".join(lines), file)
    except OSError as error:
        raise RuleError(f"Cannot read {plain(file)}: {error.strerror}.") from error
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if not lines:
            raise RuleError(f"{plain(file)} is not UTF-8 text. Save it again as UTF-8.") from error
        fault = f"{type(error).__name__}: {getattr(error, 'msg', error)}"
        raise fault_at(file, lines, getattr(error, "lineno", None) or 1, fault) from error
    found = execute(tree, file, lines)
    functions = {key: each for key, each in found.items() if callable(each) and _is_own(each, tree, key)}
    rules = {key: each for key, each in functions.items() if len(inspect.signature(each).parameters) >= 6}
    name = name or (prefer if prefer in rules else "")
    if name and name not in functions:
        raise RuleError(f"{plain(file)} has no function {plain(name)}. It has: {', '.join(functions) or 'none'}.")
    if not rules or (name and name not in rules):
        raise RuleError(f"{plain(file)} has no rule{f' called {plain(name)}' if name else ''} in this shape: {SHAPE}")
    if not name and len(rules) > 1:
        raise RuleError(f"{plain(file)} has several rules. Name one: {plain(file)}:{f' or {plain(file)}:'.join(rules)}")
    return UserRule(rules[name or next(iter(rules))], file, lines)


def _is_own(function: object, tree: ast.Module, name: str) -> bool:
    defined = any(isinstance(node, ast.FunctionDef) and node.name == name for node in tree.body)
    return defined or (getattr(function, "__module__", None) == "your_rule" and inspect.isfunction(function))


def execute(tree: ast.Module, file: str, lines: list[str]) -> dict[str, Any]:
    """Runs a file's statements, except those that need the notebook's helpers, and gives the names that they define."""
    names: dict[str, Any] = {"__name__": "your_rule", "__file__": file, "np": np, "epsilon_greedy": epsilon_greedy}
    passed_over: set[str] = set()
    future = 0
    for statement in tree.body:
        try:
            code = compile(ast.Module([statement], []), file, "exec", future, dont_inherit=True)
            future |= code.co_flags & __future__.annotations.compiler_flag
            exec(code, names)
        except BaseException as error:
            missing = error.name or "" if isinstance(error, NameError) else ""
            if not (missing in passed_over or _NOTEBOOK.fullmatch(missing)):
                raise crash(file, lines, error) from error
            stored = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            passed_over |= {node.id for node in stored if isinstance(node.ctx, ast.Store)}
    return names
