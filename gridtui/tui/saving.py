"""Saving a level or a picture of the screen, with the questions that keep work from being lost."""

from collections.abc import Callable

from textual.app import App

from gridtui.errors import InputError
from gridtui.files import unused_path, write_text
from gridtui.world.level_file import LevelFile
lazy from gridtui.tui.screens.dialogs import Question

Next = Callable[[], object]


def ask_to_save(app: App[None], file: LevelFile, leave: Next) -> None:
    """Asks what to do with a level's unsaved changes, and calls `leave` once they are saved or discarded."""

    def answered(answer: str | None) -> None:
        if answer == "s":
            save_level(app, file, leave)
        elif answer == "d":
            file.discard()
            leave()

    if isinstance(app.screen, Question):  # a second ctrl+c leaves at once, and the edits are rescued
        leave()
    else:
        app.push_screen(Question("The level has unsaved changes.", {"s": "Save them", "d": "Discard them"}), answered)


def save_level(app: App[None], file: LevelFile, then: Next) -> None:
    """Saves a level, and calls `then` if that worked. It asks before it overwrites someone else's changes."""

    def save(answer: str | None) -> None:
        if answer:
            try:
                app.notify(f"Saved the level as {file.save(as_copy=answer == 'c')}")
            except InputError as error:
                app.push_screen(Question(str(error), {"c": "Save a copy in the current folder"}), save)
                return
            then()

    if file.changed_on_disk():
        answers = {"c": "Save mine as a copy", "o": "Overwrite it"}
        app.push_screen(Question(f"{file.path} has changed on disk since it was opened.", answers), save)
    else:
        save("o")


def save_picture(app: App[None], stem: str) -> None:
    """Saves the screen as an SVG file whose name begins with `stem`."""
    app.clear_notifications()
    try:
        write_text(path := unused_path(stem, ".svg"), app.export_screenshot())
        app.notify(f"Saved {path}")
    except InputError as error:
        app.notify(str(error), severity="error")
