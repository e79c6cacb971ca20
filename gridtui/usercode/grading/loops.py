"""Grading a whole training loop, by replaying the very steps that it took."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import chain, product

import numpy as np

from gridtui.text import count, number
from gridtui.usercode.faults import Misfit
from gridtui.usercode.grading import worlds
from gridtui.usercode.grading.cases import NEXT_VALUES, Attempt, Case, Experience, Trial
from gridtui.usercode.grading.outings import (
    EPISODES,
    MAX_STEPS,
    Manner,
    Outing,
    first_outing,
    run_outing,
    testing_sites,
)
from gridtui.usercode.grading.updates import failure, trials_for
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.shapes.calling import default_rates, fixed_rates
from gridtui.usercode.shapes.fitting import Fit
from gridtui.world.mdp import Floats

_HIGHEST_FLOOR = 0.2
"""A loop may keep epsilon above a floor of its own."""
PAST_TRUNCATION = "It goes on after an episode is truncated. That spoils no update, but it should call env.reset then."
OWN_DRAW = "It learns from one next action and then takes another. SARSA must take the action that it learned from."
NEW_TABLE = "It makes a new table for each episode, and so forgets everything. Make it once, before the first."
STALE_STATE = "It keeps updating the episode's first state. After each step, set state = next_state."
STEP_SIZES: dict[str, Callable[[float, int], float]] = {
    "1 / N": lambda alpha, visits: 1 / visits,
    "1 / (N + 1)": lambda alpha, visits: 1 / (visits + 1),
    "alpha / N": lambda alpha, visits: alpha / visits,
    "alpha / (N + 1)": lambda alpha, visits: alpha / (visits + 1),
}


def examine_loop(found: Fit, algorithm: str) -> Verdict:
    """Tests each update that a loop makes, how it runs its episodes, what it returns, and how it explores."""
    trials = trials_for(found, algorithm)
    first = first_outing(found, trials[0]._replace(arena=worlds.TINY, steps=2500, limit=12))
    if tests := testing_sites(first):
        first = run_outing(found, first.trial, Manner(first.env.interface, tests), 0)
    manner, name = Manner(first.env.interface, tests), found.piece.name
    if first.error:
        raise first.error
    if (verdict := _judge_episodes(found, first)) is not None:
        return verdict
    if first.finished and first.table is None:
        raise Misfit(f"{name} does not return its table of states by actions. End it with this line:\n\n    return Q")
    outings = [run_outing(found, trial, manner, seed) for seed, trial in enumerate(trials)]
    for each in outings:
        if each.error and not each.trial.excuses(each.error):
            raise type(each.error)(
                f"{each.error}\nThat world has {count(each.env.nS, 'state')} and {each.env.nA} actions."
            )
    outings = [*(each for each in outings if not each.error), first]
    if not all(each.path for each in outings):
        raise Misfit(f"gridtui cannot see {name}'s table while it runs. Keep it in a variable called Q.")
    if algorithm == "expected-sarsa" and not first.env.glimpses[-1].epsilons and not found.has("epsilon"):
        raise Misfit(f"{name} has no epsilon that gridtui can see. Keep it in a variable called epsilon.")
    runs = [_attempts(found, each, algorithm) for each in outings]
    attempts, remarks = list(chain(*runs)), []
    if found.agent and all(np.array_equal(each.table, each.case.table) for each in attempts):
        raise Misfit(f"{name} does not have the agent learn, unless it is told to.")
    is_right = all(each.is_right(NEXT_VALUES[algorithm]) for each in attempts)
    if not is_right and (step_size := _falling_step_size(runs, algorithm)):
        remarks.append(f"Its step size is {step_size}, where N counts the visits to a state and action.")
    elif not is_right:
        for rate, held in ("alpha", first.env.glimpses[-1].alphas), ("gamma", first.env.glimpses[-1].gammas):
            if not (held or found.has(rate) or rate in fixed_rates(found)):
                raise Misfit(
                    f"{name} has no {rate} that gridtui can set. Give it a parameter called {rate}, and use that."
                )
        verdict = failure(attempts, algorithm, _loop_mistake(runs, algorithm))
        if algorithm == "sarsa" and not verdict.mistake and all(each.is_right(lambda c: c.row) for each in attempts):
            return replace(verdict, mistake=OWN_DRAW)
        return verdict
    verdict = _judge_exploring(found, trials[0], manner)
    if any(step.truncated and _goes_on(each, index) for each in outings for index, step in enumerate(each.env.steps)):
        remarks.append(PAST_TRUNCATION)
    return replace(verdict, remark=" ".join(filter(None, [*remarks, verdict.remark])) or None)


def _judge_episodes(found: Fit, outing: Outing) -> Verdict | None:
    lasts = list({step.when[0]: step for step in outing.env.steps if step.when}.values())
    asked = found.takes("episodes") or found.piece.reads_global("episodes")
    if not lasts or (asked and outing.finished and len(lasts) < EPISODES - 1):
        return Verdict("fail", f"It ran {count(len(lasts), 'episode')}{f' of the {EPISODES} asked for' * asked}.")
    for step in lasts[: None if outing.finished else -1]:
        if step.when and step.when[1] < 10 and not (step.terminated or step.truncated):
            message = f"It left episode {step.when[0]} after {count(step.when[1], 'step')}, before that had ended."
            return Verdict("fail", message)
    return None


def _rates(found: Fit, rate: str, given: float, held: list[float]) -> list[float]:
    """The values that a steady rate may have. A loop that is not given one may leave it to its agent or a helper."""
    return [given] if found.has(rate) else held or [given, *default_rates(found, rate)]


def _attempts(found: Fit, outing: Outing, algorithm: str) -> list[Attempt]:
    """Each step's update is the difference between the table when that step was asked for, and when the next was."""
    trial, steps, glimpses, path = outing.trial, outing.env.steps, outing.env.glimpses, outing.path or ""
    tables = [each.tables[path] for each in glimpses] + ([] if outing.table is None else [outing.table])
    attempts, steady = [], len({tuple(each.alphas) for each in glimpses}) == 1
    for index, (step, before, after) in enumerate(zip(steps, tables, tables[1:], strict=False)):
        near, goes_on = glimpses[index : index + 2], _goes_on(outing, index)
        step = step._replace(next_action=glimpses[index + 1].action if goes_on else None)
        alphas = [alpha for each in near for alpha in each.alphas]
        alphas = alphas if alphas and not steady else _rates(found, "alpha", trial.alpha, alphas)
        gammas = _rates(found, "gamma", trial.gamma, near[0].gammas)
        epsilons = [epsilon for each in near for epsilon in each.epsilons] or [trial.epsilon]
        rates = product(*map(dict.fromkeys, (alphas, gammas, epsilons)))
        readings = [Attempt(Case(trial.arena, step, before, *each), after) for each in rates]
        right = next((each for each in readings if each.is_right(NEXT_VALUES[algorithm])), None)
        if right or steady or len(near) == 2:  # the last step's own alpha cannot be seen
            attempts.append(right or readings[0])
    return _without_tests(attempts)


