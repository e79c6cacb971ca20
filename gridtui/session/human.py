"""A person playing a level, with an agent looking on."""

import numpy as np

from gridtui.agents.algorithm import Step, Update
from gridtui.runtime.reference import take_step
from gridtui.runtime.run import TRAIL
from gridtui.runtime.timeline import Timeline
from gridtui.world.level import DIRECTIONS
from gridtui.world.mdp import BUMPED, MDP
from gridtui.world.movement import OPPOSITE, move_made
from gridtui.world.sampling import draw_start, seed_rng

_HAND_STREAM = 2**61


class HumanPlayer:
    """This plays a person's episodes in the observing agent's world. The agent can learn from each move."""

    def __init__(self, observer: Timeline) -> None:
        self.observer, self.world = observer, observer.run.world
        self.steps = observer.run.steps
        """The world's clock, which decides the map of a level that changes. It goes on from the agent's."""
        self.teaching = True
        self.returns: list[float] = []
        """The return of each finished episode."""
        self.number = 1
        """That of the episode. One that is given up counts too, or scouting in fog would be free."""
        self.episode: list[Step] = []
        self.seen: dict[int, float | None] = {}
        """The cells that have been entered or bumped into, with what they last paid."""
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
        return bool(self.episode) and self.episode[-1].is_last

    @property
    def phase(self) -> int:
        """The map that the next move is made on or, when the episode is over, that the last one was."""
        return self.world.phase_at(self.steps - self.finished)

    @property
    def mdp(self) -> MDP:
        return self.world.maps[self.phase]

    @property
    def trail(self) -> tuple[Step, ...]:
        return tuple(self.episode[-TRAIL:])

    def new_episode(self) -> None:
        """Go back to a start."""
        self.end_lesson()
        self.number, self.episode = self.number + bool(self.episode), []
        with np.errstate(over="ignore"):
            self.start = self.state = int(draw_start(self.mdp, self._env_rng))
        self.earned = 0.0
        self.seen.setdefault(self.world.space.cell(self.state), None)

    def go(self, direction: str) -> bool:
        """Move in a direction, if the world has that action. Says whether it did."""
        return direction in self.world.actions and self.move(self.world.actions.index(direction))

    def move(self, action: int) -> bool:
        """Take an action, if it is on offer and the episode is not over. Says whether it did."""
        run, mdp = self.observer.run, self.mdp
        if self.finished or not mdp.legal[self.state, action]:
            return False
        with np.errstate(over="ignore"):
            step = take_step(
                mdp, self.state, action, len(self.episode), int(run.setup.options["max_steps"]), self._env_rng
            )
        if step.event != BUMPED:
            self.seen[int(mdp.entered[self.state, step.move])] = float(step.reward)
        else:
            self._feel(step)
        self.seen.setdefault(self.world.space.cell(step.next_state), None)
        self.episode.append(step)
        self.state, self.earned, self.steps = step.next_state, self.earned + float(step.reward), self.steps + 1
        if self.finished:
            self.returns.append(self.earned)
        self.lesson = None
        if self.teaching and not run.algorithm.plans:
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

    def _feel(self, step: Step) -> None:
        """Note what a step bumped into, unless that was the map's edge or the wind."""
        space, made = self.world.space, move_made(self.world.level, step.move)[0]
        board = self.world.board(self.phase, space.configuration(step.state))
        here, direction = np.array([space.cell(step.state)]), list(DIRECTIONS).index(made)
        if board.ground.table.tiles[board.terrain(here)[0]].reverse:
            direction = OPPOSITE[direction]
        ahead = board.ground.beside(here, direction)
        if ahead[0] != board.ground.outside and board.blocks(board.at(ahead), direction)[0]:
            self.seen.setdefault(int(ahead[0]), None)

    def _show(self, step: Step) -> None:
        # An on-policy agent learns from the action that is really taken next, so it runs one move behind.
        waiting, self._waiting = self._waiting, None
        if waiting:
            self._teach(waiting._replace(next_action=step.action))
        if self.observer.run.algorithm.on_policy and not self.finished:
            self._waiting = step
        else:
            self._teach(step)

    def _teach(self, step: Step) -> None:
        step = step._replace(time=self._taught)  # the agent may have missed the start of the episode
        phase = self.phase
        self.lesson = self.observer.change(lambda run: run.teach(step, phase))
        self._taught += 1
