"""How each kind of tile looks."""

from typing import NamedTuple

from rich.cells import cell_len

from gridtui.draw.look import Look, blend
from gridtui.world.level import Level
from gridtui.world.tiles import Tile, describe_reward

_WINDS = {(-1, 0): "⇡", (0, 1): "⇢", (1, 0): "⇣", (0, -1): "⇠"}


class TileLook(NamedTuple):
    """A tile's look is the glyph, colour and caption that it is drawn with."""

    glyph: str
    """Empty for plain floor."""
    color: str | None
    solid: bool
    """The agent never stands there, so the whole cell is the tile's. Otherwise it is a badge in the corner."""
    caption: str = ""
    small: bool = False
    """An item, which lies on the floor."""


def tile_look(tile: Tile, level: Level, look: Look) -> TileLook:
    """Gives a tile's look, which follows from what it does unless the level sets its glyph or colour."""
    palette, hurts = look.palette, tile.hurts(level.step_reward)
    letter = tile.char if cell_len(tile.char) == len(tile.char) == 1 else "?"
    glyph, color = letter, None
    if tile.char in level.doors:
        color = blend(palette.goal, "#000000", 0.35)
    elif tile.effect == "wall":
        glyph, color = "", palette.wall
    elif tile.is_goal(level.step_reward):
        glyph, color = "★", palette.goal
    elif hurts or tile.effect == "restart":
        glyph, color = {"restart": "▼", "end": "●"}.get(tile.effect, letter), palette.hazard
        glyph = "▼" if tile.char == "C" else glyph
    elif tile.effect == "collect":
        color = palette.goal
    elif tile.effect == "jump":
        color = palette.glow
    elif any(tile.wind):
        heading = tuple((axis > 0) - (axis < 0) for axis in tile.wind)
        glyph = _WINDS.get((heading[0], heading[1]), letter) * min(max(map(abs, tile.wind)), 3)
    elif tile.role == "floor":
        glyph = ""
    if look.ascii and not glyph.isascii() and not any(tile.wind):
        glyph = letter
    solid = tile.effect == "wall" or (tile.effect in ("end", "restart", "jump", "collect") and tile.when == "enter")
    caption = describe_reward(tile.reward) if tile.reward and any(tile.reward) and tile.effect != "wall" else ""
    color = blend(tile.color, tile.color, 0) if tile.color else color
    return TileLook(tile.glyph or glyph, color, solid, caption, tile.effect == "collect")
