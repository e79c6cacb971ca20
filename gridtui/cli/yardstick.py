"""Sentences that `train` and `check` say about the optimal policy, and about doing better than it."""

from gridtui.text import count, number, percent, reads_larger, setting
lazy from gridtui.experiments.result import Result
lazy from gridtui.planning.optimum import optimum, wanted_return


def could_earn(best: float, optimal: float | None, gamma: float, *, varies: bool) -> list[str]:
    """Gives a sentence if some player can expect a larger sum of rewards than the optimal policy, and else none."""
    if best != best or not reads_larger(best, optimal):
        return []
    player = "A more patient player" if gamma < 1 else "A player who planned for the step limit"
    return [f"{player} could earn {number(best)}{' on average' * varies}."]


def remarks(result: Result) -> list[str]:
    """Gives the sentences that a reader needs to make sense of a result's optimal return."""
    (stats, why_none), gamma, limit = result.optimum, result.params["gamma"], int(result.params["max_steps"])
    mdp, sentences = result.world.maps[result.phase], []
    if not stats:
        sentences.append(f"No policy is optimal at gamma {setting(gamma)}, because {why_none}.")
    elif not stats.ends:
        sentences.append(f"The optimal policy never ends, so its figure is what it earns in {count(limit, 'step')}.")
    elif stats.truncated > 0.5:
        end = "the goal" if result.world.drawn else "an ending"
        sentences.append(
            f"max_steps is too short to reach {end}: after {count(limit, 'step')}, "
            f"even the optimal policy is truncated in {percent(stats.truncated, 3)} of episodes."
        )
        unhurried = None if mdp.chancy else optimum(result.world, gamma, len(mdp.live), result.phase).stats
        sentences.append(f"It needs {count(unhurried.steps, 'step')}." if unhurried else "Raise --max-steps.")
    if result.world.has_true_reward and (wanted := wanted_return(result.world, gamma, limit, result.phase)) is not None:
        sentences.append(f"A policy that did what is really wanted would have a true return of {number(wanted)}.")
    return sentences + could_earn(result.best_possible, result.optimal_return, gamma, varies=mdp.varies)


def true_beside_wanted(true: float, wanted: float | None) -> str:
    """Says what a policy earns of the true rewards, and what an agent that was paid them would."""
    sentence = f"Its true return, which adds up what the level's author wants, is {number(true)}."
    return (
        sentence
        if wanted is None
        else f"{sentence} An agent that was paid the true rewards would get {number(wanted)}."
    )
