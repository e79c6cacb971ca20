"""Styled characters to SVG, which needs no library and no font of ours. Whatever a user wrote stays text."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from rich.style import Style

from gridtui.draw.canvas import Canvas
from gridtui.pictures.glyphs import ink_and_paper, rectangles

WIDTH, HEIGHT = 8, 16
"""Those of a character."""


def frame(canvas: Canvas, content: str, label: str = "") -> str:
    """Wraps the rows of a canvas as a picture. `label` describes it to someone who cannot see it."""
    width, height = canvas.width * WIDTH, canvas.height * HEIGHT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img" '
        f'aria-label="{escape(label)}" style="max-width:100%;height:auto" shape-rendering="crispEdges" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13" text-anchor="middle">'
        f'<rect width="{width}" height="{height}" fill="{canvas.look.palette.page}"/><g>{content}</g></svg>'
    )


def as_svg(canvas: Canvas, label: str = "") -> str:
    """Gives a whole canvas as a picture."""
    return frame(canvas, "".join(row(canvas, y) for y in range(canvas.height)), label)


def row(canvas: Canvas, y: int) -> str:
    """Gives the elements of one row."""
    cells = enumerate(zip(canvas.chars[y], canvas.styles[y], strict=True))
    runs = groupby(cells, lambda cell: cell[1][1])
    parts = (_run([(x, char) for x, (char, _) in run], style, y, canvas.look.palette.page) for style, run in runs)
    return "".join(element for part in parts for element in part)


def _run(chars: list[tuple[int, str]], style: Style, y: int, page: str) -> Iterator[str]:
    ink, paper = ink_and_paper(style)
    if paper != page:
        yield f"<path d='{_box(chars[0][0], y, len(chars), 1)}' fill='{paper}'/>"
    boxes = []
    for char, same in groupby(chars, lambda each: each[1]):
        places = [x for x, _ in same]
        for left, top, right, bottom in rectangles(char):
            spans = [(places[0], len(places))] if right - left == 1 else [(x + left, right - left) for x in places]
            boxes += [_box(x, y + top, width, bottom - top) for x, width in spans]
    if boxes:
        yield f"<path d='{''.join(boxes)}' fill='{ink}'/>"
    bold = " font-weight='bold'" * bool(style.bold)
    for is_text, word in groupby(chars, lambda each: bool(each[1].strip()) and not rectangles(each[1])):
        if is_text:  # each character is placed, so that the columns hold in any font
            letters = list(word)
            xs = " ".join(str(x * WIDTH + WIDTH // 2) for x, letter in letters for _ in letter)
            text = escape("".join(letter for _, letter in letters))
            yield f"<text x='{xs}' y='{y * HEIGHT + 12}' fill='{ink}'{bold}>{text}</text>"


def _box(x: float, y: float, width: float, height: float) -> str:
    across = round(width * WIDTH, 1)
    return f"M{round(x * WIDTH, 1):g} {round(y * HEIGHT, 1):g}h{across:g}v{round(height * HEIGHT, 1):g}h{-across:g}z"
