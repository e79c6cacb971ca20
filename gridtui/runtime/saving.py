"""Saved runs: a zip of NumPy arrays and a JSON header. Nothing in one is pickled or run."""

import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.agents.memory import Role, arrays
from gridtui.errors import InputError, LevelError
from gridtui.files import check_replaceable, checked_path, writing
from gridtui.options import find_option
from gridtui.runtime.history import EDGES, History
from gridtui.runtime.loop import measures
from gridtui.runtime.migration import Reader, from_version_1, from_version_2
from gridtui.runtime.run import Recent, Run
from gridtui.runtime.soundness import is_plausible, is_sound
from gridtui.text import plain, quoted
from gridtui.usercode.finding import AgentSpec, find_algorithm
from gridtui.world.build import build
from gridtui.world.format.parser import parse
from gridtui.world.format.policy_file import read_policy
from gridtui.world.format.writer import write
from gridtui.world.level import MAX_BYTES
from gridtui.world.library import WorldSpec, as_world
from gridtui.world.tabular import as_arrays, tabular_world
from gridtui.world.world import World

FORMAT, VERSION = "gridtui run", 3
MAX_UNPACKED = 2 * 2**30
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError, OverflowError,
    MemoryError, RuntimeError,
)  # fmt: skip
"""What reading a damaged file can raise."""


def checked_run(run: object) -> Run:
    """Gives back a run, and raises `InputError` for anything else."""
    if not isinstance(run, Run):
        hint = "Pass the result's first_run." if hasattr(type(run), "first_run") else "Get one from gridtui.load_run."
        raise InputError(f"A run is needed here, not {quoted(run)}. {hint}")
    return run


def is_saved_run(path: Path) -> bool:
    """Says whether a file is a saved run, without reading all of it."""
    with suppress(*_DAMAGE, OSError), zipfile.ZipFile(path) as archive, archive.open("header.json") as header:
        return FORMAT.encode() in header.read(100)
    return False


def save_run(run: Run, path: str | os.PathLike[str], *, force: bool = False) -> None:
    """Write all that is needed to go on as if the run had never stopped.

    A file that is not a saved run, and whose name does not end in .run, is replaced only with `force`.
    """
    setup, path = checked_run(run).setup, checked_path(path)
    if not force and os.path.isfile(path) and not is_saved_run(path):
        check_replaceable(path, (".run",), "pass force=True")
    world = setup.world
    header = {
        "format": FORMAT,
        "version": VERSION,
        "level": world.drawn and write(world.drawn),
        "agent": setup.algorithm.name,
        "built_in": ALGORITHMS.get(setup.algorithm.name) == setup.algorithm,
        "options": setup.options,
        "counters": {name: run.counters[name].item() for name in run.counters.dtype.names},
    }
    content = dict(_stored(run), history=run.recent.history.sums)
    if not world.drawn:
        fields = "name", "actions", "gamma", "max_steps", "pictures", "about"
        header["world"] = {name: getattr(world, name) for name in fields}
        content |= {f"world.{name}": array for name, array in as_arrays(world).items()}
    if run.every_episode is not None:
        content["every_episode"] = run.every_episode
    with writing(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("header.json", json.dumps(header, indent=1))
        for name, array in content.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_run(
    path: str | os.PathLike[str], level: WorldSpec | None = None, agent: AgentSpec | None = None, **options: Any
) -> Run:
    """Open a saved run, to go on with any `options` changed.

    It must be of `level` and of `agent`, if they are given. A user's rule must be given, and is then run.
    """
    run = _read(checked_path(path), None if level is None else as_world(level), agent)
    named = {name: find_option(name, run.algorithm.options) for name in options}
    given = {
        named[name].name: read_policy(value) if name == "policy" else named[name].check(value)
        for name, value in options.items()
    }
    own = {name: value for name, value in given.items() if name in run.algorithm.all_options}
    changes = {name: value for name, value in own.items() if value != run.setup.options.get(name)}
    for name in sorted(name for name in changes if not run.algorithm.all_options[name].live):
        raise InputError(f"The saved run began with {name} {run.setup.options[name]}, and that cannot change now.")
    if changes:
        run.change(**changes)
    return run


def saved_world(path: Path) -> World:
    """Gives the world that a saved run was learned in."""
    with _reading(path) as (header, archive):
        return _world(header, archive)


def _read(path: Path, world: World | None, agent: AgentSpec | None) -> Run:
    with _reading(path) as (header, archive):
        run = _fresh_run(header, plain(str(path)), _world(header, archive), world, agent)
        _fill(run, header, archive)
        return run


@contextmanager
def _reading(path: Path) -> Iterator[tuple[dict[str, Any], zipfile.ZipFile]]:
    """Gives the header and the archive. Whatever goes wrong with them becomes a message."""
    name = plain(str(path))
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if sum(sizes.values()) > MAX_UNPACKED or sizes["header.json"] > 4 * MAX_BYTES:
                raise InputError(f"{name} is past the limit of 2 GB unpacked.")
            header = json.loads(archive.read("header.json"))
            if header["format"] != FORMAT:
                raise ValueError
            if header["version"] > VERSION:
                raise InputError(f"{name} was saved by a newer gridtui. Upgrade to open it.")
            yield header, archive
            return
    except LevelError as error:
        raise InputError(f"{name} is damaged, or its level uses something that is not installed:\n{error}") from error
    except InputError:
        raise
    except OSError as error:
        if error.filename:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    except _DAMAGE:
        pass
    raise InputError(f"{name} is damaged, or is not a run saved by gridtui.")


def _stored(run: Run) -> list[tuple[str, NDArray[Any]]]:
    apart = ["counters"] if run.world.has_true_reward else ["counters", "true_earned"]
    kept = [(name, array) for name, array, role in arrays(run.setup.state) if role not in (Role.SCRATCH, Role.DERIVED)]
    return [(name, array) for name, array in kept if name not in apart]


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        array: NDArray[Any] = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):
            raise ValueError
    return array


