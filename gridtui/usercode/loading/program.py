"""Running the parts of a user's file that one of its functions or classes needs."""

import builtins
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from gridtui.usercode.faults import NOT_RUN, Endless, RuleError, fault_at
from gridtui.usercode.loading.source import read_source
from gridtui.usercode.loading.stand_ins import ONLY_SHOWS, PROVIDED, Nothing
from gridtui.usercode.loading.statements import Script, Statement
from gridtui.usercode.watchdog import WATCHDOG, call

MODULE = "your_code"


class Program:
    """A program is a user's file, read once. It can be run any number of times, and each starts from nothing."""

    def __init__(self, path: Path, folder: Path | None = None) -> None:
        source = read_source(path)
        self.path, self.unreadable = path, source.unreadable
        self.script = Script([Statement(*each) for each in source.statements])
        self._folder = folder or path.absolute().parent
        self._neighbours: dict[str, Program] = {}
        self._needed: dict[object, list[Statement]] = {}

    def run(
        self, names: Collection[str], *, to_call: bool = True, given: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        """Gives a new namespace with those names in it. `given` takes the place of the file's own values."""
        return vars(self._fill(ModuleType(MODULE), names, to_call, given or {}, {}))

    def _fill(
        self, module: ModuleType, names: Collection[str], to_call: bool, given: Mapping[str, Any],
        imported: dict[str, ModuleType],
    ) -> ModuleType:  # fmt: skip
        key = tuple(names), to_call, tuple(given)
        if key not in self._needed:
            self._needed[key] = self.script.needed_for(names, to_call=to_call, given=given)
        not_run = {name: _left_out(each, name) for each in self.script.training for name in each.binds}
        namespace, usual_path = vars(module), sys.path[:]
        with WATCHDOG.turn():
            own_builtins = vars(builtins) | PROVIDED | {"__import__": lambda *a, **k: self._import(imported, *a, **k)}
            namespace.update(given, __file__=str(self.path), __builtins__=own_builtins, **{NOT_RUN: not_run})
            for statement in self._needed[key]:
                sys.modules[MODULE] = module  # a dataclass looks its module up
                try:
                    call(_execute, (statement, namespace))
                except RuleError as error:  # it counts only if one of its names is used
                    not_run |= dict.fromkeys(statement.binds, error)
                    if isinstance(error, Endless):
                        raise
                namespace.update(given)
            sys.path[:] = usual_path
        return module

    def _import(
        self, imported: dict[str, ModuleType], name: str, globals: Any = None, locals: Any = None,
        fromlist: Any = (), level: int = 0,
    ) -> Any:  # fmt: skip
        """A file beside this one is run in the same way as this one, so it too starts afresh."""
        is_installed = name.partition(".")[0] in (*sys.stdlib_module_names, "numpy", "gridtui")
        if is_installed and not level:
            return builtins.__import__(name, globals, locals, fromlist)
        if (path := self._folder / f"{name}.py").is_file():
            if name not in imported:
                if name not in self._neighbours:
                    shown = self.path.with_name(path.name)
                    self._neighbours[name] = Program(shown if shown.absolute() == path else path, self._folder)
                program, imported[name] = self._neighbours[name], ModuleType(MODULE)
                everything = sorted({bound for each in program.script.statements for bound in each.binds})
                program._fill(imported[name], everything, True, {}, imported)
            return imported[name]
        only_shows = ONLY_SHOWS.search(name) or (fromlist and all(map(ONLY_SHOWS.search, fromlist)))
        if only_shows and WATCHDOG.hurried:
            return Nothing(name)
        sys.path.append(folder := str(self._folder))
        try:
            return builtins.__import__(name, globals, locals, fromlist, level)
        except ImportError:
            if only_shows:
                return Nothing(name)
            raise
        finally:
            sys.path.remove(folder)


def _execute(statement: Statement, namespace: dict[str, Any]) -> None:
    try:
        code = statement.code
    except SyntaxError as error:
        raise RuleError(f"SyntaxError on line {error.lineno} of {statement.file}: {error.msg}") from error
    exec(code, namespace)


def _left_out(statement: Statement, name: str) -> RuleError:
    fault = f"{name} is set only by this statement, which is not run because it trains. Make {name} a parameter."
    return fault_at(statement.file, statement.node.lineno, fault)
