"""See reinforcement learning happen.

>>> import gridtui
>>> gridtui.solve(gridtui.load("cliff")).start_value
-11.0
"""

# These are lazy, so that `gridtui --help` need not wait for NumPy.
lazy from gridtui.errors import InputError, LevelError
lazy from gridtui.experiments.result import Result
lazy from gridtui.experiments.training import Interrupted, compare, resume, train
lazy from gridtui.pictures.notebook import replay
lazy from gridtui.planning.solution import Solution, solve
lazy from gridtui.quantity import Quantity
lazy from gridtui.runtime.saving import load_run, save_run
lazy from gridtui.usercode.grading.examiner import grade
lazy from gridtui.usercode.grading.verdict import Verdict
lazy from gridtui.world.environments import from_gymnasium
lazy from gridtui.world.format.parser import parse
lazy from gridtui.world.level import Level
lazy from gridtui.world.library import load
lazy from gridtui.world.transitions import from_table
lazy from gridtui.world.world import World

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "Interrupted",
    "Level",
    "LevelError",
    "Quantity",
    "Result",
    "Solution",
    "Verdict",
    "World",
    "compare",
    "from_gymnasium",
    "from_table",
    "grade",
    "load",
    "load_run",
    "parse",
    "replay",
    "resume",
    "save_run",
    "solve",
    "train",
]
