"""The mode for playing by hand: the result of an episode, and a demonstration of the best route."""

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.session.frame import EpisodeResult, Player
from gridtui.session.human import HumanPlayer
from gridtui.session.modes import Mode, Solo
from gridtui.session.review import review
from gridtui.session.slot import AgentSlot
from gridtui.session.store import Score, Store
lazy from gridtui.planning.optimum import optimal_solution
lazy from gridtui.planning.solution import Solution


class Game(Mode):
    """A person plays, and the agent that was on show looks on."""

    def __init__(self, solo: Solo, store: Store) -> None:
        self.human, self._solo, self._store = HumanPlayer(solo.slot.timeline), solo, store
        self._result: EpisodeResult | None = None
        self._first_goal: int | None = None
        self._first_best: int | None = None
        self._demo: HumanPlayer | None = None

    @property
    def slots(self) -> list[AgentSlot]:
        return self._solo.slots

    @property
    def shown(self) -> list[AgentSlot]:
        return self._solo.shown

    def choose(self, algorithm: Algorithm) -> Game:
        self.human.observer = self._solo.choose(algorithm).slot.timeline
        return self

    def afresh(self, options: Options) -> Game:
        """It is the player who starts again. The agents keep what they have learned."""
        game = Game(self._solo, self._store)
        game.human.teaching = self.human.teaching
        return game

    def settle(self) -> None:
        self.human.end_lesson()

    @property
    def is_demonstrating(self) -> bool:
        return self._demo is not None and not self._demo.finished

    def move(self, direction: str) -> None:
        """Make the player's move, if the world has that one."""
        episodes = len(self.human.returns)
        if self._demo:
            return
        try:
            self.human.go(direction)
        finally:  # a user's rule that fails on the last step must not cost the player the score
            if len(self.human.returns) > episodes:
                self._finish()

    def retry(self) -> None:
        """Start a new episode."""
        self._result = self._demo = None
        self.human.new_episode()

    def toggle_teaching(self) -> None:
        """Let the agent learn from the player's moves, or stop it."""
        self.settle()
        self.human.teaching = not self.human.teaching

    def demonstrate(self) -> str | None:
        """Start showing the optimal policy from the player's start, or say why there is none."""
        if cause := _solution(self.human).why_no_value:
            return f"There is no best route, because {cause}."
        self._demo = demo = HumanPlayer(self.human.observer)
        demo.teaching, demo.state, demo.steps = False, self.human.start, self.human.steps
        return None

    def step_demonstration(self) -> None:
        """Make the optimal policy's next move."""
        if demo := self._demo:
            best = _solution(demo).state_policy[demo.state]
            demo.move(int((best if best.any() else demo.mdp.legal[demo.state]).argmax()))

    def player(self) -> Player:
        """Gives a copy of what there is to draw of the game."""
        own, shown = self.human, self._demo or self.human
        return Player(
            phase=shown.phase,
            steps=shown.steps,
            state=shown.state,
            trail=shown.trail,
            time=len(shown.episode),
            earned=shown.earned,
            episode=own.number,
            returns=tuple(own.returns),
            seen=dict(own.seen),
            teaching=own.teaching,
            lesson=shown.lesson,
            result=None if self._demo else self._result,
            first_goal=self._first_goal,
            first_best=self._first_best,
            showing_best=bool(self._demo),
        )

    def _finish(self) -> None:
        human, level = self.human, self.human.world.level
        judged = review(human.world, human.episode, human.steps - len(human.episode))
        record = self._store.scores().get(level.fingerprint)
        counts = judged.succeeded and self.slot.run.setup.options["max_steps"] == level.max_steps
        saved = counts and self._store.record(level.fingerprint, Score(human.earned, judged.stars))
        self._result = EpisodeResult(human.earned, human.start, judged, record, saved)
        self._first_goal = self._first_goal or (human.number if judged.succeeded else None)
        self._first_best = self._first_best or (human.number if judged.stars == 3 else None)


def _solution(human: HumanPlayer) -> Solution:
    return optimal_solution(human.world, human.world.gamma, human.phase)
