"""One plain sentence about what is happening, for someone who has never heard of reinforcement learning.

Each is worked out from the frame on show, and is given only if it is true of that. Most fit in 78 columns.
"""

from collections.abc import Callable

from gridtui.agents.algorithm import Update
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.layout import Detail
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.session import table_narration
from gridtui.session.director import FALLS, usual_episodes
from gridtui.session.frame import AgentFrame, Topic
from gridtui.session.state import PlayState
from gridtui.text import count, number, percent, reads_larger
from gridtui.world.mdp import WON

_DRAWING = "Draw a policy, and its true values follow. A dot is a move picked at random."


def narrate(state: PlayState, detail: Detail) -> str:
    """Gives the sentence, for a board whose cells show that much."""
    frame, snapshot = state.frame, state.frame.snapshot
    if state.panel == "policy":
        return _DRAWING
    if state.shows_key or state.view in ("visits", "q-matrix", "r-matrix"):
        return _numbers(state, detail)
    if frame.topic:
        topics: list[Topic] = [frame.topic]
    elif not snapshot.steps:
        topics = ["opening"]
    elif frame.is_blur:
        topics = ["chart"]
    elif not frame.running:
        topics = ["goal", "fall", "route" if _is_practised(snapshot) else "update"]
    else:
        topics = ["route" if _is_practised(snapshot) else "spread" if snapshot.wins else "numbers"]
    told = (_SENTENCES[topic](state) for topic in topics if topic != "numbers")
    return next(filter(None, told), "") or _numbers(state, detail)


def _is_practised(snapshot: Snapshot) -> bool:
    """Before that, a route comes and goes too often for a sentence about it to be read."""
    return snapshot.algorithm.plans or snapshot.history.episodes >= usual_episodes(snapshot.world.suggested)


def _is_race(state: PlayState) -> bool:
    return len(state.frame.sides) > 1


def _who(state: PlayState) -> str:
    return state.frame.side.label if _is_race(state) else "It"


def _is_textbook(state: PlayState) -> bool:
    """Nothing is known of how a user's rule learns, or of what its numbers mean."""
    return all(side.snapshot.algorithm.name in ALGORITHMS for side in state.frame.sides)


def _numbers(state: PlayState, detail: Detail) -> str:
    """Says what the board's cells show."""
    if not state.world.drawn:
        return table_narration.numbers(state, detail)
    sides = [side.snapshot for side in state.frame.sides]
    discounted = any(each.options["gamma"] < 1 for each in sides)
    if state.view == "r-matrix":
        mean = "average " * bool(sides[0].mdp.chancy)
        return f"Each row is a place to be, and each number the {mean}reward for a move from it."
    if state.view == "visits":
        if state.frame.snapshot.algorithm.plans:
            return "A planner takes no steps, so it visits nothing."
        return f"Each {'number' if detail >= Detail.VALUES else 'shade'} shows how many moves were made from there."
    if state.shows_key and state.view != "q-matrix":
        if any(each.options.get("tile", 1) > each.options.get("tilings", 1) for each in sides):
            return "The true values can be out of reach for an agent that cannot tell cells apart."
        if any(each.algorithm.learns_chances for each in sides):
            return "The answer key checks its likeliest moves, though it draws each by chance."
        return "The answer key checks its guesses against values worked out from the map."
    each_move = state.view == "q-matrix" or (state.view == "q" and detail == Detail.Q)
    chances = [_shows_chances(each, state.view, each_move=each_move) for each in sides]
    if any(chances) and not all(chances) and state.view != "route" and (each_move or detail >= Detail.VALUES):
        return "A percentage is the chance of a move. Other numbers guess the score to come."
    if any(chances) and not each_move and detail == Detail.PIXELS:
        return "The shade of a square shows how sure the agent is of its move." * all(chances)
    if all(chances):
        if each_move or (state.view != "route" and detail >= Detail.VALUES):
            return f"Each number is the chance that it {'goes that way' if each_move else 'takes its likeliest move'}."
        return "Each arrow is the move that it is likeliest to take from there."
    if state.predicts and not each_move:
        if state.view == "route" or detail == Detail.ARROWS:
            return "Each arrow is the policy's move. A dot is a move picked at random." * (not sides[0].algorithm.plans)
        return f"Each {'number' if detail >= Detail.VALUES else 'shade'} estimates what the policy earns from there."
    if not each_move and detail > Detail.PIXELS and (state.view == "route" or detail == Detail.ARROWS):
        return "Each arrow is the move that looks best from there, on what is known so far."
    if not _is_textbook(state):
        return "The board shows the table that your rule fills in. Higher values win."
    if detail == Detail.PIXELS and not each_move:
        return "The shade of a square shows how well the agent expects to do from there."
    if all(each.algorithm.name == "r-max" for each in sides):
        return "Each number is the score it hopes for, assuming the best of what is unknown."
    whose = "a" if _is_race(state) else "its"
    if each_move and discounted:
        return "Each number guesses the score to come that way; later rewards count for less."
    if discounted:
        return "Each number guesses the score to come from there; later rewards count less."
    return f"Each number is {whose} guess at the score still to come {'going that way' if each_move else 'from there'}."


