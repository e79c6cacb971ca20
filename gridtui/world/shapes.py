"""The cells that the editor's tools cover."""

from gridtui.world.level import Cell, Map


def line(start: Cell, end: Cell) -> list[Cell]:
    """Lists the cells of a straight line, with both its ends."""
    down, right = end[0] - start[0], end[1] - start[1]
    length = max(abs(down), abs(right), 1)
    return [(start[0] + round(down * at / length), start[1] + round(right * at / length)) for at in range(length + 1)]


def rectangle(corner: Cell, opposite: Cell) -> list[Cell]:
    """Lists the cells of a rectangle's outline."""
    others = (corner[0], opposite[1]), (opposite[0], corner[1])
    return [cell for start in (corner, opposite) for end in others for cell in line(start, end)]


def region(rows: Map, start: Cell) -> list[Cell]:
    """Lists the cells that hold the same tile as `start`, and are joined to it by their sides."""
    char = rows[start[0]][start[1]]
    # The extra row and column of False are also what index -1 finds, so no edge needs a test.
    waiting = [[each == char for each in row] + [False] for row in rows] + [[False] * len(rows[0])]
    waiting[start[0]][start[1]], found = False, [start]
    for row, column in found:
        for y, x in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if waiting[y][x]:
                waiting[y][x] = False
                found.append((y, x))
    return found
