"""The stage for a world with no map: each agent's table, under its caption."""

from dataclasses import dataclass
from typing import cast

from textual import events
from textual.message import Message

from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.look import Look
from gridtui.draw.panels import policy_name
from gridtui.draw.sheet import SheetLayout, draw_sheet, lay_out, sheet_width
from gridtui.draw.sheet_columns import Sheet, SheetView
from gridtui.session.frame import AgentFrame
from gridtui.session.state import PlayState
from gridtui.text import number
from gridtui.tui.widgets.picture import Picture
from gridtui.tui.widgets.status import tell_options

Sheets = list[tuple[Sheet, SheetLayout]]


def sheets_of(state: PlayState, width: int, height: int, look: Look) -> Sheets:
    """Gives each side's sheet, laid out for its share of a stage of that size."""
    sheets = [_sheet(state, side) for side in state.frame.sides]
    return [(each, lay_out(each, _share(state, width), height - 1, look)) for each in sheets]


def _share(state: PlayState, width: int) -> int:
    return (width + 1) // len(state.frame.sides) - 1


def _sheet(state: PlayState, side: AgentFrame) -> Sheet:
    truth = state.truth(side) if state.shows_key and state.view in ("q", "value") else None
    agent = None if side.snapshot.algorithm.plans else state.frame.state_of(side)
    cursor = state.cursor[0] if state.panel == "inspector" else None
    return Sheet(side.snapshot, cast(SheetView, state.view), agent, cursor, truth.solution if truth else None)


class SheetStage(Picture):
    """This shows the tables side by side. A click chooses a state."""

    @dataclass
    class StateClicked(Message):
        """This says that a state's row was clicked, in the table of one side."""

        side: int
        state: int

    subject: tuple[PlayState, Sheets, int]
    """What to draw, and on how many rows."""

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[dict[int, int]] = []

    def draw(self, canvas: Canvas) -> None:
        (state, sheets, height), self._rows = self.subject, []
        width = _share(state, canvas.width)
        for index, (side, (sheet, layout)) in enumerate(zip(state.frame.sides, sheets, strict=True)):
            part, x = Canvas(width, height - 1, canvas.look), index * (width + 1)
            self._rows.append(draw_sheet(part, sheet, layout))
            canvas.paste(x, 1, part)
            caption = _caption(state, side, sheet, layout, canvas.look, width)
            lone = len(sheets) == 1
            start = 1 if lone else max((width - max(sheet_width(sheet, layout), canvas.measure(caption))) // 2, 0)
            done, options = canvas.write(x + start, 0, caption, x + width), tell_options(state, canvas.look)
            for spans in (options, options[:1]) if lone and not state.shows_key else ():
                if done + 2 + canvas.measure(spans) < width:
                    canvas.write(width - 1 - canvas.measure(spans), 0, spans)
                    break

    def on_mouse_down(self, event: events.MouseDown) -> None:
        side = event.x * len(self._rows) // max(self.size.width, 1)
        if 0 <= side < len(self._rows) and event.y - 1 in self._rows[side]:
            self.post_message(self.StateClicked(side, self._rows[side][event.y - 1]))


def _caption(
    state: PlayState, side: AgentFrame, sheet: Sheet, layout: SheetLayout, look: Look, width: int
) -> list[Span]:
    title, facts = (f"{_view_name(sheet, layout)} ", look.style(bold=True)), []
    racing, actions = len(state.frame.sides) > 1, len(side.snapshot.world.actions)
    if racing:
        color = look.series(side.color)
        title = f" {side.label} ", look.chip(color) if side is state.frame.side else look.style(color, bold=True)
    if layout.by_action and len(layout.columns) < actions:
        facts.append(f"{len(layout.columns)} of {actions} actions")
    if (stats := state.greedy_stats(side)) and not side.snapshot.algorithm.predicts:
        averaged = " on average" * side.snapshot.mdp.varies
        facts.append(f"{'greedy policy ' * (not racing)}scores {number(stats.total, 3)}{averaged}")
    if truth := sheet.truth:
        facts.append(f"no true values: {truth.why_no_value}" if truth.why_no_value else f"true: {policy_name(truth)}")
    elif state.shows_key and sheet.view in ("q", "value"):
        facts.append(str(state.findings.truths.error or "solving…"))
    while len(facts) > 1 and len(title[0]) + len("  ".join(facts)) + 2 > width:  # half a number would mislead
        facts.pop()
    return [title, (" " + "  ".join(facts), look.style(look.palette.muted))]


def _view_name(sheet: Sheet, layout: SheetLayout) -> str:
    algorithm = sheet.snapshot.algorithm
    if sheet.view in ("visits", "r-matrix"):
        return "Visits" if sheet.view == "visits" else "Mean rewards" if sheet.snapshot.mdp.chancy else "Rewards"
    if layout.by_action:
        return "Chances" if algorithm.scores_are_chances else f"{algorithm.score_name} table"
    return "Largest chance" if sheet.sample.only_chances else "State values"
