"""Value iteration, one plain sweep at a time. Sutton and Barto, section 4.4."""

from typing import NamedTuple

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update, no_update, q_table
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import GREEDY, best_value
from gridtui.agents.support.backup import (
    Sweeping,
    begin_sweep,
    begin_update,
    glow,
    look_ahead,
    new_sweeping,
    set_value,
    state_values,
    tell_change,
    tell_order,
)
from gridtui.compiling import jitable
from gridtui.options import IN_PLACE, INITIAL_Q, THETA
from gridtui.world.mdp import MDP


class Memory(NamedTuple):
    """Value iteration keeps the values V, and the Q-values that look one step ahead from them."""

    q: ByAction
    sweeping: Sweeping


@jitable
def sweep(agent: RuleContext[Memory], mdp: MDP) -> Update:
    """Sets V(s) to the max over a of the expected r + gamma V(s'), in every state."""
    q, sweeping = agent.memory
    begin_sweep(agent, mdp)
    largest = 0.0
    for state in range(len(q)):
        if mdp.live[state]:
            begin_update(agent, mdp, state)
            largest = max(largest, set_value(sweeping, state, best_value(agent, q, state)))
    look_ahead(agent, mdp)
    return no_update(largest)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a sweep into words, and says whether its largest change was within theta."""
    formula = f"V(s) ← max over a of Σ p × (r + γ × V(next)), {tell_order(options)}"
    return Explanation(formula, tell_change(update, options))


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes state values and Q-values that are all `initial_q`."""
    return Memory(q_table(sizes, options), new_sweeping(sizes, options))


ALGORITHM = Algorithm(
    name="value-iteration",
    title="Value iteration",
    about="Is given the map, and improves every value at once by looking one step ahead.",
    rule=sweep,
    explain=explain,
    policy=GREEDY,
    options=(INITIAL_Q, THETA, IN_PLACE),
    memory=new_memory,
    plans=True,
    glow=glow,
    values=state_values,
)
