"""Playing by hand: the result of an episode, and a demonstration of the best route."""

from typing import TYPE_CHECKING, NamedTuple

from gridtui.agents.algorithm import Step, Update
from gridtui.runtime.timeline import Timeline
from gridtui.session.human import HumanPlayer
from gridtui.session.review import Review, review
from gridtui.session.store import Score, Store

if TYPE_CHECKING:
    from gridtui.planning.solution import Solution


class EpisodeResult(NamedTuple):
    earned: float
    start: int
    review: Review
    record: Score | None
    """The player's best before this episode."""
    saved: bool
    """Whether the score was kept. A failure never is."""


class Player(NamedTuple):
    """The person's side of a frame."""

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


class Game:
    def __init__(self, observer: Timeline, store: Store) -> None:
        self.hand, self._store = HumanPlayer(observer), store
        self._result: EpisodeResult | None = None
        self._first_goal: int | None = None
        self._first_best: int | None = None
        self._demo: HumanPlayer | None = None

    @property
    def is_demonstrating(self) -> bool:
        return self._demo is not None and not self._demo.finished

    def move(self, action: int) -> None:
        if self._demo:
            return
        returns = len(self.hand.returns)
        try:
            self.hand.move(action)
        finally:  # a user's rule that fails on the last step must not cost the player the score
            if len(self.hand.returns) > returns:
                self._finish()

    def retry(self) -> None:
        self._result = self._demo = None
        self.hand.new_episode()

    def demonstrate(self) -> str | None:
        """Start showing the optimal policy from the player's start, or say why there is none."""
        if cause := self._solution(self.hand).why_no_value:
            return f"There is no best route, because {cause}."
        self._demo = demo = HumanPlayer(self.hand.observer)
        demo.teaching, demo.state, demo.steps = False, self.hand.start, self.hand.steps
        return None

    def step_demonstration(self) -> None:
        if demo := self._demo:
            best = self._solution(demo).state_policy[demo.state]
            demo.move(int((best if best.any() else demo.mdp.legal[demo.state]).argmax()))

    def _solution(self, hand: HumanPlayer) -> "Solution":
        from gridtui.planning.optimum import optimal_solution

        level = hand.observer.run.setup.level
        return optimal_solution(level, level.gamma, hand.phase)

    def player(self) -> Player:
        own = self.hand
        shown = self._demo or own
        position = shown.phase, shown.steps, shown.state, shown.trail, shown.time, shown.earned
        firsts = self._first_goal, self._first_best
        return Player(
            *position,
            len(own.returns) + (not own.finished),
            tuple(own.returns),
            dict(own.seen),
            own.teaching,
            shown.lesson,
            None if self._demo else self._result,
            *firsts,
            bool(self._demo),
        )

    def _finish(self) -> None:
        hand, setup = self.hand, self.hand.observer.run.setup
        level, judged = setup.level, review(setup.level, hand.episode, hand.steps - hand.time)
        record = self._store.scores().get(level.fingerprint)
        counts = judged.succeeded and setup.options["max_steps"] == level.max_steps
        saved = counts and self._store.record(level.fingerprint, Score(hand.earned, judged.stars))
        self._result = EpisodeResult(hand.earned, hand.start, judged, record, saved)
        self._first_goal = self._first_goal or (len(hand.returns) if judged.succeeded else None)
        self._first_best = self._first_best or (len(hand.returns) if judged.stars == 3 else None)
