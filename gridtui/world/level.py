"""A level as its author wrote it: settings, tiles and maps. It knows nothing of states or agents."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gridtui.displayable import Displayable
from gridtui.errors import InputError
from gridtui.options import SLIP, STEP_REWARD
from gridtui.text import quoted
from gridtui.world.tiles import BUILT_IN, FLOOR, Reward, Tile

Cell = tuple[int, int]
Map = tuple[tuple[str, ...], ...]

MAX_BYTES = 8 * 2**20
MAX_SIDE = 1000
MAX_STATES = 2_000_000
MAX_ITEMS = 62
MAX_PIECES = 50

DIRECTIONS = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
    "stay": (0, 0),
}


@dataclass(frozen=True, eq=True, repr=False)
class Level(Displayable):
    """A level is a grid world. Get one from `gridtui.load` or `gridtui.parse`; docs/levels.md explains each setting."""

    maps: tuple[Map, ...] = field(repr=False)
    tiles: Mapping[str, Tile] = field(default_factory=BUILT_IN.copy, repr=False)
    name: str = "level"
    about: str = ""
    gamma: float = 1.0
    step_reward: Reward = (-1.0,)
    bump_reward: Reward | None = None
    moves: int = 4
    stay: bool = False
    blocked: Literal["bump", "illegal"] = "bump"
    slip: float = 0.0
    slip_to: Literal["sides", "others", "stay"] = "sides"
    gusts: bool = False
    start: Literal["marked", "anywhere"] = "marked"
    max_steps: int = 1000
    changes_at: tuple[int, ...] = ()
    rules: str | None = None
    agent: Mapping[str, Any] = field(default_factory=dict)
    """Suggested agent options."""
    show: tuple[str, ...] = ()
    """The built-in agents that the app opens with."""
    group: str = ""
    difficulty: int | None = None

    def __repr__(self) -> str:
        return "<Level: {}, {} x {}>".format(self.title, *self.shape)

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.maps[0]), len(self.maps[0][0])

    @property
    def title(self) -> str:
        """The name, with the preset in force."""
        return f"{self.name} ({self.rules} rules)" if self.rules else self.name

    @property
    def actions(self) -> tuple[str, ...]:
        directions = ("right", "left") if self.moves == 2 else tuple(DIRECTIONS)[: self.moves]
        return directions + (("stay",) if self.stay else ())

    @property
    def floor(self) -> str:
        """The character of plain floor, which in another tool's map may not be a dot."""
        floors = [char for char, tile in self.tiles.items() if tile.role == "floor"]
        return FLOOR if FLOOR in floors or not floors else floors[0]

    def beneath(self, tile: Tile) -> Tile:
        """Gives the tile that a box, a guard or a start stands on. For any other tile, that is the tile itself."""
        return self.tiles[tile.under or self.floor] if tile.under or tile.is_piece else tile

    @cached_property
    def used(self) -> tuple[Tile, ...]:
        """The tiles that are on some map, or beneath one that is."""
        chars = set(chain.from_iterable(chain.from_iterable(self.maps)))
        chars |= {self.beneath(self.tiles[char]).char for char in chars if char in self.tiles}
        return tuple(tile for char, tile in self.tiles.items() if char in chars)

    @cached_property
    def grids(self) -> NDArray[np.uint16]:
        """Each cell's place in `used`, by map, row and column."""
        place = {tile.char: index for index, tile in enumerate(self.used)}
        cells = map(place.__getitem__, chain.from_iterable(chain.from_iterable(self.maps)))
        return np.fromiter(cells, np.uint16).reshape(len(self.maps), *self.shape)

    @cached_property
    def grounds(self) -> NDArray[np.uint16]:
        """The same as `grids`, but with what is beneath each box, guard and start."""
        if all(self.beneath(tile) is tile for tile in self.used):
            return self.grids
        return np.array([self.used.index(self.beneath(tile)) for tile in self.used], np.uint16)[self.grids]

    @cached_property
    def items(self) -> tuple[tuple[Cell, Tile], ...]:
        """Every key and coin, in reading order."""
        collectable = np.array([tile.effect == "collect" for tile in self.used])
        places = np.argwhere(collectable[self.grounds]).tolist() if collectable.any() else []
        found = {((row, column), self.used[self.grounds[phase, row, column]].char) for phase, row, column in places}
        return tuple((cell, self.tiles[char]) for cell, char in sorted(found))

    def pieces(self, phase: int = 0) -> list[tuple[int, Tile]]:
        """Lists the boxes and guards of one map in reading order, each with the number of its cell."""
        grid, moving = self.grids[phase].ravel(), np.array([tile.is_piece for tile in self.used])
        return [(cell, self.used[grid[cell]]) for cell in np.flatnonzero(moving[grid]).tolist()] if moving.any() else []

    @cached_property
    def has_true_reward(self) -> bool:
        return any(tile.true_reward for tile in self.used)

    @cached_property
    def has_goal(self) -> bool:
        """Whether it is meant to be won, at a goal or by finishing."""
        return any(tile.is_goal(self.step_reward) or tile.finish is not None for tile in self.used)

    @cached_property
    def doors(self) -> frozenset[str]:
        return frozenset(tile.opens for tile in self.tiles.values() if tile.opens)

    @cached_property
    def pays_alike(self) -> bool:
        """Whether every episode that ends earns the same, so that only its length shows what has been learned."""
        endings = {tile.reward for tile in self.used if tile.effect == "end"}
        if any(tile.effect == "end" and tile.hurts(self.step_reward) for tile in self.used):
            return False  # a short episode may be a lost one
        if self.has_true_reward or any(tile.finish is not None or tile.effect == "guard" for tile in self.used):
            return False
        others = {self.step_reward, self.bump_reward, *(tile.reward for tile in self.used if tile.effect != "end")}
        return len(endings) == 1 and len(next(iter(endings)) or (0,)) == 1 and others <= {None, (0.0,)}

    def overridden(self, slip: float | None = None, step_reward: float | None = None) -> Level:
        """Gives the level with another slip or step reward. Tiles that have their own keep those."""
        level = self if slip is None else replace(self, slip=SLIP.check(slip))
        return level if step_reward is None else replace(level, step_reward=(STEP_REWARD.check(step_reward) + 0.0,))

    def is_start(self, tile: Tile) -> bool:
        """Says whether an episode can begin on a tile."""
        roles = ("start", "floor") if self.start == "anywhere" else ("start",)
        stands = tile.effect in ("none", "start") or tile.when == "leave"
        return tile.role in roles and tile.char not in self.doors and stands

    @cached_property
    def fingerprint(self) -> str:
        """A hash that identifies the world, whatever its name, looks, comments or suggested settings.

        Scores are filed under it, so its recipe is a stored format.
        """
        tiles = sorted(
            [t.char, t.reward, t.effect, t.when, t.to, t.opens, t.wind, t.slip, self.is_start(t), *_if_set(t)]
            for t in self.used
        )
        rules = [self.step_reward, self.bump_reward or self.step_reward, self.actions, self.blocked]
        rules += [self.slip, self.slip_to, self.gusts, self.max_steps, self.changes_at]  # type: ignore[list-item]
        maps = [[" ".join(row) for row in rows] for rows in self.maps]
        return hashlib.sha256(json.dumps([tiles, rules, maps]).encode()).hexdigest()[:32]


def _if_set(tile: Tile) -> list[object]:
    """Settings that count in a fingerprint only where a tile has them, so that no other level's is changed."""
    settings = {key: getattr(tile, key) for key in ("under", "finish", "one_way", "reverse", "walks")}
    return [[key, value] for key, value in settings.items() if value is not None and value is not False]


def read_size(text: str) -> Cell:
    """Reads rows and columns from text such as 11x21."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX×*]\s*(\d{1,9})\s*", text)
    if not sides or not all(1 <= int(side) <= MAX_SIDE for side in sides.groups()):
        raise InputError(f"The size must be ROWSxCOLS, from 1x1 to {MAX_SIDE}x{MAX_SIDE}, not {quoted(text)}.")
    return int(sides[1]), int(sides[2])