def _shows_chances(snapshot: Snapshot, view: str, *, each_move: bool) -> bool:
    if snapshot.algorithm.learns_chances and view != "value":
        return True
    return snapshot.algorithm.scores_are_chances and (each_move or snapshot.values is None)


def _opening(state: PlayState) -> str:
    planners = [side.snapshot.algorithm.plans for side in state.frame.sides]
    if state.predicts:
        return "The policy is fixed. The task is only to find out what each cell is worth."
    if any(planners):
        return "A planner is given the map, so it can work out the way without taking a step."
    if _is_race(state):
        return "Two agents start out knowing nothing, and each learns by trial and error."
    return "The agent starts out knowing nothing, and has to learn by trial and error."


def _rewards(state: PlayState) -> str:
    return "Each move earns a reward. These add up to the score, which is called Return."


def _own_update(state: PlayState) -> Update | None:
    """The last update, if it changed the value of the move that was just made."""
    step, update = state.frame.snapshot.step, state.frame.snapshot.update
    if state.frame.snapshot.algorithm.scores_are_chances:
        return None
    own = step and update and (update.state, update.action) == (step.state, step.action)
    # Double Q updates one of two tables, and the board shows their mean.
    shown = update and own and update.after == state.frame.snapshot.q[update.state, update.action]
    return update if update and shown and number(update.after) != number(update.before) else None


def _change_of_mind(update: Update) -> str:
    return (
        f"{'rises' if update.after > update.before else 'drops'} from {number(update.before)} to {number(update.after)}"
    )


def _change_of_chance(state: PlayState) -> str:
    """How the chance of the move that was just made has changed, if that was the only update and it shows."""
    snapshot = state.frame.snapshot
    if not snapshot.algorithm.learns_chances or not snapshot.update or snapshot.update.changed != 1:
        return ""
    before, after = snapshot.update.details
    was, now = percent(before, 2), percent(after, 2)
    return f"{'rises' if after > before else 'drops'} from {was} to {now}" * (was != now)


def _update(state: PlayState) -> str:
    step, update = state.frame.snapshot.step, _own_update(state)
    whose = f"{_who(state)}'s" if _is_race(state) else "its"
    if step and (change := _change_of_chance(state)):
        return f"That move earned {number(step.reward)}, and {whose} chance of making it {change}."
    if not step or not update:
        return ""
    return f"That move earned {number(step.reward)}, and {whose} guess for it {_change_of_mind(update)}."


def _search(state: PlayState) -> str:
    if state.predicts:
        return ""
    if not state.level.has_goal:
        return "This map has no goal, so all there is to do is to collect reward."
    return "Nobody has said where the goal is, so it has to be found by trying things."


def _fall(state: PlayState) -> str:
    step, update = state.frame.snapshot.step, _own_update(state)
    if not step or not FALLS >> step.event & 1 or state.predicts:
        return ""
    who = _who(state) if _is_race(state) else "That move"
    if (change := _change_of_chance(state)).startswith("drops"):
        return f"Ouch! {who} earned {number(step.reward)}, and its chance {change}."
    if update and update.after < update.before:
        return f"Ouch! {who} earned {number(step.reward)}, and its guess for it {_change_of_mind(update)}."
    return f"Ouch! {who} earned {number(step.reward)}. Mistakes are how it finds out what to avoid."


