"""Finding the algorithm that a user means: a built-in one, or their own."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from gridtui.agents.algorithm import Algorithm
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.errors import InputError
from gridtui.text import plain, quoted, suggest
from gridtui.usercode.loading.source import names_code
from gridtui.usercode.running.user_agent import user_algorithm

AgentSpec = Algorithm | str | os.PathLike[str] | Callable[..., Any]
"""An algorithm, a built-in one's name, `FILE[:name]`, or an update function or agent class itself."""


def find_algorithm(spec: AgentSpec) -> Algorithm:
    """Gives the algorithm that a name, a file or a function stands for. Naming a Python file runs that file."""
    spec = os.fspath(spec) if isinstance(spec, os.PathLike) else spec
    if isinstance(spec, Algorithm):
        return spec
    if isinstance(spec, str):
        if algorithm := ALGORITHMS.get(spec.strip().lower().replace("_", "-")):
            return algorithm
        if not names_code(spec):
            raise InputError(f"There is no agent {quoted(spec)}. {suggest(spec, ALGORITHMS)}")
    elif not callable(spec):
        raise InputError(f"An agent is a name, the path of a Python file, a function or a class, not {quoted(spec)}.")
    return user_algorithm(spec)


def distinct_titles(algorithms: Sequence[Algorithm]) -> list[str]:
    """Gives the algorithms' titles, made longer where two of a user's rules have the same one."""

    def title(place: int, own: Algorithm) -> str:
        rivals = [each for each in algorithms if each.title == own.title and each.source != own.source]
        return own.title if not rivals else plain(own.name) if isinstance(own.source, str) else f"{own.title} {place}"

    return [title(place, each) for place, each in enumerate(algorithms, 1)]
