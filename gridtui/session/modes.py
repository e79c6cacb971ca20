"""Who is on the board: one agent at a time, or two in a race. Playing by hand is a third mode, in `game.py`."""

from abc import ABC, abstractmethod

from gridtui.agents.algorithm import Algorithm, Options
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.session.slot import AgentSlot


class Mode(ABC):
    """A mode decides what the session's commands mean."""

    focus = 0
    """Which of the agents on show the status line and the keys are about."""

    @property
    @abstractmethod
    def slots(self) -> list[AgentSlot]:
        """Every agent that has a curve on the chart."""

    @property
    @abstractmethod
    def shown(self) -> list[AgentSlot]:
        """The agents whose boards are on show."""

    @property
    def slot(self) -> AgentSlot:
        return self.shown[self.focus]

    @abstractmethod
    def choose(self, algorithm: Algorithm) -> Mode:
        """Put an algorithm in focus. Gives a new mode if that starts anything again, and otherwise this one."""

    @abstractmethod
    def afresh(self, options: Options) -> Mode:
        """Gives the same mode with agents that have learned nothing, and with these options changed."""

    def switch(self) -> None:
        """Turn to the other agent."""
        self.choose(rival_of(self.slot.run.algorithm))

    def tuned(self, *, both: bool) -> list[AgentSlot]:
        """Gives the agents that a change of option applies to. Those that learn alone share their options."""
        return self.slots

    def settle(self) -> None:  # noqa: B027 - most modes have nothing to do
        """Finish whatever must not span a change of agent, world or option."""


class Solo(Mode):
    """One agent is on show. Each that has been chosen keeps its own table."""

    def __init__(self, slots: list[AgentSlot], current: str | None = None) -> None:
        self._slots, self._current = {slot.name: slot for slot in slots}, current or slots[0].name

    @property
    def slots(self) -> list[AgentSlot]:
        return list(self._slots.values())

    @property
    def shown(self) -> list[AgentSlot]:
        return [self._slots[self._current]]

    def choose(self, algorithm: Algorithm) -> Solo:
        if algorithm.name not in self._slots:
            self._slots[algorithm.name] = self.slot.afresh(algorithm, len(self._slots))
        self._current = algorithm.name
        return self

    def afresh(self, options: Options) -> Solo:
        return Solo([slot.afresh(options=options) for slot in self.slots], self._current)


class Race(Mode):
    """Two agents start from nothing, on one seed, and take the same number of steps."""

    def __init__(self, racers: list[AgentSlot], focus: int = 0) -> None:
        self._racers, self.focus = racers, focus

    @classmethod
    def against_rival(cls, slot: AgentSlot) -> Race:
        """Starts a race between an agent's algorithm and its usual rival."""
        return cls([slot.afresh(color=0), slot.afresh(rival_of(slot.run.algorithm), 1)])

    @property
    def slots(self) -> list[AgentSlot]:
        return self._racers

    @property
    def shown(self) -> list[AgentSlot]:
        return self._racers

    def choose(self, algorithm: Algorithm) -> Race:
        return Race([slot.afresh(algorithm if slot is self.slot else None) for slot in self._racers], self.focus)

    def afresh(self, options: Options) -> Race:
        return Race([slot.afresh(options=options) for slot in self._racers], self.focus)

    def switch(self) -> None:
        self.focus = 1 - self.focus

    def tuned(self, *, both: bool) -> list[AgentSlot]:
        return self._racers if both else [self.slot]


def rival_of(algorithm: Algorithm) -> Algorithm:
    """Gives SARSA for Q-learning, and Q-learning for any other agent. In prediction, TD meets Monte Carlo."""
    if algorithm.predicts:
        return ALGORITHMS["mc-prediction" if algorithm.name == "td" else "td"]
    return ALGORITHMS["sarsa" if algorithm.name == "q-learning" else "q-learning"]
