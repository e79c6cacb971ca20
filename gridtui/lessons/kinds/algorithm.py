"""Be the algorithm: give a learner its experience, choose its actions, or work out its updates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, Step, Update
from gridtui.draw.look import ARROWS
from gridtui.errors import InputError
from gridtui.experiments.batch import Signals
from gridtui.lessons.judging import findings
from gridtui.lessons.kinds.walk import Steered
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.moves import read_moves
from gridtui.lessons.task import TypedNumber, Verdict, Words, type_number
from gridtui.lessons.trial import Trial
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.text import bracketed, count, number, setting


class Learning(Steered):
    """In this task there is a learner, which has had the lesson's warm-up."""

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self.update: Update | None = None
        """The one to light up on the board."""
        if isinstance(lesson.warm_up, int):
            self.run.advance(episodes=lesson.warm_up)
            return
        player, player.teaching = self.player, True
        for move in read_moves(lesson.warm_up):
            if player.finished:
                player.new_episode()
            player.go(move.direction)
        player.new_episode()
        player.teaching, player.number = False, 1

    def table(self) -> Snapshot:
        return replace(self.run.snapshot(), update=self.update)

    def whole_table(self) -> Snapshot:
        """Gives the table with every number written out, since the player is to read them."""
        snapshot = Learning.table(self)
        return replace(snapshot, visits=np.full_like(snapshot.visits, 1000))


class Teach(Learning):
    """The player walks, and the learner learns from each step, until its own arrows lead where they should."""

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self.player.teaching = True

    def move(self, direction: str) -> None:
        if self.player.finished:
            self.restart()
        elif self.step(direction):
            self.update = self.player.lesson[1] if self.player.lesson else None
            if (update := self.update) and update.after != update.before:
                self.note += f" A number changed from {number(update.before)} to {number(update.after)}."
            elif update:
                self.note += " No number changed."
            if route := self.knows_the_way():
                episodes = count(self.player.number, "episode")
                way = f"{count(len(route.legs), 'step')}, scores {number(route.total)}"
                self.verdict = Verdict(True, f"That took {episodes}. It now knows a route by itself: {way}.")

    def knows_the_way(self) -> Route | None:
        """Gives the learner's greedy route, if that reaches a goal and meets the requirement."""
        snapshot = self.run.snapshot()
        if (route := snapshot.greedy_route()).outcome != "goal":
            return None
        trial = Trial(snapshot.world, snapshot.phase, snapshot.greedy()[1][None], {"return": np.array([route.total])})
        return route if all(each.met for each in findings(trial, self.lesson.requirement, "return")) else None

    def restart(self) -> None:
        super().restart()
        self.update = None


class ChooseAction(Learning):
    """The player must take the greedy action in every cell, to the end of the episode."""

    def table(self) -> Snapshot:
        return self.whole_table()

    def move(self, direction: str) -> None:
        player, actions = self.player, self.player.world.actions
        if direction not in actions or player.finished or not player.mdp.legal[player.state, actions.index(direction)]:
            return
        snapshot, action = self.run.snapshot(), actions.index(direction)
        if not snapshot.greedy()[1][player.state, action]:
            self.slips += 1
            worth = number(snapshot.q[player.state, action])
            self.note = f"No: {ARROWS[direction]} {direction} is worth {worth} here, and another move is worth more."
        elif self.step(direction) and player.finished:
            self.verdict = Verdict(True, f"{count(len(player.episode), 'step')}, scores {number(player.earned)}.")


class _Question(NamedTuple):
    step: Step
    update: Update


class WorkOut(Learning):
    """The learner follows the lesson's script, and the player works out the updates that it marks."""

    input = "type"
    keeps_suspense = True

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self._script, self._typed = read_moves(lesson.script), TypedNumber()
        self._made = self._answered = 0
        self._question: _Question | None = None
        self._go_on()

    def table(self) -> Snapshot:
        return self.whole_table()

    def _go_on(self) -> None:
        """Follow the script as far as its next question."""
        player, actions, film = self.player, self.player.world.actions, []
        while not self._question:
            if player.finished:
                player.new_episode()
            move, self.update = self._script[self._made], None
            film.append(self.shot()._replace(seconds=0.45))
            if not self.step(move.direction):
                raise InputError(f"Move {self._made + 1} of the script is not allowed there. Change it.")
            self._made += 1
            following = [actions.index(each.direction) for each in self._script[self._made :]]
            step = player.episode[-1]._replace(next_action=following[0] if following else NO_ACTION)
            if move.is_asked:  # worked out on a copy, so that the board keeps the old number
                self._question = _Question(*self.run.freeze().thaw().teach(step))
                self.update = self._question.update
            else:
                self.run.teach(step)
        self.film = [*film, self.shot()]

    def prompt(self) -> Sequence[Words]:
        if not self._question:
            return [[("Press ", "muted"), ("enter", "bold"), (" for the next one.", "muted")]]
        turn = f"{self._answered + 1} of {len(self.lesson.solution)}. "
        old = number(self._question.update.before)
        return [[(turn, "muted"), (f"The lit number is {old}. What does it become? ", "plain"), self._typed.field()]]

    def move(self, direction: str) -> None:
        """The script makes the moves."""

    def type(self, char: str) -> None:
        if self._question:
            self._typed.type(char)

    def submit(self) -> None:
        if not self._question:
            return self._go_on()
        step, update = self._question
        if (typed := self._typed.take()) is None:
            self.note = f"{self._told(step)} Type a number, such as -2.5."
        elif abs(typed - update.after) > self.lesson.within:
            self.slips += 1
            self.note = f"Not {setting(typed)}. It is {self._working(step, update)}."
        else:
            self.run.teach(step)
            self._question, self.film, self._answered = None, (), self._answered + 1
            self.note = f"Right: {self._working(step, update)} = {number(update.after)}."
            if self._answered == len(self.lesson.solution):
                self.verdict = Verdict(True, self.note)
        return None

    def _told(self, step: Step) -> str:
        return f"It went {self.player.world.actions[step.action]}, for a reward of {number(step.reward)}."

    def _working(self, step: Step, update: Update) -> str:
        """The sum, without the factors that are 1."""
        gamma, before = self.run.setup.options["gamma"], bracketed(update.before)
        target = f"{number(step.reward)} + {f'{setting(gamma)} × ' * (gamma != 1)}{bracketed(update.next_value)}"
        return target if update.alpha == 1 else f"{before} + {setting(float(update.alpha))} × ({target} - {before})"

    def restart(self) -> None:
        self._typed.take()

    def play_solution(self) -> None:
        for value in self.lesson.solution:
            if not self._question:
                self.submit()
            type_number(self, value)
            if self._question:
                right = f"{self._working(*self._question)} = {number(self._question.update.after)}"
                self.note = f"Answer {self._answered + 1} is {right}, and not {setting(float(value))}."
                return

    def answer(self) -> str:
        return "The numbers are " + ", ".join(setting(float(value)) for value in self.lesson.solution) + "."
