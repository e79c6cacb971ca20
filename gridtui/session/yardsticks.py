"""What an episode played by hand is compared with. It is worked out in the background, once the episode is over."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gridtui.planning.evaluation import EpisodeStats
from gridtui.quantity import Quantity
from gridtui.session.analysis import Needed, Yardstick, episodes_needed, greedy_stats
from gridtui.session.background import Background, Post
from gridtui.session.frame import AgentFrame, Frame
lazy from gridtui.planning.optimum import Optimum


class Scores(NamedTuple):
    """These are what others would score where the player has just played."""

    optimum: Optimum
    patient: Quantity | None
    """The most that a player who ignored the discount could expect."""
    agent: EpisodeStats | None
    """Those of the onlooking agent's greedy policy."""


class Yardsticks:
    """This asks for the comparisons that a frame needs, and holds each answer for as long as it applies."""

    def __init__(self, post: Post, answered: Callable[[], object]) -> None:
        self._scores: Background[Scores] = Background(post, answered)
        self._needed: Background[Needed] = Background(post, answered)

    @property
    def is_settled(self) -> bool:
        return self._scores.is_current and self._needed.is_current

    @property
    def scores(self) -> Scores | None:
        return self._scores.answer if self._scores.is_current else None

    @property
    def needed(self) -> Needed | None:
        """The episodes that a fresh agent takes. Only a game in fog asks."""
        return self._needed.answer if self._needed.is_current else None

    def ask(self, frame: Frame, *, fog: bool) -> None:
        """Start on whatever is missing for a frame's result, if it has one."""
        player, side, snapshot = frame.player, frame.side, frame.snapshot
        if not player or not player.result:
            self._scores.cancel()
            return
        start = player.result.start if len(snapshot.mdp.starts) > 1 else -1
        yardstick = Yardstick(snapshot.world, snapshot.level.gamma, int(side.given["max_steps"]), player.phase, start)
        self._scores.ask((yardstick, side.key, player.steps), partial(_scores, yardstick, side))
        if fog:
            self._needed.ask((snapshot.level, snapshot.algorithm, side.given), partial(episodes_needed, side))


def _scores(yardstick: Yardstick, side: AgentFrame) -> Scores:
    return Scores(yardstick.optimum(), yardstick.patient(), greedy_stats(side.snapshot))
