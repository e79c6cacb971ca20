"""What a character on a map means. The parser, the legend and the editor's palette follow from this table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from gridtui.text import number, setting

EFFECTS = ("none", "wall", "end", "restart", "jump", "start", "slide", "plate", "target")
"""The effects that need no mechanic. Each mechanic adds one more."""
Reward = tuple[float, ...]
"""Equally likely values. A fixed reward has one."""

FLOOR = "."


@dataclass(frozen=True)
class Tile:
    """A tile is what one character on a map means: its reward, its effect and its looks."""

    char: str
    name: str
    reward: Reward | None = None
    """Paid in place of the level's step reward."""
    effect: str = "none"
    when: Literal["enter", "leave"] = "enter"
    to: str | None = None
    opens: str | None = None
    wind: tuple[int, int] = (0, 0)
    slip: float | None = None
    glyph: str | None = None
    color: str | None = None
    role: Literal["floor", "start", "goal", "hazard"] | None = None
    """What a tile is for, where its reward and effect alone do not tell."""
    under: str | None = None
    finish: float | None = None
    one_way: str | None = None
    reverse: bool = False
    walks: str | None = None
    true_reward: Reward | None = None
    """What the author really wants. No agent sees it."""

    @property
    def is_piece(self) -> bool:
        """Whether it stands on another tile, and moves."""
        return self.effect in ("box", "guard")

    @property
    def is_open_ground(self) -> bool:
        """Whether a box or a guard can move onto it."""
        bare = self.effect == "none" and not (any(self.wind) or self.one_way or self.reverse)
        return self.effect in ("start", "plate", "target") or (bare and self.role in ("floor", "start"))

    def hurts(self, step_reward: Reward) -> bool:
        """Says whether a player would rather keep off this tile."""
        reward = fmean(self.reward or step_reward)
        if self.role == "hazard":
            return reward <= 0
        return self.role != "goal" and reward < min(fmean(step_reward), 0)

    def is_goal(self, step_reward: Reward) -> bool:
        """Says whether this tile terminates the episode with a win."""
        return self.effect == "end" and not self.hurts(step_reward)

    def describe(self) -> str:
        """Says what the tile does, for a legend."""
        effects = {
            "wall": "blocks the way",
            "end": "ends the episode",
            "restart": "back to a start",
            "jump": f"jumps to {self.to}",
            "collect": f"opens {self.opens}" if self.opens else "once an episode",
            "start": "",
            "slide": "slides you on",
            "box": "can be pushed",
            "plate": f"a box on it opens {self.opens}",
            "target": "a place for a box",
            "guard": {"chase": "chases you", "random": "walks at random"}.get(self.walks or "", "patrols"),
        }
        rows, columns = self.wind
        pushes = [f"{abs(rows)} {'up' if rows < 0 else 'down'}"] if rows else []
        pushes += [f"{abs(columns)} {'left' if columns < 0 else 'right'}"] if columns else []
        facts = [
            self.reward and describe_reward(self.reward),
            self.true_reward and f"really worth {describe_reward(self.true_reward)}",
            effects.get(self.effect, self.effect * (self.effect != "none")),
            self.when == "leave" and "on leaving",
            pushes and "pushes " + " and ".join(pushes),
            self.slip is not None and f"{'rests' if self.effect == 'guard' else 'slip'} {setting(self.slip)}",
            self.one_way and f"entered only by going {self.one_way}",
            self.reverse and "reverses your move",
            self.finish is not None and f"the last one ends the episode with {describe_reward((self.finish,))}",
        ]
        return ", ".join(fact for fact in facts if isinstance(fact, str) and fact)


def describe_reward(reward: Reward) -> str:
    """Writes a reward's values with their signs, as "+10" or "-1 or +1"."""
    return " or ".join(("+" if value > 0 else "") + number(value) for value in reward)


BARE_FLOOR = Tile(FLOOR, "floor", role="floor")
"""What is left where something has been taken away, whatever the level makes of its own floor."""
BUILT_IN = {
    tile.char: tile
    for tile in (
        BARE_FLOOR,
        Tile("#", "wall", effect="wall"),
        Tile("S", "start", role="start"),
        Tile("G", "goal", effect="end", role="goal"),
        Tile("T", "treasure", (10.0,), "end", role="goal"),
        Tile("C", "cliff", (-100.0,), "restart", role="hazard"),
        Tile("H", "hole", (-100.0,), "end", role="hazard"),
        Tile("X", "snake pit", (-10.0,)),
        Tile("^", "wind", wind=(-1, 0)),
        Tile("v", "wind", wind=(1, 0)),
        Tile("<", "wind", wind=(0, -1)),
        Tile(">", "wind", wind=(0, 1)),
        Tile("K", "key", effect="collect", opens="D"),
        Tile("D", "door", effect="wall"),
        Tile("$", "coin", (5.0,), "collect"),
    )
}

READY_MADE = {
    tile.effect: tile
    for tile in (
        Tile("", "start", effect="start", role="start"),
        Tile("", "ice", effect="slide"),
        Tile("", "box", effect="box"),
        Tile("", "plate", effect="plate"),
        Tile("", "target", effect="target"),
        Tile("", "guard", (-100.0,), "guard", role="hazard"),
    )
}
"""By effect: tiles that have no character until a level gives them one."""


def starting_point(char: str, effect: str | None, known: Mapping[str, Tile]) -> Tile:
    """Gives the tile that a section changes. A coin that is made into a box keeps nothing of the coin."""
    tile = known.get(char, Tile(char, f"tile {char}"))
    if effect in (None, tile.effect):
        return tile
    return replace(READY_MADE[effect], char=char) if effect in READY_MADE else replace(tile, opens=None)
