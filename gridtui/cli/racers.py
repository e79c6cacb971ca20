"""Who is on the board, from `--agent` and the options' flags: one agent, or two that race."""

from collections.abc import Mapping
from typing import Any

import click

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.cli.shared import split_agents
from gridtui.errors import InputError
from gridtui.session.config import opening_agents
from gridtui.usercode.finding import find_algorithm
from gridtui.world.level import Level


def given_options(agent: str | None, flags: Mapping[str, list[Any] | None]) -> list[Options]:
    """Gives the options of each side. There are two sides if there are two agents, or two values of an option."""
    options = {name: values for name, values in flags.items() if values}
    sides = max([len(split_agents(agent)), *map(len, options.values()), 1])
    if sides > 2:
        raise InputError("A race has two sides. To compare more, use gridtui train.")
    return [{name: values[side % len(values)] for name, values in options.items()} for side in range(sides)]


def racers(
    level: Level | None, agent: str | None, flags: Mapping[str, list[Any] | None], *, manual: bool = False
) -> list[tuple[Algorithm, Options]]:
    """Gives each side's algorithm and options. With no `--agent`, the level chooses."""
    given = given_options(agent, flags)
    if names := split_agents(agent):
        algorithms = list(map(find_algorithm, (names * 2)[: len(given)]))
        for remark in filter(None, dict.fromkeys(each.remark for each in algorithms)):
            click.echo(remark, err=True)
    else:  # two values of an option are compared on one agent, or the race would have two causes
        usual = opening_agents(level, manual=manual)
        algorithms = usual if len(given) == 1 else usual[:1] * 2
    return list(zip(algorithms, given * 2, strict=False))
