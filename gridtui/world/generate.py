"""Starter levels, made from a seed. Each can be won."""

import random
from collections.abc import Callable

from gridtui.errors import InputError
from gridtui.world.level import Cell

Grid = list[list[str]]

_LEGEND = """\
# Settings go above the --- line, and the map below it. Save, and `gridtui play` shows the change.
# Tiles: . floor   # wall   S start   G goal   T treasure   C cliff   H hole   X snake pit
#        ^ v < > wind   K key   D door   $ coin
"""


def _blank(rows: int, columns: int, rng: random.Random) -> Grid:
    return [["."] * columns for _ in range(rows)]


def _maze(rows: int, columns: int, rng: random.Random) -> Grid:
    """Dig from one even cell to the next, depth first."""
    grid = [["#"] * columns for _ in range(rows)]
    grid[0][0], path = ".", [(0, 0)]
    while path:
        row, column = path[-1]
        around = (row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)
        if undug := [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and grid[r][c] == "#"]:
            r, c = undug[int(rng.random() * len(undug))]
            grid[r][c] = grid[(row + r) // 2][(column + c) // 2] = "."
            path.append((r, c))
        else:
            path.pop()
    grid[-1][(columns - 1) // 2 * 2] = "."  # where a side is even, the far corner is not on the lattice
    return grid


def _rooms(rows: int, columns: int, rng: random.Random) -> Grid:
    """Split a room with a wall that has a doorway, and so on. Walls are on odd lines and doorways on even ones."""
    grid = _blank(rows, columns, rng)
    rooms = [(range(rows), range(columns))]
    while rooms:
        down, across = rooms.pop()
        flat = len(down) > len(across)
        cut, along = (down, across) if flat else (across, down)
        if len(cut) < 7:
            continue
        wall, doorway = rng.choice(cut[3:-3:2]), rng.choice(along[::2])
        for place in along:
            row, column = (wall, place) if flat else (place, wall)
            grid[row][column] = "." if place == doorway else "#"
        for half in range(cut.start, wall), range(wall + 1, cut.stop):
            rooms.append((half, along) if flat else (along, half))
    return grid


def _lake(rows: int, columns: int, rng: random.Random) -> Grid:
    """Holes anywhere but along one staircase from corner to corner, which is too wide to slip off at once."""
    grid = [["H" if rng.random() < 0.2 else "." for _ in range(columns)] for _ in range(rows)]
    moves = [(1, 0)] * (rows - 1) + [(0, 1)] * (columns - 1)
    rng.shuffle(moves)
    row = column = 0
    for down, right in [(0, 0), *moves]:
        row, column = row + down, column + right
        for r, c in (row, column), (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if 0 <= r < rows and 0 <= c < columns:
                grid[r][c] = "."
    return grid


KINDS: dict[str, tuple[Callable[[int, int, random.Random], Grid], Cell]] = {
    "blank": (_blank, (5, 9)),
    "maze": (_maze, (11, 21)),
    "rooms": (_rooms, (11, 17)),
    "lake": (_lake, (7, 11)),
}


def generate(kind: str = "blank", size: Cell | None = None, seed: int = 0) -> str:
    """Makes the text of a starter level of one of the `KINDS`."""
    draw, usual_size = KINDS[kind]
    rows, columns = size or usual_size
    if rows * columns < 2:
        raise InputError("A start and a goal need two cells.")
    grid = draw(rows, columns, random.Random(seed))
    grid[0][0], grid[-1][-1] = "S", "G"
    about = "" if kind == "blank" else f"Made by: gridtui new --kind {kind} --size {rows}x{columns} --seed {seed}"
    settings = [f'about = "{about}"', f"slip = {0.2 if kind == 'lake' else 0}"]
    longest = 4 * (rows + columns) if kind in ("blank", "lake") else rows * columns
    if longest > 1000:
        settings.append(f"max_steps = {longest}")
    if kind == "lake":  # on a big lake, a hole must not be a cheaper way out than the walk
        settings += ["", "[tiles.H]", f"reward = {-max(100, longest)}"]
    settings += ["", "[agent]", f"alpha = {0.2 if kind == 'lake' else 0.5}", "---"]
    return _LEGEND + "\n".join([*settings, *map("".join, grid)]) + "\n"
