"""Whether a trial meets a requirement, and the words for what happened in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridtui.lessons.lesson import MEASURES, Requirement
from gridtui.lessons.trial import Learners, Trial
from gridtui.planning.solution import Solution
from gridtui.text import count, number, percent, setting
from gridtui.world.mdp import Floats

SLACK = 1e-9
"""A figure that is on its bound but for rounding meets it."""
_PERFECT = "A perfect player"


class Finding(NamedTuple):
    """A finding is one part of a requirement: whether it was met, a sentence about it, and its figure by run."""

    met: bool
    words: str
    by_run: Floats


def findings(trial: Trial, requirement: Requirement, measure: str) -> list[Finding]:
    """Judges each part of a requirement by its mean over the runs."""
    if isinstance(trial.source, Solution) and not trial.figures:
        return [Finding(False, f"There is no best way to play, because {trial.source.why_no_value}.", np.zeros(1))]
    found = [_tile(trial, char, requirement) for char in (*requirement.reach, *requirement.avoid)]
    if requirement.is_bounded:
        figure, low, high = float(trial.figures[measure].mean()), requirement.at_least, requirement.at_most
        fault = ""
        if low is not None and figure < low - SLACK * max(abs(low), 1):
            fault = f", but at least {setting(low)} is needed"
        elif high is not None and figure > high + SLACK * max(abs(high), 1):
            fault = f", but at most {setting(high)} is allowed"
        words = tell_measure(trial, measure, _beside(figure, low, high))
        found.append(Finding(not fault, f"{words}{fault}.", trial.figures[measure]))
    return found


def _beside(figure: float, *bounds: float | None) -> str:
    """Three figures are enough, unless they would not tell it from a bound."""
    return number(figure, 6 if any(each is not None and number(each, 3) == number(figure, 3) for each in bounds) else 3)


def _tile(trial: Trial, char: str, requirement: Requirement) -> Finding:
    chances, wanted, least = trial.chance_of(char), char in requirement.reach, requirement.chance
    chance, name = float(chances.mean()), trial.world.level.tiles[char].name
    met = (chance if wanted else 1 - chance) >= least - SLACK
    who, verb = ("Their routes", "reach") if isinstance(trial.source, Learners) else (_PERFECT, "reaches")
    words = f"{who} {'never ' * (chance < SLACK)}{verb} the {name}"
    if SLACK <= chance <= 1 - SLACK:
        words += f" {percent(chance, 2) if chance >= 0.001 else 'under 0.1%'} of the time"
        words += " (its best routes tie)" * (isinstance(trial.source, Solution) and not trial.world.maps[0].varies)
        bound = f"{percent(least)} is needed" if wanted else f"at most {percent(1 - least)} is allowed"
        words += "" if met else f", but {bound}"
    return Finding(met, f"{words}.", chances)


def tell_measure(trial: Trial, measure: str, figures: str) -> str:
    """Says what a measure came to."""
    if isinstance(trial.source, Learners):
        return f"{MEASURES[measure].learned.format(figures)}, on average"
    return MEASURES[measure].optimal.format(figures) + " on average" * (
        trial.world.maps[0].varies and measure != "value"
    )


def tell_trial(trial: Trial, sentences: Sequence[str]) -> str:
    """Joins sentences about a trial, and says whose figures they are."""
    if isinstance(learners := trial.source, Learners):
        length = count(len(learners.curve), learners.algorithm.unit)
        return " ".join([f"{count(len(trial.policies), 'agent')} had {length} each.", *sentences])
    return " ".join([sentences[0], *(each.replace(_PERFECT, "It", 1) for each in sentences[1:])])


def typical_run(figures: list[Floats]) -> int:
    """Gives the run that is nearest to the median of every figure, so that the one on show tells the same story."""
    distances = sum(np.abs(each - np.median(each)) / (each.std() or 1) for each in figures)
    return int(np.argmin(distances))
