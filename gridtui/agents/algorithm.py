"""The vocabulary that every algorithm is written in."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from gridtui.agents.memory import ByAction, Sizes
from gridtui.compiling import Flag, jitable
from gridtui.options import ALPHA, ALPHA_DECAY, GAMMA, INITIAL_Q, MAX_STEPS, OPTIONS, SEED, Option
from gridtui.text import bracketed, number, setting
from gridtui.world.mdp import ROUNDING, Bools, Floats, Ints
from gridtui.world.sampling import Rng
from gridtui.world.world import World

Options = Mapping[str, Any]

NO_ACTION = -1
TD_OPTIONS = (ALPHA, ALPHA_DECAY, INITIAL_Q)
"""The options of every algorithm that moves a table toward targets."""


class Exploration(NamedTuple):
    """This is what softmax and UCB need, and says which of them is in use, if either."""

    softmax: Flag
    ucb: Flag
    temperature: float
    bonus: float
    visits: Ints
    """By state and action."""


class RuleContext[Memory](NamedTuple):
    """A rule's context is all that an update rule or a policy may read and change."""

    memory: Memory
    alpha: float
    epsilon: float
    gamma: float
    rng: Rng
    actions: tuple[int, ...]
    legal: Bools
    restricted: Flag
    exploration: Exploration


class Step(NamedTuple):
    """A step of experience is S, A, R, S' and A', followed by how it came about."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int
    """The action that will really be taken next. Only on-policy algorithms have one."""
    terminated: bool
    """The next state is terminal, so it is worth 0."""
    truncated: bool
    """The episode ran out of steps. The next state is still worth what it was."""
    time: int
    """The number of steps that came before it in its episode."""
    explored: bool = False
    move: int = 0
    event: int = 0

    @property
    def is_last(self) -> bool:
        return self.terminated or self.truncated


class Update(NamedTuple):
    """An update holds the numbers that a rule used, for the app to show."""

    state: int
    """It is -1 if no one value was updated."""
    action: int
    next_value: float
    target: float
    """NaN if it is not known."""
    alpha: float
    before: float
    after: float
    changed: int
    """How many values the step changed in all."""
    table: int
    """Which table was updated, where there are several."""
    largest_change: float
    """This and the next are for a planner's sweep."""
    improved: bool
    details: tuple[float, float] = (0.0, 0.0)
    """Any other numbers that the algorithm's own explanation needs. To compile, a rule gives them always or never."""


@jitable
def no_update(largest_change: float = 0.0, improved: bool = False) -> Update:
    """Gives the `Update` of a step that updated nothing or, with its arguments, that of a planner's sweep."""
    return Update(-1, NO_ACTION, 0.0, 0.0, 0.0, 0.0, 0.0, 0, 0, largest_change, improved)


@jitable
def td_update(
    q: Floats, state: int, action: int, alpha: float, target: float, next_value: float, changed: int = 1, table: int = 0
) -> Update:
    """Moves one action value toward a target: Q(S, A) <- Q(S, A) + alpha [target - Q(S, A)]."""
    before = q[state, action]
    after = before + alpha * (target - before)
    q[state, action] = after
    return Update(state, action, next_value, target, alpha, before, after, changed, table, 0.0, False)


@jitable
def td_update_value(v: Floats, state: int, alpha: float, target: float, next_value: float, changed: int = 1) -> Update:
    """Moves one state value toward a target: V(S) <- V(S) + alpha [target - V(S)]."""
    before = v[state]
    after = before + alpha * (target - before)
    v[state] = after
    return Update(state, NO_ACTION, next_value, target, alpha, before, after, changed, 0, 0.0, False)


class Explanation(NamedTuple):
    """An explanation is an update in words, in the terms that the book uses for that algorithm.

    Its formula and remark may hold `{state}` and `{action}`, which are the update's, and `{next_action}`.
    """

    formula: str
    """How the target was made, with its numbers. It is empty if there was no target."""
    remark: str = ""
    target: str = "target"
    error: str = "TD error"
    table: str = "Q"
    """The table that was moved toward the target. It is empty if there is none."""


def one_step_target(name: str, step: Step, update: Update, options: Options) -> str:
    """Writes the formula of a target that is the reward plus a discounted estimate called `name`."""
    if step.terminated:
        return "r (nothing follows an ending)"
    return f"r + γ × {name} = {number(step.reward)} + {setting(options['gamma'])} × {bracketed(update.next_value)}"


class Table(NamedTuple):
    """A table of action values, Q, is all the memory that the simplest algorithms need."""

    q: ByAction


