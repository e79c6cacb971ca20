"""How each kind of tile looks."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color

from gridtui.draw.look import ARROWS, Look, blend
from gridtui.draw.sprites import Sprite
from gridtui.world.level import Level
from gridtui.world.tiles import Tile, describe_reward

_WINDS = {(-1, 0): "⇡", (0, 1): "⇢", (1, 0): "⇣", (0, -1): "⇠"}
_ONE_WAY = {"up": "▲", "right": "▶", "down": "▼", "left": "◀"}
_VIVID = {"red": "#f0504f", "green": "#45c455", "blue": "#4a86ff", "magenta": "#e060e0", "cyan": "#30d0e0"}
"""A terminal's own colours of these names are too dark to stand out."""


class TileLook(NamedTuple):
    """A tile's look is the glyph, colour and caption that it is drawn with."""

    glyph: str
    """Empty for plain floor."""
    color: str | None
    solid: bool
    """The agent never stands there, so the cell has no values. Otherwise the glyph gives way to them."""
    caption: str = ""
    sprite: Sprite | None = None
    beneath: TileLook | None = None
    """The ground, for a thing that stands or lies on it."""


def tile_look(tile: Tile, level: Level, look: Look) -> TileLook:
    """Gives a tile's look, which follows from what it does unless the level sets its glyph or colour."""
    letter = tile.char if cell_len(tile.char) == len(tile.char) == 1 else "?"
    glyph, color, picture = _usual_look(tile, level, look, letter)
    if look.ascii and not glyph.isascii() and not any(tile.wind) and not tile.one_way:
        glyph = letter
    glyph, color = tile.glyph or glyph, _own_color(tile) or color
    solid = tile.effect in ("end", "restart", "jump", "collect") and tile.when == "enter"
    solid = solid or tile.effect == "wall" or tile.is_piece
    pays = tile.reward and any(tile.reward) and tile.effect != "wall" and not tile.is_piece
    sprite = Sprite(picture, color, glyph) if picture and color and solid else None
    beneath = None
    if tile.under or tile.is_piece or (tile.effect == "collect" and solid):
        beneath = tile_look(level.tiles[tile.under], level, look) if tile.under else TileLook("", None, solid=False)
    return TileLook(glyph, color, solid, describe_reward(tile.reward or ()) if pays else "", sprite, beneath)


def _usual_look(tile: Tile, level: Level, look: Look, letter: str) -> tuple[str, str | None, str]:
    """Gives the glyph, the colour and the name of the sprite."""
    palette, hurts = look.palette, tile.hurts(level.step_reward)
    if tile.char in level.doors:
        return letter, blend(_lock_color(tile.char, level, look), palette.page, 0.35), ""
    if tile.effect == "wall":
        return "", palette.wall, ""
    if tile.effect == "box":
        placed = tile.under and level.tiles[tile.under].effect in ("target", "plate")
        return letter, palette.prize if placed else palette.box, "box"
    if tile.effect == "guard":
        return ARROWS.get(tile.walks or "", letter), palette.alarm, "guard"
    if tile.is_goal(level.step_reward):
        return "★", palette.goal, "goal"
    if hurts or tile.effect == "restart":
        return "▼" if tile.char == "C" else {"restart": "▼", "end": "●"}.get(tile.effect, letter), palette.hazard, ""
    if tile.opens:
        return letter, _lock_color(tile.opens, level, look), "key"
    if tile.effect == "collect":
        return letter, palette.prize, "coin"
    if tile.one_way:
        return _ONE_WAY.get(tile.one_way, ARROWS[tile.one_way]), None, ""
    if any(tile.wind):
        down, right = ((axis > 0) - (axis < 0) for axis in tile.wind)
        return _WINDS.get((down, right), letter) * min(max(map(abs, tile.wind)), 3), None, ""
    usual = {"jump": (letter, palette.glow), "slide": ("≈", palette.ice), "target": ("◎", palette.prize)}
    glyph, color = usual.get(tile.effect, ("⇄" if tile.reverse else "" if tile.role == "floor" else letter, None))
    return glyph, color, ""


def _own_color(tile: Tile) -> str | None:
    return tile.color and Color.parse(_VIVID.get(tile.color, tile.color)).get_truecolor().hex


def _lock_color(door: str, level: Level, look: Look) -> str:
    """A door and whatever opens it share one colour."""
    family = [level.tiles[door], *(tile for tile in level.tiles.values() if tile.opens == door)]
    return next(filter(None, map(_own_color, family)), look.palette.key)
