"""What a cell says about its state: the greedy arrows, and its value or every Q-value."""

from typing import NamedTuple

import numpy as np
from rich.style import Style

from gridtui.draw.canvas import compact
from gridtui.draw.cell import Box, CellPainter
from gridtui.draw.layout import Detail
from gridtui.draw.look import ARROWS, blend
from gridtui.draw.numbers import Format
from gridtui.draw.scene import Reading
from gridtui.world.level import DIRECTIONS
from gridtui.world.mdp import Floats

_BOTH_WAYS = {"↑↓": "↕", "→←": "↔"}


class CellFacts(NamedTuple):
    """A cell's facts are its numbers, and whether its arrow is wrong."""

    q: list[float]
    known: list[bool]
    best: list[bool]
    value: float
    error: float
    wrong: bool


class ValueWriter:
    """A value writer fills the cells of one board with arrows and numbers, all in one format."""

    def __init__(self, painter: CellPainter, reading: Reading, errors: Floats) -> None:
        self._painter, self._scene, self._look = painter, painter.scene, painter.look
        width, self._all_q = painter.width, painter.layout.detail == Detail.Q
        if self._all_q:
            self._margin = int(width >= 15 and self._scene.level.moves < 8)
            room = min((width - 3) // 2 - self._margin if self._scene.level.moves < 8 else (width - 2) // 3, 5)
            self._format = Format(4, 0, percent=True) if reading.chances else Format.of(reading.q[reading.known], room)
        elif painter.numbers:
            room = min(width - 3 if painter.height == 1 else width, 6)
            self._format = Format(4, 0, percent=True) if reading.only_chances else Format.of(reading.value, room)
            self._errors = Format.of(-np.abs(errors), min(room, 5))

    def write(self, box: Box, cell: int, facts: CellFacts) -> None:
        """Writes one cell. One that has no value is left quiet."""
        painter, scene = self._painter, self._scene
        if facts.value != facts.value:
            painter.at_centre(box, scene.empty, painter.ink(box.paper, 0.6))
            return
        if scene.view == "visits":
            if painter.numbers:
                painter.text(
                    box, painter.height // 2, compact(facts.value, min(painter.width, 5)), painter.ink(box.paper)
                )
            return
        # An arrow that only points at something untried is a guess, and is drawn as faintly as one.
        sure = any(best and known for best, known in zip(facts.best, facts.known, strict=True))
        ink = painter.ink(box.paper, 0.0 if sure else 0.4, bold=sure)
        arrow_ink = self._look.chip(painter.palette.alarm) if facts.wrong else ink
        if cell not in scene.route or facts.wrong:  # the route's own arrow would cover only half of a tie
            painter.at_centre(box, self._arrows(facts), arrow_ink)
        updated = scene.updated[1] if scene.updated and scene.updated[0] == cell else None
        if self._all_q:
            self._q_values(box, facts, updated, ink)
        elif painter.numbers:  # the number is the best action's, which need not be the one that was updated
            self._value(
                box,
                facts,
                painter.ink(box.paper) if sure else ink,
                updated is not None and (updated < 0 or facts.best[updated]),
            )

    def _arrows(self, facts: CellFacts) -> str:
        """Gives an arrow for each greedy action. A tie that has no room, or that rules nothing out, is a dot."""
        painter = self._painter
        arrows = "".join(arrow for arrow, best in zip(painter.arrows, facts.best, strict=True) if best)
        if not self._scene.arrows:
            return ""
        if len(arrows) > 1 + (len(facts.q) > 2) and len(arrows) == sum(value == value for value in facts.q):
            return "·"
        if self._all_q and self._scene.level.moves < 8 and len(arrows) > 1:
            sideways = "".join(arrow for arrow in arrows if arrow in "→←")  # the others stand beside their numbers
            return _BOTH_WAYS.get(sideways, sideways)
        in_line = painter.numbers and painter.height == 1
        room = 2 if in_line else 3 if self._all_q else painter.width - 2 * (painter.width > 4)
        arrows = arrows if len(arrows) <= room else "·"
        return arrows + "✗" * (facts.wrong and bool(painter.gutter) and not in_line and len(arrows) < painter.width)

    def _value(self, box: Box, facts: CellFacts, ink: Style, updated: bool) -> None:
        painter, texts = self._painter, [self._format.write(facts.value)]
        if self._scene.truth and facts.error == facts.error:
            error = self._errors.rounded(-abs(facts.error)).removeprefix("-")
            texts.append("-+"[facts.error > 0] + error if error.strip("0.~") else error)
        if painter.height == 1:
            x = box.x + painter.width - len(texts[-1])
            painter.canvas.put(x, box.y, texts[-1], self._highlight() if updated else ink)
            return
        texts, below = texts[-(painter.height - 1) :], painter.middle + 1
        rows = range(below, below + len(texts)) if painter.height - painter.middle > len(texts) else (0, 2)
        for index, (row, text) in enumerate(zip(rows, texts, strict=True)):
            painter.text(box, row, text, self._highlight() if updated and not index else ink)

    def _highlight(self) -> Style:
        return self._look.chip(blend(self._painter.palette.route, "#ffffff", 0.55))

    def _q_values(self, box: Box, facts: CellFacts, updated: int | None, arrow_ink: Style) -> None:
        painter, level = self._painter, self._scene.level
        tied = (
            self._scene.arrows
            and level.moves < 8
            and 1 < sum(facts.best) < max(sum(value == value for value in facts.q), 3)
        )
        for action, name in enumerate(level.actions):
            if (value := facts.q[action]) != value:
                continue
            text = self._format.write(value) if facts.known[action] else "·"
            best = facts.best[action] and facts.known[action] and self._scene.arrows
            fade = 0.33 * (self._scene.arrows and not best)
            style = self._highlight() if action == updated else painter.ink(box.paper, fade, bold=best)
            down, right = DIRECTIONS[name]
            row = painter.middle + down * max(painter.middle, 1)
            if name == "stay":
                painter.text(box, painter.height - 1, f"{ARROWS[name]} {text}", style)
            elif right:
                inset = max(self._format.room - len(text), 0) // 2 + self._margin
                x = box.x + (inset if right < 0 else painter.width - len(text) - inset)
                painter.canvas.put(x, box.y + row, text, style)
            else:
                end = painter.text(box, row, text, style)
                if tied and facts.best[action]:
                    painter.canvas.put(end, box.y + row, ARROWS[name], arrow_ink)
