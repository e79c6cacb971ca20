"""Episodic semi-gradient SARSA, linear in the features of tile coding. Sutton and Barto, section 10.1."""

from typing import NamedTuple

from gridtui.agents import sarsa
from gridtui.agents.algorithm import TD_OPTIONS, Algorithm, Explanation, Options, RuleContext, Step, Update, q_table
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.agents.support.tiles import (
    Tiles,
    add,
    even_weights,
    glow,
    list_out_of_date,
    list_sharing,
    new_tiles,
    total,
)
from gridtui.compiling import jitable
from gridtui.options import TILE, TILINGS
from gridtui.text import count, number


class Memory(NamedTuple):
    """Linear SARSA keeps the weights w, by tiling, state and action, and the Q-values that they add up to."""

    w: ByAction
    q: ByAction
    tiles: Tiles


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Adds alpha / tilings × [R + gamma Q(S', A') - Q(S, A)] to the weight for A of each of the tiles of S."""
    w, q, tiles = agent.memory
    for state in tiles.moved[: list_out_of_date(tiles)]:
        for action in range(len(agent.actions)):
            q[state, action] = total(tiles, w[:, :, action], state)

    next_value = 0.0 if step.terminated else q[step.next_state, step.next_action]
    target, before = step.reward + agent.gamma * next_value, q[step.state, step.action]
    add(tiles, w[:, :, step.action], step.state, agent.alpha * (target - before))

    moved = tiles.moved[: list_sharing(tiles, step.state)]
    for state in moved:
        q[state, step.action] = total(tiles, w[:, :, step.action], state)
    after = q[step.state, step.action]
    return Update(step.state, step.action, next_value, target, agent.alpha, before, after, len(moved), 0, 0.0, False)


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts an update into words, with what each weight got and how many other cells share those."""
    tilings, change = options["tilings"], update.alpha * (update.target - update.before)
    remark = f"{'Its weight' if tilings == 1 else f'Each of its {tilings} weights'} moved by {number(change / tilings)}"
    others = f", which also moved {count(update.changed - 1, 'cell')} nearby" * (update.changed > 1)
    return sarsa.explain(step, update, options)._replace(remark=f"{remark}{others}.")


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes weights that add up to `initial_q` in every state."""
    return Memory(*even_weights(q_table(sizes, options), options), new_tiles(sizes, options))


ALGORITHM = Algorithm(
    name="linear-sarsa",
    title="Linear SARSA",
    about="Shares weights between nearby cells, so each update moves its neighbours too.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, TILE, TILINGS),
    memory=new_memory,
    on_policy=True,
    converges_to="epsilon-soft",
    glow=glow,
    defaults=lambda world, chosen: {} if world.drawn else {"tile": 1, "tilings": 1},
)
