"""The sentences that are different for a world with no map, which has a table on show and no route."""

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.layout import Detail
from gridtui.session.state import PlayState
from gridtui.text import number, reads_larger


def numbers(state: PlayState, detail: Detail) -> str:
    """Says what the table shows."""
    sides, by_action = [side.snapshot for side in state.frame.sides], detail == Detail.Q
    if state.view == "r-matrix":
        return f"Each row is a state, and each number the {'average ' * bool(sides[0].mdp.chancy)}reward for an action."
    if state.view == "visits":
        if state.frame.snapshot.algorithm.plans:
            return "A planner takes no steps, so it visits nothing."
        return "Each number counts how often that action was taken in that state."
    if state.shows_key:
        return "The answer key checks its guesses against values worked out from the rules."
    if all(each.algorithm.scores_are_chances and (by_action or each.values is None) for each in sides):
        return f"Each number is the chance that it takes {'that' if by_action else 'its likeliest'} action."
    if state.predicts:
        return "Each number estimates what the policy earns from that state."
    if any(each.algorithm.name not in ALGORITHMS for each in sides):
        return "This is the table that your rule fills in. Higher values win."
    after = "after that action" if by_action else "from that state"
    if any(each.options["gamma"] < 1 for each in sides):
        return f"Each number guesses the score {after}; later rewards count less."
    return f"Each row is a state. Each number guesses the score to come {after}."


def greedy(state: PlayState) -> str:
    """Says what the greedy policies earn, once that is known."""
    sides, averaged = state.frame.sides, " on average" * state.frame.snapshot.mdp.varies
    found = [stats for side in sides if (stats := state.greedy_stats(side))]
    scores = [number(stats.total, 3) for stats in found]
    if len(scores) < len(sides):
        return ""
    if len(sides) > 1:
        return f"Acting greedily, {sides[0].label} scores {scores[0]}{averaged}, and {sides[1].label} {scores[1]}."
    told, optimum = f"Its greedy policy scores {scores[0]}{averaged}", state.optimum(sides[0])
    # The optimal policy knows of no step limit, and so it can be beaten within one.
    if not optimum or not optimum.stats or reads_larger(found[0].total, optimum.stats.total):
        return f"{told}."
    best = number(optimum.stats.total, 3)
    return f"{told}, as the optimal one does." if best == scores[0] else f"{told}, and the optimal one {best}."
