"""What the card says of an episode that was played by hand."""

import math
from collections.abc import Sequence

from gridtui.draw.look import ARROWS
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.analysis import Needed
from gridtui.session.frame import EpisodeResult, Player
from gridtui.session.review import Mistake, Review
from gridtui.session.yardsticks import Scores, Yardsticks
from gridtui.text import count, number, reads_larger
from gridtui.tui.widgets.card import Card


def result_card(
    snapshot: Snapshot, player: Player, yardsticks: Yardsticks, keys: Sequence[tuple[str, str]], *, fog: bool
) -> Card:
    """Gives the stars, the scores to compare with, and the costliest mistakes."""
    assert player.result
    result, review, scores = player.result, player.result.review, yardsticks.scores
    discounted = f" ({number(review.discounted, 3)} if discounted)" * (snapshot.level.gamma < 1)
    rows = [
        ("You", f"{tell_score(player.time, result.earned)}{discounted}. {_record(result)}".strip()),
        ("Best play", _best_play(snapshot, result, scores) if scores else "…"),
        (snapshot.algorithm.title, _agent(scores) if scores else "…"),
    ]
    card = Card(_cheer(review), review.succeeded, review.stars, rows, keys)
    if fog:  # the better moves would give the map away
        return card._replace(notes=_race_through_fog(player, yardsticks.needed))
    if review.loss is None:
        return card._replace(notes=["With no best way to play, your moves cannot be judged."])
    return card._replace(marks=[_mistake(snapshot, each) for each in review.mistakes])


def tell_score(steps: float, score: float) -> str:
    """Words an episode's length and return."""
    return f"{count(steps, 'step')}, scores {number(score)}"


def _cheer(review: Review) -> str:
    if not review.succeeded:
        faultless = "Unlucky! Every move was right." if review.unlucky else "No goal, though every move was right."
        return faultless if review.loss is not None and not review.mistakes else "No goal this time."
    if review.lucky:
        return "Lucky! That was a gamble."
    return ("You made it!", "Close to the best!", "Perfect! Every move was right.")[review.stars - 1]


def _record(result: EpisodeResult) -> str:
    record = result.record if result.record and result.record.stars else None
    if result.review.succeeded and not result.saved:
        return "It could not be kept."
    if result.saved and (not record or result.earned > record.best or result.review.stars > record.stars):
        return "A new best!"
    return f"Your best is {number(record.best)}." if record else ""


def _best_play(snapshot: Snapshot, result: EpisodeResult, scores: Scores) -> str:
    level, mdp, stats = snapshot.level, snapshot.mdp, scores.optimum.stats
    if not stats:
        return f"There is none, because {scores.optimum.why_none}."
    tied = result.review.stars == 3 and number(stats.total) != number(result.earned) and len(level.maps) == 1
    averaged = mdp.chancy or tied or number(stats.steps) != str(round(stats.steps))
    words = f"Scores {number(stats.total)} on average" if averaged else tell_score(stats.steps, stats.total)
    words += " on this map" * (len(level.maps) > 1)
    words += f" ({number(result.review.promised, 3)} if discounted)" * (level.gamma < 1)
    if scores.patient is not None and len(mdp.starts) == 1 and reads_larger(scores.patient, stats.total):
        return f"{words}. A more patient player scores {number(scores.patient)}."
    return f"{words}."


def _agent(scores: Scores) -> str:
    stats = scores.agent
    if not stats or not (stats.ends or stats.total > 0):
        return "Has no route yet."
    return f"Would score {number(stats.total)} on average with what it knows."


def _mistake(snapshot: Snapshot, mistake: Mistake) -> str:
    actions = snapshot.world.actions
    taken, better = (f"{ARROWS[actions[each]]} {actions[each]}" for each in (mistake.action, mistake.better))
    how = " in value" if snapshot.level.gamma < 1 else " on average" * bool(snapshot.mdp.chancy)
    cost = "risked having no way out" if math.isinf(mistake.loss) else f"cost you {number(mistake.loss, 3)}{how}"
    return f"At step {mistake.time + 1}, {taken} {cost}. {better} was better."


def _race_through_fog(player: Player, needed: Needed | None) -> list[str]:
    lines = []
    for feat, yours, its in (
        ("reach a goal", player.first_goal, needed and needed.to_goal),
        ("earn three stars", player.first_best, needed and needed.to_best),
    ):
        agent = "…" if not needed else f"a fresh {needed.title} {'' if its else 'over '}{its or needed.limit:,}"
        lines.append(f"Episodes to {feat}: you {yours or 'not yet'}, {agent}.")
    return lines
