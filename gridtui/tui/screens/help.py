"""Help: the keys, and what the board's tiles and marks and the field's words mean."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Static

from gridtui.draw.look import Look
from gridtui.draw.panels import table_facts, tile_legend
from gridtui.draw.terms import in_terms_of
from gridtui.text import percent
from gridtui.tui.keys.common import bind
from gridtui.tui.screens.dialogs import Dialog
from gridtui.world.level import Level
from gridtui.world.tiles import describe_reward
from gridtui.world.world import World

_MARKS = {
    "@": "the agent, or you; dots trail it",
    "→": "the best action it knows",
    "→↓": "a tie between those actions",
    "↔ ↕": "a tie between opposite ways",
    "·": "never tried, or too many ties",
    "✗": "wrong, says the answer key",
}
_TABLE_MARKS = {
    "@": "the state that the agent is in",
    "…": "a far state that was just updated",
    "•": "lit: the update involves it too",
    "·": "never tried",
    "–": "not on offer in that state",
    "+2": "tied with two more actions",
    "✗": "wrong, says the answer key",
}
_WORDS = {
    "state": "where the agent is, and all else that can change",
    "action": "one of the moves that it can choose",
    "reward": "the points that one step earns or costs",
    "episode": "one try, from the start to an ending or the step limit",
    "return": "the score: an episode's rewards, added up",
    "policy": "which action to take in each state: the arrows",
    "Q-value": "its guess at the rewards still to come, if it takes that action in that state",
    "value": "the same for a state, if it follows its policy from there",
    "greedy": "taking the action with the highest Q-value",
    "explore": "taking a random action, to find out what it does",
    "α alpha": "how far a guess moves toward what was just seen",
    "ε epsilon": "the chance of exploring on each step",
    "γ gamma": "what a reward counts for if it comes a step later; at 1, as much as now",
    "TD error": "the surprise: the new evidence minus the old guess",
    "sweep": "a planner's pass over every state",
}


class HelpScreen(Dialog[None]):
    """This dialog lists keys under their headings, beside the legend of a level and a glossary."""

    BINDINGS: ClassVar = [bind("escape,?,q,enter", "dismiss")]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, topics: Mapping[str, Sequence[Binding]], level: Level | World | None, look: Look) -> None:
        super().__init__()
        self._topics, self._level, self._look = topics, level, look
        self._heading = Style(color=look.palette.accent, bold=True)

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", id="help") as box:
            box.border_title, box.border_subtitle = "Help", "arrows scroll, esc closes"
            with Horizontal():
                yield Static(self._keys())
                if isinstance(self._level, World):
                    yield Static(Group(self._table_legend(self._level), self._glossary(self._level)))
                elif self._level:
                    yield Static(Group(self._legend(self._level), self._glossary()))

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

    def _glossary(self, world: World | None = None) -> Group:
        table = Table.grid(Column(style="bold", width=10), Column())
        for word, meaning in _WORDS.items():
            table.add_row(word.lstrip("αεγ ") if self._look.ascii else word, in_terms_of(world, meaning))
        return Group(Text("\nWords", self._heading), table)

    def _marks(self, marks: Mapping[str, str]) -> Text:
        text = Text.assemble(("\nMarks\n", self._heading))
        for mark, meaning in marks.items():
            text.append(f"{mark:^3} ", "bold").append(f"{meaning}\n")
        return text

    def _table_legend(self, world: World) -> Text:
        about = " ".join([world.about, *table_facts(world)]).strip()
        note = "Lighter numbers are larger, and a row's largest is bold. The number just updated is highlighted."
        return Text.assemble((f"{world.title}\n", self._heading), f"{about}\n", self._marks(_TABLE_MARKS), note)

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
        text.append(self._marks(_MARKS))
        return text.append("Lighter cells are worth more. The number just updated is highlighted.")