def q_table(sizes: Sizes, options: Options) -> Floats:
    """Makes a table with every value at `initial_q`."""
    return np.full((sizes.states, sizes.actions), options["initial_q"])


def only_a_table(sizes: Sizes, options: Options) -> Table:
    """Makes the memory of an algorithm that needs only a Q table."""
    return Table(q_table(sizes, options))


def _q(memory: Any) -> Any:
    return memory.q


@dataclass(frozen=True)
class Policy:
    """A policy is a way of choosing actions."""

    choose: Callable[[RuleContext[Any], int], tuple[int, bool]]
    """It gives an action for a state, and whether that was exploring. It must be `@jitable`."""
    chances: Callable[[Floats, Bools, Options], Floats]
    """From some states' action scores and legal actions, it gives the chance that `choose` takes each."""
    options: tuple[Option, ...] = ()
    bonuses: Callable[[Ints, Options], Floats] | None = None
    """From some states' visits, it gives what is added to their scores before `chances` sees them."""
    others: Mapping[str, Policy] = field(default_factory=dict, compare=False)
    """The policies that the option `explore` can put in its place."""

    def chosen(self, options: Options) -> Policy:
        """Gives the policy that the options ask for."""
        return self.others.get(options.get("explore", ""), self)


@dataclass(frozen=True)
class Algorithm:
    """An algorithm declares its policy, its options and its memory. All else follows from that."""

    name: str
    title: str
    about: str
    rule: Callable[..., Update]
    """`learn(agent, step)` or, for a planner, `sweep(agent, mdp)`. It must be `@jitable`."""
    explain: Callable[[Step, Update, Options], Explanation]
    policy: Policy
    options: tuple[Option, ...]
    """Its own. Those of its policy, and gamma, the step limit and the seed, are added."""
    memory: Callable[[Sizes, Options], Any]
    """It makes a named tuple of fresh arrays and fixed numbers, declared as in `memory.py`."""
    on_policy: bool = False
    """Whether the rule is told the next action, which is then chosen before the update."""
    plans: bool = False
    """Whether it sweeps the true model, and takes no steps."""
    optimistic: bool = False
    """Whether the value of an untried action is a hope that it acts on, and so is worth showing."""
    converges_to: Literal["optimal", "epsilon-soft", "given"] = "optimal"
    """The policy whose values it learns in the long run. For prediction, that is the one in its options."""
    scores: Callable[[Any], Floats] = _q
    """It picks from the memory the array, by state and action, whose largest entries are the greedy actions."""
    score_name: str = "Q"
    values: Callable[[Any], Floats | None] | None = None
    """It picks from the memory each state's value, if that is not its best score."""
    glow: Callable[[Any], tuple[Ints, Floats]] | None = None
    """From the memory, it gives states to light up on the board, and how brightly, from 0 to 1."""
    source: str | Callable[..., Any] | None = None
    """The file, function or class that a user's rule came from."""
    remark: str = ""
    """What its user should be told about how their code is run."""
    defaults: Callable[[World, Options], Options] | None = None
    """It gives the defaults that depend on the world, or on the options that a user or a level has chosen."""

    @cached_property
    def all_options(self) -> dict[str, Option]:
        """Every option that the algorithm takes, in the usual order. Options of its own making come after gamma."""
        places = {name: place for place, name in enumerate(OPTIONS)}
        every = (*self.options, *self.policy.options, GAMMA, MAX_STEPS, SEED)
        return {
            each.name: each for each in sorted(every, key=lambda each: places.get(each.name, places["gamma"] + 0.5))
        }

    @property
    def tie(self) -> float:
        """The share by which scores may differ and still tie. A learner acts on the least difference."""
        return ROUNDING if self.plans else 0.0

    @property
    def predicts(self) -> bool:
        """Whether it only finds the values of a policy that it is given."""
        return self.converges_to == "given"

    @property
    def scores_are_chances(self) -> bool:
        """Whether its scores are its policy's chances, and no estimates of anything."""
        return self.score_name == "π"

    @property
    def learns_chances(self) -> bool:
        """Whether those chances are what it learns, as a policy gradient does."""
        return self.scores_are_chances and not self.predicts

    @property
    def unit(self) -> str:
        """The unit that the algorithm's progress is counted in."""
        return "sweep" if self.plans else "episode"

    def outside(self, memory: Any) -> Callable[[Any], None]:
        """Copies what a run keeps outside its memory, and gives a function that puts that back for a memory."""
        return lambda memory: None

    def running(self, memory: Any) -> AbstractContextManager[object]:
        """Gives a context that is entered around each spell of learning."""
        return nullcontext()
