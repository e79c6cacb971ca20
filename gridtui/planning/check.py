"""`check`: everything that makes a level unplayable or pointless, each with its place and fix."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from gridtui.errors import LevelError, Problem, TooManyStates
from gridtui.planning import bare_maps, obstacles
from gridtui.planning.graph import as_graph
from gridtui.planning.horizon import best_chance, best_return
from gridtui.planning.optimum import optimal_solution, optimum, true_figures
from gridtui.quantity import Quantity
from gridtui.text import count, percent
from gridtui.world.build import build
from gridtui.world.format.document import Document
from gridtui.world.format.faults import unplayable
from gridtui.world.format.legend import Legend
from gridtui.world.format.parser import read_draft
from gridtui.world.level import Cell, Level
from gridtui.world.library import read_text
from gridtui.world.mdp import WON, Bools
from gridtui.world.states import Place

HOPELESS = 0.001
"""A smaller chance of reaching a goal is a fault."""
_LOOP_FIX = "Set gamma below 1, or make going round it cost more than it pays."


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
    true_return: Quantity | None = None
    """Where there are true rewards, what the optimal policy earns of them."""
    wanted_return: Quantity | None = None
    """What it would earn of them, if they were what is paid."""


@dataclass(frozen=True)
class Report:
    """A report holds a level's problems or, if it has none, the facts about each of its maps."""

    level: Level | None
    problems: list[Problem]
    facts: list[MapFacts] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """Sentences on what is allowed but may not be meant."""


def check(path: Path, rules: str | None = None, legend: Legend | None = None, **overrides: float | None) -> Report:
    """Reads a level's file, and reports everything that makes it unplayable or pointless."""
    try:
        document, problems = read_draft(read_text(path), name=path.stem, rules=rules, legend=legend)
    except LevelError as error:
        return Report(None, error.problems)
    if not document:
        return Report(None, LevelError("", problems).problems)
    document = replace(document, level=document.level.overridden(**overrides))
    level, facts = document.level, []
    remarks = list(bare_maps.how_it_was_read(document)) if document.is_bare and not document.unknown else []
    problems += _doors_without_keys(document)
    if not any(unplayable(document)):
        try:
            for phase in range(len(level.maps)):
                found, sound = _examine(document, phase, remarks)
                problems += found
                facts.append(sound)
        except TooManyStates as error:
            problems.append(Problem(*document.place((0, 0)), error.cause, error.fix))
    if document.is_bare and not problems:
        remarks += bare_maps.odd_route(document, _best_route(level))
    return Report(level, LevelError("", problems).problems, [] if problems else facts, remarks)


def _best_route(level: Level) -> set[Cell]:
    """The cells that the optimal policy may enter on the first map."""
    world = build(level)
    mdp, policy = world.maps[0], optimal_solution(world, level.gamma, 0).state_policy
    graph = as_graph(mdp)
    best = graph.legal.copy()
    best[: graph.states] = policy
    states = np.flatnonzero(graph.reachable(mdp.starts, best))
    possible = np.einsum("sa,sam->sm", policy[states], mdp.chance[mdp.slip_class[states]]) > 0
    places = map(world.space.place, np.unique(mdp.entered[states][possible]))
    return {(place[0], place[1]) for place in places}


def _cells_of(level: Level, phase: int, chars: set[str]) -> list[Cell]:
    wanted = np.array([tile.char in chars for tile in level.used])
    return [(row, column) for row, column in np.argwhere(wanted[level.grounds[phase]]).tolist()]


def _doors_without_keys(document: Document) -> Iterator[Problem]:
    level = document.level
    for door in sorted(level.doors - {tile.opens for tile in level.used}):
        opener = next(tile for tile in level.tiles.values() if tile.opens == door)
        key = "plate" if opener.effect == "plate" else "key"
        places = [
            document.place(cell, phase)
            for phase in range(len(level.maps))
            for cell in _cells_of(level, phase, {door})[:1]
        ]
        for place in places[:1]:
            fix = f"Put a {opener.char} on the map, or make it a wall."
            yield Problem(*place, f"The door {door} has no {key}.", fix)


