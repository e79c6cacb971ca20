"""Copying a function or class from a notebook, with all that it keeps, so that no run leaks into the next."""

import copy
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from gridtui.usercode.loading.bytecode import globals_read, is_own
from gridtui.usercode.loading.stand_ins import PROVIDED
from gridtui.usercode.watchdog import REAL_SLEEP, sleep


def fresh_copy(thing: Any, given: Mapping[str, Any]) -> Any:
    """Copies a function or class, its helpers and their variables. `given` takes the place of globals."""
    return _Copier(given).copy(thing)


def copy_of_data(value: Any, memo: dict[int, Any]) -> Any:
    """Gives a deep copy of a value or, if it has none, as an open file has not, the value itself."""
    try:
        return copy.deepcopy(value, memo)
    except Exception:
        return value


class _Copier:
    def __init__(self, given: Mapping[str, Any]) -> None:
        self._given = given
        self._copies: dict[int, Any] = {id(REAL_SLEEP): sleep}
        self._namespaces: dict[int, dict[str, Any]] = {}

    def copy(self, thing: Any) -> Any:
        if id(thing) in self._copies:
            return self._copies[id(thing)]
        if isinstance(thing, FunctionType):
            return self._function(thing) if is_own(thing) else thing
        if isinstance(thing, type):
            return self._class(thing) if is_own(thing) else thing
        if isinstance(thing, ModuleType):
            return self._module(thing) if is_own(thing) else thing
        if isinstance(thing, MethodType) and is_own(thing.__func__):
            return MethodType(self.copy(thing.__func__), self.copy(thing.__self__))
        if isinstance(thing, partial):
            keywords = {name: self.copy(value) for name, value in thing.keywords.items()}
            return partial(self.copy(thing.func), *map(self.copy, thing.args), **keywords)
        if isinstance(thing, staticmethod | classmethod):
            return type(thing)(self.copy(thing.__func__))
        if isinstance(thing, property):
            return property(*map(self.copy, (thing.fget, thing.fset, thing.fdel)))
        if hasattr(thing, "__self__"):  # such as `random.choice`, whose generator must stay the seeded one
            return thing
        if is_own(type(thing)):
            self.copy(type(thing))
        return copy_of_data(thing, self._copies)

    def _namespace(self, old: dict[str, Any]) -> dict[str, Any]:
        kept = {name: old[name] for name in ("__name__", "__file__", "__builtins__", "__package__") if name in old}
        return self._namespaces.setdefault(id(old), kept | dict(self._given))

    def _function(self, old: FunctionType) -> FunctionType:
        namespace, cells = self._namespace(old.__globals__), old.__closure__ or ()
        unfilled = [cell for cell in cells if id(cell) not in self._copies]
        self._copies |= {id(cell): CellType() for cell in unfilled}
        closure = tuple(self._copies[id(cell)] for cell in cells)
        self._copies[id(old)] = new = FunctionType(old.__code__, namespace, old.__name__, None, closure)
        for cell in unfilled:
            with suppress(ValueError):  # it is empty
                self._copies[id(cell)].cell_contents = self.copy(cell.cell_contents)
        new.__defaults__ = old.__defaults__ and tuple(map(self.copy, old.__defaults__))
        new.__kwdefaults__ = {name: self.copy(value) for name, value in (old.__kwdefaults__ or {}).items()}
        vars(new).update({name: self.copy(value) for name, value in vars(old).items()})
        for name in sorted(globals_read(old.__code__) - namespace.keys()):
            if name in old.__globals__:
                namespace[name] = self.copy(old.__globals__[name])
            elif name in PROVIDED:
                namespace[name] = PROVIDED[name]
        return new

    def _class(self, old: type) -> type:
        """The copy is a subclass, so that whatever made the class, such as `dataclass`, need not be run again."""
        try:
            new: type = type(old)(old.__name__, (old,), {"__module__": old.__module__})
        except TypeError:  # an enumeration
            return old
        self._copies[id(old)] = new
        for base in reversed([each for each in old.__mro__ if is_own(each)]):
            for name, value in vars(base).items():
                is_plain = isinstance(value, FunctionType) or not name.startswith(("__", "_abc"))
                if is_plain and value is next(vars(each)[name] for each in old.__mro__ if name in vars(each)):
                    setattr(new, name, self._member(value, base))
        return new

    def _member(self, value: Any, owner: type) -> Any:
        """`super()` must still look past the class that a method was written in."""
        for cell in getattr(value, "__closure__", None) or ():
            with suppress(ValueError):
                if cell.cell_contents is owner:
                    self._copies[id(cell)] = cell
        return self.copy(value)

    def _module(self, old: ModuleType) -> ModuleType:
        self._copies[id(old)] = new = ModuleType(old.__name__)
        if id(vars(old)) not in self._namespaces:
            vars(new).update(self._namespace(vars(old)))
            self._namespaces[id(vars(old))] = vars(new)
        vars(new).update({name: self.copy(value) for name, value in vars(old).items() if not name.startswith("__")})
        return new
