"""Looking into users' functions without calling them. It reads bytecode, since the source may not be at hand."""

import dis
import inspect
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from gridtui.usercode.faults import is_users


@lru_cache(4096)
def instructions(code: CodeType) -> list[tuple[str, Any]]:
    """Lists the operations of some code and of all that is nested in it, each with its argument."""
    own = [(each.opname, each.argval) for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]
    return own + [each for nested in code.co_consts if isinstance(nested, CodeType) for each in instructions(nested)]


@lru_cache(4096)
def names_in(code: CodeType, *operations: str) -> frozenset[str]:
    """Gives the names that some code uses in those operations."""
    return frozenset(name for operation, name in instructions(code) if operation in operations)


def globals_read(code: CodeType) -> frozenset[str]:
    """Gives the global names that some code reads."""
    return names_in(code, "LOAD_GLOBAL", "LOAD_NAME")


def attributes_read(code: CodeType) -> frozenset[str]:
    """Gives the names of the attributes and methods that some code reads."""
    return names_in(code, "LOAD_ATTR")


def compared_with_none(code: CodeType) -> set[str]:
    """Gives the variables that some code tests against None."""
    steps = instructions(code)
    return {
        name if isinstance(name, str) else name[-1]
        for (load, name), (then, value), (last, _) in zip(steps, steps[1:], steps[2:], strict=False)
        if "LOAD_FAST" in load or load == "LOAD_DEREF"
        if then.endswith("_NONE")
        or ((then, value) == ("LOAD_COMMON_CONSTANT", None) and last in ("IS_OP", "COMPARE_OP"))
    }


def local_constants(code: CodeType) -> dict[str, float]:
    """Gives the local variables that some code sets to a plain number."""
    steps = instructions(code)
    return {
        name if isinstance(name, str) else name[0]: value
        for (load, value), (store, name) in pairwise(steps)
        if load in ("LOAD_CONST", "LOAD_SMALL_INT") and store.startswith(("STORE_FAST", "STORE_DEREF"))
        if type(value) in (int, float)
    }


def is_own(thing: object) -> bool:
    """Says whether a function, class or module is the user's own."""
    if isinstance(thing, FunctionType):
        return is_users(thing.__code__.co_filename)
    if isinstance(thing, ModuleType):
        return is_users(vars(thing).get("__file__") or "<frozen")
    if isinstance(thing, type):
        methods = [each for each in vars(thing).values() if isinstance(each, FunctionType)]
        written = [each for each in methods if not each.__code__.co_filename.startswith("<string")]  # by dataclass
        return any(map(is_own, written)) or any(map(is_own, thing.__bases__))
    return False


def reach(thing: object) -> list[Any]:
    """Lists the user's own functions and classes that something is, holds or may call."""
    found: dict[int, Any] = {}
    waiting = [thing]
    while waiting:
        if id(each := waiting.pop()) not in found:
            found[id(each)] = each
            waiting += _parts(each)
    return [each for each in found.values() if isinstance(each, FunctionType | type) and is_own(each)]


def functions_of(thing: object) -> list[FunctionType]:
    """Lists the functions in something's `reach`."""
    return [each for each in reach(thing) if isinstance(each, FunctionType)]


def _parts(thing: Any) -> Iterator[Any]:
    if isinstance(thing, partial):
        yield thing.func
    elif isinstance(thing, MethodType | staticmethod | classmethod):
        yield thing.__func__
    elif isinstance(thing, type) and is_own(thing):
        yield from (*thing.__bases__, *vars(thing).values())
    elif isinstance(thing, FunctionType) and is_own(thing):
        for name in sorted(globals_read(thing.__code__) & thing.__globals__.keys()):
            yield (value := thing.__globals__[name])
            if isinstance(value, ModuleType) and is_own(value):
                yield from (vars(value)[each] for each in attributes_read(thing.__code__) & vars(value).keys())
        yield from thing.__defaults__ or ()
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # it is empty
                yield cell.cell_contents
    elif wrapped := inspect.getattr_static(thing, "__wrapped__", None) if callable(thing) else None:
        yield wrapped