def _goal(state: PlayState) -> str:
    snapshot = state.frame.snapshot
    if not snapshot.step or snapshot.step.event != WON or snapshot.wins != 1:
        return ""
    news = f"{_who(state)} reaches a goal after {count(snapshot.steps, 'step')}!"
    return f"{news} That ends one try, or episode." if snapshot.episode == 1 else news


def _change(state: PlayState) -> str:
    snapshot = state.frame.snapshot
    changed = snapshot.steps in snapshot.world.changes_at
    return "The map has just changed, and all that was learned is about the old one." * changed


def _spread(state: PlayState) -> str:
    sides = [side.snapshot for side in state.frame.sides]
    if state.frame.snapshot.algorithm.plans:
        return "Each sweep works out every value again, from the values one move away."
    if not _is_textbook(state):
        return "Episode after episode, your rule turns experience into the values on show."
    if all(each.options.get("alpha") == 0 for each in sides):
        return "With alpha at 0 no guess ever changes, so nothing is being learned."
    if all(each.options["gamma"] == 0 for each in sides):
        return "With gamma at 0 only the next reward counts, so no news spreads."
    if learners := [each for each in sides if each.algorithm.learns_chances]:
        return _how_chances_change(learners[0], racing=_is_race(state))
    if any(each.algorithm.name == "r-max" for each in sides):
        return "R-max assumes the best of what it has tried too little, and plans a way there."
    if any(each.algorithm.name == "linear-sarsa" and each.options["tile"] > 1 for each in sides):
        return "Linear SARSA shares weights, so learning in one cell moves its neighbours too."
    if any(each.algorithm.name in ("monte-carlo", "mc-prediction") for each in sides):
        return "Monte Carlo waits for an episode to end, then learns from what really came."
    if not _is_race(state) and sides[0].options.get("planning"):
        return "It also replays moves from memory, which spreads the news back over the map."
    return "Each guess learns from the guesses after it, so news spreads backwards."


def _how_chances_change(snapshot: Snapshot, *, racing: bool) -> str:
    who = snapshot.algorithm.title if racing else "It"
    if snapshot.options["policy_alpha"] == 0:
        return "With policy_alpha at 0 no chance ever changes."
    if snapshot.values is None:
        return f"{who} makes a move likelier if a gain follows, and rarer if a loss does."
    return f"{who} makes a move likelier when it turns out better than expected."


def _chart(state: PlayState) -> str:
    if state.panel or not state.has_curve:
        return _spread(state)
    if state.predicts:
        return "The chart shows how far the estimates are from the truth: lower is better."
    if state.frame.snapshot.algorithm.plans:
        return "The chart shows how following its arrows would go, after each sweep."
    if state.world.pays_alike:
        return "Practice, sped up. The chart shows how many steps the episodes take."
    return "Practice, sped up. The chart shows what the episodes score: higher is better."


def _route_of(state: PlayState, side: AgentFrame) -> Route | None:
    """The agent's route, if it is sure to take it to a goal in time."""
    route, snapshot = state.route(side), side.snapshot
    sure = route and route.outcome == "goal" and not snapshot.mdp.varies
    return route if route and sure and len(route.legs) <= snapshot.options["max_steps"] else None


