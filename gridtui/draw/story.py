"""The last step in words and numbers. It prints what the rule recorded, and computes no update of its own."""

import math

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Options, Step, Update
from gridtui.draw.canvas import Span
from gridtui.draw.look import ARROWS, Look
from gridtui.draw.terms import arrow, in_terms_of, name_action
from gridtui.planning.evaluation import EpisodeStats
from gridtui.planning.route import Route
from gridtui.text import bracketed, count, number, setting
from gridtui.world.level import DIRECTIONS
from gridtui.world.mdp import BUMPED, COLLECTED, FELL, HURT, JUMPED, LOST, MDP, ROUNDING, WALKED, WON
from gridtui.world.movement import OPPOSITE, move_made
from gridtui.world.tiles import describe_reward
from gridtui.world.world import World


def tell_step(world: World, phase: int, step: Step, look: Look, *, chooser: str = "", how: bool = False) -> list[Span]:
    """Tells what was chosen, what was made of it, and what it paid.

    `chooser` names whoever chose, if not the agent. `how` adds whether that was exploring or greedy.
    """
    palette, plain, bold = look.palette, look.style(), look.style(bold=True)
    chosen = world.actions[step.action]
    made, gust = move_made(world.level, step.move) if world.drawn else (chosen, 0)
    opening = f"{chooser} chose " if chooser else "Chose " if world.drawn else f"In state {step.state}, chose "
    spans = [(opening, plain), (name_action(world, step.action), bold)]
    muted, warning = look.style(palette.muted), look.style(palette.route, bold=True)
    if how:
        spans.append((" (explored)", look.style(palette.glow, bold=True)) if step.explored else (" (greedy)", muted))
    if made != chosen:
        where = "in place" if made == "stay" else f"{ARROWS[made]} {made}"
        spans.append((f", slipped {where}", warning))
    if gust:
        spans.append((f", wind {'stronger' if gust > 0 else 'weaker'}", look.style(palette.route)))
    spans += [(", reward ", plain), (number(step.reward), bold), (". ", plain)]
    colors = {WON: palette.goal, COLLECTED: palette.prize, JUMPED: palette.glow}
    if not world.drawn:
        ended = " The episode ends ", look.chip(palette.goal)
        spans.append(ended if step.terminated else (f"Now in state {step.next_state}. ", muted))
    elif news := _news(world, phase, step):
        spans += [(f" {news} ", look.chip(colors.get(step.event, palette.alarm))), (" ", plain)]
    elif remark := _tell_obstacle(world, phase, step, made):
        spans.append((f"{remark} ", muted))
    if step.truncated:
        spans.append(("Out of steps.", warning))
    return spans


def tell_outcome(world: World, phase: int, step: Step) -> str:
    """Tells a step in plain words, for someone who is new to the field's terms."""
    chosen, made = world.actions[step.action], move_made(world.level, step.move)[0]
    slipped = f", but slipped {'in place' if made == 'stay' else made}" * (made != chosen)
    news = _news(world, phase, step) or _tell_obstacle(world, phase, step, made)
    sentences = (
        f"Went {chosen}{slipped}: reward {describe_reward((step.reward,))}.",
        news,
        "Out of steps." * step.truncated,
    )
    return " ".join(each if each[-1] in ".!" else f"{each}." for each in sentences if each)


def _news(world: World, phase: int, step: Step) -> str:
    """What came of a step, if that was more than walking or bumping."""
    if step.event in (WALKED, BUMPED):
        return ""
    tile = world.paid_by(phase, step.state, step.move)
    if tile.effect == "finish":
        return "That was the last one!"
    if tile.effect == "guard":
        return f"Caught by the {tile.name}!" if step.event == LOST else f"Caught the {tile.name}!"
    if tile.effect == "box":
        return f"Pushed the {tile.name}!"
    return {
        FELL: f"{tile.name[:1].upper()}{tile.name[1:]}! Back to the start",
        LOST: f"{tile.name[:1].upper()}{tile.name[1:]}! The episode ends",
        HURT: f"Stepped on the {tile.name}!",
        WON: f"Reached the {tile.name}!",
        COLLECTED: f"Picked up the {tile.name}",
        JUMPED: f"Jumped by the {tile.name}",
    }[step.event]


