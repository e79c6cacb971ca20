"""Which of a file's top-level statements a function needs. Training, plotting and printing are not among them."""

import __future__

import ast
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from gridtui.usercode.loading.bytecode import globals_read, names_in

_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef
_DEFINITION = _FUNCTION | ast.ClassDef


@dataclass(frozen=True, eq=False)
class Statement:
    """A statement is one top-level statement, with the file or cell that it is in."""

    file: str
    node: ast.stmt

    @cached_property
    def code(self) -> CodeType:
        """Annotations are left unevaluated, so that `env: gym.Env` does not need gym."""
        flags = __future__.annotations.compiler_flag
        with warnings.catch_warnings(action="ignore"):
            code: CodeType = compile(ast.Module([self.node], []), self.file, "exec", flags, dont_inherit=True)
        return code

    def reads(self, *, when_called: bool) -> frozenset[str]:
        """Gives the names that running it reads and, with `when_called`, those that its functions read."""
        try:
            deep = when_called or not isinstance(self.node, _DEFINITION)
            return globals_read(self.code) if deep else names_in(self.code, "LOAD_NAME")
        except SyntaxError:  # such as a stray `return`, which is told when it is run
            return frozenset()

    @cached_property
    def binds(self) -> set[str]:
        """The names that it gives a value. A star stands for whatever `import *` brings."""
        names = set()
        for node in _outside_definitions(self.node):
            if isinstance(node, _DEFINITION):
                names.add(node.name)
            elif isinstance(node, ast.alias):
                names.add(node.asname or node.name.partition(".")[0])
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
        return names

    @cached_property
    def alters(self) -> set[str]:
        """The names whose objects it may change, as `x[0] = 1` and `x.update(y)` do."""
        parts = [node for node in _outside_definitions(self.node) if isinstance(node, ast.Attribute | ast.Subscript)]
        stored = [node for node in parts if isinstance(node.ctx, ast.Store)]
        alone = self.node.value if isinstance(self.node, ast.Expr) else None
        called = [alone.func] if isinstance(alone, ast.Call) and isinstance(alone.func, ast.Attribute) else []
        return {_root(node) for node in (*stored, *called)}

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def sets_the_path(self) -> bool:
        return "sys" in self.alters and ast.unparse(self.node).startswith("sys.path.")


class Script:
    """A script is a file's statements, from which those that some names depend on can be picked."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements
        nodes = [node for each in statements for node in ast.walk(each.node)]
        functions = [node for node in nodes if isinstance(node, _FUNCTION)]
        self._makers = {"partial"} | {each.name for each in functions if _makes_a_function(each)}
        self._long = _long_running(functions)
        self._modules = {name for each in statements if each.is_import for name in each.binds}
        self.training = [each for each in statements if _runs_long(list(_outside_definitions(each.node)), self._long)]
        """The statements that train, solve or play. They are never run."""

    @cached_property
    def defined(self) -> list[str]:
        """The names of its functions and classes, in order."""
        names = []
        for statement in self.statements:
            for node in _outside_definitions(statement.node):
                if isinstance(node, _DEFINITION):
                    names.append(node.name)
                elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
                    is_made = isinstance(node.value, ast.Call) and _called(node.value) in self._makers
                    names += [target.id] if is_made or isinstance(node.value, ast.Lambda) else []
        return list(dict.fromkeys(names))

    @property
    def bare_loop(self) -> Statement | None:
        """The first statement outside any function that steps an environment and fills in a table."""
        for each in self.training:
            nodes = list(_outside_definitions(each.node))
            steps = any(isinstance(node, ast.Call) and _called(node) == "step" for node in nodes)
            if steps and any(isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store) for node in nodes):
                return each
        return None

    def needed_for(self, names: Collection[str], *, to_call: bool, given: Collection[str] = ()) -> list[Statement]:
        """Picks the statements that define some names and, with `to_call`, all that calling them needs.

        The names in `given` get their values from outside.
        """
        picked: set[Statement] = set()
        waiting, seen = [(name, to_call) for name in (*names, "*")], set()
        while waiting:
            name, deep = want = waiting.pop()
            if want in seen or name in given:
                continue
            seen.add(want)
            for each in self.statements:
                touches = name in each.binds or (name in each.alters and name not in self._modules)
                if (touches or (name == "*" and each.sets_the_path)) and each not in self.training:
                    picked.add(each)
                    waiting += [(read, True) for read in each.reads(when_called=deep)]
        return [each for each in self.statements if each in picked]


def _outside_definitions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, _DEFINITION | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.comprehension) and child is node.target):
                yield from _outside_definitions(child)


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _called(node: ast.Call) -> str:
    return node.func.attr if isinstance(node.func, ast.Attribute) else _root(node.func)


def _makes_a_function(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return any(isinstance(node, _FUNCTION | ast.Lambda) for node in ast.walk(function) if node is not function)


def _runs_long(nodes: list[ast.AST], long: Collection[str]) -> bool:
    return any(isinstance(node, ast.While) or (isinstance(node, ast.Call) and _called(node) in long) for node in nodes)


def _long_running(functions: list[ast.FunctionDef | ast.AsyncFunctionDef]) -> set[str]:
    """The names of the functions that step an environment or loop until something happens, and of their callers."""
    bodies = [(each.name, [node for part in each.body for node in _outside_definitions(part)]) for each in functions]
    long = {"step"}
    while more := {name for name, nodes in bodies if name not in long and _runs_long(nodes, long)}:
        long |= more
    return long
