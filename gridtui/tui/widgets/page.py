"""The play screen's widgets, in their containers, and how much room each gets."""

from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.reactive import var

from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.layout import Detail
from gridtui.draw.terms import in_terms_of
from gridtui.session.narration import narrate
from gridtui.session.state import PlayState
from gridtui.tui.themes import look_of
from gridtui.tui.widgets.gauges import Gauges, has_compass, rows_needed
from gridtui.tui.widgets.picture import Picture
from gridtui.tui.widgets.stage import Arrangement, Stage, arrangement
from gridtui.tui.widgets.status import draw_about, draw_sentence, draw_status, tell_story


class Room(NamedTuple):
    """These are the sizes that CSS cannot work out, since they depend on how well the map fits."""

    upright: bool
    """Whether the gauges stand beside the boards, and not below."""
    gauges: int
    """Their width if upright, and otherwise their height."""
    story: int
    about: int
    sentence: int


ROOMY = 29
"""A page of this height can spare rows for the level's description, and for space between its parts."""


class Page[Shown: Picture](Vertical):
    """The page is all of the play screen but its key bar. Setting `state` draws it again."""

    # The containers have nothing to show, and painting them would take a fifth of each frame.
    DEFAULT_CSS = """
    Page, Page Grid { visibility: hidden; }
    Page Picture { visibility: visible; }
    Page #status { height: 1; }
    """
    state: var[PlayState] = var(None, always_update=True, init=False)  # type: ignore[arg-type]

    def __init__(self, state: PlayState, stage: Shown) -> None:
        super().__init__()
        self.set_reactive(Page.state, state)
        self._room: Room | None = None
        self._story: list[list[Span]] = []
        self._story_rows, self._sentence = 3, ""
        self.stage = stage
        self._status = Picture(lambda canvas: draw_status(canvas, self.state), id="status")
        self._about = Picture(lambda canvas: draw_about(canvas, self.state))
        self._narration = Picture(lambda canvas: draw_sentence(canvas, self._sentence))
        self._gauges, self._told = Gauges(), Picture(self._draw_story)
        self._middle = Grid(self.stage, self._gauges)

    def compose(self) -> ComposeResult:
        self._arrange()
        yield from (self._status, self._about, self._narration, self._middle, self._told)

    def on_resize(self) -> None:
        self._arrange()

    def watch_state(self, old: PlayState, new: PlayState) -> None:
        if new.frame.snapshot.algorithm is not old.frame.snapshot.algorithm:
            self._story_rows = 3
        self._arrange()

    def _arrange(self) -> None:
        state, width, height = self.state, self.app.size.width, self.app.size.height - 1
        self._story = tell_story(state, look_of(self.app), width - 2, about=height < ROOMY)
        self._story_rows = max(self._story_rows, min(len(self._story), 4))  # it only grows, so the boards keep still
        room, detail = self._share_room(width, height, max(self._story_rows, len(self._story)))
        self._gauges.subject = state, room.upright
        self._sentence = in_terms_of(state.world, narrate(state, detail)) if room.sentence else ""
        pictures = self._status, self._about, self._narration, self.stage, self._gauges, self._told
        if room != self._room:
            self._room, grid = room, self._middle.styles
            grid.grid_size_columns = 1 + room.upright
            grid.grid_columns = f"1fr {room.gauges + 2}" if room.upright else "1fr"
            grid.grid_rows = "1fr" if room.upright else f"1fr {room.gauges}"
            self._about.styles.height, self._told.styles.height = room.about, room.story
            self._narration.styles.height = room.sentence
            for picture in pictures[1:]:
                picture.redraw_when_placed()
        for picture in pictures:
            picture.redraw()

    def _share_room(self, width: int, height: int, story: int) -> tuple[Room, Detail]:
        """Tell the stage what to draw. It gives the room of the other parts, and how much the stage shows."""
        raise NotImplementedError

    def _draw_story(self, canvas: Canvas) -> None:
        for y, line in enumerate(self._story, bool(self._room and self._room.about)):
            canvas.write(1, y, line)


class MapPage(Page[Stage]):
    """On this page the boards come first, and the gauges go where they fit."""

    def _share_room(self, width: int, height: int, story: int) -> tuple[Room, Detail]:
        room, arranged, rows = share_room(self.state, width, height, story)
        self.stage.subject = self.state, arranged, rows
        return room, arranged.layout.detail


def room_for_words(state: PlayState, width: int, height: int, story: int) -> tuple[int, int, int]:
    """Gives the rows for the description, the sentence, and a story that has that many lines."""
    roomy, panel = height >= ROOMY, rows_needed(state)
    about = roomy + (roomy and (height >= 36 or len(state.world.about) > width - 2))
    if panel and not roomy:
        return about, 0, story if state.frame.fault or state.file_fault else 0
    return about, 1 + (height >= 36), story + roomy


def share_room(state: PlayState, width: int, height: int, story: int) -> tuple[Room, Arrangement, range]:
    """Shares out a page whose story has that many lines. It also gives the boards' arrangement, and their rows."""
    roomy, panel, shape = height >= ROOMY, rows_needed(state), state.level.shape
    about, sentence, story = room_for_words(state, width, height, story)
    height = max(height - 1 - about - sentence - story, 0)
    least = max(panel or 0, 8 if roomy else 5 if story <= 3 else 4) if height > 11 or panel else 0
    side = min(max(width * 3 // 10, 28), 56)
    stacked, beside = arrangement(state, width, height - least), arrangement(state, width - side - 2, height)
    matrix = state.view.endswith("matrix")
    upright = least > 0 and not panel and _is_better(beside, stacked, width)
    if not (panel or state.has_curve):
        alone = arrangement(state, width, height)
        if _is_worth_the_gauges(state, alone, beside if upright else stacked):
            used = height if matrix else min(alone.height(shape), height)
            return Room(False, 0, story, about, sentence), alone, range((height - used) // 2, (height + used) // 2)
    if upright:
        rows = range(height if matrix else min(beside.height(shape), height))
        return Room(True, side, story, about, sentence), beside, rows
    used = max(height - least if matrix else min(stacked.height(shape), height - least), 0)
    below = min(height - used - (height - used > 10), 22)
    top = (height - used - below) // 2
    return Room(False, below, story, about, sentence), stacked, range(top, top + used)


def _is_worth_the_gauges(state: PlayState, alone: Arrangement, usual: Arrangement) -> bool:
    """Whether boards should have the room of a chart that is still empty. They must give it back, which is a jolt."""
    if alone.layout.rank != usual.layout.rank:
        return alone.layout.rank > usual.layout.rank
    areas = [each.layout.width * each.layout.height for each in (alone, usual)]
    return areas[0] > areas[1] and (usual.layout.detail == Detail.Q or not has_compass(state))


def _is_better(beside: Arrangement, stacked: Arrangement, width: int) -> bool:
    """Whether the boards gain enough from having the gauges beside them, and not below."""
    if stacked.layout.detail == beside.layout.detail == Detail.PIXELS:
        return width >= 110
    if beside.columns * beside.rows < stacked.columns * stacked.rows:
        return False
    if stacked.columns > beside.columns and stacked.layout.gap:
        return False
    areas = [each.layout.width * each.layout.height for each in (beside, stacked)]
    return (beside.layout.rank, areas[0]) > (stacked.layout.rank, 1.4 * areas[1])
