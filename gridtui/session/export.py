"""Taking a run with you: as a file, or as the command that repeats it."""

import os
from collections.abc import Sequence
from typing import Any

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.errors import InputError
from gridtui.files import unused_path, write_text
from gridtui.options import OPTIONS, OVERRIDES
from gridtui.runtime.setup import settle_options
from gridtui.session.config import SessionConfig
from gridtui.session.drawing import drawing_of
from gridtui.session.frame import Frame
from gridtui.session.framing import label_of
from gridtui.session.pen import start_drawing
from gridtui.session.session import Session
from gridtui.text import path_argument, shell_command
from gridtui.world.bundled import is_bundled
from gridtui.world.format.legend import write_legend
from gridtui.world.level_file import LevelFile
lazy from gridtui.runtime.saving import save_run


def save(session: Session, stem: str) -> str:
    """Save the run in focus under a new name, and give a message about that."""
    slot = session.mode.slot
    built_in = slot.name in ALGORITHMS
    slot.score_sweeps(wait=True)
    path = unused_path(f"{stem}-{slot.name if built_in else 'rule'}", ".run")
    try:
        save_run(slot.run, path)
    except InputError as error:
        return str(error)
    command = ["gridtui", "play", "--load", path_argument(path), *([] if built_in else ["--agent", slot.name])]
    return f"Saved the run of {label_of(session.mode, slot)}. To go on from here: {shell_command(command)}"


def repeat_command(frame: Frame, file: LevelFile | None, config: SessionConfig) -> tuple[str, str]:
    """Gives the command, and a warning if it will not give this very run. Raises `InputError` if no command can."""
    sides, saved = frame.sides, ["--load", path_argument(config.saved)]
    agents = ["--agent", ",".join(side.snapshot.algorithm.name for side in sides)]
    if sides[0].loaded:
        words = [*saved, *agents * (agents[1] not in ALGORITHMS)]
        words += [word for _, given in config.agents for name, value in given.items() for word in _flag(name, [value])]
    else:
        if config.environment:
            words = [config.environment, *agents]
        elif file and file.path and os.path.exists(file.path):
            words = [file.path.stem if is_bundled(file.path) else path_argument(file.path), *agents]
            words += ["--rules", file.rules] if file.rules else []
            words += ["--legend", write_legend(file.legend)] if file.legend else []
        elif config.saved:
            words = [*saved, "--fresh", *agents]
        else:
            raise InputError("A command needs a file to open. Save the level first.")
        if file:
            level = sides[0].snapshot.level
            words += _flag("slip", [level.slip]) * (level.slip != file.level.slip)
            words += _flag("step_reward", level.step_reward) * (level.step_reward != file.level.step_reward)
        usual = [settle_options(side.snapshot.world, side.snapshot.algorithm, {}) for side in sides]
        for name in OPTIONS:
            pairs = [
                (side.given[name], own.get(name)) for side, own in zip(sides, usual, strict=True) if name in side.given
            ]
            if name == "seed" or any(value != default for value, default in pairs):
                words += _flag(name, [value for value, _ in pairs])
    repeats = all(side.untouched for side in sides) and not (file and file.is_edited)
    caveat = "" if repeats else "It will not repeat this run, which has had moves by hand or live changes."
    return shell_command(["gridtui", "play", *words]), caveat


def _flag(name: str, values: Sequence[Any]) -> list[str]:
    flag = (OPTIONS | OVERRIDES)[name].flag
    if isinstance(values[0], bool):
        return [flag if values[0] else f"--no-{flag[2:]}"]
    return [flag, ",".join(dict.fromkeys(str(value).removesuffix(".0") for value in values))]


def save_policy(session: Session, stem: str) -> str:
    """Save the policy that is being drawn under a new name, and give a message about that."""
    start_drawing(session)
    path = unused_path(f"{stem}-policy", ".txt")
    try:
        write_text(path, "".join(f"{''.join(row)}\n" for row in drawing_of(session.mode.slot.run)))
    except InputError as error:
        return str(error)
    return f"Saved the policy. To use it again, add {shell_command(['--policy', path_argument(path)])}"
