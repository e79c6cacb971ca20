"""Everything that the play screen shows of a session, copied at one moment."""

from typing import Literal, NamedTuple

from gridtui.agents.algorithm import Algorithm, Step, Update
from gridtui.runtime.history import History
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.pace import FOLLOWABLE
from gridtui.session.review import Review
from gridtui.session.slot import Belief
from gridtui.session.store import Score
from gridtui.world.mdp import Ints

Topic = Literal[
    "opening", "rewards", "numbers", "update", "search", "fall", "goal", "change", "spread", "chart", "route",
    "explore", "timeline",
]  # fmt: skip
"""What the sentence above the board is about."""


class AgentFrame(NamedTuple):
    """This is an agent whose board is on show."""

    key: object
    """The same from frame to frame, until a reset."""
    label: str
    color: int
    snapshot: Snapshot
    given: dict[str, float]
    """Its options as they were set, before any decay."""
    sample: Ints
    beliefs: tuple[Belief, ...]
    untouched: bool
    """Whether nothing but its own steps has changed it."""
    loaded: bool
    """Whether it began as a saved run."""


class Learning(NamedTuple):
    """This is an agent's curve on the chart."""

    label: str
    color: int
    history: History
    """As far as it has ever been."""
    unit: str
    episodes: int
    """How many of those it has finished. After going back, the rest are its future."""


class EpisodeResult(NamedTuple):
    """This says how an episode that was played by hand came out."""

    earned: float
    start: int
    review: Review
    record: Score | None
    """The player's best before this episode."""
    saved: bool
    """Whether the score was kept. A failure never is."""


class Player(NamedTuple):
    """This is the person's side of a frame."""

    phase: int
    steps: int
    """The world's clock."""
    state: int
    trail: tuple[Step, ...]
    time: int
    earned: float
    episode: int
    returns: tuple[float, ...]
    seen: dict[int, float | None]
    teaching: bool
    lesson: tuple[Step, Update] | None
    result: EpisodeResult | None
    first_goal: int | None
    first_best: int | None
    showing_best: bool


class Frame(NamedTuple):
    """A frame is a session at one moment. It is all that the app's own thread ever sees of one."""

    sides: tuple[AgentFrame, ...]
    focus: int
    curves: tuple[Learning, ...]
    player: Player | None
    running: bool
    speed: int | None
    """It is None at full speed."""
    auto: bool
    """Whether the director sets the speed."""
    topic: Topic | None
    seeking: bool
    compiling: bool
    fault: str
    printed: str
    guests: tuple[Algorithm, ...]
    """The algorithms in use that are not built in."""

    @property
    def side(self) -> AgentFrame:
        return self.sides[self.focus]

    @property
    def snapshot(self) -> Snapshot:
        return self.side.snapshot

    @property
    def is_blur(self) -> bool:
        """Whether steps are going by too fast for the eye to follow."""
        return self.seeking or (self.running and (self.speed is None or self.speed > FOLLOWABLE))

    def state_of(self, side: AgentFrame) -> int:
        """Gives where the player or else that agent is drawn. An agent is seen to arrive before it starts again."""
        step = side.snapshot.step
        return (
            self.player.state if self.player else int(step.next_state) if step and step.is_last else side.snapshot.state
        )
