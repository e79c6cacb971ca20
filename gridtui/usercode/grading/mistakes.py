"""The updates that a rule is tested on, the right answers, and the wrong ones that students often give."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from gridtui.world.mdp import Floats


@dataclass(frozen=True, eq=False)
class Case:
    """A case is one update that a rule is tested on: a table, a step and the parameters."""

    table: Floats
    state: int
    action: int
    reward: float
    next_state: int | None
    next_action: int | None
    alpha: float
    gamma: float
    epsilon: float

    @property
    def before(self) -> float:
        return float(self.table[self.state, self.action])

    @property
    def row(self) -> Floats:
        """The next state's values."""
        return np.zeros(self.table.shape[1]) if self.next_state is None else self.table[self.next_state]

    def moved_toward(self, next_value: float) -> float:
        """Gives Q(S, A) after a correct update that takes the next state to be worth `next_value`."""
        return self.before + self.alpha * (self.reward + self.gamma * next_value - self.before)


NextValue = Callable[[Case], float]

NEXT_VALUE: dict[str, NextValue] = {
    "q-learning": lambda c: c.row.max(),
    "sarsa": lambda c: c.row[c.next_action or 0],
    "expected-sarsa": lambda c: (1 - c.epsilon) * c.row.max() + c.epsilon * c.row.mean(),
}
"""What each algorithm takes the next state to be worth."""

WRONG_NEXT_VALUE: dict[str, NextValue] = {
    "It takes the max over next actions, as Q-learning does.": NEXT_VALUE["q-learning"],
    "It uses the next action's value, as SARSA does.": NEXT_VALUE["sarsa"],
    "It averages over the policy's next actions, as Expected SARSA does.": NEXT_VALUE["expected-sarsa"],
    "It looks ahead with the action just taken, value[next_state, action].": lambda c: c.row[c.action],
    "It uses argmax, which is an action's number, where it needs that action's value.": lambda c: float(c.row.argmax()),
    "It takes the min over next actions.": lambda c: c.row.min(),
    "It takes the plain mean of the next values.": lambda c: c.row.mean(),
    "It adds up the next values.": lambda c: c.row.sum(),
    "It looks ahead from state, not next_state.": lambda c: c.table[c.state].max(),
    "It takes the max over the whole table, not over next_state's row.": lambda c: c.table.max(),
    "Its search for the best value starts at 0, so it fails when all are negative.": lambda c: max(c.row.max(), 0),
    "It shares epsilon among the other actions only. Exploring can pick the best one too.": lambda c: (
        (1 - c.epsilon) * c.row.max() + c.epsilon * (c.row.sum() - c.row.max()) / (len(c.row) - 1)
    ),
    "It gives 1 - epsilon to each of several tied actions. They share it.": lambda c: (
        (1 - c.epsilon) * c.row[c.row == c.row.max()].sum() + c.epsilon * c.row.mean()
    ),
    "It swaps epsilon and 1 - epsilon.": lambda c: c.epsilon * c.row.max() + (1 - c.epsilon) * c.row.mean(),
}

WRONG_UPDATE: dict[str, Callable[[Case, float], float]] = {
    "It changes nothing.": lambda c, next_value: c.before,
    "Gamma is missing.": lambda c, next_value: replace(c, gamma=1).moved_toward(next_value),
    "Gamma is misplaced: it discounts the reward too.": lambda c, next_value: replace(
        c, reward=c.gamma * c.reward
    ).moved_toward(next_value),
    "Gamma is misplaced: it discounts the reward, not the next value.": lambda c, next_value: replace(
        c, reward=c.gamma * c.reward, gamma=1
    ).moved_toward(next_value),
    "Gamma is misplaced: it discounts the old value too. Check the brackets.": lambda c, next_value: (
        c.before + c.alpha * (c.reward + c.gamma * (next_value - c.before))
    ),
    "Gamma is misplaced: it multiplies the whole TD error.": lambda c, next_value: replace(
        c, alpha=c.alpha * c.gamma, gamma=1
    ).moved_toward(next_value),
    "Alpha and gamma are swapped.": lambda c, next_value: replace(c, alpha=c.gamma, gamma=c.alpha).moved_toward(
        next_value
    ),
    "Alpha is missing.": lambda c, next_value: replace(c, alpha=1).moved_toward(next_value),
    "Alpha and 1 - alpha are swapped.": lambda c, next_value: replace(c, alpha=1 - c.alpha).moved_toward(next_value),
    "A sign is flipped: it moves away from the target.": lambda c, next_value: replace(c, alpha=-c.alpha).moved_toward(
        next_value
    ),
    "A sign is flipped: the next value is subtracted.": lambda c, next_value: c.moved_toward(-next_value),
    "A sign is flipped: the reward is subtracted.": lambda c, next_value: replace(c, reward=-c.reward).moved_toward(
        next_value
    ),
    "A sign is flipped: the old value is added to the TD error.": lambda c, next_value: (
        c.moved_toward(next_value) + 2 * c.alpha * c.before
    ),
    "The old value is not subtracted in the TD error.": lambda c, next_value: (
        c.moved_toward(next_value) + c.alpha * c.before
    ),
    "It stores alpha times the TD error. Add that to the old value.": lambda c, next_value: (
        c.moved_toward(next_value) - c.before
    ),
    "The reward is missing.": lambda c, next_value: replace(c, reward=0).moved_toward(next_value),
    "It does not look ahead: the next state's value is missing.": lambda c, next_value: c.moved_toward(0),
}


def cases() -> Iterator[Case]:
    """Yields the test cases, always the same. The first have the friendliest numbers, as the first failure is shown."""
    rng = np.random.default_rng(2018)
    for index in range(240):
        states, actions = int(rng.integers(6, 12)), 4 if index < 200 else int(rng.choice([5, 8]))
        table = rng.permutation(np.arange(-60, 60))[: states * actions].reshape(states, actions) / (
            1 if index < 20 else 7
        )
        state, following = rng.choice(np.arange(1, states), 2, replace=False).tolist()
        following = {3: None, 6: state, 7: 0}.get(index % 8, following)
        if index % 5 == 4:
            table = -np.abs(table) - 1
        if index % 7 == 5 and following is not None:
            table[following, :2] = table[following].max() + 0.5
        settings = (0.25, 0.9, 0.2) if index < 20 else rng.choice([0, 0.1, 0.3, 0.5, 0.8, 0.95, 1], 3).tolist()
        reward = float(rng.choice([-100, -10, -1, 2, 5, 10] + ([] if index < 20 else [0, 0.5])))
        next_action = None if following is None else int(rng.integers(actions))
        yield Case(table, state, int(rng.integers(actions)), reward, following, next_action, *settings)
