"""Small windows over a screen: a question, the command palette, and the list of agents."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.command import CommandPalette
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option
from textual.worker import Worker

from gridtui.agents.algorithm import Algorithm
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.look import Look
from gridtui.draw.terms import in_terms_of
from gridtui.text import plain
from gridtui.tui.keys.common import bind
from gridtui.tui.widgets.option_list import SafeOptionList
from gridtui.world.world import World


class Dialog[Result](ModalScreen[Result]):
    """A dialog closes once. A second key or click that was already on its way would close the screen under it."""

    def dismiss(self, result: Result | None = None) -> AwaitComplete:
        return super().dismiss(result) if self is self.app.screen else AwaitComplete()


class Question(Dialog[str | None]):
    """This dialog asks a question. It gives the key of the answer, or None for escape."""

    def __init__(self, question: str, answers: Mapping[str, str]) -> None:
        super().__init__()
        self._question, self._answers = question, {**answers, "esc": "Cancel"}

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="question"):
            yield Static(Text(f"{plain(self._question)}\n"))
            options = (
                Option(Text.assemble((f"{key:>3} ", "bold"), answer), key) for key, answer in self._answers.items()
            )
            yield SafeOptionList(*options, compact=True)

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" or event.key in self._answers:
            event.stop()
            self._answer(event.key)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._answer(event.option_id)

    def _answer(self, key: str | None) -> None:
        self.dismiss(None if key in ("esc", "escape") else key)


class SafeCommandPalette(CommandPalette, Dialog[None]):
    """Textual's own palette would crash the app from its search, if it was closed just after a letter was typed."""

    def run_worker(self, *args: Any, **how: Any) -> Worker[Any]:
        how["exit_on_error"] = False
        return super().run_worker(*args, **how)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Its list has the fault that `SafeOptionList` mends."""
        return action != "command_list" or bool(self.query_one(OptionList).scrollable_content_region)


class AgentPicker(Dialog[Algorithm | None]):
    """This dialog lists the agents, and gives the one that was chosen."""

    BINDINGS: ClassVar = [bind("escape,q,A", "dismiss")]

    def __init__(self, current: str, guests: Sequence[Algorithm], look: Look, world: World | None = None) -> None:
        super().__init__()
        self._agents = ALGORITHMS | {each.name: each for each in guests}
        self._current, self._look, self._world = current, look, world

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="agents") as box:
            box.border_title, box.border_subtitle = "Choose an agent", "each keeps its own table"
            options = SafeOptionList(
                *(Option(Text(f" {self._look.words(each.title)}"), name) for name, each in self._agents.items()),
                compact=True,
            )
            options.highlighted = list(self._agents).index(self._current) if self._current in self._agents else 0
            yield options
            yield Static(id="about")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        about = self._agents[event.option_id or ""].about
        self.query_one("#about", Static).update(Text(in_terms_of(self._world, about)))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(self._agents[event.option_id or ""])
