"""`check`: everything that makes a level unplayable or pointless, each with its place and fix."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gridtui.errors import LevelError, Problem
from gridtui.planning.graph import as_graph
from gridtui.planning.horizon import best_chance, best_return
from gridtui.planning.optimum import optimal_solution, optimum
from gridtui.quantity import Quantity
from gridtui.text import count, percent
from gridtui.world.build import build
from gridtui.world.format.parser import Document, read_draft, unplayable
from gridtui.world.level import Cell, Level
from gridtui.world.library import read_text
from gridtui.world.mdp import WON, Bools
from gridtui.world.states import Place

HOPELESS = 0.001
"""A smaller chance of reaching a goal is a fault."""


@dataclass(frozen=True)
class MapFacts:
    """A sound map's facts say what can be got from it within the step limit. With no goal, the chances are None."""

    optimal_return: Quantity | None = None
    """This and the next two describe the optimal policy. They are None if there is none."""
    route_length: Quantity | None = None
    """Its steps, on average. None if it never ends."""
    optimal_success: Quantity | None = None
    best_return: Quantity | None = None
    """The most that any player can expect."""
    success: Quantity | None = None
    """The best chance of reaching a goal, which may take yet another policy."""


@dataclass(frozen=True)
class Report:
    """A report holds a level's problems or, if it has none, the facts about each of its maps."""

    level: Level | None
    problems: list[Problem]
    facts: list[MapFacts] = field(default_factory=list)


def check(path: Path, rules: str | None = None) -> Report:
    """Reads a level's file, and reports everything that makes it unplayable or pointless."""
    try:
        document, problems = read_draft(read_text(path), name=path.stem, rules=rules)
    except LevelError as error:
        return Report(None, error.problems)
    if not document:
        return Report(None, LevelError("", problems).problems)
    level, facts = document.level, []
    problems += _doors_without_keys(document)
    if not any(unplayable(document)):
        for phase in range(len(level.maps)):
            found, sound = _examine(document, phase)
            problems += found
            facts.append(sound)
    return Report(level, LevelError("", problems).problems, [] if problems else facts)


def _cells_of(level: Level, phase: int, chars: set[str]) -> list[Cell]:
    wanted = np.array([tile.char in chars for tile in level.used])
    return [(row, column) for row, column in np.argwhere(wanted[level.grids[phase]]).tolist()]


def _doors_without_keys(document: Document) -> Iterator[Problem]:
    level = document.level
    for door in sorted(level.doors - {item.opens for _, item in level.items}):
        key = next(tile.char for tile in level.tiles.values() if tile.opens == door)
        places = [
            document.place(cell, phase)
            for phase in range(len(level.maps))
            for cell in _cells_of(level, phase, {door})[:1]
        ]
        for place in places[:1]:
            yield Problem(*place, f"The door {door} has no key.", f"Put a {key} on the map, or make it a wall.")


def _examine(document: Document, phase: int) -> tuple[list[Problem], MapFacts]:
    level, problems = document.level, []
    world = build(level)
    mdp, place = world.maps[phase], world.space.place
    graph, solution = as_graph(mdp), optimal_solution(world, level.gamma, phase)
    reachable = graph.reachable(mdp.starts, graph.legal)
    start = place(mdp.starts[0])

    def fault(cell: Place, cause: str, fix: str) -> None:
        problems.append(Problem(*document.place(cell, phase), cause, fix))

    def loop_fault(loop: Bools, cause: str) -> None:
        payer = place(mdp.entered[loop].flat[mdp.reward[loop].argmax()])
        fault(payer, cause, "Set gamma below 1, or make going round it cost more than it pays.")

    def goals_won(states: Bools, actions: Bools) -> set[Place]:
        near = np.flatnonzero(states & graph.by_a_goal[: graph.states])
        possible = np.einsum("sa,sam->sm", actions[near], mdp.chance[mdp.slip_class[near]]) > 0
        return set(map(place, np.unique(mdp.entered[near][possible & (mdp.event[near] == WON)])))

    goals = _cells_of(level, phase, {tile.char for tile in level.used if tile.is_goal(level.step_reward)})
    won = goals_won(reachable, mdp.legal)
    for goal in [goal for goal in goals if goal not in won][:10]:
        fault(goal, "This goal is out of reach.", "Open a way to it from the start.")
    if not goals and not (mdp.reward[reachable] > 0).any():
        fault(start, "There is no goal, and nothing to earn.", "Put a G or a T on the map.")

    if (loop := solution.paying_loops & reachable).any():
        loop_fault(loop, "A loop through here pays without bound.")
    elif solution.undefined[mdp.starts].any():
        loop = solution.cancelling_loops & reachable
        loop_fault(loop, "The rewards on a loop through here cancel, so their sum never settles.")
    elif won and solution.trapped[mdp.starts].any():
        stuck = place(mdp.starts[solution.trapped[mdp.starts]][0])
        fix = "Open up the dead ends, or set gamma below 1."
        fault(stuck, "From this start, no policy is sure to find a way out.", fix)

    chance = best_chance(world, phase) if won else None
    if chance is not None and chance < HOPELESS:
        cause = f"The best chance of reaching a goal within {count(level.max_steps, 'step')} is {percent(chance, 2)}."
        fault(min(won), cause, "Raise max_steps, or make the way shorter or safer.")
    elif won and solution.start_value is not None:
        best = graph.legal.copy()
        best[: graph.states] = solution.state_policy
        if not goals_won(graph.reachable(mdp.starts, best), solution.state_policy):
            fix = "Make the goal pay more, or whatever it does instead pay less, or raise gamma."
            fault(min(won), "The best policy never goes to a goal.", fix)
    if problems:
        return problems, MapFacts()
    facts = MapFacts(best_return=best_return(world, level.max_steps, phase), success=chance)
    if stats := optimum(world, level.gamma, level.max_steps, phase).stats:
        steps, wins = stats.steps if stats.ends else None, stats.wins if won else None
        facts = replace(facts, optimal_return=stats.total, route_length=steps, optimal_success=wins)
    return [], facts
