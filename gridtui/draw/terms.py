"""The app's own sentences are written for maps. This rewords one for a world that has none."""

import re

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
    "The board": "The table",
    "cell": "state",
    "cells": "states",
}
_PHRASE = re.compile(rf"({'|'.join(_WITH_NO_MAP)})(?!\.?\w)")


def in_terms_of(world: World | None, text: str) -> str:
    """Gives one of the app's sentences in words that are true of a world."""
    return text if not world or world.drawn else _PHRASE.sub(lambda found: _WITH_NO_MAP[found[0]], text)