def _world(header: dict[str, Any], archive: zipfile.ZipFile) -> World:
    if header["level"]:
        return build(parse(header["level"]))
    try:
        names = (member.removesuffix(".npy") for member in archive.namelist() if member.startswith("world."))
        return tabular_world(**header["world"] | {name.removeprefix("world."): _array(archive, name) for name in names})
    except InputError as error:
        raise ValueError from error


def _is_same(one: World, other: World) -> bool:
    if one.drawn or other.drawn:
        return bool(one.drawn and other.drawn and one.drawn.fingerprint == other.drawn.fingerprint)
    return all(map(np.array_equal, as_arrays(one).values(), as_arrays(other).values(), strict=True))


def _fresh_run(header: dict[str, Any], name: str, own: World, world: World | None, agent: AgentSpec | None) -> Run:
    own_agent = plain(header["agent"])
    if world and not _is_same(world, own):
        which = "another version of this level" if world.name == own.name else f"another level, {own.name}"
        raise InputError(f"{name} is a run on {which}. Leave out LEVEL to open it with the level it was saved with.")
    if not header["built_in"] and not agent:
        raise InputError(
            f"{name} was learned by the rule {own_agent}. A saved run never runs code: add --agent FILE.py "
            "or, in Python, pass the rule or the Algorithm as agent."
        )
    algorithm = find_algorithm(agent) if agent else ALGORITHMS[own_agent]
    if algorithm.name != own_agent and (header["built_in"] or not algorithm.source):
        raise InputError(f"{name} was learned by {own_agent}, not {plain(algorithm.name)}.")
    return Run(world or own, algorithm, header["options"])


def _fill(run: Run, header: dict[str, Any], archive: zipfile.ZipFile) -> None:
    def read(name: str, dtype: Any, shape: tuple[int, ...]) -> NDArray[Any]:
        array = _array(archive, name)
        if array.shape != shape or not np.can_cast(array.dtype, dtype, "equiv"):
            raise ValueError
        return array

    reader: Reader = read
    if header["version"] <= 2:
        reader = from_version_2(reader)
    if header["version"] == 1:
        reader = from_version_1(reader)
    for name, array in _stored(run):
        array[...] = reader(name, array.dtype, array.shape)
    for name in run.counters.dtype.names:
        run.counters[name] = header["counters" if header["version"] > 2 else "clock"][name]
    if not is_sound(run.setup):
        raise ValueError
    run.setup.enter(run.phase, run.setup.block[None])
    bins = int(np.searchsorted(EDGES, run.episodes))
    run.recent = Recent(History(run.episodes, read("history", np.float64, (measures(run.mdp), bins))))
    has_episodes = "every_episode.npy" in archive.namelist()
    run.every_episode = read("every_episode", np.float64, (measures(run.mdp), run.episodes)) if has_episodes else None
    if not all(is_plausible(sums) for sums in (run.recent.history.sums, run.every_episode) if sums is not None):
        raise ValueError
