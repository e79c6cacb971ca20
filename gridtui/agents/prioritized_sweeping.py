"""Prioritized sweeping. Sutton and Barto, section 8.4."""

from typing import NamedTuple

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
)
from gridtui.agents.memory import ByAction, Sizes
from gridtui.agents.policies import EPSILON_GREEDY
from gridtui.agents.support.model import Model, empty_model, glow, model_target, plan, remember
from gridtui.agents.support.structures import NONE, Lists, Queue, empty_lists, empty_queue, move_to, pop, push
from gridtui.compiling import jitable
from gridtui.options import PLANNING, THETA
from gridtui.text import count, number


class Memory(NamedTuple):
    """Prioritized sweeping keeps the Q table, the model, a priority queue of pairs, and each state's predecessors.

    A state and an action make one number here: state * actions + action.
    So do a pair and one of its outcomes: pair * outcomes + outcome.
    """

    q: ByAction
    model: Model
    queue: Queue
    leading_to: Lists
    """By state: the outcomes that lead there."""
    planning: int
    theta: float


@jitable
def _queue_if_surprising(agent: RuleContext[Memory], pair: int) -> None:
    state, action = divmod(pair, len(agent.actions))
    target, _ = model_target(agent, agent.memory.model, state, action, 0.0)
    priority = abs(target - agent.memory.q[state, action])
    if priority > agent.memory.theta:
        push(agent.memory.queue, pair, priority)


@jitable
def learn(agent: RuleContext[Memory], step: Step) -> Update:
    """Adds the step to the model, then updates the pairs of highest priority and queues their predecessors."""
    _q, model, queue, leading_to, planning, _theta = agent.memory
    outcomes = model.counts.shape[2] if model.chancy else 1
    outcome = remember(model, step.state, step.action, step.reward, step.next_state, step.terminated)
    taken = step.state * len(agent.actions) + step.action
    move_to(leading_to, taken * outcomes + outcome, step.next_state)
    _queue_if_surprising(agent, taken)

    update = no_update()
    for _ in range(planning):
        if not queue.length[0]:
            break
        state, action = divmod(pop(queue), len(agent.actions))
        update = plan(agent, model, state, action, 0.0)
        earlier = int(leading_to.first[state])
        while earlier != NONE:
            _queue_if_surprising(agent, earlier // outcomes)
            earlier = int(leading_to.after[earlier])
    return update


def explain(step: Step, update: Update, options: Options) -> Explanation:
    """Puts a step's last planning update into words, or says that there was none."""
    if update.state < 0:
        return Explanation("", "No update: nothing it remembers is a surprise.")
    remark = f"It made {count(update.changed, 'update')} in the lit cells, biggest surprise first; this was the last."
    return Explanation(f"the model's r + γ × max Q(next) of {number(update.next_value)}", remark)


def new_memory(sizes: Sizes, options: Options) -> Memory:
    """Makes a fresh Q table, with an empty model, queue and lists of predecessors."""
    model = empty_model(sizes)
    structures = model, empty_queue(model.known.size), empty_lists(sizes.states, model.counts.size)
    return Memory(q_table(sizes, options), *structures, int(options["planning"]), options["theta"])


ALGORITHM = Algorithm(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    about="Replays the most surprising memories first, working back from where the news is.",
    rule=learn,
    explain=explain,
    policy=EPSILON_GREEDY,
    options=(*TD_OPTIONS, PLANNING, THETA),
    memory=new_memory,
    glow=glow,
)
