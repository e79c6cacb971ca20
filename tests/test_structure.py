"""How the package is put together."""

import ast
import graphlib

from helpers import ROOT

SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in (ROOT / "gridtui").rglob("*.py")
}


def imports(tree):
    """Every module of the package that is imported, late or only for types too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            yield from SOURCES.keys() & {node.module, *(f"{node.module}.{each.name}" for each in node.names)}


def test_no_imports_go_round_in_a_circle():
    order = list(
        graphlib.TopologicalSorter({name: set(imports(tree)) for name, tree in SOURCES.items()}).static_order()
    )
    assert order.index("gridtui.tui.screens.play") < order.index("gridtui.tui.app")


def test_every_public_class_and_function_says_what_it_is_for():
    silent = [
        f"{name}.{node.name}"
        for name, tree in SOURCES.items()
        for node in tree.body
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name[0] != "_" and not ast.get_docstring(node)
    ]
    assert not silent
