"""Help: the keys, and what the board's tiles and marks mean."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from gridtui.draw.look import Look
from gridtui.draw.panels import tile_legend
from gridtui.text import percent
from gridtui.tui.keys.common import bind
from gridtui.world.level import Level
from gridtui.world.tiles import describe_reward

_MARKS = {
    "@": "the agent, or you; dots trail it",
    "→": "the best action it knows",
    "└ ┼": "a tie, with a line toward each",
    "·": "never tried",
    "✗": "wrong, says the answer key",
}


class HelpScreen(ModalScreen[None]):
    """This dialog lists keys under their headings, beside the legend of a level."""

    BINDINGS: ClassVar = [bind("escape,?,q,enter", "dismiss")]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, topics: Mapping[str, Sequence[Binding]], level: Level | None, look: Look) -> None:
        super().__init__()
        self._topics, self._level, self._look = topics, level, look
        self._heading = Style(color=look.palette.accent, bold=True)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", id="help") as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll, esc closes"
            with Horizontal():
                yield Static(self._keys())
                if self._level:
                    yield Static(self._legend(self._level))

    def _keys(self) -> Group:
        parts: list[RenderableType] = []
        width = max(5, *(len(str(key.key_display)) for keys in self._topics.values() for key in keys if key.tooltip))
        for heading, keys in self._topics.items():
            table = Table.grid(Column(style="bold", width=width + 1), Column())
            for key in keys:
                if key.tooltip:
                    table.add_row(Text(f"{key.key_display:>{width}}"), Text(key.tooltip))
            parts += [Text("\n" * bool(parts) + heading, self._heading), table]
        return Group(*parts)

    def _legend(self, level: Level) -> Text:
        text = Text.assemble((f"{level.title}\n", self._heading), f"{level.about}\n" * bool(level.about))
        facts = [f"A bump pays {describe_reward(level.bump_reward)}."] if level.bump_reward else []
        facts += [f"{percent(level.slip, 3)} of moves slip."] if level.slip else []
        text.append("".join(f"{fact}\n" for fact in facts)).append("\nTiles\n", self._heading)
        for sample, *words in tile_legend(level, self._look):
            text.append(*sample)
            for word, style in words:
                text.append(word, Style(color=style.color, bold=style.bold))
            text.append("\n")
        text.append("\nMarks\n", self._heading)
        for mark, meaning in _MARKS.items():
            text.append(f"{mark:^3} ", "bold").append(f"{meaning}\n")
        return text.append("Lighter cells are worth more.")
