"""A person against a learner, each alone on one unseen map: who walks a best route in fewer episodes?"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import count
from typing import Literal, NamedTuple

from gridtui.agents.algorithm import Step
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.run import Run
from gridtui.runtime.timeline import Timeline
from gridtui.session.background import Background, Post
from gridtui.session.human import HumanPlayer
from gridtui.session.review import review
from gridtui.world.build import build
from gridtui.world.format.parser import parse_document
from gridtui.world.generate import TREASURE, treasure_hunt
from gridtui.world.world import World

LEARNER = ALGORITHMS["dyna-q"]
"""It remembers where each move led, as a person does. Q-learning takes more than twice as many episodes."""
_OPTIONS = {"alpha": 1, "epsilon": 0, "planning": 50, "initial_q": TREASURE}
"""Nothing here is left to chance, so one try is enough. Hoping for the treasure everywhere makes it explore."""

Episode = Sequence[Step]
Outcome = Literal["nothing", "prize", "best"]
"""An episode found nothing, or reached a goal with some loss, or was faultless."""


class Standing(NamedTuple):
    """A standing is how each side's episodes went. The learner's are told only as far as the player has got."""

    yours: tuple[Outcome, ...] = ()
    its: tuple[Outcome, ...] = ()
    """Once the contest is decided, all that it needed."""
    winner: Literal["you", "learner", "both"] | None = None
    route: Episode = ()
    """The winning episode."""


class Contest:
    """A contest takes the player's moves at once, and has each finished episode judged in the background."""

    def __init__(self, seed: int, post: Post, judged: Callable[[], object]) -> None:
        self.seed, self.world = seed, build(parse_document(treasure_hunt(seed), name="versus").level)
        self.human = HumanPlayer(Timeline(self._new_learner()))
        self.human.teaching = False
        self.episodes: list[Episode] = []
        """Those that the player has finished or given up."""
        self._judge: Background[Standing] = Background(post, judged)
        self._ask()  # so that the learner has played by the time that the person has

    @property
    def standing(self) -> Standing:
        return self._judge.answer or Standing()

    @property
    def is_judged(self) -> bool:
        """Whether the standing takes in every finished episode."""
        return self._judge.is_current

    def move(self, direction: str) -> None:
        """Make the player's move, unless the episode or the contest is over."""
        if not self.standing.winner and self.human.go(direction) and self.human.finished:
            self._hand_in()

    def next_episode(self) -> None:
        """Go back to the start. An episode that is under way is given up, and counts."""
        if self.standing.winner:
            return
        if self.human.episode and not self.human.finished:
            self._hand_in()
        self.human.new_episode()

    def _hand_in(self) -> None:
        self.episodes.append(self.human.episode)
        self._ask()

    def _ask(self) -> None:
        self._judge.ask(len(self.episodes), partial(self._standing, tuple(self.episodes)))

    def _new_learner(self) -> Run:
        return Run(self.world, LEARNER, {**_OPTIONS, "seed": self.seed})

    @cached_property
    def _learners_episodes(self) -> list[Episode]:
        return _up_to_best(self.world, _episodes_of(self._new_learner()))

    def _standing(self, played: Sequence[Episode]) -> Standing:
        learners = self._learners_episodes
        players = _up_to_best(self.world, iter(played[: len(learners)]))
        yours, its = (tuple(_outcome(self.world, each) for each in side) for side in (players, learners))
        if "best" in yours:
            return Standing(yours, its, "you" if len(yours) < len(its) else "both", players[-1])
        if len(yours) == len(its):
            return Standing(yours, its, "learner", learners[-1])
        return Standing(yours, its[: len(yours)])


def _outcome(world: World, episode: Episode) -> Outcome:
    stars = review(world, episode, 0).stars
    return "best" if stars == 3 else "prize" if stars else "nothing"


def _up_to_best(world: World, episodes: Iterator[Episode]) -> list[Episode]:
    taken = []
    for episode in episodes:
        taken.append(episode)
        if _outcome(world, episode) == "best":
            break
    return taken


def _episodes_of(run: Run) -> Iterator[Episode]:
    for finished in count():
        steps = []
        while run.episodes == finished:
            run.advance(1)
            steps.append(run.recent.trail[-1])
        yield steps
