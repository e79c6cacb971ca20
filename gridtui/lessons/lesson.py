"""A lesson as its author wrote it. It is data, and never runs code."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gridtui.world.level import Level

MAX_EPISODES = 5000

Settings = Mapping[str, Any]
"""Values for agent options, `slip`, `step_reward` or, under a tile's character, that tile's reward."""


class Measure(NamedTuple):
    """A measure is one figure of a trial, with a sentence for it about learners and one about the optimal policy."""

    learned: str
    optimal: str = ""
    """Empty if only a learner has it."""
    less_is_better: bool = False


MEASURES = {
    "return": Measure("While learning they scored {} an episode", "A perfect player scores {}"),
    "steps": Measure("They took {} steps an episode", "A perfect player takes {} steps", less_is_better=True),
    "falls": Measure("They fell {} times each", less_is_better=True),
    "greedy": Measure("The routes that they learned score {}"),
    "true": Measure("The true score of their routes is {}", "A perfect player has a true score of {}"),
    "value": Measure("They value the start at {}", "The start is worth {}"),
    "error": Measure("Their values were off by {}", less_is_better=True),
}


class Requirement(NamedTuple):
    """A requirement says what a policy must do. Tiles are named by their characters."""

    reach: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    chance: float = 0.9
    """The least chance of reaching each of the first, and of avoiding each of the second."""
    at_least: float | None = None
    """This and the next are bounds on the lesson's measure."""
    at_most: float | None = None

    @property
    def is_bounded(self) -> bool:
        return self.at_least is not None or self.at_most is not None

    def __bool__(self) -> bool:
        return bool(self.reach or self.avoid or self.is_bounded)


class Choice(NamedTuple):
    """A choice is something to bet on: a requirement that may be met, or an agent with its settings that may win."""

    label: str
    requirement: Requirement
    agent: str | None
    settings: Settings


@dataclass(frozen=True, eq=False)
class Lesson:
    """A lesson is a level with something to do in it. docs/lessons.md explains each setting."""

    name: str
    """What its stars are filed under."""
    level: Level
    kind: str
    text: str
    goal: str
    closing: str
    solution: Any
    chapter: str = ""
    hints: tuple[str, ...] = ()
    shows: tuple[str, ...] = ()
    fog: bool = False
    par: int | None = None
    ask: str = ""
    agent: str | None = None
    """With none, the optimal policy plays."""
    runs: int = 100
    warm_up: str | int = 0
    script: str = ""
    within: float = 0.05
    measure: str = "return"
    requirement: Requirement = field(default_factory=Requirement)
    choices: tuple[Choice, ...] = ()
    dials: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)
    place: Mapping[str, int] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.level.name


def tuned(level: Level, settings: Settings) -> Level:
    """Gives a level with those settings."""
    for name, value in settings.items():
        if name in level.tiles:
            level = replace(level, tiles={**level.tiles, name: replace(level.tiles[name], reward=(float(value),))})
        elif name in ("gamma", "slip", "max_steps", "step_reward"):
            own: dict[str, Any] = {name: (float(value),) if name == "step_reward" else value}
            level = replace(level, **own)
        else:
            level = replace(level, agent={**level.agent, name: value})
    return level
