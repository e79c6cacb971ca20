"""Levels made from a seed: starters for an author, and maps for a contest in fog. Each can be won."""

import random
from collections.abc import Callable
from itertools import product
from math import ceil

from gridtui.errors import InputError
from gridtui.options import LARGEST_REWARD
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


def generate(
    kind: str = "blank",
    size: Cell | None = None,
    seed: int = 0,
    slip: float | None = None,
    step_reward: float | None = None,
) -> str:
    """Makes the text of a starter level of one of the `KINDS`."""
    draw, usual_size = KINDS[kind]
    rows, columns = size or usual_size
    if rows * columns < 2:
        raise InputError("A start and a goal need two cells.")
    grid = draw(rows, columns, random.Random(seed))
    grid[0][0], grid[-1][-1] = "S", "G"
    flags = {"kind": kind, "size": f"{rows}x{columns}", "seed": seed, "slip": slip, "step-reward": step_reward}
    command = " ".join(f"--{flag} {value}".removesuffix(".0") for flag, value in flags.items() if value is not None)
    about = "" if kind == "blank" else f"Made by: gridtui new {command}"
    slip, cost = (0.2 if kind == "lake" else 0) if slip is None else slip, 1 if step_reward is None else -step_reward
    settings = [f'about = "{about}"', f"slip = {slip}".removesuffix(".0")]
    if step_reward is not None:
        settings.append(f"step_reward = {step_reward}".removesuffix(".0"))
    longest = 4 * (rows + columns) if kind in ("blank", "lake") else rows * columns
    if longest > 1000:
        settings.append(f"max_steps = {longest}")
    if kind == "lake":  # on a big lake, a hole must not be a cheaper way out than the walk
        settings += ["", "[tiles.H]", f"reward = {-min(max(100, ceil(longest * cost)), LARGEST_REWARD)}"]
    settings += ["", "[agent]", f"alpha = {0.2 if kind == 'lake' else 0.5}", "---"]
    return _LEGEND + "\n".join([*settings, *map("".join, grid)]) + "\n"


TREASURE = 30
"""What the treasure of a hunt pays."""
_HUNT = f"""\
name = "Treasure hunt"
max_steps = 60
tiles.T.reward = {TREASURE}
tiles.P = {{name = "small prize", reward = 10, effect = "end"}}
tiles.H = {{name = "pit", reward = -30}}
---
"""
_HUNT_ROWS, _HUNT_COLUMNS, _HUNT_TILES = 5, 9, "#" * 10 + "HHHP"


def treasure_hunt(seed: int) -> str:
    """Makes the text of a small level to search in fog, with walls, pits, a small prize and a better treasure.

    Friends share seeds, so a seed must always give the same map. Of `Random`'s methods, Python promises that only
    of `random`.
    """
    rng = random.Random(seed)
    while True:
        cells = sorted(product(range(_HUNT_ROWS), range(_HUNT_COLUMNS)), key=lambda _: rng.random())
        start, treasure, *others = cells
        tiles = dict.fromkeys(cells, ".") | dict(zip(others, _HUNT_TILES, strict=False)) | {start: "S", treasure: "T"}
        if _is_worth_hunting(tiles, start, treasure):
            rows = ("".join(tiles[row, column] for column in range(_HUNT_COLUMNS)) for row in range(_HUNT_ROWS))
            return _HUNT + "\n".join(rows) + "\n"


def _is_worth_hunting(tiles: dict[Cell, str], start: Cell, treasure: Cell) -> bool:
    """Nothing is shut off, nothing ends an episode in two steps, and the treasure takes a detour that pays."""
    steps, queue = {start: 0}, [start]
    for row, column in queue:
        for cell in (row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1):
            if cell not in steps and tiles.get(cell, "#") != "#":
                steps[cell] = steps[row, column] + 1
                queue += [cell] * (tiles[cell] == ".")
    straight = abs(start[0] - treasure[0]) + abs(start[1] - treasure[1])
    return (
        all(char == "#" or cell in steps for cell, char in tiles.items())
        and all(tiles[cell] in "S." for cell in steps if steps[cell] <= 2)
        and max(straight + 2, 10) <= steps[treasure] <= 16
    )
