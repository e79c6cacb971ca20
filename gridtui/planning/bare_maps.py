"""What `check` says of a map with no settings. It may have been drawn for a tool whose letters mean other things."""

from collections.abc import Collection, Iterator

from gridtui.errors import Problem
from gridtui.world.format.document import Document, a_cell
from gridtui.world.format.doubts import is_spaced_out
from gridtui.world.format.legend import legend_flag, meanings
from gridtui.world.level import Cell
from gridtui.world.tiles import BUILT_IN, Tile


def how_it_was_read(document: Document) -> Iterator[str]:
    """Yields remarks on what each character was taken to mean."""
    level = document.level
    meant = meanings(document.cells, level.tiles, document.legend)
    tiles = {cell: level.tiles[char] for cell, char in sorted(meant.items())}
    readings = [
        f"{'space' if cell == ' ' else cell} as {tile.name}" + f" ({tile.describe()})" * bool(tile.describe())
        for cell, tile in tiles.items()
        if not (cell in (".", "#") and tile == BUILT_IN[cell])
    ]
    if readings:
        yield f"The file has no settings, and was read with {'; '.join(readings)}."
    if is_spaced_out(document.rows[0]):
        yield (
            f"Every space was read as floor, so the map is {level.shape[1]} cells wide. "
            f"If spaces only separate the cells, write each floor cell as '{level.floor}'."
        )


def add_a_goal(document: Document) -> str:
    """Words the fix for a map with no goal, in characters that are a goal in this file."""
    level = document.level
    goal = document.spelling(lambda tile: tile.finish is not None)
    goal = goal or document.spelling(lambda tile: tile.is_goal(level.step_reward) and tile.char != "T")
    fix = f"Put {a_cell(goal)} on the map." if goal else 'Say which character is the goal: --legend "E=goal".'
    if not level.rules and {"$", ".", " "} <= document.cells:  # few maps but Sokoban's have both dots and spaces
        fix += " If $ is a box and . is its target, add --rules sokoban instead."
    return fix


def no_ending(document: Document) -> Iterator[Problem]:
    """Yields a problem if nothing on the map can end an episode."""
    level = document.level
    if not any(tile.effect == "end" or tile.finish is not None for tile in level.used):
        endless = document.as_settings(f"max_steps = {level.max_steps}")
        fix = f"{add_a_goal(document)} If only the step limit should end it, add {endless}."
        yield Problem(*document.place((0, 0)), "There is no goal, and nothing else on the map ends an episode.", fix)


def odd_route(document: Document, entered: Collection[Cell]) -> Iterator[str]:
    """Yields remarks on a best route that suggests a misread letter. `entered` is the cells that it may enter."""
    level = document.level
    typed: dict[str, Tile] = {
        document.rows[0][row].cells[column]: level.tiles[level.maps[0][row][column]]
        for row, column in sorted(entered)
        if column < len(document.rows[0][row].cells)  # a ragged row has been filled out
    }
    skips_goal = BUILT_IN["G"] in level.used and BUILT_IN["G"] not in typed.values()
    for cell, tile in typed.items():
        if cell in document.legend:
            continue
        fix = f"If {cell} is a wall, add {legend_flag({**document.legend, cell: 'wall'})}."
        if tile.effect == "none" and tile.hurts(level.step_reward):
            yield f"The best route crosses {cell}, a {tile.name}. {fix}"
        elif skips_goal and tile.effect == "end":
            yield f"The best route ends at {cell}, a {tile.name}, and ignores G. {fix}"
