"""The play screen's own state: the latest frame, what the user has chosen to see, and what is known about it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from gridtui.draw.board import Placement
from gridtui.draw.canvas import RenderCache
from gridtui.planning.evaluation import EpisodeStats
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.session import analysis
from gridtui.session.analysis import Needed, Target, Truth, Yardstick
from gridtui.session.background import Answer, Background, Post
from gridtui.session.engine import Engine
from gridtui.session.frame import AgentFrame, Frame
from gridtui.session.session import Session
from gridtui.world.level import Cell, Level

if TYPE_CHECKING:
    from gridtui.experiments.result import Result
    from gridtui.planning.optimum import Optimum
    from gridtui.quantity import Quantity

VIEWS = {
    "q": "Q-values",
    "value": "Best value",
    "route": "Arrows",
    "visits": "Visits",
    "q-matrix": "Q matrix",
    "r-matrix": "R matrix",
}


class PlayState:
    def __init__(self, session: Session, post: Post, say: Callable[[str], object]) -> None:
        self.session, self.frame = session, session.frame()
        self.engine = Engine(session, post, self._show, say)
        self.redraw: Callable[[], object] = lambda: None
        self.view = _usual_view(self.frame)
        self.by_hand = self.frame.player is not None
        self.peeking = self.fog = self.answer_key = False
        self.panel: Literal["options", "inspector"] | None = None
        self.cursor: Cell = (0, 0)
        self.row, self.typed, self.both = 0, "", True
        """The options form: the row in focus, the digits so far, and whether both racers are meant."""
        self.file_fault = ""
        self.placements: list[Placement] = []
        self.story_rows = 3
        self.render_cache = RenderCache()
        self._routes: Background[dict[object, Route]] = Background(post, self._answered)
        self._greedy: Background[dict[object, EpisodeStats | None]] = Background(post, self._answered)
        self._optima: Background[dict[Yardstick, Optimum]] = Background(post, self._answered)
        self._patient: Background[dict[Yardstick, Quantity | None]] = Background(post, self._answered)
        self._truths: Background[dict[Target, Truth]] = Background(post, self.refresh)
        self._exploring: Background[dict[Target, Quantity | None]] = Background(post, self._answered)
        self.what_if: Background[list[Result]] = Background(post, self._answered)
        self.needed: Background[Needed] = Background(post, self._answered)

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
    def is_settled(self) -> bool:
        """Whether the screen would stay as it is if the agents did."""
        workers = self._routes, self._greedy, self._optima, self._patient, self._truths, self._exploring
        calm = self.engine.is_idle and all(side.snapshot.scored for side in self.frame.sides)
        return calm and all(worker.is_current for worker in (*workers, self.what_if, self.needed))

    @property
    def truth_fault(self) -> str:
        return str(self._truths.error or "")

    def route(self, side: AgentFrame) -> Route | None:
        return (self._routes.answer or {}).get((side.key, side.snapshot.world))

    def greedy_stats(self, side: AgentFrame) -> EpisodeStats | None:
        return (self._greedy.answer or {}).get((side.key, side.snapshot.world))

    def yardstick(self, side: AgentFrame) -> Yardstick:
        """An agent is measured at its own gamma, and a person at the level's, from the start that they were given."""
        snapshot, player, max_steps = side.snapshot, self.frame.player, int(side.snapshot.options["max_steps"])
        gamma, start = snapshot.level.gamma if player else snapshot.options["gamma"], -1
        if player and player.result and len(snapshot.mdp.starts) > 1:
            start = player.result.start
        return Yardstick(snapshot.world, gamma, max_steps, snapshot.phase, start)

    def optimum(self, side: AgentFrame) -> "Optimum | None":
        return (self._optima.answer or {}).get(self.yardstick(side))

    def patient(self, side: AgentFrame) -> "Quantity | None":
        return (self._patient.answer or {}).get(self.yardstick(side))

    def truth(self, side: AgentFrame) -> Truth | None:
        return _for_target(side, self._truths.answer or {})

    def exploring_return(self, side: AgentFrame) -> "Quantity | None":
        return _for_target(side, self._exploring.answer or {})

    def refresh(self) -> None:
        """Ask for whatever the screen now needs, and draw it with what there is."""
        frame, snapshot = self.frame, self.frame.snapshot
        rows, columns = self.level.shape
        self.cursor = min(self.cursor[0], rows - 1), min(self.cursor[1], columns - 1)
        finished = frame.player.result if frame.player else None
        sides, mdp = frame.sides, snapshot.mdp
        moment = [(side.key, side.snapshot.steps, side.snapshot.update, side.given["max_steps"]) for side in sides]
        now = moment, snapshot.level, snapshot.phase, frame.running, frame.player and frame.player.steps
        self._routes.ask(now, partial(_for_each, sides, analysis.greedy_route), leisurely=frame.running)
        learning = any(curve.history.episodes for curve in frame.curves)
        if self.shows_key or finished or (mdp.varies and learning):
            self._greedy.ask(now, partial(_for_each, sides, analysis.greedy_stats), leisurely=frame.running)
        else:
            self._greedy.cancel()

        if frame.player or self.panel == "options" or learning:
            wanted = [self.yardstick(side) for side in sides]
            self._optima.ask(wanted, lambda: {each: each.optimum() for each in wanted})
            self._patient.ask(wanted, lambda: {each: each.patient() for each in wanted})
        if self.shows_key or self.panel == "inspector":
            targets = [Target.of(side.snapshot) for side in sides]
            self._truths.ask(targets, lambda: {target: analysis.truth(target) for target in targets})
            if self.shows_key and self._truths.answer:  # apart, since this may have to wait for the compiler
                solved = list(self._truths.answer)
                self._exploring.ask(solved, lambda: {target: analysis.exploring_return(target) for target in solved})
        if self.panel == "options":
            settings = [(side.snapshot.algorithm, side.given) for side in sides]
            self.what_if.ask((snapshot.level, settings), partial(analysis.what_if, sides, self.what_if.give_way))
        else:
            self.what_if.cancel()
        if self.fog and finished:
            question = snapshot.level, snapshot.algorithm, frame.side.given
            self.needed.ask(question, partial(analysis.episodes_needed, frame.side))
        self.redraw()

    def play_by_hand(self, on: bool) -> None:
        if on != self.by_hand:
            self.by_hand, self.peeking, self.fog, self.panel = on, False, self.fog and on, None
            self.engine.do(lambda session: session.play_by_hand(on))

    def close(self, patience: float = 0) -> None:
        self.what_if.cancel()
        self.engine.stop(patience)

    def _show(self, frame: Frame) -> None:
        if frame.snapshot.algorithm is not self.frame.snapshot.algorithm:
            self.story_rows = 3
        if len(frame.sides) != len(self.frame.sides):
            self.view = _usual_view(frame)
        self.frame = frame
        self.refresh()

    def _answered(self) -> None:
        if not self.frame.running or self.frame.player or (self.frame.speed or 100) < 20:  # else a frame is on its way
            self.redraw()


def _for_each(sides: Sequence[AgentFrame], work: Callable[[Snapshot], Answer]) -> dict[object, Answer]:
    """An answer stands for a few frames, until the next is ready, but never for another agent or level."""
    return {(side.key, side.snapshot.world): work(side.snapshot) for side in sides}


def _for_target(side: AgentFrame, answers: dict[Target, Answer]) -> Answer | None:
    """While epsilon decays, the last answer stands until the next is ready."""
    wanted = Target.of(side.snapshot)
    near = (answer for target, answer in answers.items() if target._replace(epsilon=wanted.epsilon) == wanted)
    return answers.get(wanted, next(near, None) if side.given.get("epsilon_decay", 1) < 1 else None)


def _usual_view(frame: Frame) -> str:
    """A race is about where each goes."""
    return "route" if len(frame.sides) > 1 else "q"
