"""Other tools' maps, as data: the characters they use and the rules that go with them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from gridtui.options import LARGEST_REWARD
from gridtui.world.tiles import BUILT_IN, READY_MADE, Tile

SUFFIXES = (".txt", ".lay", ".sok", ".xsb")
"""The files that are offered as levels. Any other can still be opened by its path."""
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-][0-9]+)?")


@dataclass(frozen=True)
class Preset:
    """A preset is the characters, tiles and settings of another tool's maps."""

    characters: str
    tiles: tuple[Tile, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    numbered_exits: bool = False
    telltales: str = ""
    """It is only guessed for a map with one of these characters, as the others are common in maps of any kind."""
    ragged: bool = False
    """Whether a short row is filled out with floor."""
    comment: str = ""
    """A pattern for the start of a line that is no part of the map."""

    def fits(self, cells: Collection[str]) -> bool:
        """Says whether this preset has a meaning for every one of the cells."""
        return all({cell, cell.swapcase()} & set(self.characters) or self.exit(cell) for cell in cells)

    def is_evident(self, cells: Collection[str]) -> bool:
        """Says whether the cells fit this preset well enough for it to be guessed."""
        return self.fits(cells) and (not self.telltales or any(char in cells for char in self.telltales))

    def exit(self, cell: str) -> Tile | None:
        """Gives the exit tile that a number on the map stands for, if it stands for one."""
        if self.numbered_exits and NUMBER.fullmatch(cell) and abs(float(cell)) <= LARGEST_REWARD:
            return Tile(cell, "exit", (float(cell),), "end", when="leave")
        return None


NO_PRESET = Preset("", ())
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
        telltales="_",
    ),
    "maze": Preset("AB#. ", (Tile("A", "start", role="start"), Tile("B", "goal", effect="end", role="goal"))),
    "sokoban": Preset(
        "#@+$*._- ",
        (
            Tile("_", "floor", role="floor"),
            Tile("-", "floor", role="floor"),
            replace(READY_MADE["target"], char=".", finish=10.0),
            replace(READY_MADE["box"], char="$"),
            replace(READY_MADE["box"], char="*", name="box on a target", under="."),
            replace(READY_MADE["start"], char="+", name="start on a target", under="."),
            replace(READY_MADE["start"], char="@"),
        ),
        telltales="@+",
        ragged=True,
        comment=r"\s*(;|[A-Z][a-z]+:)",
    ),
    "pacman": Preset(
        "%P.Go_ ",
        (
            Tile("_", "floor", role="floor"),  # a space must be saved as something, and o would be a capsule
            Tile("o", "floor", role="floor"),
            Tile("%", "wall", effect="wall"),
            Tile(".", "food", (9.0,), "collect", finish=500.0),
            replace(READY_MADE["guard"], char="G", reward=(-500.0,), walks="random"),
            replace(READY_MADE["start"], char="P"),
        ),
        telltales="%",
    ),
}
