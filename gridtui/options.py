"""The options that tune a run. Flags, `[agent]` keys, keywords and the app's form follow from this table."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from gridtui.errors import InputError
from gridtui.text import quoted, suggest


@dataclass(frozen=True)
class Option:
    """An option is a number that a user can set, with its default and its range."""

    name: str
    default: Any
    low: float
    high: float
    help: str
    whole: bool = False
    live: bool = True
    """Whether it can be changed in the middle of a run."""
    needs: tuple[str, object] | None = None
    """Another option and its value, if it counts only then."""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def expects(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"

    def counts(self, values: Mapping[str, object]) -> bool:
        """Says whether it has any effect, where other options have those values."""
        return not self.needs or values.get(self.needs[0], self.needs[1]) == self.needs[1]

    def check(self, value: object) -> Any:
        """Gives a value as the int or float that this option holds, or raises `InputError` if it does not fit."""
        if isinstance(value, Real) and not isinstance(value, bool):
            amount: float = value  # type: ignore[assignment]
            if self.low <= amount <= self.high and not (self.whole and amount % 1):
                return int(amount) if self.whole else float(amount)
        raise InputError(f"{self.name} must be {self.expects}, not {quoted(value)}.")

    def read(self, text: str) -> Any:
        """Reads and checks a value that a person typed."""
        try:
            value = float(text)
        except ValueError:
            return self.check(text)
        return self.check(int(value) if value.is_integer() and abs(value) < 1e15 else value)


@dataclass(frozen=True, kw_only=True)
class Choice(Option):
    """A choice is an option whose value is one of a few words, or else true or false."""

    choices: tuple[object, ...] = (False, True)

    @property
    def expects(self) -> str:
        return " or ".join(f'"{each}"' if isinstance(each, str) else str(each).lower() for each in self.choices)

    def check(self, value: object) -> Any:
        """Gives a value back if it is one of the choices, and otherwise raises `InputError`."""
        if type(value) is not type(self.default) or value not in self.choices:
            raise InputError(f"{self.name} must be {self.expects}, not {quoted(value)}.")
        return value

    def read(self, text: str) -> Any:
        """Reads and checks a value that a person typed."""
        return self.check(next((each for each in self.choices if str(each).lower() == text.strip().lower()), text))


DRAWING = re.compile(r"[.^>v</]*[.^>v<]")
"""A policy that is drawn on a map: an arrow or a dot for each cell, with a / between rows."""


@dataclass(frozen=True, kw_only=True)
class PolicyChoice(Choice):
    """Its value may also be a `DRAWING`, or by state either an action or each action's chance."""

    @property
    def expects(self) -> str:
        return f'{super().expects}, or rows of arrows such as ">>v/..<"'

    def check(self, value: object) -> Any:
        """Gives a policy in a form that can be compared and saved. Whether it fits is for its world to say."""
        if isinstance(value, str) and DRAWING.fullmatch(value):
            return value
        if isinstance(value, tuple) and hasattr(value, "name"):  # read from a file, and checked then
            return value
        rows = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(rows, list | tuple) and rows:
            if all(isinstance(row, Real) for row in rows):
                return tuple(rows)
            if all(hasattr(row, "__len__") and all(isinstance(each, Real) for each in row) for row in rows):
                return tuple(tuple(map(float, row)) for row in rows)
        return super().check(value)


LARGEST_REWARD = 10**9

AGENTS = (
    "q-learning", "sarsa", "expected-sarsa", "double-q", "n-step-sarsa", "sarsa-lambda", "monte-carlo", "dyna-q",
    "dyna-q-plus", "prioritized-sweeping", "value-iteration", "policy-iteration", "td", "td-lambda",
    "mc-prediction", "policy-evaluation", "r-max", "linear-sarsa", "reinforce", "actor-critic",
)  # fmt: skip
"""The built-in agents. A level can name these and no others, so opening one never runs code."""

