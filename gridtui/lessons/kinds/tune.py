"""Tune: set some dials so that the optimal policy, or a learner, does what is asked."""

from collections.abc import Sequence
from statistics import fmean

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.experiments.batch import Signals
from gridtui.lessons.film import Pane, Shot, shown
from gridtui.lessons.kinds.tried import Tried, bare
from gridtui.lessons.lesson import Lesson, tuned
from gridtui.lessons.task import Role, Words
from gridtui.lessons.trial import world_of
from gridtui.options import OPTIONS
from gridtui.planning.route import find_route, first_choices
from gridtui.planning.solution import solve
from gridtui.runtime.setup import settle_options
from gridtui.text import setting
from gridtui.world.level import Level

MOST_SHOWN = 9
"""Values of a dial that are on screen at once."""


class Tune(Tried):
    """The dials start at the level's own values. Without a learner, the board follows them at once."""

    input = "turn"

    def __init__(self, lesson: Lesson, signals: Signals) -> None:
        super().__init__(lesson, signals)
        self._values = {name: _own_value(lesson.level, lesson.agent, name) for name in lesson.dials}
        self._rungs = {name: sorted({*values, self._values[name]}) for name, values in lesson.dials.items()}
        self._dial = 0

    def shot(self) -> Shot:
        level = tuned(self.lesson.level, self._values)
        if self.lesson.agent or not self.lesson.shows:
            return bare(level)
        solution = solve(world := world_of(level))
        start = int(solution.mdp.starts[0])
        route = find_route(solution.mdp, first_choices(solution.state_policy), start)
        scene = shown(self.lesson, world, 0, start, solution).with_route(route, world, 0)
        return Shot((Pane(scene, "where a perfect player heads" if route.legs else solution.why_no_value),))

    def prompt(self) -> Sequence[Words]:
        lines, width = [], max(len(self._label(name)) for name in self._rungs)
        for index, (name, rungs) in enumerate(self._rungs.items()):
            at, in_hand = rungs.index(self._values[name]), index == self._dial
            first = max(min(at - MOST_SHOWN // 2, len(rungs) - MOST_SHOWN), 0)
            line: list[tuple[str, Role]] = [(f"{self._label(name):>{width}} ", "bold" if in_hand else "muted")]
            line.append(("◀" if in_hand and at else " ", "bold"))
            for rung in rungs[first : first + MOST_SHOWN]:
                line.append((f" {setting(rung)} ", "muted" if rung != rungs[at] else "chosen" if in_hand else "bold"))
            lines.append([*line, ("▶" if in_hand and at < len(rungs) - 1 else " ", "bold")])
        return lines

    def _label(self, name: str) -> str:
        tiles = self.lesson.level.tiles
        return (
            f"{tiles[name].name} reward"
            if name in tiles
            else name.replace("_", " ").replace("initial q", "first guess")
        )

    def move(self, direction: str) -> None:
        if direction in ("up", "down"):
            self._dial = (self._dial + (1 if direction == "down" else -1)) % len(self._rungs)
            return
        name, rungs = list(self._rungs.items())[self._dial]
        at = rungs.index(self._values[name]) + (1 if direction == "right" else -1)
        self._values[name] = rungs[min(max(at, 0), len(rungs) - 1)]
        self.restart()

    def submit(self) -> None:
        self.judge(tuned(self.lesson.level, self._values))

    def play_solution(self) -> None:
        for name in self._rungs:
            while (wanted := self.lesson.solution.get(name, self._values[name])) != self._values[name]:
                self.move("right" if wanted > self._values[name] else "left")
            self.move("down")
        self.submit()

    def answer(self) -> str:
        parts = (f"{self._label(name)} to {setting(value)}" for name, value in self.lesson.solution.items())
        return f"Set {' and '.join(parts)}."


def _own_value(level: Level, agent: str | None, name: str) -> float:
    if name in level.tiles:
        return fmean(level.tiles[name].reward or level.step_reward)
    if name in ("gamma", "slip", "max_steps", "step_reward"):
        return fmean(level.step_reward) if name == "step_reward" else getattr(level, name)
    options = settle_options(world_of(level), ALGORITHMS[agent], {}) if agent else {}
    return float(options.get(name, level.agent.get(name, OPTIONS[name].default)))
