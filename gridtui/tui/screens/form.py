"""A dialog of named fields, which the editor's forms are made from."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Input, Label, Static

from gridtui.errors import InputError
from gridtui.text import plain
from gridtui.tui.keys.common import bind
from gridtui.tui.screens.dialogs import Dialog, Question


class Field(NamedTuple):
    """A field is one line of a form."""

    key: str
    value: str
    hint: str = ""
    """A few words beside it."""
    note: str = ""
    """More words, below the form, while the field has the cursor."""
    heading: str = ""
    """Of the section that the field begins."""


class Form[Result](Dialog[Result | None]):
    """A form stays open, with all that was typed, until its fields make sense or it is cancelled."""

    BINDINGS: ClassVar = [("escape", "dismiss"), bind("down", "app.focus_next"), bind("up", "app.focus_previous")]

    def __init__(self, title: str, fields: Sequence[Field]) -> None:
        super().__init__()
        self._heading, self._fields = title, {field.key: field for field in fields}

    def read(self, changes: dict[str, str]) -> Result:
        """Gives what the fields that were changed come to, or raises `InputError`."""
        raise NotImplementedError

    def warning(self, result: Result) -> tuple[str, str] | None:
        """Gives a warning and the words for going ahead, if the user should be asked first."""
        return None

    def carry_out(self, result: Result) -> None:
        """Does whatever may still fail with an `InputError`, before the form closes."""

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog", id="form") as box:
            box.border_title = Text(self._heading)
            box.border_subtitle = "arrows choose, " * (len(self._fields) > 1) + "enter applies, esc cancels"
            with VerticalScroll(can_focus=False):
                for field in self._fields.values():
                    if field.heading:
                        yield Label(Text(field.heading), classes="heading")
                    with Horizontal():
                        yield Label(field.key)
                        yield Input(field.value, id=field.key, compact=True, max_length=1500)
                        if field.hint:
                            yield Label(Text(field.hint), classes="hint")
            yield Static(id="note")

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if not self.query_one("#note").has_class("trouble"):
            self._say(self._fields[event.widget.id or ""].note)

    def on_input_changed(self, event: Input.Changed) -> None:
        if event.input.has_focus:
            self._say(self._fields[event.input.id or ""].note)

    def on_input_submitted(self) -> None:
        if not self.is_active:
            return
        typed = {each.id or "": each.value for each in self.query(Input)}
        try:
            result = self.read({key: plain(text) for key, text in typed.items() if text != self._fields[key].value})
        except InputError as error:
            self._refuse(error)
            return

        def answered(yes: str | None) -> None:
            if yes:
                self.call_later(self._finish, result)

        if warning := self.warning(result):
            self.app.push_screen(Question(warning[0], {"y": warning[1]}), answered)
        else:
            self._finish(result)

    def _finish(self, result: Result) -> None:
        try:
            if self.is_active:
                self.carry_out(result)
                self.dismiss(result)
        except InputError as error:
            self._refuse(error)

    def _refuse(self, error: InputError) -> None:
        self._say(str(error), trouble=True)
        # A message about one setting begins with its name.
        for field in self.query(Input):
            if str(error).removeprefix("The ").startswith(f"{field.id} "):
                field.focus()

    def _say(self, text: str, *, trouble: bool = False) -> None:
        self.query_one("#note", Static).set_class(trouble, "trouble").update(Text(text))
