"""The bottom line. Textual's `Footer` scrolls when it is short of room, and this keeps the most wanted keys."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.binding import Binding
from textual.screen import Screen

from gridtui.draw.canvas import Canvas
from gridtui.tui.keys import MOST_WANTED
from gridtui.tui.widgets.picture import Picture


def active_bindings(screen: Screen[Any]) -> list[Binding]:
    """Lists a screen's own bindings that work just now, as they were written and in that order."""
    active = {(each.binding.action, each.binding.key_display) for each in screen.active_bindings.values()}
    return [each for each in screen.BINDINGS if isinstance(each, Binding) and (each.action, each.key_display) in active]


class KeyBar(Picture):
    """It shows the screen's keys, which can be clicked. `label` may reword one, or hide it."""

    DEFAULT_CSS = "KeyBar { height: 1; }"

    def __init__(self, label: Callable[[Binding], str] = lambda binding: binding.description) -> None:
        super().__init__()
        self._label = label
        self._buttons: list[tuple[range, Binding]] = []

    def draw(self, canvas: Canvas) -> None:
        look, room = canvas.look, canvas.width + 1
        labels = {binding: label for binding in active_bindings(self.screen) if (label := self._label(binding))}
        for binding in sorted(labels, key=lambda each: MOST_WANTED.index(each.description)):
            if (room := room - len(f"{binding.key_display} {labels[binding]}  ")) < 0:
                del labels[binding]
        plain = look.style(look.palette.muted, look.palette.panel)
        bold = look.style(look.palette.accent, look.palette.panel, bold=True)
        canvas.fill(0, 0, canvas.width, 1, " ", plain)
        x, self._buttons = 1, []
        for binding, label in labels.items():
            end = canvas.write(x, 0, [(str(binding.key_display), bold), (f" {label}", plain)])
            self._buttons.append((range(x, end), binding))
            x = end + 2

    async def on_click(self, event: events.Click) -> None:
        for columns, binding in self._buttons:
            if event.x in columns and self.screen.is_active:
                self.app.call_later(self.screen.run_action, binding.action)
