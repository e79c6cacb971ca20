"""Printing boards, charts and tables outside the app."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from gridtui.draw.board import draw_board, most_detail
from gridtui.draw.canvas import Canvas, Line, Span, in_ascii
from gridtui.draw.layout import Detail, Layout, fit
from gridtui.draw.look import Look
from gridtui.draw.scene import Scene

MAX_ROWS = 120


class Printer:
    """A printer writes styled text, tables and boards to stdout, in a look that suits the terminal."""

    def __init__(self, ascii: bool = False) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        system = None if self._console.no_color else self._console.color_system
        ascii = ascii or not (sys.stdout.encoding or "").lower().startswith("utf")
        self.look = Look(
            colors="many" if system == "truecolor" else "256" if system else "none", ascii=ascii, own_page=False
        )
        self.width = shutil.get_terminal_size((100, 24)).columns
        self.plain, self.bold, self.muted = self.look.style(), self.look.style(bold=True), self.look.style("#808a9d")

    def say(self, *spans: Span | str) -> None:
        """Prints one line. A bare string is in the plain style."""
        self.lines([[(span, self.plain) if isinstance(span, str) else span for span in spans]])

    def paragraph(self, text: str, style: Style) -> None:
        """Prints text wrapped to the terminal's width, or to 100 columns if that is less."""
        self.lines(
            [(line, style)] for line in textwrap.wrap(text, max(min(self.width, 100), 20), break_on_hyphens=False)
        )

    def lines(self, lines: Iterable[Sequence[Span]]) -> None:
        """Prints lines of styled text, without wrapping them."""
        self._print([Segment(self.look.words(text), style) for text, style in line] for line in lines)

    def show(self, canvas: Canvas) -> None:
        """Prints a canvas."""
        self._print(map(canvas.line, range(canvas.height)))

    def table(self, rows: Sequence[Sequence[str]], left: int = 1) -> None:
        """Prints a table whose first row is the heading. The first `left` columns are text, and the others numbers."""
        rows = [[self.look.words(cell) for cell in row] for row in rows]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for index, row in enumerate(rows):
            pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            cells = [
                cell + pad if column < left else pad + cell
                for column, (cell, pad) in enumerate(zip(row, pads, strict=True))
            ]
            self.say(("  ".join(cells), self.plain if index else self.muted))

    def holds(self, shape: tuple[int, int]) -> bool:
        """Says whether a map of that many rows and columns can be printed whole."""
        return shape[0] <= MAX_ROWS and shape[1] <= self.width

    def layout(self, scene: Scene, width: int) -> Layout:
        """Gives the layout with the largest cells that the width holds."""
        height = scene.level.shape[0] * (4 + scene.level.stay if scene.view == "q" else 3)
        return fit(scene.level, scene.level.shape, width - 1, height, most_detail(scene), blocks=self.look.blocks)

    def board(self, scene: Scene, width: int, *, small: bool = False) -> Canvas:
        """Gives a canvas with as much of the map as the width holds. A `small` board has no numbers."""
        (rows, columns), layout = scene.level.shape, self.layout(scene, width)
        if small and layout.detail > Detail.ARROWS:
            layout = Layout(Detail.ARROWS, 3, 1)
        size = layout.size((min(rows, MAX_ROWS), columns))
        canvas = Canvas(min(size[0], width), size[1], self.look)
        draw_board(canvas, scene, layout=layout)
        return canvas

    def _print(self, lines: Iterable[Line]) -> None:
        segments = []
        for line in lines:
            while line and _is_clear(line[-1]) and not line[-1].text.strip():
                line.pop()
            if line and _is_clear(line[-1]):
                line[-1] = Segment(line[-1].text.rstrip(), line[-1].style)
            segments += in_ascii(line) if self.look.ascii else line
            segments.append(Segment.line())
        self._console.print(Segments(segments), end="")


def _is_clear(segment: Segment) -> bool:
    """Whether its spaces cannot be seen."""
    return not (segment.style and (segment.style.bgcolor or segment.style.reverse))
