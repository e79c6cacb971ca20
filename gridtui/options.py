"""The numbers that tune a run. Flags, `[agent]` keys, keywords and the app's form follow from this table."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from gridtui.errors import InputError
from gridtui.text import quoted, suggest


@dataclass(frozen=True)
class Option:
    """An option is a number that a user can set, with its default and its range."""

    name: str
    default: float
    low: float
    high: float
    help: str
    whole: bool = False
    live: bool = True
    """Whether it can be changed in the middle of a run."""

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def expects(self) -> str:
        return f"a {'whole ' if self.whole else ''}number from {self.low:,} to {self.high:,}"

    def check(self, value: object) -> float:
        """Gives a value as the int or float that this option holds, or raises `InputError` if it does not fit."""
        if isinstance(value, Real) and not isinstance(value, bool):
            amount: float = value  # type: ignore[assignment]
            if self.low <= amount <= self.high and not (self.whole and amount % 1):
                return int(amount) if self.whole else float(amount)
        raise InputError(f"{self.name} must be {self.expects}, not {quoted(value)}.")

    def read(self, text: str) -> float:
        """Reads and checks a value that a person typed."""
        try:
            value = float(text)
        except ValueError:
            return self.check(text)
        return self.check(int(value) if value.is_integer() and abs(value) < 1e15 else value)


LARGEST_REWARD = 10**9

AGENTS = (
    "q-learning", "sarsa", "expected-sarsa", "double-q", "n-step-sarsa", "sarsa-lambda", "monte-carlo", "dyna-q",
    "dyna-q-plus", "prioritized-sweeping", "value-iteration", "policy-iteration",
)  # fmt: skip
"""The built-in agents. A level can name these and no others, so opening one never runs code."""

ALPHA = Option("alpha", 0.1, 0, 1, "Step size: how far a value moves toward its target.")
EPSILON = Option("epsilon", 0.1, 0, 1, "Chance of exploring with a random action.")
GAMMA = Option("gamma", 1.0, 0, 1, "Discount: what a reward one step later is worth.")
N = Option("n", 4, 1, 1000, "Rewards to wait for before an update.", whole=True)
LAMBDA = Option("lambda", 0.9, 0, 1, "How much of a trace is left one step later.")
PLANNING = Option("planning", 10, 0, 10**4, "Planned updates after each real step.", whole=True)
KAPPA = Option("kappa", 0.001, 0, 1000, "Bonus for an action that has long gone untried.")
SWEEPS = Option("sweeps", 10, 1, 10**6, "Most sweeps spent on valuing one policy.", whole=True)
THETA = Option("theta", 0.0001, 0, 1000, "Changes no bigger than this count as none.")
ALPHA_DECAY = Option("alpha_decay", 1.0, 0, 1, "Alpha is multiplied by this after each episode.")
EPSILON_DECAY = Option("epsilon_decay", 1.0, 0, 1, "Epsilon is multiplied by this after each episode.")
INITIAL_Q = Option("initial_q", 0.0, -LARGEST_REWARD, LARGEST_REWARD, "What every value starts at.", live=False)
MAX_STEPS = Option("max_steps", 1000, 1, 10**6, "An episode is truncated after this many steps.", whole=True)
SEED = Option("seed", 0, 0, 10**15, "Fixes every random draw.", whole=True, live=False)
EPISODES = Option("episodes", 500, 1, 10**7, "Episodes in each run.", whole=True)

OPTIONS = {option.name: option for option in list(vars().values()) if isinstance(option, Option)}
"""The options above, in that order. They are what flags and a level's `[agent]` section can set."""

RUNS = Option("runs", 1, 1, 10**6, "Runs of each agent, each with luck of its own.", whole=True)
STEPS = Option("steps", 1, 1, 10**7, "Run for this many steps, in place of --episodes.", whole=True)
JOBS = Option("jobs", 1, 1, 1024, "Threads to use. All cores by default.", whole=True)


def draw_seed() -> int:
    """Draws a seed that is short enough to read off a slide."""
    return int.from_bytes(os.urandom(4)) % 100_000


def find_option(name: str, others: Iterable[Option] = ()) -> Option:
    """Gives the option of that name, among the usual ones and `others`. `lambda_` stands for `lambda`."""
    known = OPTIONS | {option.name: option for option in others}
    if option := known.get(name.removesuffix("_")):
        return option
    raise InputError(f"There is no option {quoted(name)}. {suggest(name, known)}")
