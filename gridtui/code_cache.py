"""Where machine code is kept between runs: a folder for each kernel, named after all that went into it.

Numba numbers the files in a folder as it finds them free, so that two processes could swap their kernels, and it
misses changes to helpers. Hence these folders.
"""

import hashlib
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
lazy from llvmlite import binding
lazy from platformdirs import user_cache_path

STALE = 30 * 24 * 3600
"""Seconds. A folder that has not been used for so long is deleted, the next time that anything is compiled."""
NOT_COMPILED = {"cli", "tui", "lessons", "session", "pictures", "draw"}
"""No kernel is made of these packages or imports them, so changing them leaves the machine code as it is."""


def folder_for(functions: Sequence[Callable[..., Any]], variant: str) -> Path:
    """Gives the folder for a kernel that is made of these functions. It does not import Numba."""
    names = [f"{each.__module__}.{each.__name__}" for each in functions]
    sources = [_digest(Path(each.__code__.co_filename)) for each in functions]  # some may be outside the package
    identity = f"{names} {sources} {_package()} {variant} {toolchain()}"
    root = Path(os.environ.get("GRIDTUI_CACHE") or user_cache_path("gridtui", appauthor=False))
    return root / hashlib.sha256(identity.encode()).hexdigest()[:24]


def toolchain() -> str:
    """Describes all else that decides what the machine code is. One home folder can serve several processors."""
    settings = {name: value for name, value in os.environ.items() if re.match("NUMBA_(?!CACHE_DIR|NUM_THREADS)", name)}
    numba = Path(getattr(find_spec("numba"), "origin", "")).with_name("_version.py")
    processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    versions = sys.version, np.__version__, _digest(numba, Path(".numba_config.yaml"))
    return f"{versions} {sorted(settings.items())} {processor}"


def is_whole(folder: Path) -> bool:
    """Says whether a folder holds machine code, just as it was written. Damaged code would crash the process."""
    return os.path.exists(folder / _checksum(folder))


def prepare(folder: Path) -> None:
    """Make a folder ready for Numba, or raise `OSError`."""
    if not is_whole(folder):
        shutil.rmtree(folder, ignore_errors=True)
        _prune(folder.parent)
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    if not os.access(folder, os.W_OK):
        raise PermissionError(folder)


def seal(folder: Path) -> None:
    """Record what a folder holds, for `is_whole`."""
    (folder / _checksum(folder)).touch()


def _prune(root: Path) -> None:
    for folder in root.glob("[0-9a-f]" * 24):  # the root may be a folder that holds other things too
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > STALE and any(folder.glob("*/*.nbi")):
                shutil.rmtree(folder)


def _digest(*files: Path) -> str:
    digest = hashlib.sha256()
    for file in files:
        with suppress(OSError):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _checksum(folder: Path) -> str:
    return _digest(*sorted(folder.glob("*/*.nb[ic]")))


@cache
def _package() -> str:
    root = Path(__file__).parent
    return _digest(*sorted(file for file in root.rglob("*.py") if file.relative_to(root).parts[0] not in NOT_COMPILED))
