"""Driving a planner. Its step, which is also its episode, is one sweep, scored by its greedy policy."""

from typing import Any, NamedTuple

import numpy as np

from gridtui.agents.algorithm import NO_ACTION, RuleContext, Step, Update
from gridtui.agents.support.backup import mark_greedy
from gridtui.compiling import jitable
from gridtui.planning.evaluation import EvaluationScratch, make_scratch, push_forward
from gridtui.runtime.loop import Chooser, Rule, Until
from gridtui.runtime.run_state import RunState
from gridtui.world.mdp import MDP, Bools, Floats, is_terminal, true_reward, visit_cost
from gridtui.world.sampling import draw_start, sample_step

EXACT_SCORING = 2_000_000
"""States x max_steps. Past it, an exact score would cost far more than the sweep, so one episode is played."""


class Scoring(NamedTuple):
    """This holds the greedy policy that was last scored, with its return, its steps and its true return."""

    greedy: Bools
    score: Floats
    scratch: EvaluationScratch


def new_scoring(states: int, actions: int) -> Scoring:
    """Makes room for scoring, with no policy marked."""
    return Scoring(np.zeros((states, actions), np.bool_), np.zeros(3), make_scratch(states))


@jitable
def is_scored_exactly(mdp: MDP, max_steps: int) -> bool:
    """Says whether a sweep's score is the exact expectation, and not that of one episode."""
    return len(mdp.live) * visit_cost(mdp) * max_steps <= EXACT_SCORING


@jitable
def sweep_once(
    choose: Chooser, sweep: Rule, on_policy: bool, mdp: MDP, agent: RuleContext[Any], run: RunState, max_steps: int,
    until: Until,
) -> tuple[Step, Update, bool]:  # fmt: skip
    """Make one sweep, and put its score on the counters. It stands in for `act`."""
    update, counters, (greedy, score, scratch) = sweep(agent, mdp), run.counters[0], run.scoring
    if not is_scored_exactly(mdp, max_steps):
        state, event = int(draw_start(mdp, run.env_rng)), 0
        score[0] = score[1] = score[2] = 0.0
        while score[1] < max_steps and not is_terminal(event):
            move, reward, next_state, event = sample_step(mdp, state, choose(agent, state)[0], run.env_rng)
            if mdp.has_true_reward:
                score[2] += true_reward(mdp, state, move, reward)
            state, score[0], score[1] = next_state, score[0] + reward, score[1] + 1
    elif mark_greedy(mdp, agent.memory.q, greedy):
        found = push_forward(mdp, greedy, max_steps, -1, 0, scratch)
        score[0], score[1], score[2] = found[0], found[1], found[4]
    run.true_earned[0] = score[2]
    counters["earned"], counters["time"], counters["steps"] = score[0], score[1], counters["steps"] + 1
    state = int(counters["state"])
    return Step(state, NO_ACTION, score[0], state, NO_ACTION, False, True, 0, False, 0, 0), update, False
