"""A person playing a level, with an agent looking on."""

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, Step, Update
from gridtui.runtime.run import TRAIL
from gridtui.runtime.timeline import Timeline
from gridtui.world.mdp import BUMPED, LOST, MDP, map_at
from gridtui.world.sampling import draw_start, sample_step, seed_rng

_HAND_STREAM = 2**61


class HumanPlayer:
    def __init__(self, observer: Timeline) -> None:
        self.observer = observer
        self.steps = observer.run.steps
        """The world's clock, which decides the map of a level that changes. It goes on from the agent's."""
        self.teaching = True
        self.returns: list[float] = []
        """Of the finished episodes."""
        self.seen: dict[int, float | None] = {}
        """The cells that have been entered, with what they last paid."""
        self.lesson: tuple[Step, Update] | None = None
        """The step that the agent has just learned from."""
        self._waiting: Step | None = None
        self._taught = 0
        self._env_rng = np.zeros(1, np.uint64)
        with np.errstate(over="ignore"):
            seed_rng(self._env_rng, int(observer.run.setup.options["seed"]), _HAND_STREAM)
        self.new_episode()

    @property
    def finished(self) -> bool:
        return bool(self.episode) and (self.episode[-1].terminated or self.episode[-1].truncated)

    @property
    def phase(self) -> int:
        """The map that the next move is made on or, when the episode is over, that the last one was."""
        return self.observer.run.setup.level.phase_at(self.steps - self.finished)

    @property
    def mdp(self) -> MDP:
        return map_at(self.observer.run.setup.task.maps, self.phase)

    @property
    def trail(self) -> tuple[Step, ...]:
        return tuple(self.episode[-TRAIL:])

    def new_episode(self) -> None:
        self.end_lesson()
        self.episode: list[Step] = []
        with np.errstate(over="ignore"):
            self.state = draw_start(self.mdp, self._env_rng)
        self.start, self.time, self.earned, self.lesson = self.state, 0, 0.0, None
        self.seen.setdefault(self.state % self.observer.run.mdp.cells, None)

    def move(self, action: int) -> bool:
        """Take an action, if it is on offer and the episode is not over."""
        run, mdp = self.observer.run, self.mdp
        if self.finished or not mdp.legal[self.state, action]:
            return False
        with np.errstate(over="ignore"):
            move, reward, next_state, event = sample_step(mdp, self.state, action, self._env_rng)
        terminated = event >= LOST
        truncated = not terminated and self.time + 1 >= run.setup.options["max_steps"]
        step = Step(
            self.state, action, reward, next_state, NO_ACTION, terminated, truncated, self.time, False, move, event
        )
        if event != BUMPED:
            self.seen[int(mdp.entered[self.state, move])] = float(reward)
        self.seen.setdefault(next_state % mdp.cells, None)
        self.state, self.time, self.earned = next_state, self.time + 1, self.earned + float(reward)
        self.episode.append(step)
        self.steps += 1
        if self.finished:
            self.returns.append(self.earned)
        self.lesson = None
        if self.teaching and run.setup.algorithm.kind != "planner":
            self._show(step)
        return True

    def end_lesson(self) -> None:
        """Let the agent finish with what it has seen. Call this before anything else touches its run."""
        waiting, self._waiting = self._waiting, None
        try:
            if waiting:
                self._teach(waiting._replace(truncated=True))
        finally:
            self._taught, self.lesson = 0, None

    def _show(self, step: Step) -> None:
        # An on-policy agent learns from the action that is really taken next, so it runs one move behind.
        waiting, self._waiting = self._waiting, None
        if waiting:
            self._teach(waiting._replace(next_action=step.action))
        if self.observer.run.setup.algorithm.kind == "on-policy" and not self.finished:
            self._waiting = step
        else:
            self._teach(step)

    def _teach(self, step: Step) -> None:
        step = step._replace(time=self._taught)  # the agent may have missed the start of the episode
        phase = self.phase
        self.lesson = self.observer.change(lambda run: run.teach(step, phase))
        self._taught += 1