ALPHA = Option("alpha", 0.1, 0, 1, "Step size: how far a value moves toward its target.")
POLICY_ALPHA = Option("policy_alpha", 0.1, 0, 1000, "Step size of a policy gradient.")
VALUE_ALPHA = Option("value_alpha", 0.1, 0, 1, "Step size of a critic or a baseline.", needs=("baseline", True))
_EPSILON_GREEDY = "explore", "epsilon-greedy"
EPSILON = Option("epsilon", 0.1, 0, 1, "Chance of exploring with a random action.", needs=_EPSILON_GREEDY)
TEMPERATURE = Option("temperature", 1.0, 1e-6, 10**6, "How evenly softmax chooses.", needs=("explore", "softmax"))
BONUS = Option("bonus", 2.0, 0, 10**6, "How much UCB favours what it has tried little.", needs=("explore", "ucb"))
GAMMA = Option("gamma", 1.0, 0, 1, "Discount: what a reward one step later is worth.")
N = Option("n", 4, 1, 1000, "Rewards to wait for before an update.", whole=True)
LAMBDA = Option("lambda", 0.9, 0, 1, "How much of a trace is left one step later.")
PLANNING = Option("planning", 10, 0, 10**4, "Planned updates after each real step.", whole=True)
KAPPA = Option("kappa", 0.001, 0, 1000, "Bonus for an action that has long gone untried.")
SWEEPS = Option("sweeps", 10, 1, 10**6, "Most sweeps spent on valuing one policy.", whole=True)
THETA = Option("theta", 0.0001, 0, 1000, "Changes no bigger than this count as none.")
KNOWN = Option("known", 10, 1, 10**6, "Tries after which R-max trusts its model of an action.", whole=True)
TILE = Option("tile", 2, 1, 1000, "Cells along each side of a tile.", whole=True, live=False)
TILINGS = Option("tilings", 4, 1, 16, "Layers of tiles, each shifted from the last.", whole=True, live=False)
CLIP = Option("clip", 0.0, 0, 1000, "A limit on each update of REINFORCE. 0 is none, as in the book.")
BASELINE = Choice(
    "baseline", True, 0, 0, "REINFORCE takes a learned value off each return, unless this is off.", live=False
)
IN_PLACE = Choice("in_place", False, 0, 0, "Sweep in reading order, and use each new value at once.")
POLICY = PolicyChoice(
    "policy", "random", 0, 0, "The policy to value: random, optimal or a file of arrows.", choices=("random", "optimal")
)
EXPLORE = Choice(
    "explore", "epsilon-greedy", 0, 0, "How to explore: epsilon-greedy, softmax or ucb.",
    choices=("epsilon-greedy", "softmax", "ucb"),
)  # fmt: skip
ALPHA_DECAY = Option("alpha_decay", 1.0, 0, 1, "Alpha is multiplied by this after each episode.")
EPSILON_DECAY = Option(
    "epsilon_decay", 1.0, 0, 1, "Epsilon is multiplied by this after each episode.", needs=_EPSILON_GREEDY
)
EPSILON_MIN = Option("epsilon_min", 0.0, 0, 1, "Epsilon decays no further than this.", needs=_EPSILON_GREEDY)
INITIAL_Q = Option("initial_q", 0.0, -LARGEST_REWARD, LARGEST_REWARD, "What every value starts at.", live=False)
INITIAL_PREFERENCE = Option(
    "initial_preference", 0.0, -100, 100, "A policy gradient's first preference for the first action.", live=False
)
MAX_STEPS = Option("max_steps", 1000, 1, 10**6, "An episode is truncated after this many steps.", whole=True)
SEED = Option("seed", 0, 0, 10**15, "Fixes every random draw.", whole=True, live=False)
EPISODES = Option("episodes", 500, 1, 10**7, "Episodes in each run.", whole=True)

OPTIONS = {option.name: option for option in list(vars().values()) if isinstance(option, Option)}
"""The options above, in that order. They are what flags and a level's `[agent]` section can set."""

SLIP = Option("slip", 0.0, 0, 1, "Chance that a move goes otherwise.")
STEP_REWARD = Option("step_reward", -1.0, -LARGEST_REWARD, LARGEST_REWARD, "What a plain step pays.")
OVERRIDES = {option.name: option for option in (SLIP, STEP_REWARD)}
"""These belong to the level, and not to an agent. A flag or a keyword overrides what the level says."""

RUNS = Option("runs", 1, 1, 10**6, "Runs of each agent, each with luck of its own.", whole=True)
STEPS = Option("steps", 1, 1, 10**7, "Run for this many steps, in place of --episodes.", whole=True)
JOBS = Option("jobs", 1, 1, 1024, "Threads to use. All cores by default.", whole=True)


def draw_seed() -> int:
    """Draws a seed that is short enough to read off a slide."""
    return int.from_bytes(os.urandom(4)) % 100_000


def find_option(name: str, others: Iterable[Option] = ()) -> Option:
    """Gives the option of that name, among the usual ones and `others`. `lambda_` stands for `lambda`."""
    known = OPTIONS | OVERRIDES | {option.name: option for option in others}
    if option := known.get(name.removesuffix("_")):
        return option
    raise InputError(f"There is no option {quoted(name)}. {suggest(name, known)}")
