"""The last step in words and numbers. It prints what the rule recorded, and computes no update of its own."""

import math

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Options, Step, Update
from gridtui.draw.canvas import Span
from gridtui.draw.look import ARROWS, Look
from gridtui.planning.evaluation import EpisodeStats
from gridtui.planning.route import Route
from gridtui.text import count, number, setting
from gridtui.world.mdp import BUMPED, COLLECTED, FELL, HURT, JUMPED, LOST, MDP, ROUNDING, WON
from gridtui.world.movement import move_made
from gridtui.world.world import World


def tell_step(world: World, phase: int, step: Step, look: Look, *, chooser: str = "", how: bool = False) -> list[Span]:
    """Tells what was chosen, what was made of it, and what it paid.

    `chooser` names whoever chose, if not the agent. `how` adds whether that was exploring or greedy.
    """
    palette, plain, bold, mdp = look.palette, look.style(), look.style(bold=True), world.maps[phase]
    level = world.level
    chosen, (made, gust) = level.actions[step.action], move_made(level, step.move)
    spans = [(f"{chooser} chose " if chooser else "Chose ", plain), (f"{ARROWS[chosen]} {chosen}", bold)]
    muted, warning = look.style(palette.muted), look.style(palette.route, bold=True)
    if how:
        spans.append((" (explored)", look.style(palette.glow, bold=True)) if step.explored else (" (greedy)", muted))
    if made != chosen:
        where = "in place" if made == "stay" else f"{ARROWS[made]} {made}"
        spans.append((f", slipped {where}", warning))
    if gust:
        spans.append((f", wind {'stronger' if gust > 0 else 'weaker'}", look.style(palette.route)))
    spans += [(", reward ", plain), (number(step.reward), bold), (". ", plain)]
    row, column = world.space.place(mdp.entered[step.state, step.move])
    name = level.tiles[level.maps[phase][row][column]].name
    news = {
        FELL: (f"{name[:1].upper()}{name[1:]}! Back to the start", palette.alarm),
        LOST: (f"{name[:1].upper()}{name[1:]}! The episode ends", palette.alarm),
        HURT: (f"Stepped on the {name}!", palette.alarm),
        WON: (f"Reached the {name}!", palette.goal),
        COLLECTED: (f"Picked up the {name}", palette.goal),
        JUMPED: (f"Jumped by the {name}", palette.glow),
    }
    if step.event in news:
        spans += [(f" {news[step.event][0]} ", look.chip(news[step.event][1])), (" ", plain)]
    elif step.event == BUMPED:
        spans.append(("Bumped. ", muted))
    if step.truncated:
        spans.append(("Out of steps: truncated.", warning))
    return spans


def tell_update(
    world: World, algorithm: Algorithm, options: Options, step: Step, update: Update, look: Look
) -> list[list[Span]]:
    """Tells an update's target, error and new value, each in the algorithm's own terms, then any remark."""
    plain, bold, muted = look.style(), look.style(bold=True), look.style(look.palette.muted)
    told = algorithm.explain(step, update, options)
    formula = told.formula.replace("{next_action}", arrow(world, step.next_action))
    remarks = [[(told.remark, muted)]] if told.remark else []
    if update.state < 0:
        return ([[(formula, plain)]] if formula else []) + remarks
    action = f", {arrow(world, update.action)}" * int(update.action != NO_ACTION)
    entry = f"{told.table}({world.space.name(update.state)}{action})"
    after: Span = (f" {number(update.after)} ", look.chip(look.palette.route))
    if math.isnan(update.target):  # a user's rule: all that can be told is what was seen to change
        change = f" was {number(update.before)}, and after your rule it is "
        return [[(entry, muted), (change, plain), after], *remarks]
    error = update.target - update.before
    error = 0.0 if abs(error) < ROUNDING * abs(update.target) else error
    return [
        [(f"{told.target} = ", muted), (f"{formula} = ", plain), (number(update.target), bold)],
        [
            (f"{told.error} = ", muted), (number(error), bold), (f"   {entry} = ", muted),
            (f"{number(update.before)} + {setting(float(update.alpha))} × {_bracketed(error)} = ", plain), after,
        ],
        *remarks,
    ]  # fmt: skip


def tell_route(world: World, route: Route, stats: EpisodeStats | None, mdp: MDP, max_steps: int, *, brief: bool) -> str:
    """Tells what the greedy policy comes to. Where chance has a part, that is an expectation, not one route."""
    if mdp.varies and stats:
        return tell_greedy(stats, averaged=True, brief=brief)
    if route.outcome in ("unknown", "tie") or mdp.varies:
        tie = f" (a tie at {world.space.address(route.end)})" * (route.outcome == "tie")
        return "" if route.outcome in ("goal", "loss") else "no route yet" if brief else f"no greedy route yet{tie}"
    if route.outcome == "loop":
        return "route loops" if brief else "the greedy route loops for ever"
    if route.outcome == "too long" or len(route.legs) > max_steps:
        return (
            "route too long" if brief else f"the greedy route is over {count(min(max_steps, len(route.legs)), 'step')}"
        )
    lost = ", and loses" if route.outcome == "loss" else ""
    if brief:
        return f"route {number(route.total)}{lost.replace('and ', '')}"
    return f"greedy route: {number(route.total)} in {count(len(route.legs), 'step')}{lost}"


def tell_greedy(stats: EpisodeStats, *, averaged: bool, brief: bool) -> str:
    """Tells what the greedy policy earns within the step limit."""
    if brief:
        return f"greedy earns {number(stats.total, 3)}{'' if stats.ends else ', no end'}"
    return (
        f"greedy policy earns {number(stats.total)}{' on average' * averaged}{'' if stats.ends else ', and never ends'}"
    )


def arrow(world: World, action: int) -> str:
    """Gives an action's arrow or, if it is no direction, its name."""
    return ARROWS.get(world.actions[action], world.actions[action])


def _bracketed(value: float) -> str:
    return f"({number(value)})" if value < 0 else number(value)
