"""The bottom line. Textual's `Footer` scrolls when it is short of room, and this keeps the most wanted keys."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from textual import events
from textual.binding import Binding
from textual.screen import Screen

from gridtui.draw.canvas import Canvas
from gridtui.tui.keys.common import shown
from gridtui.tui.widgets.picture import Picture


def active_bindings(screen: Screen[Any]) -> list[Binding]:
    """Lists a screen's own bindings that work just now, in the order in which they were written."""
    return working(screen, (each for each in screen.BINDINGS if isinstance(each, Binding)))


def working(screen: Screen[Any], bindings: Iterable[Binding]) -> list[Binding]:
    """Lists those of some bindings that work on a screen just now, each showing the first of its keys that does."""
    actions, found = {key: each.binding.action for key, each in screen.active_bindings.items()}, []
    for binding in bindings:
        names = zip(binding.key.split(","), Binding.make_bindings([binding]), strict=True)
        if keys := [name for name, each in names if actions.get(each.key) == binding.action]:
            found.append(replace(binding, key_display=shown(keys[0])))
    return found


class KeyBar(Picture):
    """It shows the screen's keys, which can be clicked. `label` may reword one, or hide it."""

    DEFAULT_CSS = "KeyBar { height: 1; }"

    def __init__(
        self, most_wanted: Sequence[str], label: Callable[[Binding], str] = lambda binding: binding.description
    ) -> None:
        super().__init__()
        self._most_wanted, self._label = most_wanted, label
        self._buttons: list[tuple[range, Binding]] = []

    def draw(self, canvas: Canvas) -> None:
        look, room = canvas.look, canvas.width + 1
        labels = {binding: label for binding in active_bindings(self.screen) if (label := self._label(binding))}
        for binding in sorted(labels, key=lambda each: self._most_wanted.index(each.description)):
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
