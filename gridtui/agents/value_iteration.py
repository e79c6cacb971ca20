"""Value iteration, one plain sweep at a time. Sutton and Barto, section 4.4."""

from typing import NamedTuple

from gridtui.agents.algorithm import NO_ACTION, Algorithm, Explanation, Options, RuleContext, Step, Update
from gridtui.agents.policies import best_value
from gridtui.agents.support.backup import Sweeping, glow, look_ahead, set_value, sweeping
from gridtui.compiling import jitable
from gridtui.text import number
from gridtui.world.mdp import MDP


class Memory(NamedTuple):
    sweeping: Sweeping


@jitable
def sweep(agent: RuleContext[Memory], mdp: MDP) -> Update:
    largest = 0.0
    for state in range(len(agent.q)):
        if mdp.live[state]:
            largest = max(largest, set_value(agent.memory.sweeping, state, best_value(agent, agent.q, state)))
    look_ahead(agent, mdp, agent.memory.sweeping)
    return Update(-1, NO_ACTION, 0.0, 0.0, 0.0, 0.0, largest, 0)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    change = f"The largest change was {number(update.after)}."
    remark = change if update.after > options["theta"] else f"{change} That is within theta, so it counts as settled."
    return Explanation("V(s) ← max over a of Σ p × (r + γ × V(next)), in every cell at once", remark)


ALGORITHM = Algorithm(
    name="value-iteration",
    title="Value iteration",
    about="Is given the map, and improves every value at once by looking one step ahead.",
    rule=sweep,
    explain=explain,
    kind="planner",
    options=("theta",),
    memory=lambda sizes, options: Memory(sweeping(sizes, options)),
    glow=glow,
    values=lambda memory: memory.sweeping.values,
)
