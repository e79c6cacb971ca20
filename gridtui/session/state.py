"""All that the play screen shows: the latest frame, what the user has chosen to see, and what is known about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from gridtui.planning.evaluation import EpisodeStats
from gridtui.planning.route import Route
from gridtui.quantity import Quantity
from gridtui.session.analysis import Needed, Target, Truth, Yardstick
from gridtui.session.background import Answer, Background, Post
from gridtui.session.frame import AgentFrame, Frame
from gridtui.world.level import Cell, Level

if TYPE_CHECKING:
    from gridtui.experiments.result import Result
    from gridtui.planning.optimum import Optimum

VIEWS = {
    "q": "Q-values",
    "value": "Best value",
    "route": "Arrows",
    "visits": "Visits",
    "q-matrix": "Q matrix",
    "r-matrix": "R matrix",
}


class Findings:
    """These workers answer questions about frames. Each holds its latest answer."""

    def __init__(self, post: Post, answered: Callable[[], object], solved: Callable[[], object]) -> None:
        self.routes: Background[dict[object, Route]] = Background(post, answered)
        self.greedy: Background[dict[object, EpisodeStats | None]] = Background(post, answered)
        self.optima: Background[dict[Yardstick, Optimum]] = Background(post, answered)
        self.patient: Background[dict[Yardstick, Quantity | None]] = Background(post, answered)
        self.truths: Background[dict[Target, Truth]] = Background(post, solved)
        self.exploring: Background[dict[Target, Quantity | None]] = Background(post, answered)
        self.what_if: Background[list[Result]] = Background(post, answered)
        self.needed: Background[Needed] = Background(post, answered)


@dataclass(frozen=True, eq=False)
class PlayState:
    """This is the play screen at one moment. It is frozen, so drawing it can change nothing."""

    frame: Frame
    findings: Findings
    view: str
    by_hand: bool
    peeking: bool = False
    fog: bool = False
    answer_key: bool = False
    panel: Literal["options", "inspector"] | None = None
    cursor: Cell = (0, 0)
    row: int = 0
    """This and the next two are the options form's row, the digits typed so far, and whether both racers are set."""
    typed: str = ""
    both: bool = True
    file_fault: str = ""

    @property
    def level(self) -> Level:
        return self.frame.snapshot.level

    @property
    def shows_values(self) -> bool:
        return not self.frame.player or self.peeking

    @property
    def shows_key(self) -> bool:
        return self.answer_key and self.shows_values

    @property
    def has_goal(self) -> bool:
        level = self.level
        return any(tile.is_goal(level.step_reward) or tile.finish is not None for tile in level.used)

    @property
    def has_curve(self) -> bool:
        """Whether there is anything to chart. A line needs two points."""
        return any(curve.history.episodes > 1 for curve in self.frame.curves)

    @property
    def is_telling(self) -> bool:
        """Whether the run is telling its own story, with no need of formulas."""
        return self.frame.auto and self.frame.running and not self.frame.player

    def route(self, side: AgentFrame) -> Route | None:
        """Gives an agent's greedy route, once that is known."""
        return (self.findings.routes.answer or {}).get((side.key, side.snapshot.world))

    def greedy_stats(self, side: AgentFrame) -> EpisodeStats | None:
        """Gives what an agent's greedy policy earns, once that is known."""
        return (self.findings.greedy.answer or {}).get((side.key, side.snapshot.world))

    def yardstick(self, side: AgentFrame) -> Yardstick:
        """Gives what an agent is measured by: its own gamma or, for a person, the level's and their start."""
        snapshot, player, max_steps = side.snapshot, self.frame.player, int(side.snapshot.options["max_steps"])
        gamma, start = snapshot.level.gamma if player else snapshot.options["gamma"], -1
        if player and player.result and len(snapshot.mdp.starts) > 1:
            start = player.result.start
        return Yardstick(snapshot.world, gamma, max_steps, snapshot.phase, start)

    def optimum(self, side: AgentFrame) -> "Optimum | None":
        """Gives what the optimal policy earns, once that is known."""
        return (self.findings.optima.answer or {}).get(self.yardstick(side))

    def patient(self, side: AgentFrame) -> Quantity | None:
        """Gives the most that could be earned with no discount, once that is known."""
        return (self.findings.patient.answer or {}).get(self.yardstick(side))

    def truth(self, side: AgentFrame) -> Truth | None:
        """Gives an agent's answer key, once that is known."""
        return _for_target(side, self.findings.truths.answer or {})

    def exploring_return(self, side: AgentFrame) -> Quantity | None:
        """Gives what the answer key's arrows earn with the agent's exploring, once that is known."""
        return _for_target(side, self.findings.exploring.answer or {})


def _for_target(side: AgentFrame, answers: dict[Target, Answer]) -> Answer | None:
    """While epsilon decays, the last answer stands until the next is ready."""
    wanted = Target.of(side.snapshot)
    near = (answer for target, answer in answers.items() if target._replace(epsilon=wanted.epsilon) == wanted)
    return answers.get(wanted, next(near, None) if side.given.get("epsilon_decay", 1) < 1 else None)
