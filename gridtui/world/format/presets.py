"""Other tools' maps, as data: the characters they use and the rules that go with them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from gridtui.options import LARGEST_REWARD
from gridtui.world.tiles import BUILT_IN, Tile

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)")


@dataclass(frozen=True)
class Preset:
    """A preset is the characters, tiles and settings of another tool's maps."""

    characters: str
    tiles: tuple[Tile, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    numbered_exits: bool = False

    def fits(self, cells: Collection[str]) -> bool:
        """Says whether this preset has a meaning for every one of the cells."""
        return all(cell.upper() in set(self.characters) or self.exit(cell) for cell in cells)

    def exit(self, cell: str) -> Tile | None:
        """Gives the exit tile that a number on the map stands for, if it stands for one."""
        if self.numbered_exits and NUMBER.fullmatch(cell) and abs(float(cell)) <= LARGEST_REWARD:
            return Tile(cell, "exit", (float(cell),), "end", when="leave")
        return None


PRESETS = {
    "frozenlake": Preset(
        "SFHG",
        (
            Tile("F", "ice", role="floor"),
            replace(BUILT_IN["H"], reward=(0.0,)),
            replace(BUILT_IN["G"], reward=(1.0,)),
        ),
        {"slip": 2 / 3, "step_reward": (0.0,), "max_steps": 100, "gamma": 0.99},
    ),
    "berkeley": Preset(
        "_#S",
        (Tile("_", "floor", role="floor"),),
        {"slip": 0.2, "step_reward": (0.0,), "gamma": 0.9},
        numbered_exits=True,
    ),
    "maze": Preset("AB#.", (Tile("A", "start", role="start"), Tile("B", "goal", effect="end", role="goal"))),
}


def fitting_preset(cells: Collection[str]) -> str | None:
    """Names the preset that explains a map which the built-in tiles do not, if exactly one does."""
    if all(cell in BUILT_IN or cell.swapcase() in BUILT_IN for cell in cells):
        return None
    fitting = [name for name, preset in PRESETS.items() if preset.fits(cells)]
    return fitting[0] if len(fitting) == 1 else None
