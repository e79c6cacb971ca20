"""What the main screens share: a table of keys, and the footer, help and commands that follow from it."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from textual import events
from textual.screen import Screen

from gridtui.draw.canvas import Canvas
from gridtui.draw.look import Look
from gridtui.tui.keys import EVERYWHERE, Key
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Level

if TYPE_CHECKING:
    from gridtui.tui.app import GridApp


class KeyedScreen(Screen[None]):
    def __init__(self) -> None:
        super().__init__()
        self._buttons: list[tuple[range, Key]] = []

    @property
    def grid_app(self) -> "GridApp":
        return cast("GridApp", self.app)

    def look(self) -> Look:
        return self.grid_app.look

    def own_keys(self) -> Sequence[Key]:
        """Those that work just now. An earlier one hides a later one."""
        raise NotImplementedError

    def help_topics(self) -> tuple[dict[str, Sequence[Key]], Level | None]:
        """Keys under their headings, and the level whose tiles are to be explained."""
        raise NotImplementedError

    def label(self, key: Key) -> str:
        return key.label

    def keys(self) -> Iterator[Key]:
        taken = set()
        for key in (*self.own_keys(), *EVERYWHERE):
            if key.keys.split()[0] not in taken:
                taken.update(key.keys.split())
                yield key

    def redraw(self) -> None:
        for picture in self.query(Picture):
            picture.redraw()

    def draw_footer(self, canvas: Canvas) -> None:
        """On the canvas's last row: as many keys as fit, the most wanted first."""
        look, y = canvas.look, canvas.height - 1
        labelled = [(key, label) for key in self.keys() if (label := self.label(key))]
        room, kept = canvas.width + 1, set()
        for key, label in sorted(labelled, key=lambda each: -each[0].rank):
            if (room := room - len(key.shown) - len(label) - 3) >= 0:
                kept.add(key)
        plain, bold = (
            look.style(look.palette.muted, look.palette.panel),
            look.style(look.palette.accent, look.palette.panel, bold=True),
        )
        canvas.fill(0, y, canvas.width, 1, " ", plain)
        x, self._buttons = 1, []
        for key, label in labelled:
            if key in kept:
                end = canvas.write(x, y, [(key.shown, bold), (f" {label}", plain)])
                self._buttons.append((range(x, end), key))
                x = end + 2

    async def on_key(self, event: events.Key) -> None:
        if not self.is_active:  # it was typed after a key that opened another screen, so it is that screen's
            event.stop().prevent_default()
            if self.app.is_running:
                self.app.post_message(events.Key(event.key, event.character))
            return
        pressed = {event.key, event.character}
        key = next((key for key in self.keys() if pressed & set(key.keys.split())), None)
        if key or self.other_key(event):
            event.stop()
            event.prevent_default()
        if key:
            await self.run_action(key.action)

    def other_key(self, event: events.Key) -> bool:
        """Use a key that is in no table. Says whether it did."""
        return False

    async def on_click(self, event: events.Click) -> None:
        for columns, key in self._buttons:
            if self.is_active and event.screen_y == self.size.height - 1 and event.screen_x in columns:
                await self.run_action(key.action)
                return

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_help(self) -> None:
        from gridtui.tui.screens.help import HelpScreen

        topics, level = self.help_topics()
        self.app.push_screen(HelpScreen({**topics, "Everywhere": EVERYWHERE}, level, self.look()))
