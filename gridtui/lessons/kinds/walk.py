"""Walk: reach the goal within par, in sight or in fog."""

from collections.abc import Sequence
from dataclasses import replace

from gridtui.draw.look import ARROWS
from gridtui.draw.scene import with_walker
from gridtui.draw.story import tell_outcome
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Pane, Shot, shown, tell_progress
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.moves import read_moves
from gridtui.lessons.task import Input, Task, Verdict, Words
from gridtui.lessons.trial import first_run
from gridtui.planning.solution import Solution, solve
from gridtui.runtime.timeline import Timeline
from gridtui.session.human import HumanPlayer
from gridtui.session.review import review
from gridtui.text import count, number, setting
lazy from gridtui.runtime.snapshot import Snapshot


class Steered(Task):
    """In this task the player makes the moves."""

    input: Input = "walk"

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self.run = first_run(lesson.level, lesson.agent or "q-learning")
        self.player = HumanPlayer(Timeline(self.run))
        self.player.teaching = False

    def table(self) -> Snapshot | Solution | None:
        """Gives the values that the board may show."""
        return self.run.snapshot()

    def step(self, direction: str) -> bool:
        """Make a move if there is such a one, and say whether it was made."""
        if not (player := self.player).go(direction):
            return False
        self.note = tell_outcome(player.world, player.world.phase_at(player.steps - 1), player.episode[-1])
        return True

    def shot(self) -> Shot:
        player = self.player
        scene = shown(self.lesson, player.world, player.phase, player.state, self.table())
        scene = with_walker(scene, player.world, player.steps, player.state, player.trail)
        facts = [f"episode {player.number}: " * (player.number > 1) + tell_progress(len(player.episode), player.earned)]
        facts += player.world.space.describe(player.world.space.configuration(player.state))
        seen = dict(player.seen) if self.lesson.fog and not self.is_won else None
        return Shot((Pane(replace(scene, seen=seen), ", ".join(facts)),))

    def prompt(self) -> Sequence[Words]:
        if self.player.finished:
            return [[("Press ", "muted"), ("enter", "bold"), (" to start again.", "muted")]]
        return [[("Move with the ", "muted"), ("arrow keys", "bold"), (" or ", "muted"), ("WASD", "bold")]]

    def submit(self) -> None:
        if self.player.finished:
            self.restart()

    def restart(self) -> None:
        super().restart()
        self.player.new_episode()

    def play_solution(self) -> None:
        for move in read_moves(self.lesson.solution):
            if not self.is_won:
                self.submit()
                self.move(move.direction)

    def answer(self) -> str:
        return "Go " + " ".join(ARROWS[move.direction] for move in read_moves(self.lesson.solution))


class Walk(Steered):
    """The player must do as well as the lesson asks. With chance, or with no par, every move must be a best one."""

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self._solution = solve(self.player.world)

    def table(self) -> Solution:
        return self._solution

    def move(self, direction: str) -> None:
        if self.step(direction) and self.player.finished:
            self.verdict = self._judge()
            self.slips += not self.verdict.won and not self.lesson.fog  # in fog, failing is how one finds out

    def _judge(self) -> Verdict:
        player, par, least = self.player, self.lesson.par, self.lesson.requirement.at_least
        judged = review(player.world, player.episode, player.steps - len(player.episode))
        result = f"{count(len(player.episode), 'step')}, scores {number(player.earned)}."
        if player.mdp.chancy or (par is None and least is None):
            if judged.loss is None:
                return Verdict(False, "This level has no best way to play, so moves cannot be judged.")
            if not judged.mistakes:
                return Verdict(
                    True, f"{result} Every move was the best one{', but you were unlucky' * judged.unlucky}."
                )
            if self.lesson.fog:
                return Verdict(False, f"{result} There is a better way.")
            worst, actions = judged.mistakes[0], player.world.actions
            row, column = player.world.space.place(worst.state)
            place = f"In row {row + 1}, column {column + 1}"
            better = f"{place}, {actions[worst.better]} was better than {actions[worst.action]}."
            return Verdict(False, f"{result} {'That was luck. ' * judged.lucky}{better}")
        if not judged.succeeded:
            return Verdict(False, f"{self.note} That was not the goal.")
        if par is not None and len(player.episode) > par:
            return Verdict(False, f"{result} Now do it in {count(par, 'step')}.")
        if least is not None and player.earned < least - 1e-9:
            return Verdict(False, f"{result} Now score {setting(least)}.")
        return Verdict(True, result)

    def play_solution(self) -> None:
        if self.lesson.solution != "optimal":
            return super().play_solution()
        while not self.player.finished:
            self.move(self.player.world.actions[int(self._solution.complete_policy[self.player.state].argmax())])
        return None

    def answer(self) -> str:
        if self.lesson.solution != "optimal":
            return super().answer()
        best = self._solution.complete_policy[self.player.start if self.player.finished else self.player.state]
        return f"The best move from here is {self.player.world.actions[int(best.argmax())]}."
