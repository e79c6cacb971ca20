"""`from_gymnasium`: a world from an environment that has a table. Gymnasium is imported only when one is asked for."""

import copy
import io
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from typing import Any

lazy import gymnasium
lazy from gymnasium import Wrapper

from gridtui.errors import InputError
from gridtui.options import MAX_STEPS
from gridtui.text import number, plain, quoted
from gridtui.world.mdp import is_terminal, outcomes
from gridtui.world.pictures import MAX_PICTURES, cleaned
from gridtui.world.transitions import Starts, from_table
from gridtui.world.world import World

ACTIONS = {
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
}
"""Gymnasium names these only in its documentation."""
ABOUT = {
    "TaxiEnv": "Drive the yellow taxi to the blue letter, pick up the passenger, and drop them off at the magenta one.",
    "FrozenLakeEnv": "Cross the frozen lake from S to G without falling into a hole, H.",
    "CliffWalkingEnv": "Walk x to T. A step onto the cliff, C, costs 100 and leads back to the start.",
}
"""What their pictures show."""
ONLOOKERS = {
    "TimeLimit", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo", "RenderCollection",
    "HumanRendering",
}  # fmt: skip
"""The wrappers that are known to leave states, actions and rewards alone."""
TRIAL_STEPS = 1000


def from_gymnasium(
    env: Any, *, starts: Starts | None = None, gamma: float = 1.0, max_steps: int | None = None, **kwargs: Any
) -> World:
    """Makes a world from a Gymnasium environment that has a table `P`, or from its id and `kwargs` for `make`.

    States and actions keep their numbers. The starts and the step limit are the environment's, unless they are given.
    The environment is left as it was. Raises `InputError` if it has no `P`, or is seen not to follow it.
    """
    try:
        import gymnasium
    except ImportError:
        raise InputError("This needs Gymnasium. Install it with: pip install gymnasium") from None
    if isinstance(env, str):
        with _made(env.removeprefix("gym:"), kwargs) as made:
            return from_gymnasium(made, starts=starts, gamma=gamma, max_steps=max_steps)
    if not isinstance(env, gymnasium.Env):
        raise InputError(f"One Gymnasium environment is needed here, or an id such as 'Taxi-v4', not {quoted(env)}.")
    if kwargs:
        raise InputError(f"{', '.join(kwargs)} can be given only with an id, as this environment is already made.")

    inner: Any = env.unwrapped
    name, wrappers = plain(inner.spec.id if inner.spec else type(inner).__name__), list(_wrappers(env))
    if cause := _why_not(inner, wrappers):
        raise InputError(f"{name} {cause}")
    if starts is None and (starts := _start_chances(inner)) is None:
        raise InputError(f"{name} has no initial_state_distrib. Add one, or give gridtui.from_gymnasium its starts.")
    if max_steps is None:
        limits = [each._max_episode_steps for each in wrappers if isinstance(each, gymnasium.wrappers.TimeLimit)]
        max_steps = min(limits, default=MAX_STEPS.default)
    try:
        world = from_table(inner.P, starts, name=name, gamma=gamma, max_steps=max_steps)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return _observed(world, inner)


@contextmanager
def _quietly() -> Iterator[None]:
    """An environment's warnings and prints would land in JSON, or on the app's screen."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield


@contextmanager
def _made(name: str, kwargs: dict[str, Any]) -> Iterator[Any]:
    try:
        with _quietly():
            env = gymnasium.make(name, **kwargs)
    except Exception as error:  # it runs other people's code, which may raise anything
        raise InputError(f"Gymnasium cannot make {plain(quoted(name))}: {plain(str(error) or repr(error))}") from error
    try:
        yield env
    finally:
        with suppress(Exception):
            env.close()


def _wrappers(env: Any) -> Iterator[Any]:
    while env is not env.unwrapped:
        yield env
        env = env.env


def _why_not(inner: Any, wrappers: list[Any]) -> str:
    """Why an environment's table cannot stand for it, as the rest of a sentence, or ""."""
    if getattr(inner, "P", None) is None:
        return (
            "has no table P of its transitions. Environments that have one include Taxi, FrozenLake and CliffWalking."
        )
    if getattr(inner, "fickle_passenger", False) and getattr(inner, "fickle_probability", 1):
        return "does not follow its table P, which leaves out the fickle passenger. Use fickle_passenger=False."
    if not getattr(inner, "is_stationary", True):
        return "has a map that changes, which no one table P can describe. Give gridtui the level itself."
    for kind in (each.__class__ for each in wrappers):
        if kind.__name__ not in ONLOOKERS and (kind.step, kind.reset) != (Wrapper.step, Wrapper.reset):
            cause = f"is wrapped in {plain(kind.__name__)}, which may change what its table P describes."
            return f"{cause} To use P as it is, pass env.unwrapped, and max_steps if it has a limit."
    return ""


