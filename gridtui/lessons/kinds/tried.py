"""What the kinds that are judged by a trial share."""

from dataclasses import replace

from gridtui.draw.scene import level_scene
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Pane, Shot, film_of
from gridtui.lessons.judging import findings, tell_trial, typical_run
from gridtui.lessons.lesson import Lesson, tuned
from gridtui.lessons.task import Task, Verdict
from gridtui.lessons.trial import Trial, try_learners, try_solver, world_of
from gridtui.world.level import Level
from gridtui.world.tiles import describe_reward


class Tried(Task):
    """In this task the solver or many learners play, and the player sets things up or bets."""

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        world_of(lesson.level)

    def prepare(self) -> None:
        for agent in dict.fromkeys([self.lesson.agent, *(each.agent for each in self.lesson.choices)]):
            if agent:
                try_learners(tuned(self.lesson.level, {"episodes": 1}), agent, 1, self.lesson.measure, self.signals)

    def trial(self, level: Level, agent: str | None = None) -> Trial:
        """Tries a level out with an agent, the lesson's own, or else the optimal policy."""
        agent = agent or self.lesson.agent
        return (
            try_learners(level, agent, self.lesson.runs, self.lesson.measure, self.signals)
            if agent
            else try_solver(level)
        )

    def judge(self, level: Level) -> None:
        """Try a level out against the lesson's requirement, and film a typical run."""
        found = findings(trial := self.trial(level), self.lesson.requirement, self.lesson.measure)
        won = all(each.met for each in found)
        self.verdict = Verdict(won, tell_trial(trial, [each.words for each in found if won or not each.met]))
        self.film = film_of(self.lesson, [trial], [typical_run([each.by_run for each in found])])


def bare(level: Level, *, fog: bool = False) -> Shot:
    """Gives a shot of a level's map, which says what a plain step pays."""
    steps = "steps are free" if level.step_reward == (0,) else f"each step {describe_reward(level.step_reward)}"
    return Shot((Pane(replace(level_scene(level), seen={} if fog else None), steps),))
