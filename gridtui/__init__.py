"""See reinforcement learning happen.

>>> import gridtui
>>> gridtui.solve(gridtui.load("cliff")).start_value
-11.0
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from gridtui.errors import InputError as InputError
    from gridtui.errors import LevelError as LevelError
    from gridtui.experiments.result import Result as Result
    from gridtui.experiments.training import Interrupted as Interrupted
    from gridtui.experiments.training import compare as compare
    from gridtui.experiments.training import resume as resume
    from gridtui.experiments.training import train as train
    from gridtui.pictures.notebook import replay as replay
    from gridtui.planning.solution import Solution as Solution
    from gridtui.planning.solution import solve as solve
    from gridtui.quantity import Quantity as Quantity
    from gridtui.runtime.saving import load_run as load_run
    from gridtui.runtime.saving import save_run as save_run
    from gridtui.usercode.grading.examiner import grade as grade
    from gridtui.usercode.grading.verdict import Verdict as Verdict
    from gridtui.world.environments import from_gymnasium as from_gymnasium
    from gridtui.world.format.parser import parse as parse
    from gridtui.world.level import Level as Level
    from gridtui.world.library import load as load
    from gridtui.world.transitions import from_table as from_table
    from gridtui.world.world import World as World

# Imported on first use, so that `gridtui --help` need not wait for NumPy.
_MODULES = {
    "errors": ("InputError", "LevelError"),
    "experiments.result": ("Result",),
    "runtime.saving": ("load_run", "save_run"),
    "experiments.training": ("Interrupted", "compare", "resume", "train"),
    "planning.solution": ("Solution", "solve"),
    "pictures.notebook": ("replay",),
    "quantity": ("Quantity",),
    "usercode.grading.examiner": ("grade",),
    "usercode.grading.verdict": ("Verdict",),
    "world.environments": ("from_gymnasium",),
    "world.transitions": ("from_table",),
    "world.world": ("World",),
    "world.level": ("Level",),
    "world.library": ("load",),
    "world.format.parser": ("parse",),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gridtui' has no attribute {name!r}")
    return getattr(import_module(f"gridtui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
