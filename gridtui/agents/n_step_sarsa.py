"""n-step SARSA. Sutton and Barto, section 7.2."""

from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import (
    TD_OPTIONS,
    Algorithm,
    Explanation,
    Options,
    RuleContext,
    Step,
    Update,
    no_update,
    q_table,
    td_update,
)
from gridtui.agents.memory import Actions, ByAction, Sizes, States
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.compiling import jitable
from gridtui.options import N
from gridtui.text import count, number
from gridtui.world.mdp import Floats, Ints


class Memory(NamedTuple):
    """n-step SARSA keeps the Q table and the last n steps. The step of time t is at t mod n."""

    q: ByAction
    states: States
    actions: Actions
    rewards: Floats
    waiting: Ints
    """The times from which, and up to which, steps still wait for their update."""

    def is_sound(self, time: int) -> bool:
        """Says whether a saved memory has from 0 to n steps waiting for their update."""
        return bool(0 <= self.waiting[1] - self.waiting[0] <= len(self.states))


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Records the step, and moves Q(S, A) toward the n-step return G for each step whose return is now complete."""
    q, states, actions, rewards, waiting = agent.memory
    n, now = len(states), step.time
    states[now % n], actions[now % n], rewards[now % n] = step.state, step.action, step.reward

    # The step of n - 1 steps ago is due. When the episode is over, so are all the later ones.
    first_due = max(now - n + 1, 0)
    last_due = now if step.terminated or step.truncated else now - n + 1
    update = no_update()
    for due in range(first_due, last_due + 1):
        next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
        target = next_value
        for time in range(now, due - 1, -1):
            target = rewards[time % n] + agent.gamma * target
        update = td_update(q, states[due % n], actions[due % n], agent.alpha, target, next_value, due - first_due + 1)
    waiting[0], waiting[1] = max(last_due + 1, 0), now + 1
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an n-step update into words, or says how many of the n rewards have come."""
    if update.state < 0:
        return Explanation("", f"No update yet: it has {step.time + 1} of the {options['n']} rewards it waits for.")
    n = 1 if step.is_last else options["n"]  # at the end of an episode, the last update is of the last step
    formula = (
        f"the last {count(n, 'reward')}, discounted, + γ^{n} × Q(next, {{next_action}}) of {number(update.next_value)}"
    )
    formula = "r (nothing follows an ending)" if step.terminated else formula
    remark = "Every step that was still waiting got its update too." if step.is_last else "Lit cells still wait."
    return Explanation(formula, remark, target="G", error="G - Q")


def glow(memory: Memory) -> tuple[Ints, Floats]:
    """Lights up the states that still wait for their update."""
    times = np.arange(*memory.waiting)
    return memory.states[times % len(memory.states)], np.full(len(times), 0.6)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table, and arrays for the last n steps."""
    n = int(options["n"])
    return Memory(
        q_table(sizes, options), np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n), np.zeros(2, np.int64)
    )


ALGORITHM = Algorithm(
    name="n-step-sarsa",
    title="n-step SARSA",
    about="Waits for n real rewards before it trusts an estimate, so news travels n cells at a time.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, N),
    memory=new_memory,
    on_policy=True,
    converges_to="epsilon-soft",
    glow=glow,
)
