"""Adding up batches into a `Result`, in memory that grows with episodes and with runs, but not with their product."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.run import Run
from gridtui.errors import InputError
from gridtui.experiments.batch import Outcome, Plan
from gridtui.experiments.result import FINAL, Result
from gridtui.world.mdp import Floats


class Tally:
    def __init__(self, first_run: Run, plan: Plan, swept: tuple[str, ...]) -> None:
        self.plan, self.runs = plan, 0
        self._first_run, self._swept = first_run, swept
        self._steps_before, self._episodes_before = first_run.steps, first_run.episodes
        self._by_episode, self._by_step = np.zeros((0, 5)), np.zeros((len(plan.marks), 5))
        self._per_run: list[NDArray[Any]] = []
        self._greedy: list[Floats] = []
        self._spells: list[tuple[float, float]] = []

    def add(self, outcome: Outcome) -> None:
        by_episode, by_step = outcome.sums
        if len(by_episode) > len(self._by_episode):
            self._by_episode, by_episode = by_episode, self._by_episode
        self._by_episode[: len(by_episode)] += by_episode
        self._by_step += by_step
        self._per_run.append(outcome.per_run)
        self._greedy.append(outcome.greedy_return)
        self._spells.append(outcome.learning)
        self.runs += len(outcome.per_run)
        if outcome.first:
            self._first_run.take_over(*outcome.first)

    def result(self) -> Result:
        setup, per_run = self._first_run.setup, np.concatenate(self._per_run)
        if not np.isfinite(setup.learner.q).all():
            raise InputError(f"{setup.algorithm.title}'s values grew without bound. Use a smaller alpha or gamma.")
        by_episode, finals, first_episode = self._by_episode, per_run["final"], self._episodes_before + 1
        steps, episodes = int(per_run["steps"].sum()), per_run["episodes"]
        whole = self._first_run.every_episode
        if self._episodes_before and whole is not None:  # report all of a resumed run
            by_episode = np.stack([np.ones(len(whole[0])), whole[0], whole[0] ** 2, whole[1], whole[1] ** 2], axis=1)
            finals, first_episode = np.array([sum(whole[0][-FINAL:].tolist()) / len(whole[0][-FINAL:])]), 1
            steps, episodes = self._first_run.steps, np.array([self._first_run.episodes])
        return Result(
            level=setup.level,
            agent=setup.algorithm.name,
            title=setup.algorithm.title,
            params=setup.options,
            swept=self._swept,
            steps=steps,
            seconds=self._seconds(),
            episode_sums=by_episode.T,
            step_sums=self._by_step.T,
            first_episode=first_episode,
            marks=self._steps_before + self.plan.marks.astype(np.float64),
            final_returns=finals.copy(),
            greedy_return=np.concatenate(self._greedy),
            run_episodes=episodes.copy(),
            stable=per_run["stable"] > 0 if self.plan.until_stable else None,
            first_run=self._first_run,
        )

    def _seconds(self) -> float:
        total = covered = 0.0
        for began, ended in sorted(self._spells):
            total += max(ended - max(began, covered), 0)
            covered = max(covered, ended)
        return total
