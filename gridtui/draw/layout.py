"""How big a board's cells can be, and so how much each can say."""

from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from gridtui.world.level import Cell, Level


class Detail(IntEnum):
    """A level of detail is how much a cell shows, from a mere colour to a number for each action."""

    PIXELS = 0
    ARROWS = 1
    VALUES = 2
    Q = 3


class Layout(NamedTuple):
    """A layout is the size of a board's cells, and the detail that they show.

    A cell's pitch includes the gutter to its left and, if `gap`, a row above. Pixels have neither.
    """

    detail: Detail
    width: int
    height: int
    gap: bool = False

    @property
    def rank(self) -> tuple[int, bool]:
        """A key that orders layouts by how much a cell can say."""
        return self.detail, self.detail > Detail.PIXELS and self.height > 1

    def size(self, shape: Cell) -> tuple[int, int]:
        """Gives the columns and rows that a whole map takes, with the outer gutter."""
        if self.detail == Detail.PIXELS:
            return shape[1], -(-shape[0] // self.height)  # a pixel's height is how many share a row
        return shape[1] * self.width + 1, shape[0] * self.height + self.gap


def fit(level: Level, shape: Cell, width: int, height: int, most: Detail = Detail.Q, *, blocks: bool = True) -> Layout:
    """Gives the most detailed layout, up to `most`, in which a map fits the room. Pixels are the last resort."""
    return _fit(level.moves, level.stay, shape, width, height, most, blocks)


@lru_cache(maxsize=256)
def _fit(moves: int, stay: bool, shape: Cell, width: int, height: int, most: Detail, blocks: bool) -> Layout:
    across, down = width // shape[1], height // shape[0]
    q_width, q_height = (12, 3 + 2 * stay) if moves < 8 else (16, 4 + stay)
    crowded = stay and moves < 8  # five numbers need a gap round them
    if most == Detail.Q and across >= q_width and down >= q_height:
        q_height -= crowded
        gap = down > q_height
        tall = 6 if down >= 6 and across >= 14 else q_height + gap
        across = min(across, 20 if moves == 8 else 18 if tall == 6 else 14)
        return Layout(Detail.Q, across - across % 2, tall, gap)  # an even pitch gives the cell a middle column
    if across >= 4 and down >= 2:
        tall = min(down, 4 if across < 14 or down < 6 else 6, across // 2 + 1)
        across = min(across, 3 * tall)
        return Layout(Detail.VALUES, across - across % 2 * (across > 5), tall, tall >= 3)
    if across >= 7 and down >= 1:
        return Layout(Detail.VALUES, min(across, 9), 1)
    if across >= 2 and down >= 1:
        return Layout(Detail.ARROWS, min(across, 3), 1)
    return Layout(Detail.PIXELS, 1, 2 if blocks else 1)


def arrange(level: Level, boards: int, width: int, height: int, most: Detail) -> tuple[int, Layout]:
    """Gives how many boards to put in a row, and their layout, so that each is as large as can be.

    Each board has a line for its title.
    """

    def layout(columns: int) -> Layout:
        return fit(level, level.shape, (width - columns + 1) // columns, height // (boards // columns) - 1, most)

    def merit(columns: int) -> tuple[int, float]:
        cell = layout(columns)
        return cell.detail, cell.width * cell.height * (1.4 if columns == 2 else 1)  # side by side is easier to compare

    best = max((columns for columns in (1, 2, 4) if boards % columns == 0), key=merit)
    return best, layout(best)
