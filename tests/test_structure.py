"""How the package is put together."""

import ast
import graphlib

from gridtui.code_cache import NOT_COMPILED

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


def test_no_kernel_rests_on_a_package_that_the_cache_ignores():
    for name, tree in SOURCES.items():
        if name.split(".")[1] in NOT_COMPILED:
            assert not any(isinstance(node, ast.Name) and node.id == "jitable" for node in ast.walk(tree)), name
        elif any(isinstance(node, ast.Name) and node.id == "jitable" for node in ast.walk(tree)):
            assert not {each.split(".")[1] for each in imports(tree)} & NOT_COMPILED, name
