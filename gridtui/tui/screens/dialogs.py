"""Small windows over a screen: a question, the command palette, the list of agents, and the editor's settings."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.command import CommandPalette
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, Label, OptionList, Static
from textual.widgets.option_list import Option
from textual.worker import Worker

from gridtui.agents.algorithm import Algorithm
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.look import Look
from gridtui.errors import InputError
from gridtui.text import plain
from gridtui.tui.keys import bind
from gridtui.world.draft import Draft
from gridtui.world.level import read_size


class Question(ModalScreen[str | None]):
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
            yield OptionList(*options, compact=True)

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape" or event.key in self._answers:
            event.stop()
            self._answer(event.key)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._answer(event.option_id)

    def _answer(self, key: str | None) -> None:
        if self.is_active:
            self.dismiss(None if key in ("esc", "escape") else key)


class SafeCommandPalette(CommandPalette):
    """Textual's own palette would crash the app from its search, if it was closed just after a letter was typed."""

    def run_worker(self, *args: Any, **how: Any) -> Worker[Any]:
        how["exit_on_error"] = False
        return super().run_worker(*args, **how)


class AgentPicker(ModalScreen[Algorithm | None]):
    """This dialog lists the agents, and gives the one that was chosen."""

    BINDINGS: ClassVar = [bind("escape,q,A", "dismiss")]

    def __init__(self, current: str, guests: Sequence[Algorithm], look: Look) -> None:
        super().__init__()
        self._agents = ALGORITHMS | {each.name: each for each in guests}
        self._current, self._look = current, look

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="agents") as box:
            box.border_title, box.border_subtitle = "Choose an agent", "each keeps its own table"
            options = OptionList(
                *(Option(Text(f" {self._look.words(each.title)}"), name) for name, each in self._agents.items()),
                compact=True,
            )
            options.highlighted = list(self._agents).index(self._current) if self._current in self._agents else 0
            yield options
            yield Static(id="about")

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.query_one("#about", Static).update(Text(self._agents[event.option_id or ""].about))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(self._agents[event.option_id or ""])


_SETTINGS = {
    "size": "rows x columns",
    "name": "",
    "about": "",
    "gamma": "discount, 0 to 1",
    "step_reward": "a number, or a list",
    "bump_reward": "at a wall or an edge",
    "slip": "chance, 0 to 1",
    "slip_to": "sides, others or stay",
    "moves": "4 or 8",
    "stay": "true or false",
    "blocked": "bump or illegal",
    "gusts": "true or false",
    "start": "marked or anywhere",
    "max_steps": "in an episode",
}


class SettingsForm(ModalScreen[Draft | None]):
    """This dialog edits a level's size and settings, and gives the new draft."""

    BINDINGS: ClassVar = [("escape", "dismiss"), ("down", "app.focus_next"), ("up", "app.focus_previous")]

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._before = {key: self._shown(key) for key in _SETTINGS}

    def _shown(self, key: str) -> str:
        level = self._draft.level
        value = "{} x {}".format(*level.shape) if key == "size" else getattr(level, key)
        if key.endswith("reward"):
            rewards = [repr(each).removesuffix(".0") for each in value or level.step_reward]
            return rewards[0] if len(rewards) == 1 else f"[{', '.join(rewards)}]"
        return value if isinstance(value, str) else repr(value).lower().removesuffix(".0")

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="settings") as box:
            box.border_title, box.border_subtitle = "Size and settings", "enter applies, esc cancels"
            with VerticalScroll(can_focus=False):
                for key, hint in _SETTINGS.items():
                    with Horizontal():
                        yield Label(key)
                        yield Input(self._before[key], id=key, compact=True, max_length=1500)
                        if hint:
                            yield Label(hint, classes="hint")
            yield Static(id="trouble")

    def on_input_submitted(self) -> None:
        draft = self._draft
        for field in self.query(Input):
            key = field.id or ""
            try:
                if field.value != self._before[key]:
                    draft = (
                        draft.resized(*read_size(field.value))
                        if key == "size"
                        else draft.with_setting(key, plain(field.value))
                    )
            except InputError as error:
                self.query_one("#trouble", Static).update(Text(str(error)))
                field.focus()
                return
        if self.is_active:
            self.dismiss(draft)
