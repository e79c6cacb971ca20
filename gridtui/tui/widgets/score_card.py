"""The result of an episode played by hand."""

import math

from gridtui.draw.canvas import Canvas
from gridtui.draw.look import ARROWS
from gridtui.session.frame import EpisodeResult, Player
from gridtui.session.review import Mistake, Review
from gridtui.session.state import PlayState
from gridtui.text import number, reads_larger, setting
from gridtui.world.world import World

ROWS = 7


def draw_score_card(canvas: Canvas, state: PlayState) -> None:
    """Draw the stars, the returns to compare with, and the costliest mistakes."""
    player, look, level = state.frame.player, canvas.look, state.level
    assert player and player.result
    result, muted, bold = player.result, look.style(look.palette.muted), look.style(bold=True)
    stars = [
        ("★ " * result.review.stars, look.style(look.palette.goal, bold=True)),
        ("☆ " * (3 - result.review.stars), look.style(look.palette.faint)),
    ]
    canvas.write(0, 0, [*stars, (f" {_cheer(result.review)}  ", bold), (_record(result), muted)])
    discounted = f"{number(result.review.discounted, 3)} if discounted at the level's γ {setting(level.gamma)}"
    rows = [
        ("Your return", number(result.earned), discounted * (level.gamma < 1)),
        _optimal_row(state, result),
        _agent_row(state),
    ]
    names, values = (max(len(row[column]) for row in rows) for column in (0, 1))
    for y, (name, value, note) in enumerate(rows, 1):
        canvas.write(0, y, [(name.ljust(names), look.style()), (value.rjust(values + 3), bold), (f"  {note}", muted)])
    # Through fog, the better moves would give the map away.
    lines = _race_through_fog(state, player) if state.fog else _lessons(state.frame.snapshot.world, result.review)
    for y, line in enumerate(lines, 4):
        canvas.write(0, y, [(line, look.style(look.palette.accent))])


def _cheer(review: Review) -> str:
    if not review.succeeded:
        faultless = "Unlucky! Every move was right." if review.unlucky else "No goal, though every move was right."
        return faultless if review.loss is not None and not review.mistakes else "No goal this time."
    if review.lucky:
        return "Lucky! That was a gamble."
    return ("You made it.", "Close to the best!", "Perfect! Every move was right.")[review.stars - 1]


def _record(result: EpisodeResult) -> str:
    record = result.record if result.record and result.record.stars else None
    if result.review.succeeded and not result.saved:
        return "This score could not be kept."
    if result.saved and (not record or result.earned > record.best or result.review.stars > record.stars):
        return "A new best."
    return f"Your best: {number(record.best)}." if record else ""


def _optimal_row(state: PlayState, result: EpisodeResult) -> tuple[str, str, str]:
    level, found, best = state.level, state.optimum(state.frame.side), state.patient(state.frame.side)
    if not found or not found.stats:
        return "Optimal policy", "none" if found else "…", found.why_none if found else ""
    total, mdp = found.stats.total, state.frame.snapshot.mdp
    tied = result.review.stars == 3 and number(total) != number(result.earned) and len(level.maps) == 1
    notes = ["on average"] * bool(mdp.chancy or tied) + ["on this map"] * (len(level.maps) > 1)
    patient = best is not None and len(mdp.starts) == 1 and reads_larger(best, total)
    notes = [" ".join(notes), f"{number(result.review.promised, 3)} if discounted" * (level.gamma < 1)]
    notes += [f"a more patient player earns {number(best or 0)}"] * patient
    return "Optimal policy", number(total), "; ".join(filter(None, notes))


def _agent_row(state: PlayState) -> tuple[str, str, str]:
    snapshot, stats = state.frame.snapshot, state.greedy_stats(state.frame.side)
    greedy = "…" if not stats else number(stats.total)
    how = "on average" if not stats or stats.ends else "never ending"
    return snapshot.algorithm.title, greedy, f"{how}, playing greedily with what it has learned"


def _lessons(level: World, review: Review) -> list[str]:
    if review.loss is None:
        return ["With no optimal policy, your moves cannot be judged."]
    return [_mistake(level, each) for each in review.mistakes]


def _mistake(level: World, mistake: Mistake) -> str:
    taken, better = (
        f"{ARROWS[level.actions[each]]} {level.actions[each]}" for each in (mistake.action, mistake.better)
    )
    gamma = f" at γ {setting(level.gamma)}" * (level.gamma < 1)
    cost = "risked having no way out" if math.isinf(mistake.loss) else f"lost {number(mistake.loss, 3)} in value{gamma}"
    return f"At {level.space.address(mistake.state)}, {taken} {cost}. {better} was better."


def _race_through_fog(state: PlayState, player: Player) -> list[str]:
    needed, lines = state.findings.needed.answer if state.findings.needed.is_current else None, []
    for feat, yours, its in (
        ("reach a goal", player.first_goal, needed and needed.to_goal),
        ("earn three stars", player.first_best, needed and needed.to_best),
    ):
        agent = "…" if not needed else f"a fresh {needed.title} {'' if its else 'over '}{its or needed.limit:,}"
        lines.append(f"Episodes to {feat}: you {yours or 'not yet'}, {agent}.")
    return lines
