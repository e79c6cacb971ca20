"""A widget that shows a canvas."""

from collections.abc import Callable, Iterable, Sequence

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gridtui.draw.canvas import Canvas, in_ascii
from gridtui.draw.look import Look
from gridtui.tui.themes import look_of


class _Row(Strip):
    """A strip that is not cut remembers itself as its only part, and such cycles make for long garbage collections."""

    __slots__ = ()

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class Picture(Widget):
    """A picture is drawn on a canvas. Only the lines that differ from the last drawing are sent to the terminal."""

    DEFAULT_CSS = "Picture { width: 1fr; height: 1fr; }"
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[Canvas], None] = lambda canvas: None, id: str | None = None) -> None:
        super().__init__(id=id)
        self._draw, self._canvas = draw, Canvas(0, 0, Look())
        self._strips: dict[int, Strip] = {}
        self._unsent = self._stale = self.is_behind = False

    def draw(self, canvas: Canvas) -> None:
        """Draw on a blank canvas of the widget's size."""
        self._draw(canvas)

    def redraw(self) -> None:
        """Draw again. While one drawing waits to be sent, all further calls come to one drawing after it."""
        if not self.is_mounted or not self.size or self._stale:
            return
        self.is_behind = self._unsent
        if self._unsent:
            return
        if (self._canvas.width, self._canvas.height) != self.size:
            self.refresh()
        elif changed := self._paint():
            self._unsent = True
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def redraw_when_placed(self) -> None:
        """Draw again once the screen has been laid out, since a drawing at the old size would be wasted."""
        self._stale = True
        self.call_after_refresh(self._placed)

    def _placed(self) -> None:
        if self._stale:  # the layout left it as it was
            self._stale = False
            self.redraw()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Gives the lines. Textual's filters would take a fifth of each frame, and a `Look` does their work."""
        if (self._canvas.width, self._canvas.height) != self.size:
            self._stale = False
            self._paint()
        if self._unsent and self.is_behind:
            self.call_later(self.redraw)
        self._unsent = False
        return [self._strip(y).crop(crop.x, crop.right) for y in range(crop.y, min(crop.bottom, self._canvas.height))]

    def _strip(self, y: int) -> Strip:
        if y not in self._strips:
            line = self._canvas.line(y)
            self._strips[y] = _Row(in_ascii(line) if self._canvas.look.ascii else line, self._canvas.width)
        return self._strips[y]

    def _paint(self) -> list[int]:
        """Gives the rows that changed."""
        old, new = self._canvas, Canvas(*self.size, look_of(self.app))
        self.draw(new)
        same = {
            y for y in self._strips if y < new.height and (old.chars[y], old.styles[y]) == (new.chars[y], new.styles[y])
        }
        self._canvas, self._strips = new, {y: self._strips[y] for y in same}
        return [y for y in range(new.height) if y not in same]
