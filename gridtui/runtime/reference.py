"""The agent-environment loop with nothing added. `loop.py` is the fast one, and a test holds the two equal."""

from collections.abc import Iterator
from typing import Any

from gridtui.agents.algorithm import NO_ACTION, Algorithm, RuleContext, Step
from gridtui.world.mdp import MDP, is_terminal
from gridtui.world.sampling import Rng, draw_start, sample_step


def take_step(mdp: MDP, state: int, action: int, time: int, max_steps: int, env_rng: Rng) -> Step:
    """Let the world answer one action, and say whether that ends the episode."""
    move, reward, next_state, event = sample_step(mdp, state, action, env_rng)
    terminated = is_terminal(event)
    truncated = not terminated and time + 1 >= max_steps
    return Step(state, action, reward, next_state, NO_ACTION, terminated, truncated, time, False, move, event)


def episode(algorithm: Algorithm, agent: RuleContext[Any], mdp: MDP, max_steps: int, env_rng: Rng) -> Iterator[Step]:
    """Learn for one episode, and yield its steps."""
    state, action = int(draw_start(mdp, env_rng)), NO_ACTION
    for time in range(max_steps):
        if action == NO_ACTION:
            action, _ = algorithm.policy.choose(agent, state)
        step = take_step(mdp, state, action, time, max_steps, env_rng)
        if algorithm.on_policy and not step.terminated:
            step = step._replace(next_action=algorithm.policy.choose(agent, step.next_state)[0])
        algorithm.rule(agent, step)
        yield step
        if step.terminated:
            return
        state, action = step.next_state, step.next_action
