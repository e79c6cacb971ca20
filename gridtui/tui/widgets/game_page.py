"""The picture of a game: a status line, the level's description, the board, what just happened, and the card."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gridtui.agents.algorithm import Step
from gridtui.draw.board import Placement, draw_board, most_detail
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.layout import Detail, Layout, fit
from gridtui.draw.look import Look
from gridtui.draw.prose import at_most, wrap
from gridtui.draw.scene import Scene, with_walker
from gridtui.text import number
from gridtui.tui.widgets.card import Card, badge, drawn_card
from gridtui.tui.widgets.sliding import SlidingPicture
from gridtui.world.world import World

_STORY_ROWS, _CARD_ROWS = 2, 9
"""Room that is kept under the board, so that it stays still: always for the story, and if it is free for a card."""


class Walker(NamedTuple):
    """A walker is the player on the board, and how the episode is going."""

    world: World
    clock: int
    """The steps taken in this world, in all episodes."""
    state: int
    trail: Sequence[Step]
    episode: int
    steps: int
    score: float


class GameView(NamedTuple):
    """This is all that a game's page shows."""

    title: str
    tag: str
    """For the right end of the status line."""
    about: str
    scene: Scene
    """It has no walker yet."""
    walker: Walker | None
    story: Sequence[Sequence[Span]] = ()
    card: Card | None = None


class GamePage(SlidingPicture):
    """The page draws the view that it is given. The board has all the room that the words leave."""

    def __init__(self, view: Callable[[Look], GameView]) -> None:
        super().__init__()
        self._view = view
        self.placement: Placement | None = None
        self._scrolled: Placement | None = None

    def draw(self, canvas: Canvas) -> None:
        look, view, roomy = canvas.look, self._view(canvas.look), canvas.height >= 30
        _draw_status(canvas, view)
        width = min(canvas.width - 2, 110)
        about = at_most(2 + roomy, [(view.about, look.style(look.palette.muted))], width, look)
        about = [] if view.card and not roomy else about
        story = [line for spans in view.story for line in wrap(spans, width, look)][: canvas.height // 3]
        ending = drawn_card(view.card, canvas.width - 2, look) if view.card else Canvas(0, 0, look)
        above, below = len(about) + 2 * roomy, max(len(story) + ending.height + roomy * bool(view.card), _STORY_ROWS)
        room = canvas.height - 1 - above - below - roomy

        scene = self._with_walker(view)
        layout = _layout(scene, canvas.width, max(room, 0), look)
        board = Canvas(canvas.width, min(layout.size(scene.level.shape)[1], room), look)
        self._scrolled = draw_board(board, scene, self._scrolled, layout)
        spare = room - board.height
        margin = int(roomy or spare >= 2)
        spare -= max(_CARD_ROWS + _STORY_ROWS - below, 0) if roomy else 2 * margin
        y = _draw_centred(canvas, 1 + roomy + max(spare, 0) // 2, about) + margin
        canvas.paste(0, y, board)
        self.placement = self._scrolled.moved(0, y)
        _draw_badges(canvas, scene, self.placement)
        y = _draw_centred(canvas, y + board.height + margin, story)
        canvas.paste((canvas.width - ending.width) // 2, y + roomy, ending)

    def _with_walker(self, view: GameView) -> Scene:
        if not (walker := view.walker):
            self.is_sliding = False
            return view.scene
        slid = self.slid("player", walker.world, walker.clock, walker.trail)
        return with_walker(view.scene, walker.world, walker.clock, walker.state, walker.trail, slid)


def _layout(scene: Scene, width: int, height: int, look: Look) -> Layout:
    """Cells that are one row high are wide only to hold a number. With none to hold, they are nearer to square."""
    layout = fit(scene.level, scene.level.shape, width, height, most_detail(scene), blocks=look.blocks)
    flat = layout.detail == Detail.VALUES and layout.height == 1 and not scene.read
    return Layout(Detail.ARROWS, 3, 1) if flat else layout


def _draw_status(canvas: Canvas, view: GameView) -> None:
    look, palette, walker = canvas.look, canvas.look.palette, view.walker
    label, value = look.style(palette.muted, palette.panel), look.style(None, palette.panel, bold=True)
    figures: list[Span] = []
    if walker:
        for name, text in ("Episode", walker.episode), ("Steps", walker.steps), ("Score", number(walker.score)):
            figures += [(f"  {name} ", label), (f"{text:<2}", value)]
    tag, chip = (f" {view.tag} ", look.style(palette.accent, palette.panel, bold=True)), look.chip(palette.accent)
    canvas.fill(0, 0, canvas.width, 1, " ", label)
    title = at_most(1, [(view.title, chip)], canvas.width - canvas.measure([*figures, tag]) - 2, look)
    x = canvas.write(0, 0, [(" ", chip), *(title[0] if title else []), (" ", chip), *figures])
    canvas.write(max(canvas.width - canvas.measure([tag]), x), 0, [tag])


def _draw_centred(canvas: Canvas, y: int, lines: Sequence[Sequence[Span]]) -> int:
    for row, line in enumerate(lines, y):
        canvas.write(max((canvas.width - canvas.measure(line)) // 2, 1), row, line)
    return y + len(lines)


def _draw_badges(canvas: Canvas, scene: Scene, place: Placement) -> None:
    """Number the marked moves as the card does, where that leaves their arrows in sight."""
    layout = place.layout
    for index, cell in enumerate(scene.corrections if layout.width >= 3 else (), 1):
        row, column = divmod(cell, scene.level.shape[1])
        if row in place.rows and column in place.columns:
            x = place.x + (column - place.columns.start) * layout.width + (layout.detail > Detail.ARROWS)
            y = place.y + (row - place.rows.start) * layout.height + layout.gap
            text, style = badge(index, canvas.look)
            canvas.put(x, y, text if layout.height - layout.gap >= 3 else text.strip(), style)