def _falling_step_size(runs: list[list[Attempt]], algorithm: str) -> str | None:
    """Names the step size that would make every update right, if there is one."""

    def is_right(run: list[Attempt], step_size: Callable[[float, int], float]) -> bool:
        visits: Counter[tuple[int, int]] = Counter()
        for each in run:
            visits[pair := (each.case.step.state, each.case.step.action)] += 1
            case = replace(each.case, alpha=step_size(each.case.alpha, visits[pair]))
            if not Attempt(case, each.table).is_right(NEXT_VALUES[algorithm]):
                return False
        return True

    return next((name for name, size in STEP_SIZES.items() if all(is_right(run, size) for run in runs)), None)


def _loop_mistake(runs: list[list[Attempt]], algorithm: str) -> str:
    """Names a mistake that is in the loop and not in the update, if it accounts for every wrong step."""
    emptied = stale = True
    for run in runs:
        start = None
        for each in run:
            step = each.case.step
            start = step.state if step.when and step.when[1] == 1 else start
            if not each.is_right(NEXT_VALUES[algorithm]):
                emptied &= not each.table.any() and (step.terminated or step.truncated)
                changed = set(np.argwhere(each.table != each.case.table)[:, 0].tolist())
                stale &= changed <= {start}
    strays = any(each.strays for each in chain(*runs))
    return NEW_TABLE if strays and emptied else STALE_STATE if strays and stale else ""