def _tell_obstacle(world: World, phase: int, step: Step, made: str) -> str:
    """Says what was bumped into, pushed or slid over, if anything was."""
    level, board = world.level, world.board(phase, world.space.configuration(int(step.state)))
    tiles, cell = board.ground.table.tiles, np.array([world.space.cell(int(step.state))])
    direction = list(DIRECTIONS).index(made)
    ahead = board.ground.beside(cell, OPPOSITE[direction] if tiles[board.terrain(cell)[0]].reverse else direction)
    tile = tiles[board.at(ahead)[0]]
    if step.event != BUMPED:
        entered = world.maps[phase].entered[step.state, step.move]
        pushed, slid = tile.effect == "box" and entered == ahead[0], tile.effect == "slide" and entered != ahead[0]
        return f"Pushed the {tile.name}." if pushed else f"Slid over the {tile.name}." if slid else ""
    if tile.effect == "wall" and tile.char in level.doors:
        openers = [each for each in level.tiles.values() if each.opens == tile.char]
        opener = next((each for each in openers if each in level.used), openers[0])
        return f"Locked: needs {'a box on ' * (opener.effect == 'plate')}the {opener.name}."
    if tile.effect == "box":
        return f"The {tile.name} will not move."
    if tile.one_way:
        return f"That can only be entered by going {tile.one_way}."
    return f"Bumped into the {tile.name}." if tile.effect == "wall" else "The wind held it in place."


def tell_update(
    world: World, algorithm: Algorithm, options: Options, step: Step, update: Update, look: Look
) -> list[list[Span]]:
    """Tells an update's target, error and new value, each in the algorithm's own terms, then any remark."""
    plain, bold, muted = look.style(), look.style(bold=True), look.style(look.palette.muted)
    told = algorithm.explain(step, update, options)
    formula, remark = (
        _filled_in(in_terms_of(world, text), world, step, update) for text in (told.formula, told.remark)
    )
    remarks = [[(remark, muted)]] if remark else []
    if update.state < 0:
        return ([[(formula, plain)]] if formula else []) + remarks
    action = f", {arrow(world, update.action)}" * int(update.action != NO_ACTION and told.table != "V")
    entry = f"{told.table}({world.space.name(update.state)}{action})"
    after: Span = (f" {number(update.after)} ", look.chip(look.palette.route))
    if math.isnan(update.target):  # a user's rule: all that can be told is what was seen to change
        change = f" was {number(update.before)}, and after your rule it is "
        return [[(entry, muted), (change, plain), after], *remarks]
    target = [(f"{told.target} = ", muted), (f"{formula} = ", plain), (number(update.target), bold)]
    if not told.table:
        return [target, *remarks]
    error = update.target - update.before
    error = 0.0 if abs(error) < ROUNDING * abs(update.target) else error
    return [
        target,
        [
            (f"{told.error} = ", muted), (number(error), bold), (f"   {entry} = ", muted),
            (f"{number(update.before)} + {setting(float(update.alpha))} × {bracketed(error)} = ", plain), after,
        ],
        *remarks,
    ]  # fmt: skip


def _filled_in(text: str, world: World, step: Step, update: Update) -> str:
    """An algorithm knows its states and actions only by number, so it leaves gaps for their names."""
    if update.state >= 0:
        text = text.replace("{state}", world.space.name(update.state)).replace("{action}", arrow(world, update.action))
    return text.replace("{next_action}", arrow(world, step.next_action))


def tell_route(world: World, route: Route, stats: EpisodeStats | None, mdp: MDP, max_steps: int, *, brief: bool) -> str:
    """Tells what the greedy policy comes to. Where chance has a part, that is an expectation, not one route."""
    if mdp.varies and stats:
        return tell_greedy(stats, averaged=True, brief=brief)
    if route.outcome in ("unknown", "tie") or mdp.varies:
        return "" if route.outcome in ("goal", "loss") else "no route yet"
    if route.outcome == "loop":  # on a map with no ending, or with a loop that pays, that may be just what is best
        return f"goes round and round, scores {number(stats.total)}" if stats and stats.total > 0 else "no route yet"
    if route.outcome == "too long" or len(route.legs) > max_steps:
        return "route too long" if brief else f"its route is over {count(min(max_steps, len(route.legs)), 'step')}"
    lost = ", and loses" if route.outcome == "loss" else ""
    return f"{count(len(route.legs), 'step')}, scores {number(route.total)}{lost}"


def tell_greedy(stats: EpisodeStats, *, averaged: bool, brief: bool) -> str:
    """Tells what the greedy policy earns within the step limit."""
    if brief:
        return f"scores {number(stats.total, 3)}{' on average' * averaged}{'' if stats.ends else ', no end'}"
    ending = "" if stats.ends else ", and never ends"
    return f"following its arrows scores {number(stats.total)}{' on average' * averaged}{ending}"
