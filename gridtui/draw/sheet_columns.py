"""What a sheet shows, column by column. A sheet has a row for each state, and stands in for a board."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple

import numpy as np
from rich.cells import cell_len

from gridtui.draw.board import heat_of
from gridtui.draw.canvas import Span, compact
from gridtui.draw.look import Look, blend, ink_on
from gridtui.draw.matrix import rewards
from gridtui.draw.numbers import Format
from gridtui.draw.scene import Reading, heat_scale, read_learner
from gridtui.draw.states import name_actions
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.mdp import Bools, Floats, Ints
lazy from gridtui.planning.solution import Solution

SheetView = Literal["q", "value", "visits", "r-matrix"]
NUMBER = 7
"""The least width of a column of numbers."""
SAMPLE = 1000
"""States. The colours and the decimals are chosen for about so many."""


@dataclass(frozen=True, eq=False)
class Sheet:
    """A sheet is an agent's table at one moment, with the states that are marked on it."""

    snapshot: Snapshot
    view: SheetView
    agent: int | None
    cursor: int | None = None
    truth: Solution | None = None
    """To mark errors against."""

    @property
    def followed(self) -> int:
        """The state that is kept in sight."""
        return next(each for each in (self.cursor, self.agent, int(self.snapshot.mdp.starts[0])) if each is not None)

    def read(self, states: Ints) -> Reading:
        """Gives the numbers of some states. Those by action are visits or rewards, in the views of them."""
        snapshot, live = self.snapshot, self.snapshot.mdp.live[states, None]
        view: Literal["visits", "q"] = "visits" if self.view == "visits" else "q"
        reading = read_learner(snapshot, states, view, self.truth.epsilon if self.truth else 0.0)
        if self.view in ("q", "value"):
            return reading._replace(known=reading.known & live)
        numbers = snapshot.visits[states] * 1.0 if self.view == "visits" else rewards(snapshot.mdp)(states)[0]
        legal = snapshot.mdp.legal[states] & live
        known = legal & ((numbers > 0) | (self.view == "r-matrix"))
        return Reading(np.where(legal, numbers, np.nan), known, np.zeros_like(known), reading.value)

    @cached_property
    def sample(self) -> Reading:
        """The numbers of states from all over the table."""
        states = len(self.snapshot.q)
        return self.read(np.arange(0, states, states // SAMPLE * 2 + 1))

    def scale(self, *, by_action: bool) -> tuple[float, float] | None:
        """Gives the two ends of the heat ramp, for the numbers by action or else for the values."""
        return heat_scale(self.sample.q[self.sample.known] if by_action else self.sample.value)


class Column(NamedTuple):
    """A column has a heading and a width, and gives its entries for some states and their numbers."""

    heading: str
    width: int
    entries: Callable[[Ints, Reading], list[Span]]
    action: int | None = None


def action_columns(sheet: Sheet, look: Look, least: int = NUMBER) -> list[Column]:
    """Gives a column for each action."""
    sample, update, scale = sheet.sample, sheet.snapshot.update, sheet.scale(by_action=True)
    form = Format(4, 0, percent=True) if sample.chances else Format.of(sample.q[sample.known], NUMBER - 2)

    def entries(action: int, states: Ints, reading: Reading) -> list[Span]:
        numbers = np.where(reading.known[:, action], reading.q[:, action], np.nan)
        strong = reading.best[:, action] | (sheet.view != "q")
        spans = _heated(numbers, strong, form, scale, look, logarithmic=sheet.view == "visits")
        for row in np.flatnonzero(np.isnan(reading.q[:, action])):
            spans[row] = "–", spans[row][1]
        if update and update.action == action and sheet.view == "q":
            for row in np.flatnonzero(states == update.state):
                spans[row] = spans[row][0], look.chip(look.palette.route)
        return spans

    return [
        Column(name, max(min(cell_len(name) + 2, 16), least), partial(entries, action), action)
        for action, name in enumerate(sheet.snapshot.world.actions)
    ]


def value_column(sheet: Sheet, look: Look) -> Column:
    """Gives the column of what the agent believes each state to be worth."""
    sample, scale = sheet.sample, sheet.scale(by_action=False)
    form = Format(4, 0, percent=True) if sample.only_chances else Format.of(sample.value, NUMBER - 2)

    def entries(states: Ints, reading: Reading) -> list[Span]:
        return _heated(reading.value, states >= 0, form, scale, look)

    return Column("chance" if sample.only_chances else "value", NUMBER, entries)


def choice_column(sheet: Sheet, look: Look) -> Column:
    """Gives the column of the greedy actions, marked right or wrong if the truth is at hand."""
    marked = sheet.truth if not sheet.snapshot.algorithm.predicts else None
    width = _names_width(sheet) + 2 * bool(marked)

    def entries(states: Ints, reading: Reading) -> list[Span]:
        spans = []
        for state, best, known in zip(states.tolist(), reading.best, reading.known, strict=True):
            text, sure = _names(sheet, state, best), bool((best & known).any())
            style = look.style(None if sure else look.palette.muted)
            if marked and best.any() and not np.isnan(marked.state_values[state]):
                wrong = (best & ~(marked.state_loss[state] == 0)).any()
                text, style = (f"✗ {text}", look.style(look.palette.alarm)) if wrong else (f"✓ {text}", style)
            spans.append((f" {text}".ljust(width), style))
        return spans

    return Column(" greedy".ljust(width), width, entries)


def truth_columns(sheet: Sheet, truth: Solution, look: Look) -> list[Column]:
    """Gives the column of true values and, unless the policy is given, that of the right actions."""
    accent, width = look.style(look.palette.accent, bold=True), _names_width(sheet)
    form = Format.of(truth.state_values[:: len(truth.state_values) // SAMPLE * 2 + 1], NUMBER - 1)

    def values(states: Ints, _: Reading) -> list[Span]:
        return [(form.write(value), accent) for value in truth.state_values[states].tolist()]

    def actions(states: Ints, _: Reading) -> list[Span]:
        names = (_names(sheet, state, truth.state_policy[state]) for state in states.tolist())
        return [(f" {each}".ljust(width), look.style(look.palette.accent)) for each in names]

    columns = [Column("true", NUMBER + 1, values), Column(" best".ljust(width), width, actions)]
    return columns[: 1 if sheet.snapshot.algorithm.predicts else 2]


def _names_width(sheet: Sheet) -> int:
    return max(min(max(map(cell_len, sheet.snapshot.world.actions)) + 3, 16), 6) + 1


def _names(sheet: Sheet, state: int, marked: Bools) -> str:
    """Of tied actions that have no room, only the number is given."""
    world = sheet.snapshot.world
    names = name_actions(world, state, marked)
    if cell_len(names) <= _names_width(sheet) - 1 or marked.sum() < 2:
        return names
    return f"{marked.sum()} tied"


def _heated(
    numbers: Floats, strong: Bools, form: Format, scale: tuple[float, float] | None, look: Look, *,
    logarithmic: bool = False,
) -> list[Span]:  # fmt: skip
    """Each number stands on its colour. Those that are not `strong` are faded, so that the greedy ones stand out."""
    floor, spans = look.palette.floor, []
    steps = heat_of(numbers, scale or (0, 0), logarithmic=logarithmic)
    for value, step, bold in zip(numbers.tolist(), steps.tolist(), strong.tolist(), strict=True):
        if step < 0:
            spans.append(("·", look.style(look.palette.faint, floor)))
            continue
        paper = look.ramp[step] if bold else blend(look.ramp[step], floor, 0.7) if look.colors == "many" else floor
        text = compact(value, NUMBER - 2) if logarithmic else form.write(value)
        spans.append((text, look.style(ink_on(paper) if bold else look.palette.muted, paper, bold=bold)))
    return spans
