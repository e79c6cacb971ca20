"""Adding up batches into a `Result`, in memory that grows with episodes and with runs, but not with their product."""

from dataclasses import replace

import numpy as np

from gridtui.agents.algorithm import Options
from gridtui.experiments.batch import BatchResult, Plan, final_means
from gridtui.experiments.moments import Moments
from gridtui.experiments.result import Result
from gridtui.runtime.run import Run

_EMPTY = Moments(0, np.zeros((2, 0)), None)


class Tally:
    """A tally adds up the batches of one agent's runs into a `Result`."""

    def __init__(
        self, first_run: Run, plan: Plan, title: str, swept: tuple[str, ...] = (), overrides: Options | None = None
    ) -> None:
        self.plan, self.runs, self._overrides = plan, 0, overrides or {}
        self._first_run, self._title, self._swept = first_run, title, swept
        self._steps_before, self._episodes_before = first_run.steps, first_run.episodes
        self._by_episode = self._by_step = _EMPTY
        self._outcomes: list[BatchResult] = []

    def add(self, outcome: BatchResult | None) -> None:
        """Adds a batch's runs to the tally. None adds nothing."""
        if not outcome:
            return
        self._by_episode = self._by_episode.merged(outcome.by_episode) if self.runs else outcome.by_episode
        self._by_step = self._by_step.merged(outcome.by_step) if self.runs else outcome.by_step
        self._outcomes.append(replace(outcome, by_episode=_EMPTY, by_step=_EMPTY, first=None))
        self.runs += len(outcome.steps)
        if outcome.first:
            self._first_run.take_over(*outcome.first)

    def result(self) -> Result:
        """Gives the result of the runs so far."""
        run, outcomes = self._first_run, self._outcomes
        by_episode, finals = self._by_episode, np.concatenate([each.finals for each in outcomes])
        steps, first_episode = sum(int(each.steps.sum()) for each in outcomes), self._episodes_before + 1
        episodes = np.concatenate([each.episodes for each in outcomes])
        if self._steps_before and run.every_episode is not None and not self.plan.errors:  # report all of a resumed run
            steps, episodes, first_episode = run.steps, np.array([run.episodes]), 1
            by_episode, finals = Moments.of(run.every_episode[None]), final_means(run.every_episode[None], episodes)
        return Result(
            title=self._title,
            params={**run.setup.options, **self._overrides},
            swept=self._swept,
            steps=steps,
            seconds=self._seconds(),
            by_episode=by_episode,
            by_step=self._by_step,
            first_episode=first_episode,
            marks=self._steps_before + self.plan.marks[: self._by_step.totals.shape[1]].astype(np.float64),
            final_returns=finals[:, 0],
            final_steps=finals[:, 1],
            final_true_returns=finals[:, 2 if run.world.has_true_reward else 0],
            final_errors=finals[:, -1] if self.plan.errors else None,
            greedy=np.concatenate([each.greedy for each in outcomes]),
            run_episodes=episodes.copy(),
            stable=None if self.plan.must_try is None else np.concatenate([each.stable for each in outcomes]),
            phase=run.phase,
            frozen=run.freeze(),
        )

    def _seconds(self) -> float:
        total = covered = 0.0
        for began, ended in sorted(each.learning for each in self._outcomes):
            total += max(ended - max(began, covered), 0)
            covered = max(covered, ended)
        return total
