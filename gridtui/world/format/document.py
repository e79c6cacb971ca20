"""A level together with how it was written, so that a message can point into the file and speak in its characters."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from gridtui.world.format.legend import Legend, meanings
from gridtui.world.format.rows import Row, cells_of
from gridtui.world.level import Level
from gridtui.world.tiles import Tile


@dataclass(frozen=True)
class Document:
    """A document is a level together with how it was written."""

    level: Level
    header: str
    """The settings as typed, comments and all."""
    rows: list[list[Row]]
    legend: Legend = field(default_factory=dict)
    is_bare: bool = False
    """Whether the file has no settings, and so may have been drawn for another tool."""
    unknown: frozenset[str] = frozenset()
    """The cells that have no meaning. Each has a tile that stands in for it, so that the editor can show it."""

    def place(self, cell: tuple[int, ...], phase: int = 0) -> tuple[int, int]:
        """Gives the line and column of a cell in the file."""
        return self.rows[phase][cell[0]].place(cell[1])

    @cached_property
    def cells(self) -> set[str]:
        """Every kind of cell, as it was typed."""
        return cells_of(self.rows)

    def spelling(self, wanted: Callable[[Tile], bool]) -> str | None:
        """Gives what to type in this file for a tile of the wanted kind, if anything stands for one."""
        tiles = self.level.tiles
        # The legend's and the preset's own characters are the ones that the author knows.
        typed = [
            *self.legend,
            *sorted(self.cells & set(tiles)),
            *(reversed(list(tiles)) if self.level.rules else tiles),
        ]
        meant = meanings(typed, tiles, self.legend)
        return next((cell for cell in typed if cell != " " and wanted(tiles[meant[cell]])), None)

    def as_settings(self, line: str) -> str:
        """Words where to write a setting. A preset is only guessed for a bare map, so it must be named too."""
        if not self.is_bare:
            return f"{line} at the end of the settings"
        return f'rules = "{self.level.rules}" and ' * bool(self.level.rules) + f"{line} above a line ---"


def a_cell(cell: str) -> str:
    """Writes a cell with its article, as "an S" or "a G"."""
    return f"{'an' if cell.upper() in tuple('AEFHILMNORSX@8') else 'a'} {cell}"
