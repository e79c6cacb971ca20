"""You against the learner: the screen of the contest, and the form that asks for its seed."""

from dataclasses import replace
from typing import ClassVar

from textual.app import ComposeResult

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look
from gridtui.draw.scene import Scene, map_scene
from gridtui.draw.story import tell_step
from gridtui.options import SEED, draw_seed
from gridtui.runtime.run import TRAIL
from gridtui.session.background import Post
from gridtui.session.contest import LEARNER, Contest, Episode, Outcome, Standing
from gridtui.text import count
from gridtui.tui.keys.common import EVERYWHERE_BY_HAND
from gridtui.tui.keys.game import MOST_WANTED, MOVING, VERSUS
from gridtui.tui.screens.base import MainScreen, Topics
from gridtui.tui.screens.form import Field, Form
from gridtui.tui.widgets.card import Card
from gridtui.tui.widgets.game_page import GamePage, GameView, Walker
from gridtui.tui.widgets.game_story import how_to_move
from gridtui.tui.widgets.key_bar import KeyBar
from gridtui.tui.widgets.result_card import tell_score
from gridtui.world.level import Level

_TITLE = "You against the learner"
_RULES = (
    "Find the treasure, then walk the shortest way to it. The learner does the same on its own. "
    "Fewer episodes wins. A pit, a prize or {} steps ends one."
)
_HEADLINES = {"you": "You win!", "learner": "The learner wins.", "both": "A draw!"}
_MARKS: dict[Outcome, str] = {"nothing": "✗", "prize": "✓", "best": "★"}
_MOST_MARKS = 16


class SeedForm(Form[int]):
    """This form offers a fresh seed, which can be typed over."""

    def __init__(self) -> None:
        self._fresh = draw_seed()
        note = "Press enter for a fresh map, or type a friend's seed to play theirs."
        super().__init__(_TITLE, [Field("seed", str(self._fresh), note=note)])

    def read(self, changes: dict[str, str]) -> int:
        return int(SEED.read(changes["seed"])) if changes.get("seed", "").strip() else self._fresh


class VersusScreen(MainScreen):
    """On this screen a person searches a map in fog. Only the end of the contest lifts it."""

    BINDINGS: ClassVar = [*MOVING, *VERSUS, *EVERYWHERE_BY_HAND]
    everywhere = EVERYWHERE_BY_HAND

    def __init__(self, seed: int, post: Post) -> None:
        super().__init__()
        self._post = post
        self.contest = Contest(seed, post, self.redraw)

    @property
    def is_settled(self) -> bool:
        return self.contest.is_judged

    def compose(self) -> ComposeResult:
        yield from (GamePage(self._view), KeyBar(MOST_WANTED))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        going_on, between = not self.contest.standing.winner, self.contest.human.finished
        return {"go_on": going_on and between, "retry": going_on}.get(action, True)

    def help_topics(self) -> tuple[Topics, Level | None]:
        return {"Moving": MOVING, _TITLE: VERSUS}, None

    def action_move(self, direction: str) -> None:
        self.contest.move(direction)
        self.redraw()

    def action_retry(self) -> None:
        self.contest.next_episode()
        self.redraw()

    action_go_on = action_retry

    def action_new_map(self) -> None:
        self.contest = Contest(draw_seed(), self._post, self.redraw)
        self.redraw()

    def _view(self, look: Look) -> GameView:
        contest, human, standing = self.contest, self.contest.human, self.contest.standing
        world = contest.world
        # A quick player may have begun another episode before the verdict came.
        number, steps = (
            (len(standing.yours), contest.episodes[len(standing.yours) - 1])
            if standing.winner
            else (human.number, human.episode)
        )
        state = steps[-1].next_state if steps else human.start
        walker = Walker(world, human.steps, state, steps[-TRAIL:], number, len(steps), _score(steps))
        view = GameView(_TITLE, f"seed {contest.seed}", _RULES.format(world.max_steps), self._scene(), walker)
        if standing.winner:
            return view._replace(story=_scoreboard(standing, look), card=self._card(standing))
        told: list[Span] = [(how_to_move(world.level), look.style())]
        if human.episode:
            told = tell_step(world, 0, human.episode[-1], look, chooser="You")
        return view._replace(
            story=[told, [(self._advice(), look.style(look.palette.muted))], *_scoreboard(standing, look)]
        )

    def _scene(self) -> Scene:
        world, standing = self.contest.world, self.contest.standing
        if not standing.winner:
            return replace(map_scene(world), seen=self.contest.human.seen)
        cell = world.space.cell
        route = {cell(int(step.state)): (int(step.action), cell(int(step.next_state))) for step in standing.route}
        return replace(map_scene(world), route=route)

    def _advice(self) -> str:
        contest, human = self.contest, self.contest.human
        if not human.finished:
            return f"{count(contest.world.max_steps - len(human.episode), 'step')} left in this episode."
        if not contest.is_judged:
            return "…"
        better = "There is a way to score more. " * (contest.standing.yours[-1] == "prize")
        return f"{better}Press enter for episode {human.number + 1}."

    def _card(self, standing: Standing) -> Card:
        assert standing.winner
        yours, its = (count(len(each), "episode") for each in (standing.yours, standing.its))
        best = tell_score(len(standing.route), _score(standing.route))
        rows = [
            (
                "You",
                f"Had not walked the best route after {yours}." if standing.winner == "learner" else f"Needed {yours}.",
            ),
            ("The learner", f"Needed {its}. It is {LEARNER.title}, and never saw your moves."),
            ("Best route", f"{best}."),
            ("For a friend", f"gridtui versus --seed {self.contest.seed}"),
        ]
        keys = [("n", "Another map"), ("esc", "Back")]
        return Card(_HEADLINES[standing.winner], standing.winner != "learner", None, rows, keys)


def _score(episode: Episode) -> float:
    return sum(float(step.reward) for step in episode)


def _scoreboard(standing: Standing, look: Look) -> list[list[Span]]:
    """A mark for each episode. The two lines are equally long, so that they line up when centred."""
    palette, first = look.palette, max(max(len(standing.yours), len(standing.its)) - _MOST_MARKS, 0)
    colors: dict[Outcome, str] = {"nothing": palette.alarm, "prize": palette.prize, "best": palette.accent}
    lines = []
    for name, outcomes, legend in (
        ("You", standing.yours, "★ best route  ✓ a prize"),
        ("Learner", standing.its, "✗ nothing"),
    ):
        marks = [(f"{_MARKS[each]} ", look.style(colors[each], bold=True)) for each in outcomes[first:]]
        rest = "· " * (_MOST_MARKS - len(marks)), look.style(palette.faint)
        lead = f"{name:>7} {'…' if first else ' '}", look.style(bold=True)
        lines.append([lead, *marks, rest, (f"  {legend:<23}", look.style(palette.muted))])
    return lines
