"""R-max. Brafman and Tennenholtz, 2002.

An action that has been tried too little is taken to be worth the most that anything could be, so acting greedily
explores. Solving the model again at each discovery would take too long on a large map. Each step plans a little
instead, working back from the values that changed most, as prioritized sweeping does.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridtui.agents.algorithm import Algorithm, Explanation, Options, RuleContext, Step, Update
from gridtui.agents.memory import Sizes
from gridtui.agents.policies import NEVER_EXPLORES, best_value
from gridtui.agents.support.model import Model, empty_model, expectations, glow, light, remember, tries
from gridtui.agents.support.structures import NONE, Lists, Queue, empty_lists, empty_queue, move_to, pop, push
from gridtui.compiling import flag, jitable
from gridtui.options import KNOWN, PLANNING, THETA
from gridtui.text import bracketed, count, number, setting
from gridtui.world.mdp import Floats, is_terminal
from gridtui.world.world import World


class Memory(NamedTuple):
    """R-max keeps a counted model, the Q-values that it implies, and a queue of the states whose values changed."""

    q: Floats
    """It rests on the model, and is kept for just as long."""
    model: Model
    queue: Queue
    leading_to: Lists
    """By state: the outcomes that lead there, each as (state * actions + action) * outcomes + outcome."""
    planned_with: Floats
    """The V_max, gamma and `known` that the table was worked out with. They can be changed during a run."""
    v_max: float
    free_gamma: float
    """The discount after a step that costs nothing. It is gamma, unless that is 1."""
    known: int
    planning: int
    theta: float


@jitable
def _back_up(agent: RuleContext[Memory], state: int, action: int) -> Update:
    """Sets Q(S, A) to V_max if A is unknown, and otherwise to the model's mean of r + gamma max Q(S', a)."""
    memory, q = agent.memory, agent.memory.q
    before, value, tried = q[state, action], best_value(agent, q, state), tries(memory.model, state, action)
    if tried < memory.known:
        update = Update(state, action, np.nan, memory.v_max, 1.0, before, memory.v_max, 1, 0, 0.0, False, (tried, 0.0))
    else:
        reward, next_value = expectations(agent, memory.model, state, action)
        gamma = agent.gamma if reward < 0 else memory.free_gamma
        target = reward + gamma * next_value
        update = Update(state, action, next_value, target, 1.0, before, target, 1, 0, 0.0, False, (reward, gamma))
    q[state, action] = update.after
    change = abs(best_value(agent, q, state) - value)
    if change > memory.theta:
        push(memory.queue, state, change)
    return update


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Counts the step in the model, updates Q(S, A) from that, and plans back from the values that have changed."""
    q, model, queue, leading_to, planned_with, v_max, _free_gamma, known, planning, _theta = agent.memory
    actions, outcomes = len(agent.actions), model.counts.shape[2]
    if planned_with[0] != v_max or planned_with[1] != agent.gamma or planned_with[2] != known:
        planned_with[0], planned_with[1], planned_with[2] = v_max, agent.gamma, known
        for pair in range(q.size):
            _back_up(agent, pair // actions, pair % actions)

    outcome = remember(model, step.state, step.action, step.reward, step.next_state, step.terminated)
    move_to(leading_to, (step.state * actions + step.action) * outcomes + outcome, step.next_state)
    update = _back_up(agent, step.state, step.action)
    for _ in range(planning):
        if not queue.length[0]:
            break
        earlier = int(leading_to.first[pop(queue)])
        while earlier != NONE:
            state, action = divmod(earlier // outcomes, actions)
            _back_up(agent, state, action)
            light(model, state)
            earlier = int(leading_to.after[earlier])
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Says how far the action is from being known or, once it is, what the model makes it worth."""
    if np.isnan(update.next_value):
        remark = f"Tried {count(update.details[0], 'time')} of the {options['known']} that make it known."
        return Explanation("the most that an action could be worth", remark, error="change")
    reward, gamma = update.details
    formula = f"mean r + γ × mean max Q(next) = {number(reward)} + {setting(gamma)} × {bracketed(update.next_value)}"
    remark = "This action is known, so the means are its model's."
    remark += f" It is free, so γ is {setting(gamma)}." * bool(gamma != options["gamma"])
    return Explanation(formula, remark, error="change")


def most_possible(world: World, gamma: float) -> float:
    """Gives V_max: the largest reward that ends an episode, and before that the largest other one at every step."""
    last = other = 0.0
    for mdp in world.maps:
        rewards, ends = mdp.reward_values.max(axis=1)[mdp.reward_id[mdp.live]], is_terminal(mdp.event[mdp.live])
        last, other = rewards.max(where=ends, initial=last), rewards.max(where=~ends, initial=other)
    return float(last + other / (1 - gamma))


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes an empty model that counts, and a table in which every action is worth V_max."""
    # With no discount, a loop that costs nothing would keep its first, hopeful value for ever.
    free_gamma = options["gamma"] if options["gamma"] < 1 else 1 - 1 / options["max_steps"]
    model, v_max = empty_model(sizes._replace(chancy=flag(True))), most_possible(sizes.world, free_gamma)
    queue, leading_to = empty_queue(sizes.states), empty_lists(sizes.states, model.counts.size)
    planned_with = np.array([v_max, options["gamma"], options["known"]])
    numbers = v_max, free_gamma, options["known"], options["planning"], options["theta"]
    return Memory(np.full(model.known.shape, v_max), model, queue, leading_to, planned_with, *numbers)


ALGORITHM = Algorithm(
    name="r-max",
    title="R-max",
    about="Assumes the best of whatever it has tried too little, and plans a way there.",
    rule=learn,
    explain=explain,
    policy=NEVER_EXPLORES,
    options=(KNOWN, replace(PLANNING, default=100), THETA),
    memory=new_memory,
    optimistic=True,
    glow=glow,
    defaults=lambda world, chosen: {} if world.maps[0].chancy else {"known": 1},  # one try then tells all
)