def _start_chances(inner: Any) -> Any:
    """Older environments call them `isd`."""
    chances: Any = getattr(inner, "initial_state_distrib", getattr(inner, "isd", None))
    return dict(enumerate(chances)) if hasattr(chances, "__len__") and not isinstance(chances, dict) else chances


def _observed(world: World, inner: Any) -> World:
    """Adds what the table does not say, from a copy of the environment, and checks that the copy follows the table."""
    shared = (inner.P, *(getattr(inner, name, None) for name in ("window", "window_surface", "clock")))
    names = next((ACTIONS[kind.__name__] for kind in type(inner).__mro__ if kind.__name__ in ACTIONS), ())
    with suppress(Exception):
        names = tuple(plain(str(each)) for each in inner.get_action_meanings())
    if len(names) == len(set(filter(None, names))) == len(world.actions):
        world = replace(world, actions=names)
    world = replace(world, about=ABOUT.get(type(inner).__name__, ""))
    # What an environment cannot show, because it cannot be copied, stepped or drawn, is done without.
    fault = ""
    with _quietly(), suppress(Exception):
        trial = copy.deepcopy(inner, {id(each): each for each in shared if each is not None})
        trial.render_mode = None
        with suppress(Exception):
            fault = _departure(world, trial)
        world = replace(world, pictures=_pictures(trial, len(world.space)))
    if fault:
        raise InputError(f"{world.name} does not follow its table P: {fault}.")
    return world


def _departure(world: World, env: Any) -> str:
    """Takes some random steps, and describes the first that the table says cannot happen."""
    mdp, chooser, state = world.maps[0], random.Random(0), None
    for time in range(TRIAL_STEPS):
        if state is None:
            state = env.reset(seed=time)[0]
        if not _is_one_of(state, range(len(mdp.live))):
            return f"it gave the observation {plain(quoted(state))}, which is not a state of P"
        if not mdp.live[state := int(state)]:  # with no actions to take, the episode is over
            state = None
            continue
        action = chooser.choice(mdp.legal[state].nonzero()[0].tolist())
        to, reward, terminated, truncated, _ = env.step(action)
        if _is_one_of(to, range(len(mdp.live))) and not any(
            each.next_state == to
            and abs(each.reward - reward) <= 1e-6 * abs(reward)
            and (is_terminal(each.event) == terminated or not mdp.live[int(to)])
            for each in outcomes(mdp, state, action)
        ):
            seen = f"next state {int(to)}, reward {number(float(reward))} and terminated {bool(terminated)}"
            return f"a step gave {seen}, which P[{state}][{action}] does not list"
        state = None if terminated or truncated else to
    return ""


def _is_one_of(observation: Any, states: range) -> bool:
    return hasattr(observation, "__index__") and not getattr(observation, "ndim", 0) and int(observation) in states


def _pictures(env: Any, states: int) -> tuple[str, ...]:
    """Toy-text environments keep their state in `s`. All are drawn now, so that a saved run needs no environment."""
    if "ansi" not in env.metadata["render_modes"] or not hasattr(env, "s"):
        return ()
    env.render_mode, env.lastaction = "ansi", None
    pictures = []
    for env.s in range(states):
        pictures.append(cleaned(env.render()))
        if len(pictures[-1]) * states > MAX_PICTURES:
            return ()
    return tuple(pictures) if len(set(pictures)) > 1 else ()
