"""The vocabulary that every algorithm is written in."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from gridtui.compiling import Flag, jitable
from gridtui.text import number, setting
from gridtui.world.mdp import ROUNDING, Bools, Floats, Ints
from gridtui.world.sampling import Rng

Options = Mapping[str, float]
Memory = TypeVar("Memory")

NO_ACTION = -1


class Sizes(NamedTuple):
    """What an algorithm needs to know of a world to make room for its memory."""

    states: int
    actions: int
    outcomes: int
    """The most states that one action can lead to."""
    chancy: Flag
    """Whether an action's reward or next state can vary."""


class RuleContext(NamedTuple, Generic[Memory]):
    """What a rule may read and change."""

    q: Floats
    """By state and action."""
    alpha: float
    epsilon: float
    gamma: float
    memory: Memory
    """Whatever else the algorithm keeps."""
    rng: Rng
    actions: tuple[int, ...]
    legal: Bools
    restricted: Flag


class Step(NamedTuple):
    """One step of experience: S, A, R, S' and A', then how it came about."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int
    """The action that will really be taken next. Only on-policy algorithms have one."""
    terminated: bool
    """Nothing follows: the next state is worth 0."""
    truncated: bool
    """The episode ran out of steps. The next state is still worth what it was."""
    time: int
    """From 0 in each episode."""
    explored: bool = False
    move: int = 0
    event: int = 0


class Update(NamedTuple):
    """The numbers that a rule used, for the app to show."""

    state: int
    """-1 if nothing was updated."""
    action: int
    next_value: float
    """The estimate of what follows."""
    target: float
    """NaN if it is not known."""
    alpha: float
    before: float
    after: float
    detail: int
    """One more fact, which the algorithm's `explain` understands."""


@jitable
def td_update(
    q: Floats, state: int, action: int, alpha: float, target: float, next_value: float, detail: int = 0
) -> Update:
    """Q(S, A) <- Q(S, A) + alpha [target - Q(S, A)]"""
    before = q[state, action]
    after = before + alpha * (target - before)
    q[state, action] = after
    return Update(state, action, next_value, target, alpha, before, after, detail)


@jitable
def no_update(detail: int = 0) -> Update:
    return Update(-1, NO_ACTION, 0.0, 0.0, 0.0, 0.0, 0.0, detail)


class Explanation(NamedTuple):
    formula: str
    """How the target was made, with its numbers. Empty if there was none."""
    remark: str = ""
    target: str = "target"
    """What the book calls the target, and with the next two, the error and the table that was updated."""
    error: str = "TD error"
    table: str = "Q"


def one_step_target(name: str, step: Step, update: Update, options: Options) -> str:
    """The formula of a target that is the reward plus a discounted estimate called `name`."""
    if step.terminated:
        return "r (nothing follows an ending)"
    next_value = f"({number(update.next_value)})" if update.next_value < 0 else number(update.next_value)
    return f"r + γ × {name} = {number(step.reward)} + {setting(options['gamma'])} × {next_value}"


class Nothing(NamedTuple):
    """The memory of an algorithm that needs only its table."""

    unused: int = 0


@dataclass(frozen=True, eq=False)
class Algorithm:
    """An algorithm's file ends with one of these. Flags, forms, help and contract tests follow from it."""

    name: str
    title: str
    about: str
    rule: Callable[..., Update]
    """`learn(agent, step)`; for a planner, `sweep(agent, mdp)`. It must be `@jitable`."""
    explain: Callable[[Step, Update, Options], Explanation]
    kind: Literal["off-policy", "on-policy", "planner"] = "off-policy"
    """An on-policy rule is told the next action, which is therefore chosen before the update."""
    converges_to: Literal["optimal", "epsilon-soft"] = "optimal"
    """The policy whose values it learns in the long run."""
    options: tuple[str, ...] = ()
    """Its own, beyond those that all share."""
    defaults: Options = field(default_factory=dict)
    memory: Callable[[Sizes, Options], Any] = lambda sizes, options: Nothing()
    """Makes a named tuple of fresh arrays and fixed numbers."""
    glow: Callable[[Any], tuple[Ints, Floats]] | None = None
    """From the memory: states to light up on the board, and how brightly, from 0 to 1."""
    values: Callable[[Any], Floats] | None = None
    """From the memory: each state's value, if that is not its best Q."""
    running: Callable[[Floats], AbstractContextManager[object]] = nullcontext
    """Is entered, with the Q table, around each spell of learning."""
    source: str | Callable[..., Any] | None = None
    """The file or function that a user's rule came from."""

    def __reduce__(self) -> tuple[Any, ...]:
        """An algorithm is pickled as the way to find it, since its functions cannot be."""
        from gridtui.agents.catalogue import find_algorithm

        return find_algorithm, (self.source or self.name,)

    def __deepcopy__(self, memo: object) -> "Algorithm":
        return self

    @property
    def tie(self) -> float:
        """The share by which Q-values may differ and still tie. A learner acts on the least difference."""
        return ROUNDING if self.kind == "planner" else 0.0

    @property
    def unit(self) -> str:
        """What its progress is counted in."""
        return "sweep" if self.kind == "planner" else "episode"

    @property
    def option_names(self) -> tuple[str, ...]:
        if self.kind == "planner":
            return ("gamma", *self.options, "initial_q", "max_steps", "seed")
        later = ("alpha_decay", "epsilon_decay", "initial_q", "max_steps", "seed")
        return ("alpha", "epsilon", "gamma", *self.options, *later)
