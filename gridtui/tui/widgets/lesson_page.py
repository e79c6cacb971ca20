"""A lesson on screen: its words above, its boards in the middle, and what to do next below."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from gridtui.draw.board import Placement, draw_board, most_detail
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.chart import draw_chart
from gridtui.draw.layout import Detail, Layout, arrange
from gridtui.draw.look import Look
from gridtui.draw.prose import stressed, wrap
from gridtui.lessons.film import Shot
from gridtui.lessons.lesson import Lesson
from gridtui.lessons.sitting import Sitting
from gridtui.lessons.task import Words
from gridtui.tui.widgets.card import star_rating
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Cell

Lines = list[list[Span]]
TEXT_WIDTH = 92
ROOMY = 30
"""Rows from which there are blank lines between the parts."""

_CHARTED = {"steps": "Steps", "error": "Error"}
"""The measures that have a chart of their own. Both fall as an agent learns."""


class LessonPage(Picture):
    """The page draws a sitting. A click on a board chooses a cell."""

    @dataclass
    class CellClicked(Message):
        """This says that a cell was clicked."""

        cell: Cell

    def __init__(self, sitting: Sitting, heading: str) -> None:
        super().__init__()
        self.sitting, self._heading = sitting, heading
        self.placements: list[Placement] = []
        self._prompt_rows = 1

    def draw(self, canvas: Canvas) -> None:
        sitting, look, width = self.sitting, canvas.look, min(canvas.width - 2, TEXT_WIDTH)
        gap, left = int(canvas.height >= ROOMY), (canvas.width - width) // 2
        _draw_title(canvas, sitting, self._heading)
        message, prompt = _message(sitting, look, width), _prompt(sitting, look, width)
        self._prompt_rows = max(self._prompt_rows, len(prompt))  # it only grows, so the boards keep still
        card, below = _card(sitting, look, width), max(len(message), 2) + self._prompt_rows + 2 * gap
        task, room = _task(sitting, look, width, gap, beside=True), canvas.height - 1 - 2 * gap - below
        short = _task(sitting, look, width, gap, beside=False)
        ranks = {stage_layout(sitting.shot, canvas.width, room - len(each))[1].rank for each in (task, short)}
        task = task if len(ranks) == 1 else short  # a hint takes the text's place only if the board needs the room
        above = max(len(task), len(card)) + gap
        stage = Canvas(canvas.width, canvas.height - 1 - gap - above - below, look)
        placements, used = _draw_shot(stage, sitting.shot, sitting.lesson, self.placements)
        spare = stage.height - used
        y, above = 1 + gap + spare // 3, above + (not gap and spare > 0)
        for row, line in enumerate(card if sitting.is_won else task, y):
            canvas.write(left, row, line)
        canvas.paste(0, y := y + above, stage.above(used))
        self.placements = [each.moved(0, y) for each in placements]
        y += used + gap
        for row, line in enumerate(message, y):
            canvas.write((canvas.width - canvas.measure(line)) // 2, row, line)
        widest = max(map(canvas.measure, prompt), default=0)
        for row, line in enumerate(prompt, y + max(len(message), 2)):
            canvas.write(max((canvas.width - widest) // 2, 0), row, line)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.placements and (cell := self.placements[0].cell_at(event.x, event.y)):
            self.post_message(self.CellClicked(cell))


def _draw_title(canvas: Canvas, sitting: Sitting, heading: str) -> None:
    look, palette = canvas.look, canvas.look.palette
    bar = look.style(palette.muted, palette.panel)
    canvas.fill(0, 0, canvas.width, 1, " ", bar)
    stake = [(f"playing for {'★' * sitting.stars}{'☆' * (3 - sitting.stars)} " * (not sitting.is_won), bar)]
    end = canvas.width - canvas.measure(stake)
    canvas.write(0, 0, [(f" {sitting.lesson.title} ", look.chip(palette.accent)), (f"  {heading}", bar)], end - 1)
    canvas.write(end, 0, stake)


def _paragraph(text: str, look: Look, width: int, ink: str | None = None) -> Lines:
    """A stressed formula is kept on one line."""
    spans = stressed(text, look.style(ink), strong := look.style(ink or look.palette.accent, bold=True))
    spans = [
        (part.replace(" ", "\xa0") if style is strong and "=" in part and len(part) < width else part, style)
        for part, style in spans
    ]
    return [[(part.replace("\xa0", " "), style) for part, style in line] for line in wrap(spans, width, look)]


def _task(sitting: Sitting, look: Look, width: int, gap: int, *, beside: bool) -> Lines:
    lesson, label = sitting.lesson, (" Goal ", look.chip(look.palette.text))
    text, hint = _paragraph(lesson.text, look, width), _paragraph(sitting.hint, look, width, look.palette.glow)
    bold = look.style(bold=True)
    goal = wrap(stressed(lesson.goal, bold, bold), width - 7, look)
    goal = [[(" " * 6, bold) if index else label, (" ", bold), *line] for index, line in enumerate(goal)]
    blank: Lines = [[]] * gap
    if beside or not hint:
        return [*text, *blank, *goal, *([*blank, *hint] if hint else [])]
    return [*hint, *[[]] * (len(text) - len(hint)), *blank, *goal]


def _card(sitting: Sitting, look: Look, width: int) -> Lines:
    edge: Span = ("┃ ", look.style(look.palette.accent))
    cheer = (" Solved.", " Well done!", " Perfect!")[sitting.stars - 1]
    cheer = " Now you know." if sitting.lesson.kind == "predict" and sitting.view and sitting.view.slips else cheer
    stars = [*star_rating(sitting.stars, look), (cheer, look.style(bold=True))]
    return [[edge, *line] for line in [stars, *_paragraph(sitting.lesson.closing, look, width - 2)]]


def _message(sitting: Sitting, look: Look, width: int) -> Lines:
    view, verdict, plain = sitting.view, sitting.verdict, look.style()
    if sitting.fault:
        return wrap([(sitting.fault, look.style(look.palette.alarm))], width, look)
    if not view or sitting.in_suspense:
        return []
    if verdict and not verdict.won:
        cry = " Not so " if sitting.lesson.kind == "predict" else " Not yet "
        return wrap([(cry, look.chip(look.palette.alarm)), (f" {verdict.words}", plain)], width, look)
    if verdict and sitting.is_filming:
        return wrap([(" Yes ", look.chip(look.palette.accent)), (f" {verdict.words}", plain)], width, look)
    return wrap([(verdict.words if verdict else view.note, plain)], width, look)


def _prompt(sitting: Sitting, look: Look, width: int) -> Lines:
    muted, view = look.style(look.palette.muted), sitting.view
    styles = {"plain": look.style(), "bold": look.style(bold=True), "muted": muted}
    styles["chosen"] = look.chip(look.palette.accent)
    lines: Sequence[Words] = view.prompt if view else []
    if sitting.is_won:
        lines = [[(" Press enter to go on ", "chosen")]]
    elif sitting.is_watching:
        lines = [[("Watch, or press enter to skip.", "muted")]]
    elif view and view.input == "choose" and sum(len(text) + 2 for line in lines for text, _ in line) <= width:
        lines = [[part for line in lines for part in (*line, ("  ", "plain"))][:-1]]
    if sitting.is_slow:
        lines = [[("Working it out. The first time takes a few seconds.", "muted")]]
    return [[(text, styles[role]) for text, role in line] for line in lines]


def stage_layout(shot: Shot, width: int, height: int) -> tuple[int, Layout]:
    """Gives the boards in a row, and the size of their cells."""
    scene, boards = shot.panes[0].scene, len(shot.panes)
    return arrange(scene.level, boards + (boards == 3), width, height, most_detail(scene))


def _draw_shot(canvas: Canvas, shot: Shot, lesson: Lesson, last: list[Placement]) -> tuple[list[Placement], int]:
    """Draws the boards and any chart from the top of the canvas, and gives the rows that they took."""
    look, shape = canvas.look, lesson.level.shape
    chart_rows = min(max(canvas.height * 2 // 5, 6), 14) if shot.curves else 0
    columns, layout = stage_layout(shot, canvas.width, canvas.height - chart_rows)
    rows = -(-len(shot.panes) // columns)
    width = min(canvas.width // columns, max(layout.size(shape)[0] + 6, 40)) if columns > 1 else canvas.width
    height = min(layout.size(shape)[1] + 1, (canvas.height - chart_rows) // rows)
    placements: list[Placement] = []
    for index, pane in enumerate(shot.panes):
        x = (canvas.width - width * min(columns, len(shot.panes))) // 2 + index % columns * width
        y, part = index // columns * height, Canvas(width, height - 1, look)
        roomy = layout if layout.detail > Detail.PIXELS and layout.detail <= most_detail(pane.scene) else None
        place = draw_board(part, pane.scene, last[index] if index < len(last) else None, roomy)
        canvas.paste(x, y + 1, part)
        placements.append(place.moved(x, y + 1))
        title = [(f"{pane.title} ", look.style(look.series(index), bold=True))] * bool(pane.title)
        fits = canvas.measure(title) + len(pane.caption) < width
        caption = [*title, (pane.caption if fits else pane.caption.rpartition(": ")[2], look.style(look.palette.muted))]
        start = min(place.x + 1, max(width - canvas.measure(caption) - 1, 0))
        canvas.write(x + start, y, caption, x + width - 1)
    if shot.curves:
        chart = Canvas(min(canvas.width - 2, TEXT_WIDTH), min(canvas.height - rows * height, 14), look)
        title_words = f"{_CHARTED.get(lesson.measure, 'Score')} by episode, on average"
        draw_chart(chart, title_words, shot.curves, named=len(shot.curves) > 1, falling=lesson.measure in _CHARTED)
        canvas.paste((canvas.width - chart.width) // 2, rows * height, chart)
        return placements, rows * height + chart.height
    return placements, rows * height
