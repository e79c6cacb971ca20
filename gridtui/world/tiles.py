"""What a character on a map means. The parser, the legend and the editor's palette follow from this table."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from gridtui.text import number, setting

EFFECTS = ("none", "wall", "end", "restart", "jump")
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
    """What a built-in tile is for, where its reward and effect alone do not tell."""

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
        }
        rows, columns = self.wind
        pushes = [f"{abs(rows)} {'up' if rows < 0 else 'down'}"] if rows else []
        pushes += [f"{abs(columns)} {'left' if columns < 0 else 'right'}"] if columns else []
        facts = [
            self.reward and describe_reward(self.reward),
            effects.get(self.effect, self.effect * (self.effect != "none")),
            self.when == "leave" and "on leaving",
            pushes and "pushes " + " and ".join(pushes),
            self.slip is not None and f"slip {setting(self.slip)}",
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
