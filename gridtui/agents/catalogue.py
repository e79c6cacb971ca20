"""Finding an algorithm by name, and settling its options."""

import os
from collections.abc import Callable, Sequence
from typing import Any

from gridtui.agents import (
    double_q,
    dyna_q,
    dyna_q_plus,
    expected_sarsa,
    monte_carlo,
    n_step_sarsa,
    policy_iteration,
    prioritized_sweeping,
    q_learning,
    sarsa,
    sarsa_lambda,
    value_iteration,
)
from gridtui.agents.algorithm import Algorithm, Options
from gridtui.errors import InputError
from gridtui.options import OPTIONS
from gridtui.text import plain, quoted, suggest
from gridtui.world.level import Level

AgentSpec = str | os.PathLike[str] | Callable[..., Any]
"""A built-in agent's name, `FILE.py[:function]`, or a rule as a Python function."""

ALGORITHMS: dict[str, Algorithm] = {
    module.ALGORITHM.name: module.ALGORITHM
    for module in (
        q_learning,
        sarsa,
        expected_sarsa,
        double_q,
        n_step_sarsa,
        sarsa_lambda,
        monte_carlo,
        dyna_q,
        dyna_q_plus,
        prioritized_sweeping,
        value_iteration,
        policy_iteration,
    )
}


def find_algorithm(spec: AgentSpec) -> Algorithm:
    """Naming a Python file runs that file."""
    spec = os.fspath(spec) if isinstance(spec, os.PathLike) else spec
    if not isinstance(spec, str) and not callable(spec):
        raise InputError(f"An agent is a name, the path of a Python file or a function, not {quoted(spec)}.")
    if isinstance(spec, str):
        if algorithm := ALGORITHMS.get(spec.strip().lower().replace("_", "-")):
            return algorithm
        if not (spec.endswith(".py") or ".py:" in spec):
            raise InputError(f"There is no agent {quoted(spec)}. {suggest(spec, ALGORITHMS)}")
    from gridtui.usercode.user_agent import user_algorithm

    return user_algorithm(spec)


def distinct_titles(algorithms: Sequence[Algorithm]) -> list[str]:
    """Their titles, made longer where two of a user's rules have the same one."""

    def title(place: int, own: Algorithm) -> str:
        rivals = [each for each in algorithms if each.title == own.title and each.source != own.source]
        return own.title if not rivals else plain(own.name) if isinstance(own.source, str) else f"{own.title} {place}"

    return [title(place, each) for place, each in enumerate(algorithms, 1)]


def settle_options(level: Level, algorithm: Algorithm, given: Options) -> dict[str, float]:
    """What was given beats the level, which beats the algorithm's defaults and then the usual ones."""
    theta = float(f"{OPTIONS['theta'].default * level.reward_scale:.1g}")
    of_level = {"gamma": level.gamma, "max_steps": level.max_steps, "theta": theta, **level.agent}
    known = {**algorithm.defaults, **of_level, **given}
    return {name: OPTIONS[name].check(known.get(name, OPTIONS[name].default)) for name in algorithm.option_names}
