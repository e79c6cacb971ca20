"""Writing a file so that a crash or a full disk leaves the old one whole, and watching one for changes."""

import csv
import io
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from gridtui.errors import InputError
from gridtui.text import plain, quoted

_drafts: set[Path] = set()


def checked_path(path: object) -> Path:
    """Gives a user's value as a path, or raises `InputError` if it cannot be one."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"A file's name is needed here, not {quoted(path)}.")
    return Path(path)


@contextmanager
def writing(path: str | Path, *, overwrite: bool = True) -> Iterator[BinaryIO]:
    """Opens a file that takes the place of `path` only once all of it is on disk. A stream or device is written to."""
    try:
        with _streaming(path) if is_stream(path) else _replacing(path, overwrite) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {plain(str(path))}: {error.strerror or error}.") from error


def is_stream(path: str | Path) -> bool:
    """Says whether a path is a pipe, a device, or a file that the shell has opened for us. None may be replaced."""
    try:
        return not stat.S_ISREG(os.stat(path).st_mode) or _descriptor(path) is not None
    except FileNotFoundError:
        return False


def check_replaceable(path: Path, suffixes: Sequence[str], remedy: str) -> None:
    """Refuses to replace a file that is of another kind, to judge by its name. It may be a level, or code."""
    fits = Path(os.path.realpath(path)).suffix.lower() in suffixes
    if not fits and os.path.isfile(path) and os.path.getsize(path) and not is_stream(path):
        name = plain(str(path))
        raise InputError(
            f"{name} exists, and is not a {suffixes[0]} file. Choose another name, or {remedy} to replace it."
        )


def remove_drafts() -> None:
    """Deletes half-written files, for a process that ends while another of its threads is still writing."""
    for draft in list(_drafts):
        with suppress(OSError):
            draft.unlink()


def _descriptor(path: str | Path) -> int | None:
    name = Path(path).name
    numbered = [int(name)] if name.isdecimal() and Path(path).parent.name == "fd" else []
    for descriptor in *numbered, 1, 2:
        with suppress(OSError, OverflowError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


@contextmanager
def _streaming(path: str | Path) -> Iterator[BinaryIO]:
    """It goes by way of a real file, because zip and image writers go back over what they have written."""
    descriptor = _descriptor(path) if os.path.isfile(path) else None  # opening it again would write over its start
    with open(path if descriptor is None else os.dup(descriptor), "wb") as stream, tempfile.TemporaryFile() as spool:
        yield cast(BinaryIO, spool)
        spool.seek(0)
        shutil.copyfileobj(spool, stream)


@contextmanager
def _replacing(path: str | Path, overwrite: bool) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    if target.exists() and not overwrite:
        raise InputError(f"{plain(str(path))} already exists. Choose another name.")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(0, "it is read-only")
    _drafts.add(draft := target.with_name(f".gridtui-{os.urandom(6).hex()}.tmp"))
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
        _drafts.discard(draft)


def write_text(path: str | Path, text: str, *, overwrite: bool = True) -> None:
    """Writes text to a file as UTF-8, as safely as `writing` does."""
    with writing(path, overwrite=overwrite) as stream:
        stream.write(text.encode())


@contextmanager
def writing_csv(path: str | Path) -> Iterator[Any]:
    """Gives a `csv.writer` for a file that is written as safely as `writing` does it."""
    with writing(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", newline="")
        yield csv.writer(text, lineterminator="\n")
        text.detach()


def as_text(cell: str) -> str:
    """Marks a cell as text if it starts like a formula, which a spreadsheet would run."""
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def unused_path(stem: str, suffix: str) -> Path:
    """Gives a name in the current folder that no file has yet: cliff.txt, cliff-2.txt and so on."""
    path, copy = Path(stem + suffix), 1
    while os.path.lexists(path):
        copy += 1
        path = Path(f"{stem}-{copy}{suffix}")
    return path


class Watch:
    """A watch notices that a file has been saved, once whatever is saving it has finished."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._known = self._last = self._stamp()

    def changed(self) -> bool:
        """Says whether the file has changed, once for each change. Call it a few times a second."""
        stamp = self._stamp()
        settled, self._last = stamp == self._last, stamp
        if not settled or stamp == self._known:
            return False
        self._known = stamp
        return True

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError:
            return ()
        return (status.st_mtime_ns, status.st_size, status.st_ino) if stat.S_ISREG(status.st_mode) else (0,)
