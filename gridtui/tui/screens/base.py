"""What the main screens share: help that follows from their bindings."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding
from textual.screen import Screen

from gridtui.tui.keys.common import EVERYWHERE
from gridtui.tui.themes import look_of
from gridtui.tui.widgets.picture import Picture
from gridtui.world.level import Level
from gridtui.world.world import World
lazy from gridtui.tui.screens.help import HelpScreen

Topics = dict[str, Sequence[Binding]]


class MainScreen(Screen[None]):
    """A main screen fills the terminal, unlike a dialog."""

    everywhere: ClassVar[Sequence[Binding]] = EVERYWHERE
    """The keys that all screens have, as this one binds them."""

    @property
    def is_settled(self) -> bool:
        """Whether the screen is waiting for no answer of its own from the background."""
        return True

    def help_topics(self) -> tuple[Topics, Level | World | None]:
        """Gives keys under their headings, and the level, or the world with no map, that is to be explained."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw every picture again."""
        for picture in self.query(Picture):
            picture.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def action_help(self) -> None:
        topics, level = self.help_topics()
        self.app.push_screen(HelpScreen({**topics, "Everywhere": self.everywhere}, level, look_of(self.app)))
