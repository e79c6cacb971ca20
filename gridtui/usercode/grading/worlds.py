"""The worlds that code is tried in. Each has something that the others lack."""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from gridtui.usercode.shapes.environment import Transitions, transitions
from gridtui.world.build import build
from gridtui.world.format.parser import parse
from gridtui.world.world import World


@dataclass(frozen=True, eq=False)
class Arena:
    """An arena is a small world for grading in. Its rows are parted by spaces."""

    settings: str
    rows: str

    @cached_property
    def world(self) -> World:
        return build(parse("\n".join([*self.settings.split("; "), "---", *self.rows.split(), ""])))

    @cached_property
    def P(self) -> Transitions:
        return transitions(self.world)

    @cached_property
    def live(self) -> list[int]:
        """The states that an agent can stand in."""
        return [state for state, is_live in enumerate(self.world.maps[0].live) if is_live]

    @property
    def shape(self) -> tuple[int, int]:
        """That of a Q table."""
        return len(self.world.space), len(self.world.actions)

    def start(self, rng: Random) -> int:
        """Draws a start."""
        return int(rng.choice(self.world.maps[0].starts))

    def step(self, state: int, action: int, rng: Random) -> tuple[int, float, bool]:
        """Draws the next state and the reward, and says whether the episode terminates."""
        results = self.P[state][action]
        return rng.choices(results, [each[0] for each in results])[0][1:]

    def board(self, state: int, next_state: int | None, caption: str) -> dict[str, Any]:
        """Gives a verdict's board."""
        return {"rows": self.rows.split(), "state": state, "next_state": next_state, "caption": caption}


PLAIN = Arena("tiles.G.reward = 10; tiles.H.reward = -10", "S..G .#.H ....")
TINY = Arena("tiles.G.reward = 4; tiles.H.reward = -3; slip = 0.2", "S.G .H.")
SPARSE = Arena(
    "step_reward = 0; slip = 0.3; tiles.G.reward = 1; tiles.H.reward = 0; tiles.B.reward = 1", "S.B. .H.. ..BG"
)
CLIFF = Arena("tiles.G.reward = -1", "..... ..... SCCCG")
COSTLY = Arena("step_reward = -200000; slip = 0.2; tiles.G.reward = -300000", "S.. .#. ..G")
FAINT = Arena("step_reward = [-0.001, 0.0003]; tiles.G.reward = 0.002", "G.. .S. ...")
"""Its state 0 is terminal."""
CORRIDOR = Arena("moves = 2; step_reward = 0.5; tiles.G.reward = 100; tiles.H.reward = -1", "H..S..G")
DIAGONAL = Arena("moves = 8; step_reward = [-2, 3]; tiles.G.reward = 20", "S... .X#. ...G")
WIDE = Arena(
    "start = 'anywhere'; tiles.G.reward = 5", " ".join(["..............", "...X..G...X..H"] * 5 + ["S" + "." * 13])
)
CLOSED = Arena("tiles.A.reward = 5; tiles.B.reward = -4; bump_reward = -2; tiles.G.reward = 0", "SA#G B.##")
"""Nobody can reach its goal, so the same few choices are made again and again."""

MIXED = Arena("step_reward = -10; slip = 0.3; tiles.G.reward = 300; tiles.H.reward = -200", "S..G .#.H .... .H..")
UPHILL = Arena("step_reward = -100; slip = 0.1; tiles.C.reward = -700; tiles.G.reward = -100", ".... .... .... SCCG")
FORK = Arena("step_reward = 0; tiles.G.reward = 1000; tiles.T.reward = 400", "TS.. ###. .... G###")
LINE = Arena("moves = 2; step_reward = 0; tiles.G.reward = 1000; tiles.T.reward = 400", "T.S.....G")
RICH = Arena("moves = 8; slip = 0.2; step_reward = 30; tiles.G.reward = 500; tiles.X.reward = -90", "G.X. ..#S")
"""These five are for planners. Their rewards are large, so that code with a coarse tolerance still passes."""
