"""Predict: bet on a route, a number or a winner, and then watch."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridtui.errors import InputError
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Shot, film_of
from gridtui.lessons.judging import findings, tell_measure, tell_trial, typical_run
from gridtui.lessons.kinds.tried import Tried, bare
from gridtui.lessons.lesson import MEASURES, Lesson, tuned
from gridtui.lessons.task import TypedNumber, Verdict, Words, type_number
from gridtui.lessons.trial import Trial
from gridtui.planning.solution import Solution
from gridtui.text import number, setting


class Outcome(NamedTuple):
    """An outcome is the right answer to a bet, what happened in words, and the film of it."""

    right: float
    """A number or, where there are choices, the place of one."""
    words: str
    film: Sequence[Shot]


class Predict(Tried):
    """The player bets, and then sees what happens. After a wrong bet, they must say what they saw."""

    keeps_suspense = True

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self.input = "choose" if lesson.choices else "type"
        self._chosen, self._typed = 0, TypedNumber()

    @cached_property
    def outcome(self) -> Outcome:
        """Raises `InputError` if there is not exactly one right answer."""
        lesson, measure = self.lesson, self.lesson.measure
        if lesson.choices and not lesson.choices[0].requirement:
            return self._race()
        trial = self._checked(self.trial(lesson.level))
        right, by_run = float(trial.figures[measure].mean()), [trial.figures[measure]]
        places = 1 - math.floor(math.log10(lesson.within or 1e-6))  # enough to type it in, and no more
        figure = number(right, 3) if lesson.choices else number(round(right, places), 6)
        words = [f"{tell_measure(trial, measure, figure)}."]
        if lesson.choices:
            found = [findings(trial, each.requirement, measure) for each in lesson.choices]
            met = [index for index, own in enumerate(found) if all(each.met for each in own)]
            if len(met) != 1:
                raise InputError(f"{len(met)} of the choices are right. Change them so that exactly one is.")
            right, own = met[0], found[met[0]]
            words, by_run = [each.words for each in own], [each.by_run for each in own]
        return Outcome(right, tell_trial(trial, words), film_of(lesson, [trial], [typical_run(by_run)]))

    def _race(self) -> Outcome:
        lesson, measure = self.lesson, self.lesson.measure
        trials = [self._checked(self.trial(tuned(lesson.level, each.settings), each.agent)) for each in lesson.choices]
        means = np.array([trial.figures[measure].mean() for trial in trials])
        order = np.argsort(means if MEASURES[measure].less_is_better else -means)
        if number(means[order[0]], 3) == number(means[order[1]], 3):
            raise InputError("Two of the choices tie for first place. Change one of them.")
        labels = [each.label for each in lesson.choices]
        *ahead, last = (f"{number(means[index], 3)} ({labels[index]})" for index in order)
        words = tell_trial(trials[0], [f"{tell_measure(trials[0], measure, ', '.join(ahead) + ' and ' + last)}."])
        runs = [typical_run([trial.figures[measure]]) for trial in trials]
        if measure == "error":  # estimates are best compared on the same episodes
            runs = [typical_run([trial.figures[measure] for trial in trials])] * len(trials)
        return Outcome(int(order[0]), words, film_of(lesson, trials, runs, labels))

    def _checked(self, trial: Trial) -> Trial:
        if not trial.figures:
            assert isinstance(trial.source, Solution)
            raise InputError(f"There is no optimal policy to bet on, as {trial.source.why_no_value}. Change the level.")
        return trial

    def shot(self) -> Shot:
        return bare(self.lesson.level)

    def prompt(self) -> Sequence[Words]:
        if not self.lesson.choices:
            return [[("To go on, type what it was: " if self.verdict else "Your bet: ", "plain"), self._typed.field()]]
        return [
            [(f" {index + 1} {each.label} ", "chosen" if index == self._chosen else "plain")]
            for index, each in enumerate(self.lesson.choices)
        ]

    def move(self, direction: str) -> None:
        if self.lesson.choices:
            self._chosen = (self._chosen + (1 if direction in ("down", "right") else -1)) % len(self.lesson.choices)

    def type(self, char: str) -> None:
        if not self.lesson.choices:
            self._typed.type(char)
        elif char.isdigit() and 1 <= int(char) <= len(self.lesson.choices):
            self._chosen = int(char) - 1

    def submit(self) -> None:
        bet = self._chosen if self.lesson.choices else self._typed.take()
        if bet is None:
            self.note = "Type a number, such as -2.5."
            return
        right, words, self.film = self.outcome
        won = abs(bet - right) <= (0 if self.lesson.choices else self.lesson.within)
        self.slips = self.slips or int(not won)
        self.verdict, self.note = Verdict(won, words), ""

    def play_solution(self) -> None:
        if self.lesson.choices:
            self.type(str([each.label for each in self.lesson.choices].index(self.lesson.solution) + 1))
            self.submit()
        else:
            type_number(self, self.lesson.solution)

    def answer(self) -> str:
        return f"It is {self.lesson.solution if self.lesson.choices else setting(float(self.lesson.solution))}."
