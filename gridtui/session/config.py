"""How a session starts."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.run import Run
from gridtui.world.level import Level


class SessionConfig(NamedTuple):
    """This says how a session starts. Two agents make a race."""

    agents: Sequence[tuple[Algorithm, Options]] = ()
    """If there are none, the level chooses."""
    loaded: Run | None = None
    manual: bool = False
    paused: bool = False
    saved: Path | None = None
    """The saved run that `loaded`, or at least the level, came from."""
    overrides: Mapping[str, float] = {}
    """The slip and the step reward, if they are not to be the level's."""
    environment: str | None = None
    """The `gym:ID` that was typed to open the world, if one was."""


def opening_agents(level: Level | None, *, manual: bool = False) -> list[Algorithm]:
    """Gives the agents that a level opens with. A person who plays it has one onlooker, which must be able to learn."""
    shown = [ALGORITHMS[name] for name in (level.show if level else ())]
    return ([each for each in shown if not each.plans][:1] if manual else shown[:2]) or [ALGORITHMS["q-learning"]]
