"""The app's own sentences are written for maps. This words them, and actions, for a world that may have none."""

import re

from gridtui.draw.look import ARROWS
from gridtui.world.world import World

_WITH_NO_MAP = {
    "given the map": "given the rules",
    "the map": "the table",
    "work out the way": "work out what to do",
    "best route": "best policy",
    "its arrows": "its policy",
    "Arrows are": "Its policy is",
    "following them": "following it",
    ": the arrows": "",
    "where the agent is, and all else that can change": "how things stand; each state has a number",
    "Shares weights between nearby cells": "No state here has neighbours",
    "each update moves its neighbours too": "it shares no weights, and learns as SARSA does",
    "The board": "The table",
    "cell": "state",
    "cells": "states",
}
_PHRASE = re.compile(rf"({'|'.join(_WITH_NO_MAP)})(?!\.?\w)")


def in_terms_of(world: World | None, text: str) -> str:
    """Gives one of the app's sentences in words that are true of a world."""
    return text if not world or world.drawn else _PHRASE.sub(lambda found: _WITH_NO_MAP[found[0]], text)


def arrow(world: World, action: int) -> str:
    """Gives an action's arrow or, unless every action is a direction, its name."""
    return ARROWS[world.actions[action]] if ARROWS.keys() >= set(world.actions) else world.actions[action]


def name_action(world: World, action: int) -> str:
    """Gives an action's name, after its arrow if it has one."""
    return " ".join(dict.fromkeys([arrow(world, action), world.actions[action]]))
