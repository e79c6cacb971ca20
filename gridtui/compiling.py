"""Running the same Python function either as it stands or compiled. Only this module imports Numba, and late.

A function marked `@jitable` is plain Python. A `Kernel` runs one at once, uncompiled, and switches to
machine code when that has been loaded. Both give the same bits.
"""

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
lazy import numba
lazy from numba.extending import register_jitable

from gridtui import code_cache

Flag = tuple[()] | tuple[bool]
"""True or false in a way that the compiler can see, as a tuple's length is part of its type."""

PATIENCE = 0.3
"""Seconds that a kernel may run uncompiled, in the hope that the job is done before Numba could be loaded."""

# Without `_nrt`, counting references to arrays takes most of each step.
_FLAGS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_unregistered: list[Callable[..., Any]] = []
_compiler = threading.Lock()


def flag(value: object) -> Flag:
    """Makes a `Flag` that is as true as the value."""
    return (True,) if value else ()


def jitable[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a function as one that kernels may call. It must not allocate arrays."""
    _unregistered.append(function)
    return function


class Kernel[Returned]:
    """A kernel is a function that can be compiled for one set of argument types. Get one from `kernel`."""

    def __init__(self, function: Callable[..., Returned], made_of: tuple[Any, ...], variant: str) -> None:
        self._function, self._made_of, self._variant = function, made_of, variant
        self._compiled: Callable[..., Returned] | None = None
        self._requested = False
        self.spent = 0.0
        """The seconds that it has run uncompiled."""

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    @property
    def is_cached(self) -> bool:
        """Whether its machine code is loaded, or is on disk."""
        return self.is_compiled or code_cache.is_whole(self._folder)

    @property
    def is_worth_compiling(self) -> bool:
        """Whether a small job should ask for machine code: because that is at hand, or such jobs have added up."""
        at_hand = self.is_compiled or ("numba" in sys.modules and not is_compiling() and self.is_cached)
        return at_hand or self.spent > PATIENCE

    def __call__(self, *args: Any) -> Returned:
        return (self._compiled or self.uncompiled)(*args)

    def uncompiled(self, *args: Any) -> Returned:
        """Run the function as plain Python."""
        began = time.perf_counter()
        with np.errstate(all="ignore"):  # machine arithmetic wraps round silently, and the random numbers rely on it
            returned = self._function(*args)
        self.spent += time.perf_counter() - began
        return returned

    def compile(self, *args: Any) -> Self:
        """Load or make machine code for arguments of these types."""
        if self._compiled is None:
            with _compiler:
                self._compiled = self._compiled or self._load(args)
        return self

    def compile_in_background(self, *args: Any) -> None:
        """Start `compile` on a thread of its own, unless that has been done."""
        if not self._requested:
            self._requested = True
            threading.Thread(target=self.compile, args=args, name="compiler", daemon=True).start()

    @cached_property
    def _folder(self) -> Path:
        return code_cache.folder_for([part for part in self._made_of if callable(part)], self._variant)

    def _load(self, args: tuple[Any, ...]) -> Callable[..., Returned]:
        config: Any = numba.config
        if config.DISABLE_JIT:
            return self.uncompiled
        while _unregistered:
            register_jitable(forceinline=True, **_FLAGS)(_unregistered.pop())
        signature = tuple(map(numba.typeof, args))

        def compiled(cache: bool) -> Any:
            return numba.njit([signature], cache=cache, nogil=True, **_FLAGS)(self._function)

        usual, config.CACHE_DIR = config.CACHE_DIR, str(self._folder)
        try:
            code_cache.prepare(self._folder)
            machine_code: Callable[..., Returned] = compiled(cache=True)
        except OSError, RuntimeError:  # nowhere to write
            machine_code = compiled(cache=False)
        finally:
            config.CACHE_DIR = usual
        with suppress(OSError):
            code_cache.seal(self._folder)
        return machine_code


@cache
def kernel(function: Callable[..., Any], *fixed: Any, variant: str = "") -> Kernel[Any]:
    """Gives the one kernel for a function or, with `fixed` arguments, for the function that it makes from them.

    Calls whose argument types differ must name different variants.
    """
    return Kernel(function(*fixed) if fixed else function, (function, *fixed), variant)


def is_compiling() -> bool:
    """Says whether any thread is loading or making machine code."""
    return _compiler.locked()
