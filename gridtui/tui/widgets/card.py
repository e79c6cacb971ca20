"""The card that marks the end of a game: a headline, stars, some figures, and what to press next."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len

from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.look import Look
from gridtui.draw.prose import wrap

WIDTH = 78
_STAR = [
    ".....#.....",
    "....###....",
    "....###....",
    "###########",
    ".#########.",
    "..#######..",
    "...#####...",
    "..#######..",
    "..###.###..",
    ".##.....##.",
]
"""Rows of pixels. Two make a row of characters."""
_PITCH = len(_STAR[0]) + 1


class Card(NamedTuple):
    """A card is what is said when a game ends."""

    headline: str
    won: bool
    stars: int | None
    """Out of three, or None where there are none to earn."""
    rows: Sequence[tuple[str, str]]
    """Each is a name, and what is said of it."""
    keys: Sequence[tuple[str, str]]
    marks: Sequence[str] = ()
    """What is said of each numbered mark on the board."""
    notes: Sequence[str] = ()


def star_rating(stars: int, look: Look, paper: str | None = None) -> list[Span]:
    """Gives three stars, of which some are filled. They are not gold, which is kept for goals."""
    earned, missed = look.style(look.palette.accent, paper, bold=True), look.style(look.palette.faint, paper)
    return [("★ " * stars, earned), ("☆ " * (3 - stars), missed)]


def badge(number: int, look: Look) -> Span:
    """Gives the number that ties a line of the card to a mark on the board."""
    return f" {number} ", look.chip(look.palette.alarm)


def drawn_card(card: Card, room: int, look: Look) -> Canvas:
    """Draws a card that is no wider than `room`, and as tall as it needs to be."""
    palette, paper = look.palette, look.palette.panel
    color = palette.accent if card.won else palette.alarm
    aside = 3 * _PITCH + 2 if card.stars is not None and look.blocks and room >= WIDTH + 3 * _PITCH + 2 else 0
    width = min(room, WIDTH + aside)
    lines = _lines(card, width - aside - 4, look)
    canvas = Canvas(width, max(len(lines), len(_STAR) // 2 * bool(aside)) + 2, look)
    edge, bottom = look.style(color, paper), canvas.height - 1
    canvas.fill(0, 0, width, canvas.height, "│", edge)
    canvas.fill(1, 0, width - 2, canvas.height, " ", edge)
    canvas.put(0, 0, "╭" + "─" * (width - 2) + "╮", edge)
    canvas.put(0, bottom, "╰" + "─" * (width - 2) + "╯", edge)
    rating = [] if card.stars is None else [(" ", edge), *star_rating(card.stars, look, paper)]
    title = [*rating, (f" {card.headline} ", look.chip(color))]
    keys = [
        span
        for key, label in card.keys
        for span in ((f" {key}", look.style(palette.accent, paper, bold=True)), (f" {label} ", look.style(None, paper)))
    ]
    for y, spans in (0, title), (bottom, keys):
        canvas.write(max((width - canvas.measure(spans)) // 2, 1), y, spans)
    for y, line in enumerate(lines, (canvas.height - len(lines)) // 2):
        canvas.write(2 + aside, y, line)
    for place in range(3 * bool(aside)):
        ink = palette.accent if place < (card.stars or 0) else palette.faint
        _draw_star(canvas, 2 + place * _PITCH, (canvas.height - len(_STAR) // 2) // 2, ink, paper)
    return canvas


def _lines(card: Card, width: int, look: Look) -> list[list[Span]]:
    paper = look.palette.panel
    plain, bold = look.style(None, paper), look.style(None, paper, bold=True)
    names = min(max((cell_len(look.words(name)) for name, _ in card.rows), default=0) + 2, width // 3)
    lines = []
    for name, text in card.rows:
        lead = look.words(name) + " " * max(names - cell_len(look.words(name)), 1)
        lines += _hanging([(lead, bold)], (text, plain), width, look)
    for number, text in enumerate(card.marks, 1):
        lines += _hanging([badge(number, look), (" ", plain)], (text, plain), width, look)
    for note in card.notes:
        lines += wrap([(note, look.style(look.palette.muted, paper))], width, look)
    return lines


def _hanging(lead: list[Span], body: Span, width: int, look: Look) -> list[list[Span]]:
    indent = sum(cell_len(text) for text, _ in lead)
    first, *rest = wrap([body], width - indent, look)
    return [[*lead, *first], *([(" " * indent, body[1]), *line] for line in rest)]


def _draw_star(canvas: Canvas, x: int, y: int, ink: str, paper: str) -> None:
    inks = {"#": ink, ".": paper}
    for row, halves in enumerate(zip(_STAR[::2], _STAR[1::2], strict=True), y):
        for column, (upper, lower) in enumerate(zip(*halves, strict=True), x):
            canvas.put(column, row, " " if upper == lower else "▄", canvas.look.style(inks[lower], inks[upper]))
