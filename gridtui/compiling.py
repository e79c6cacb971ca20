"""Running the same Python function either as it stands or compiled. Only this module imports Numba, and late.

A function marked `@jitable` is plain Python. A `Kernel` runs one at once, uncompiled, and switches to
machine code when that has been loaded. Both give the same bits.
"""

import hashlib
import os
import re
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Returned = TypeVar("Returned")

Flag = tuple[()] | tuple[bool]
"""True or false in a way that the compiler can see, as a tuple's length is part of its type."""

_unregistered: list[Callable[..., Any]] = []
_compiler = threading.Lock()


def flag(value: object) -> Flag:
    return (True,) if value else ()


def jitable(function: Function) -> Function:
    """Mark a function as one that kernels may call. It must not allocate arrays."""
    _unregistered.append(function)
    return function


class Kernel(Generic[Returned]):
    """A jitable function with its leading arguments fixed. Get one from `kernel`."""

    def __init__(self, function: Callable[..., Returned], fixed: tuple[Any, ...], variant: str) -> None:
        self._function, self._fixed, self._variant = function, fixed, variant
        self._compiled: Callable[..., Returned] | None = None
        self._requested = False

    @property
    def is_compiled(self) -> bool:
        return self._compiled is not None

    def __call__(self, *args: Any) -> Returned:
        return self._compiled(args) if self._compiled else self.uncompiled(*args)

    def uncompiled(self, *args: Any) -> Returned:
        with np.errstate(all="ignore"):  # machine arithmetic wraps round silently, and the random numbers rely on it
            return self._function(*self._fixed, *args)

    def run(self, *args: Any, compile: bool) -> Returned:
        """Call it, first waiting for machine code if the job is big enough to repay that."""
        if compile:
            self.compile(*args)
        return self(*args)

    def compile(self, *args: Any) -> None:
        """Load or make machine code for arguments of these types."""
        if self._compiled is None:
            with _compiler:
                self._compiled = self._compiled or self._load(args)

    def compile_in_background(self, *args: Any) -> None:
        if not self._requested:
            self._requested = True
            threading.Thread(target=self.compile, args=args, name="compiler", daemon=True).start()

    def _load(self, args: tuple[Any, ...]) -> Callable[..., Returned]:
        import numba
        from numba.extending import register_jitable

        if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            return lambda args: self.uncompiled(*args)

        while _unregistered:
            # Without these two flags, counting references to arrays takes most of each step.
            register_jitable(_nrt=False, forceinline=True, no_cfunc_wrapper=True, error_model="numpy")(
                _unregistered.pop()
            )
        signature = numba.typeof(args)  # type: ignore[no-untyped-call]

        def compiled(cache: bool) -> Callable[..., Returned]:
            flags: dict[str, Any] = {"cache": cache, "nogil": True, "no_cfunc_wrapper": True}
            return cast(
                Callable[..., Returned], numba.njit([(signature,)], **flags)(_bind(self._function, *self._fixed))
            )

        # Numba numbers the files in a folder as it finds them free, so that two processes can swap
        # their kernels, and it misses changes to helpers. Hence one folder for each kernel and source.
        parts = [f"{part.__module__}.{part.__name__}" for part in (self._function, *self._fixed) if callable(part)]
        identity = f"{parts} {self._variant} {_toolchain()} {_sources(self._fixed)}"
        folder = _cache_folder() / hashlib.sha256(identity.encode()).hexdigest()[:24]
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)  # type: ignore[attr-defined]
        try:
            _discard_if_damaged(folder)
            machine_code = compiled(cache=True)
        except (OSError, RuntimeError):  # nowhere to write
            return compiled(cache=False)
        finally:
            numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]
        with suppress(OSError):
            (folder / _checksum(folder)).touch()
        return machine_code


@cache
def kernel(function: Callable[..., Returned], *fixed: Any, variant: str = "") -> Kernel[Returned]:
    """The one kernel for a function. Calls whose argument types differ must name different variants."""
    return Kernel(function, fixed, variant)


def is_compiling() -> bool:
    return _compiler.locked()


def _bind(function: Callable[..., Returned], *fixed: Any) -> Callable[..., Returned]:
    """Numba treats what a closure holds as constants, which is how a loop gets its rule inlined."""
    if not fixed:
        return lambda args: function(*args)
    first, second, third = fixed
    return lambda args: function(first, second, third, *args)


def _cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("GRIDTUI_CACHE") or user_cache_path("gridtui", appauthor=False))


def _toolchain() -> str:
    """All else that decides what the machine code is. One home folder can serve several kinds of processor."""
    import numba
    from llvmlite import binding
    from numba.core import codegen

    settings = {name: value for name, value in vars(numba.config).items() if name.isupper()}
    settings = {name: value for name, value in settings.items() if not re.search("CACHE_DIR|NUM_THREADS", name)}
    processor = binding.get_host_cpu_name(), codegen.get_host_cpu_features()  # type: ignore[no-untyped-call]
    return f"{numba.__version__} {np.__version__} {sys.version} {processor} {sorted(settings.items())}"


def _sources(fixed: tuple[Any, ...]) -> str:
    """A hash of every file that a kernel can be made from."""
    package = Path(__file__).parent
    files = {*package.rglob("*.py"), *(Path(part.__code__.co_filename) for part in fixed if callable(part))}
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files) if file.is_file())).hexdigest()


def _checksum(folder: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(folder.glob("*/*.nb[ic]")))).hexdigest()


def _discard_if_damaged(folder: Path) -> None:
    """Damaged machine code would crash the process, not raise."""
    if not (folder / _checksum(folder)).exists():
        shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise PermissionError(folder)
