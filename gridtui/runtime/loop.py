"""The one loop that drives every algorithm, in the app and in experiments, compiled or not.

`reference.py` is the same loop in a few lines. This one can also stop and go on anywhere, and run many runs in turn.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from gridtui.agents.algorithm import NO_ACTION, Exploration, RuleContext, Step, Update
from gridtui.compiling import jitable
from gridtui.runtime.run_state import Block, RunState
from gridtui.world.mdp import FELL, LOST, MDP, WON, Floats, is_terminal, true_reward
from gridtui.world.sampling import draw_evenly, draw_start, sample_step

FOREVER = 2**62
FADED = 1e-200
"""A rate that decays below this becomes 0. Left alone, it would stick among the subnormal numbers, which are slow."""

Rule = Callable[..., Update]
LastStep = tuple[Step, Update, bool]
"""The last step, its update, and whether to pause there."""
Chooser = Callable[[RuleContext[Any], int], tuple[int, bool]]


class Task(NamedTuple):
    """A task holds the settings that stay as they are during one call of the loop."""

    gamma: float
    max_steps: int
    alpha_decay: float
    epsilon_decay: float
    epsilon_min: float
    exploration: Exploration
    change: int
    """The step at which this map gives way to one with the starts `next_starts`."""
    next_starts: Any
    first_episode: int
    """The episode that goes at the start of a log."""


class Until(NamedTuple):
    """The loop stops at whichever of these comes first."""

    steps: int
    episodes: int
    events: int = 0
    """A bit for each event to stop after."""
    cell: int = -1


def measures(mdp: MDP) -> int:
    """Counts what is logged of an episode: its return, its steps and, if there is one, its true return."""
    return 3 if mdp.has_true_reward else 2


@jitable
def act(
    choose: Chooser, learn: Rule, on_policy: bool, mdp: MDP, agent: RuleContext[Any], run: RunState, max_steps: int,
    until: Until,
) -> LastStep:  # fmt: skip
    """Act and learn, to the end of the episode at most."""
    counters = run.counters[0]
    state, action, explored = int(counters["state"]), int(counters["action"]), bool(counters["explored"])
    time, earned, falls = int(counters["time"]), counters["earned"], counters["falls"]
    last_time = min(time + until.steps - counters["steps"], max_steps) - 1
    # These always hold. Once told so, the compiler can find a row of a table without multiplying.
    actions, moves = len(mdp.actions), len(mdp.moves)
    assert run.visits.shape[1] == actions and mdp.thresholds.shape[1] == actions and mdp.thresholds.shape[2] == moves
    assert mdp.next_state.shape[1] == moves and mdp.reward.shape[1] == moves and mdp.event.shape[1] == moves
    while True:
        if not on_policy or action < 0:
            action, explored = choose(agent, state)
        move, reward, next_state, event = sample_step(mdp, state, action, run.env_rng)
        terminated = is_terminal(event)
        truncated = time + 1 >= max_steps and not terminated
        next_action, will_explore = NO_ACTION, False
        if on_policy and not terminated:
            next_action, will_explore = choose(agent, next_state)

        step = Step(state, action, reward, next_state, next_action, terminated, truncated, time, explored, move, event)
        update = learn(agent, step)

        run.visits[state, action] += 1
        earned += reward
        if mdp.has_true_reward:
            run.true_earned[0] += true_reward(mdp, state, move, reward)
        falls += event == FELL  # not on the counters, where the write would slow each step by a tenth
        pause = bool(until.events >> event & 1) or int(mdp.entered[state, move]) == until.cell
        if terminated or pause or time >= last_time:
            counters["steps"] += time + 1 - int(counters["time"])
            counters["state"], counters["action"], counters["explored"] = next_state, next_action, will_explore
            counters["time"], counters["earned"], counters["falls"] = time + 1, earned, falls
            return step, update, pause
        state, action, explored, time = next_state, next_action, will_explore, time + 1


@jitable
def unwatched(probe: Any, index: int, counters: Any, until: Until) -> Until:
    """A watcher is called between episodes. It may record things in `probe`, and says how far to go next."""
    return until


def make_loop(
    drive: Callable[..., LastStep], watch: Callable[..., Until], choose: Chooser, rule: Rule, on_policy: bool
) -> Callable[..., LastStep | None]:
    """Gives the loop for one algorithm. `drive` is `act` or, for a planner, `sweep_once`.

    Numba treats what a closure holds as constants, which is how the policy and the rule are inlined.
    """

    def advance(
        mdp: MDP, task: Task, run: RunState, block: Block, blocks: Block, logs: Floats, probe: Any, until: Until
    ) -> LastStep | None:
        """Take each of some runs as far as `until`.

        `run` is made of views of `block`, and each row of `blocks` takes its turn there. If there are no rows, `block`
        itself is the only run. `logs` gets each run's `measures` by episode. It gives what `drive` last gave.
        """
        counters, pause, last = run.counters[0], False, None
        for index in range(len(logs)):
            for word in range(len(block) if len(blocks) else 0):
                block[word] = blocks[index, word]
            while not pause:
                leg = watch(probe, index, counters, until)
                if counters["steps"] >= leg.steps or counters["episodes"] >= leg.episodes:
                    break
                alpha, epsilon = counters["alpha"], counters["epsilon"]
                agent = RuleContext(
                    run.memory,
                    alpha,
                    epsilon,
                    task.gamma,
                    run.rng,
                    mdp.actions,
                    mdp.legal,
                    mdp.restricted,
                    task.exploration,
                )
                step, update, pause = drive(choose, rule, on_policy, mdp, agent, run, task.max_steps, leg)
                last = step, update, pause
                if step.terminated or step.truncated:
                    episode = counters["episodes"] - task.first_episode
                    logs[index, 0, episode], logs[index, 1, episode] = counters["earned"], counters["time"]
                    if mdp.has_true_reward:
                        logs[index, 2, episode], run.true_earned[0] = run.true_earned[0], 0.0
                    counters["episodes"] += 1
                    counters["banked"] += counters["earned"]
                    counters["wins"] += step.event == WON
                    counters["falls"] += step.event == LOST
                    alpha, epsilon = (
                        alpha * task.alpha_decay,
                        max(epsilon * task.epsilon_decay, min(epsilon, task.epsilon_min)),
                    )
                    counters["alpha"], counters["epsilon"] = (
                        0.0 if alpha < FADED else alpha,
                        0.0 if epsilon < FADED else epsilon,
                    )
                    if counters["steps"] < task.change:
                        counters["state"], counters["action"] = draw_start(mdp, run.env_rng), NO_ACTION
                    else:
                        counters["state"], counters["action"] = draw_evenly(task.next_starts, run.env_rng), NO_ACTION
                    counters["time"], counters["earned"] = 0.0, 0.0
            for word in range(len(block) if len(blocks) else 0):
                blocks[index, word] = block[word]
        return last

    return advance