def _route(state: PlayState) -> str:
    if any(side.snapshot.algorithm.predicts for side in state.frame.sides):
        return _chart(state) if state.predicts else ""
    if not state.world.drawn:
        return table_narration.greedy(state)
    if _is_race(state):
        return _race(state)
    side = state.frame.side
    snapshot, route, stats, optimum = (
        side.snapshot,
        _route_of(state, side),
        state.greedy_stats(side),
        state.optimum(side),
    )
    best = optimum.stats if optimum else None
    if stats and reads_larger(stats.total, stats.true_total):
        paid, true = number(stats.total), number(stats.true_total)
        return f"Its arrows earn {paid}, but by what we really wanted they score {true}."
    if route:
        told = f"Following its arrows takes {count(len(route.legs), 'step')} and scores {number(route.total)}"
        if not best or not best.total.exact or best.truncated:
            return f"{told}."
        if reads_larger(best.total, route.total):
            return f"{told}, but the best scores {number(best.total)}."
        if reads_larger(route.total, best.total):
            return f"{told}."
        if snapshot.options["gamma"] == 1:
            return f"{told}. No route scores more."
        if reads_larger(len(route.legs), best.steps):
            return f"{told}, but the best takes {count(best.steps, 'step')}."
        return f"{told}{'' if reads_larger(best.steps, len(route.legs)) else ', like the best route'}."
    if stats and snapshot.mdp.varies:
        told = f"Following its arrows scores {number(stats.total, 3)} on average"
        if best and number(best.total, 3) == number(stats.total, 3):
            return f"{told}, as the best ones do."
        return f"{told}, and the best ones {number(best.total, 3)}." if best else f"{told}."
    if stats and not stats.ends and stats.total > 0:
        return f"Its arrows go round and round, which scores {number(stats.total)} in an episode."
    if snapshot.mdp.varies or not state.level.has_goal:
        return ""
    if snapshot.algorithm.learns_chances:
        return "Its likeliest moves alone reach no goal, but it draws each move by chance."
    return "It has not settled on a route to a goal" + (". Press t for full speed." if state.frame.running else ".")


def _race(state: PlayState) -> str:
    scores = []
    for side in state.frame.sides:
        route, stats = _route_of(state, side), state.greedy_stats(side)
        routeless = side.snapshot.mdp.varies or not state.level.has_goal
        if not route and not (stats and routeless):
            return "" if routeless else _recent_scores(state) or f"{side.label} has not settled on a route to a goal."
        total, steps = (route.total, len(route.legs)) if route else (stats.total, 0) if stats else (0, 0)
        scores.append((total, steps, side))
    (high, fewer, ahead), (low, more, behind) = sorted(scores, key=lambda each: (-each[0], each[1]))
    if not reads_larger(high, low):
        if fewer != more:
            quicker = ahead if fewer < more else behind
            return f"{quicker.label} has the shorter route: {min(fewer, more)} steps, against {max(fewer, more)}."
        return f"The arrows of both score {number(high)}{' on average' * (not fewer)}."
    lately = [side.snapshot.history.recent() for side in (ahead, behind)]
    if lately[0] and lately[1] and reads_larger(lately[1][1], lately[0][1]):
        return f"{ahead.label}'s arrows score more, yet {behind.label} has lately earned more."
    return (
        f"{ahead.label}'s arrows score {number(high)}{' on average' * (not fewer)}, and {behind.label}'s {number(low)}."
    )


def _recent_scores(state: PlayState) -> str:
    """An agent that learns chances can do well with no route at all, so it is judged by what it earns."""
    sides = state.frame.sides
    lately = [(side.label, recent[1]) for side in sides if (recent := side.snapshot.history.recent())]
    if len(lately) < 2 or not any(side.snapshot.algorithm.learns_chances for side in sides):
        return ""
    (one, first), (other, second) = lately
    return f"Lately {one} scores {number(first, 3)} an episode, and {other} {number(second, 3)}."


def _explore(state: PlayState) -> str:
    epsilon = state.frame.snapshot.options.get("epsilon")
    if not epsilon or epsilon < 0.001:
        return _route(state)
    if epsilon == 1:
        return f"{_who(state)} explores all the time: it picks every move at random."
    return f"{_who(state)} explores on purpose: {percent(epsilon, 2)} of its moves are picked at random."


def _timeline(state: PlayState) -> str:
    if state.panel or not state.has_curve or state.frame.side.loaded:
        return _route(state)
    return f"Click the chart to go back to any {state.frame.snapshot.algorithm.unit}, or press home to start over."


_SENTENCES: dict[Topic, Callable[[PlayState], str]] = {
    "opening": _opening, "rewards": _rewards, "update": _update, "search": _search, "fall": _fall, "goal": _goal,
    "change": _change, "spread": _spread, "chart": _chart, "route": _route, "explore": _explore, "timeline": _timeline,
}  # fmt: skip