def _goes_on(outing: Outing, index: int) -> bool:
    """Whether the loop asked for another step in the same episode."""
    return index + 1 < len(outing.env.glimpses) and outing.env.glimpses[index + 1].time > 0


def _without_tests(attempts: list[Attempt]) -> list[Attempt]:
    """A loop may play an episode now and then without learning, to see how it is doing. They must be extra ones."""

    def episode(step: Experience) -> int:
        return step.when[0] if step.when else 0

    learned = {episode(each.case.step) for each in attempts if not np.array_equal(each.table, each.case.table)}
    if max((episode(each.case.step) for each in attempts), default=0) > EPISODES and len(learned) >= 0.8 * EPISODES:
        return [each for each in attempts if episode(each.case.step) in learned]
    return attempts


def _judge_exploring(found: Fit, usual: Trial, manner: Manner) -> Verdict:
    """It looks only at first episodes, before any schedule has had time to change epsilon much."""
    for epsilon, runs in (0.3, 10), (0.01, 3), (0.95, 6):
        trial = usual._replace(arena=worlds.CLOSED, epsilon=epsilon, steps=MAX_STEPS, limit=MAX_STEPS)
        outings = [run_outing(found, trial, manner, seed, episodes=1) for seed in range(runs)]
        for error in filter(None, (each.error for each in outings)):
            raise error
        if not (found.has("epsilon") or outings[0].env.glimpses[-1].epsilons):
            return Verdict("pass", remark="It has no epsilon that gridtui can see, so its exploring was not graded.")
        held, is_given = outings[0].env.glimpses[0].epsilons, any(each.takes("epsilon") for each in found.matches)
        if is_given and held and epsilon > _HIGHEST_FLOOR and not any(epsilon / 2 <= each <= epsilon for each in held):
            return Verdict("fail", f"It was given epsilon = {epsilon}, and began with {number(held[0])}.")
        counts = sum(map(_explorations, outings), np.zeros((3, trial.arena.shape[1])))
        for action, (taken, least, most) in [(None, counts.sum(axis=1)), *enumerate(counts.T)]:
            if not least - 1 - 4.5 * least**0.5 <= taken <= most + 2 + 4.5 * most**0.5:
                which = "" if action is None else f" with action {action}"
                seen = f"it explored {count(taken, 'time')}{which}, where about {most:.0f} would be right"
                return Verdict(
                    "fail", f"Its updates are right, but it is not epsilon-greedy. At epsilon = {epsilon}, {seen}."
                )
    return _judge_openings(found, usual, manner)


def _judge_openings(found: Fit, usual: Trial, manner: Manner) -> Verdict:
    """An episode's first action is often chosen by a line of its own. The bounds leave room for a schedule."""
    for epsilon in 0.01, 0.95:
        trial = usual._replace(arena=worlds.TINY, alpha=0.7, epsilon=epsilon, steps=60, limit=4)
        outings = [run_outing(found, trial, manner, seed, episodes=4) for seed in range(20)]
        taken, least, most = sum(_explorations(each, openings=True) for each in outings).sum(axis=1)  # type: ignore[union-attr]
        if taken > most + 4 + 4.5 * most**0.5 or (least > 15 and not taken):
            seen = f"At epsilon = {epsilon}, it explored {count(taken, 'time')}, where about {most:.0f} would be right."
            return Verdict(
                "fail", f"Its updates are right, but an episode's first action is not epsilon-greedy. {seen}"
            )
    return Verdict("pass")


def _explorations(outing: Outing, *, openings: bool = False) -> Floats:
    """By action: how often it was taken when it was not a best one, and the least and most that is to be expected."""
    path, glimpses, counts = outing.path or "", outing.env.glimpses, np.zeros((3, outing.env.nA))
    for step, earlier, now in zip(outing.env.steps[1:], glimpses, glimpses[1:], strict=False):
        if openings and now.time:
            continue
        epsilons = [*earlier.epsilons, *now.epsilons] or [outing.trial.epsilon]
        # SARSA chooses its action before the last update, so an action must be worse in both tables.
        rows = np.array([each.tables[path][step.state] for each in (earlier, now)])
        worse = (rows < rows.max(axis=1, keepdims=True)).all(axis=0)
        counts[0, step.action] += worse[step.action]
        counts[1:] += np.outer([min(epsilons), max(epsilons)], worse / len(worse))
    return counts