def _examine(document: Document, phase: int, remarks: list[str]) -> tuple[list[Problem], MapFacts]:
    """Gives one map's problems and facts, and adds to the remarks."""
    level, problems = document.level, []
    world = build(level)
    mdp, place = world.maps[phase], world.space.place
    graph, solution = as_graph(mdp), optimal_solution(world, level.gamma, phase)
    reachable = graph.reachable(mdp.starts, graph.legal)
    start = place(mdp.starts[0])

    def fault(cell: Place, cause: str, fix: str) -> None:
        problems.append(Problem(*document.place(cell, phase), cause, fix))

    def hack(cell: Place, cause: str, fix: str) -> None:
        """A level with true rewards is meant to pay for the wrong thing."""
        if level.has_true_reward:
            remarks.append(f"[{cell[0]},{cell[1]}]: {cause} That is no fault in a level with a true_reward.")
        else:
            fault(cell, cause, fix)

    def payer(loop: Bools) -> Place:
        return place(mdp.entered[loop].flat[mdp.reward[loop].argmax()])

    def goals_won(states: Bools, actions: Bools) -> set[Place]:
        near = np.flatnonzero(states & graph.by_a_goal[: graph.states])
        possible = np.einsum("sa,sam->sm", actions[near], mdp.chance[mdp.slip_class[near]]) > 0
        return set(map(place, np.unique(mdp.entered[near][possible & (mdp.event[near] == WON)])))

    goals = _cells_of(level, phase, {tile.char for tile in level.used if tile.is_goal(level.step_reward)})
    won = goals_won(reachable, mdp.legal)
    stuck_boxes = list(obstacles.stuck_boxes(world, phase, reachable))
    lost = [goal for goal in goals if goal not in won][:10]
    blocker = obstacles.blocker(level, phase, lost[0]) if lost and not stuck_boxes else None
    for obstacle in [*stuck_boxes, *filter(None, [blocker])]:
        fault(*obstacle)
    for goal in lost[bool(blocker) :]:
        fault(goal, "This goal is out of reach.", "Open a way to it from the start.")
    if not (goals or won or stuck_boxes or document.unknown):  # an unknown character may be meant as the goal
        if any(tile.finish is not None for tile in level.used):
            vague = obstacles.Obstacle(
                (start[0], start[1]), "The level cannot be finished.", "Give the agent more room."
            )
            blocker = obstacles.blocker(level, phase, None)
            for obstacle in [blocker] if blocker else list(obstacles.lost_items(world, phase, reachable)) or [vague]:
                fault(*obstacle)
        elif not (mdp.reward[reachable] > 0).any():
            fault(start, "There is no goal, and nothing to earn.", bare_maps.add_a_goal(document))
        elif document.is_bare:
            problems += bare_maps.no_ending(document)

    if (loop := solution.paying_loops & reachable).any():
        hack(payer(loop), "A loop through here pays without bound.", _LOOP_FIX)
    elif solution.undefined[mdp.starts].any():
        loop = solution.cancelling_loops & reachable
        fault(payer(loop), "The rewards on a loop through here cancel, so their sum never settles.", _LOOP_FIX)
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
            hack(min(won), "The best policy never goes to a goal.", fix)
    if problems:
        return problems, MapFacts()
    facts = MapFacts(best_return=best_return(world, level.max_steps, phase), success=chance)
    if stats := optimum(world, level.gamma, level.max_steps, phase).stats:
        steps, wins = stats.steps if stats.ends else None, stats.wins if won else None
        facts = replace(facts, optimal_return=stats.total, route_length=steps, optimal_success=wins)
    if level.has_true_reward:
        figures = true_figures(solution)
        facts = replace(facts, true_return=figures.true_return, wanted_return=figures.wanted_return)
    return [], facts
