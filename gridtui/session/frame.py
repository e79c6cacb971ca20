"""Everything that the play screen shows of a session, copied at one moment."""

from typing import NamedTuple

from gridtui.runtime.history import History
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.game import Player
from gridtui.session.slot import Belief
from gridtui.world.mdp import Ints


class AgentFrame(NamedTuple):
    """An agent whose board is on show."""

    key: object
    """The same from frame to frame, until a reset."""
    spec: str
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
    label: str
    color: int
    history: History
    unit: str


class Frame(NamedTuple):
    sides: tuple[AgentFrame, ...]
    focus: int
    curves: tuple[Learning, ...]
    player: Player | None
    running: bool
    speed: int | None
    """None at full speed."""
    compiling: bool
    fault: str
    printed: str

    @property
    def side(self) -> AgentFrame:
        return self.sides[self.focus]

    @property
    def snapshot(self) -> Snapshot:
        return self.side.snapshot

    @property
    def state(self) -> int:
        """Where the player, or else the agent in focus, is drawn."""
        return self.player.state if self.player else shown_state(self.snapshot)


def shown_state(snapshot: Snapshot) -> int:
    """An agent is seen to arrive at its ending before it is put back at a start."""
    return int(snapshot.step.next_state) if snapshot.step and snapshot.between_episodes else snapshot.state
