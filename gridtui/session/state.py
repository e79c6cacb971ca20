"""All that the play screen shows: the latest frame, what the user has chosen to see, and what is known about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gridtui.options import OVERRIDES, Option
from gridtui.planning.evaluation import EpisodeStats
from gridtui.planning.route import Route
from gridtui.quantity import Quantity
from gridtui.session.analysis import Target, Truth, Yardstick
from gridtui.session.background import Background, Post
from gridtui.session.frame import AgentFrame, Frame
from gridtui.world.level import Level
from gridtui.world.states import Place
from gridtui.world.world import World
lazy from gridtui.experiments.result import Result
lazy from gridtui.planning.optimum import Optimum

VIEWS = {
    "q": "Q-values",
    "value": "Best value",
    "route": "Arrows",
    "visits": "Visits",
    "q-matrix": "Q matrix",
    "r-matrix": "R matrix",
}
_MOST_TURNED = (
    "alpha",
    "policy_alpha",
    "value_alpha",
    "epsilon",
    "temperature",
    "bonus",
    "gamma",
    "n",
    "lambda",
    "planning",
)


class Findings:
    """These workers answer questions about frames. Each holds its latest answer."""

    def __init__(self, post: Post, answered: Callable[[], object], solved: Callable[[], object]) -> None:
        self.routes: Background[dict[object, Route]] = Background(post, answered)
        self.greedy: Background[dict[object, EpisodeStats | None]] = Background(post, answered)
        self.optima: Background[dict[Yardstick, Optimum]] = Background(post, answered)
        self.best_routes: Background[dict[Yardstick, Route]] = Background(post, answered)
        self.patient: Background[dict[Yardstick, Quantity | None]] = Background(post, answered)
        self.truths: Background[dict[Target, Truth]] = Background(post, solved)
        self.exploring: Background[dict[Target, Quantity | None]] = Background(post, answered)
        self.what_if: Background[list[Result]] = Background(post, answered)


@dataclass(frozen=True, eq=False)
class PlayState:
    """This is the play screen at one moment. It is frozen, so drawing it can change nothing."""

    frame: Frame
    findings: Findings
    view: str
    by_hand: bool
    shows_key: bool = False
    panel: Literal["options", "inspector", "policy"] | None = None
    cursor: Place = (0, 0)
    row: int = 0
    """This and the next two are the options form's row, the digits typed so far, and whether both racers are set."""
    typed: str = ""
    both: bool = True
    file_fault: str = ""

    @property
    def world(self) -> World:
        return self.frame.snapshot.world

    @property
    def views(self) -> list[str]:
        """Those that there are of this world."""
        return list(VIEWS) if self.world.drawn else ["q", "value", "visits", "r-matrix"]

    @property
    def level(self) -> Level:
        return self.frame.snapshot.level

    @property
    def predicts(self) -> bool:
        """Whether every agent on show only values a policy, so that what counts is its error and not its return."""
        return all(side.snapshot.algorithm.predicts for side in self.frame.sides)

    @property
    def options(self) -> list[Option]:
        """The rows of the parameters panel."""
        snapshot = self.frame.snapshot
        own = [each for name, each in snapshot.algorithm.all_options.items() if name in snapshot.options]
        own = [each for each in own if each.name not in ("seed", "policy")]
        first = [each for each in own if each.name in _MOST_TURNED]
        rows = [*first, *OVERRIDES.values(), *(each for each in own if each not in first)]
        return [each for each in rows if self.applies(each.name)]

    def applies(self, option: str) -> bool:
        """Says whether an option means anything in this world. Some do only on a map."""
        return bool(self.world.drawn) or option not in (*OVERRIDES, "tile", "tilings")

    @property
    def option(self) -> Option:
        """The one that is chosen there."""
        return self.options[self.row % len(self.options)]

    @property
    def shows_best_route(self) -> bool:
        """Whether the optimal route is drawn, as it is while a setting that can change it is in hand."""
        return bool(self.world.drawn) and self.panel == "options" and self.option.name in ("gamma", *OVERRIDES)

    @property
    def has_curve(self) -> bool:
        """Whether there is anything to chart. A line needs two points."""
        return any(curve.history.episodes > 1 for curve in self.frame.curves)

    @property
    def is_telling(self) -> bool:
        """Whether the run is telling its own story, with no need of formulas."""
        return self.frame.auto and self.frame.running

    def route(self, side: AgentFrame) -> Route | None:
        """Gives an agent's greedy route, once that is known."""
        return (self.findings.routes.answer or {}).get((side.key, side.snapshot.world))

    def best_route(self, side: AgentFrame) -> Route | None:
        """Gives the optimal policy's route, once that is known."""
        return (self.findings.best_routes.answer or {}).get(self.yardstick(side))

    def greedy_stats(self, side: AgentFrame) -> EpisodeStats | None:
        """Gives what an agent's greedy policy earns, once that is known."""
        return (self.findings.greedy.answer or {}).get((side.key, side.snapshot.world))

    def yardstick(self, side: AgentFrame) -> Yardstick:
        """Gives what an agent is measured by: its own gamma and step limit."""
        snapshot, options = side.snapshot, side.snapshot.options
        return Yardstick(snapshot.world, options["gamma"], int(options["max_steps"]), snapshot.phase)

    def optimum(self, side: AgentFrame) -> Optimum | None:
        """Gives what the optimal policy earns, once that is known."""
        return (self.findings.optima.answer or {}).get(self.yardstick(side))

    def patient(self, side: AgentFrame) -> Quantity | None:
        """Gives the most that could be earned with no discount, once that is known."""
        return (self.findings.patient.answer or {}).get(self.yardstick(side))

    def truth(self, side: AgentFrame) -> Truth | None:
        """Gives an agent's answer key, once that is known."""
        answers = self.findings.truths.answer or {}
        # While a policy is drawn, the last answer stands until the next is ready, or the board would flicker.
        earlier = (
            each for target, each in answers.items() if self.panel == "policy" and target.world is side.snapshot.world
        )
        return _for_target(side, answers) or next(earlier, None)

    def exploring_return(self, side: AgentFrame) -> Quantity | None:
        """Gives what the answer key's arrows earn with the agent's exploring, once that is known."""
        return _for_target(side, self.findings.exploring.answer or {})


def _for_target[Answer](side: AgentFrame, answers: dict[Target, Answer]) -> Answer | None:
    """While epsilon decays, the last answer stands until the next is ready."""
    wanted = Target.of(side.snapshot)
    near = (answer for target, answer in answers.items() if target._replace(epsilon=wanted.epsilon) == wanted)
    return answers.get(wanted, next(near, None) if side.given.get("epsilon_decay", 1) < 1 else None)
