"""A grid of characters to draw on, and the lines of text that everything ends up as."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache
from itertools import compress, count, repeat
from operator import is_not
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from rich.style import Style

from gridtui.draw.look import TO_ASCII, Look

Line = list[Segment]
Span = tuple[str, Style]


class Canvas:
    """A canvas is a grid of styled characters to draw on. Whatever falls outside it is clipped."""

    def __init__(self, width: int, height: int, look: Look) -> None:
        self.width, self.height, self.look = max(width, 0), max(height, 0), look
        self.chars = [[" "] * self.width for _ in range(self.height)]
        blank = [look.style()] * self.width
        self.styles = [blank.copy() for _ in range(self.height)]

    def put(self, x: int, y: int, text: Sequence[str], style: Style) -> None:
        """Puts text at a point, in one style. Each character of `text` must be one column wide."""
        if 0 <= y < self.height:
            if x < 0 or x + len(text) > self.width:
                text, x = text[max(-x, 0) : max(self.width - x, 0)], max(x, 0)
            end = x + len(text)
            self.chars[y][x:end], self.styles[y][x:end] = text, [style] * (end - x)

    def fill(self, x: int, y: int, width: int, height: int, char: str, style: Style) -> None:
        """Fills a rectangle with one character."""
        start, end = max(x, 0), max(min(x + width, self.width), 0)
        chars, styles = [char] * (end - start), [style] * (end - start)
        for row in range(max(y, 0), min(y + height, self.height)):
            self.chars[row][start:end], self.styles[row][start:end] = chars, styles

    def write(self, x: int, y: int, spans: Sequence[Span], limit: int | None = None) -> int:
        """Writes any text, and gives the column where it ended. At column `limit`, an ellipsis ends a whole word."""
        limit = self.width if limit is None else min(limit, self.width)
        texts = [self.look.words(words) for words, _ in spans]
        if cell_len(whole := "".join(texts)) > limit - x:
            texts = _cut(texts, whole, limit - x)
        for text, (_, style) in zip(texts, spans, strict=False):
            self.put(x, y, columns := _columns(text), style)
            x += len(columns)
        return x

    def measure(self, spans: Sequence[Span]) -> int:
        """Gives the number of columns that `write` needs for the spans."""
        return sum(cell_len(self.look.words(text)) for text, _ in spans)

    def paste(self, x: int, y: int, other: Canvas) -> None:
        """Copies another canvas onto this one, with its top left corner at a point."""
        first = max(-x, 0)
        end = max(min(other.width, self.width - x), first)
        for row in range(max(-y, 0), min(other.height, self.height - y)):
            self.chars[y + row][x + first : x + end] = other.chars[row][first:end]
            self.styles[y + row][x + first : x + end] = other.styles[row][first:end]

    def above(self, y: int) -> Canvas:
        """Gives a canvas of the rows above `y`. What is drawn on it is drawn on this one."""
        part = copy(self)
        part.height = max(y, 0)
        return part

    def line(self, y: int) -> Line:
        """Gives one row as segments, one for each run of a style.

        A map drawn in pixels has a new style in nearly every column, so this keeps to loops that run in C.
        """
        chars, styles = self.chars[y], self.styles[y]
        starts = list(compress(count(), map(is_not, styles, [None, *styles], strict=False)))
        texts = map("".join, map(chars.__getitem__, map(slice, starts, [*starts[1:], None], strict=False)))
        return list(map(tuple.__new__, repeat(Segment), zip(texts, map(styles.__getitem__, starts), repeat(None))))


class RenderCache:
    """A render cache keeps drawings that are slow to make, and makes one again only when what it shows has changed."""

    def __init__(self) -> None:
        self._kept: dict[object, tuple[object, Canvas, Any]] = {}

    def drawn[Made](
        self, name: object, subject: object, blank: Canvas, draw: Callable[[Canvas], Made]
    ) -> tuple[Canvas, Made]:
        """Gives the named drawing and what `draw` returned. It is redrawn for a new subject, size or look."""
        subject = subject, blank.width, blank.height, blank.look
        if name not in self._kept or self._kept[name][0] != subject:
            self._kept[name] = subject, blank, draw(blank)
        return self._kept[name][1:]


def in_ascii(line: Line) -> Line:
    """Gives a line with each of the game's own glyphs replaced by one ASCII character."""
    return [each if each.text.isascii() else Segment(each.text.translate(TO_ASCII), each.style) for each in line]


def _cut(texts: list[str], whole: str, room: int) -> list[str]:
    """Only a first word that is too long by itself is cut in two."""
    if room < 1:
        return []
    fits, ending = set_cell_size(whole, room), ""
    if cell_len(whole.rstrip()) > room:
        # Half of a wide character becomes a space, which is not the end of a word.
        words = (fits if whole.startswith(fits) else fits[:-1]).rpartition(" ")[0].rstrip(" ,:;=")
        fits, ending = words if words.strip() else set_cell_size(whole, room - 1), "…"
    kept = []
    for text in texts:
        kept.append(fits[: len(text)])
        if not (fits := fits[len(text) :]):
            break
    return [*kept[:-1], kept[-1] + ending]


@lru_cache(maxsize=512)
def _columns(text: str) -> Sequence[str]:
    """One entry a column: a wide character is followed by an empty one, and an accent joins its letter."""
    if text.isascii():
        return text
    columns: list[str] = []
    for char in text:
        if width := cell_len(char):
            columns += [char, ""][:width]
        elif columns and char not in "\u200d\ufe0f":  # those two would change the width of their neighbours
            columns[-1] += char
    return columns


@lru_cache(maxsize=4096)
def compact(value: float, width: int) -> str:
    """Writes a number in `width` characters if at all possible, with as many digits as are worth showing."""
    if value != value or abs(value) == float("inf"):
        return "–"
    if abs(value) < 1e-300:
        return "0"
    for decimals in (3, 2, 1, 0)[abs(value) >= 1 :]:
        text = f"{value:.{decimals}f}"
        text = text.rstrip("0").rstrip(".") if decimals else text
        for form in text, text.replace("0.", ".", 1) if abs(value) < 1 else text:
            if len(form) <= width and float(form):
                return form
    if abs(value) < 1:
        forms = (f"{value:.{decimals}e}".replace(".0e", "e").replace("e-0", "e-") for decimals in (1, 0))
        return next((text for text in forms if len(text) <= width), "~0")
    if abs(value) < 999.5:
        return f"{value:.0f}"
    for size, suffix in (1e3, "k"), (1e6, "M"), (1e9, "G"), (1e12, "T"):
        if abs(value) < 999.5 * size:
            fine, rough = (f"{value / size:.{decimals}f}{suffix}" for decimals in (1, 0))
            return fine if len(fine) <= width else rough
    return f"{value:.0e}".replace("+", "")
