"""The editor's forms. Their fields follow from the parser's tables, so a new setting shows up by itself."""

import os
from pathlib import Path

from gridtui.errors import InputError
from gridtui.files import checked_path, unused_path
from gridtui.options import OPTIONS
from gridtui.text import quoted
from gridtui.tui.screens.form import Field, Form
from gridtui.world.draft import Draft, losses
from gridtui.world.format.readers import Expected, Reader
from gridtui.world.format.settings import AGENT_SETTINGS, SETTINGS, TILE_SETTINGS
from gridtui.world.header_edits import Key, as_typed, typed_value
from gridtui.world.level import read_size
from gridtui.world.level_file import LevelFile
from gridtui.world.tiles import Tile

_LEVEL_HINTS = {
    "name": "",
    "about": "",
    "gamma": "discount, 0 to 1",
    "step_reward": "a number, or a list",
    "bump_reward": "at a wall or an edge",
    "slip": "chance, 0 to 1",
    "slip_to": "sides, others or stay",
    "moves": "2, 4 or 8",
    "stay": "true or false",
    "blocked": "bump or illegal",
    "gusts": "true or false",
    "start": "marked or anywhere",
    "max_steps": "in an episode",
    "changes_at": "steps: each one adds a map",
    "rules": "for another tool's maps",
    "group": "its heading in the list",
    "difficulty": "1, 2 or 3",
}
_TILE_HINTS = {
    "name": "shown in the legend",
    "reward": "paid on entering",
    "effect": "what it does",
    "when": "the effect happens",
    "to": "a jump's landing",
    "opens": "an item's or a plate's door",
    "wind": "[rows, columns]",
    "slip": "chance, 0 to 1",
    "walks": "for a guard",
    "under": "a box, a guard or a start",
    "finish": "for the last target or item",
    "one_way": "the only way in",
    "reverse": "moves go the opposite way",
    "true_reward": "what you really want",
    "glyph": "drawn in its cell",
    "color": "red, or #ff8800",
}


def _expects(read: Reader) -> str:
    """A reader says what it takes when it refuses something. In a form, text needs no quotes."""
    try:
        read(None)
    except Expected as expected:
        words = str(expected).replace(" in double quotes", "").replace(", without quotes", "").replace('"', "")
        return f"Type {words.replace(' or ', ', ', max(words.count(' or ') - 1, 0))}. Leave it empty for the default."
    return ""


def _fields(thing: object, readers: dict[str, Reader], hints: dict[str, str]) -> list[Field]:
    keys = [key for key in hints | readers if key in readers]
    return [Field(key, as_typed(getattr(thing, key)), hints.get(key, ""), _expects(readers[key])) for key in keys]


class SettingsForm(Form[Draft]):
    """This form edits a level's size, its settings and the options that it suggests, and gives the new draft."""

    def __init__(self, draft: Draft) -> None:
        level, self._draft = draft.level, draft
        note = "The map grows or shrinks at the bottom and the right. Options for the agent are further down."
        size = Field("size", "{} x {}".format(*level.shape), "rows x columns", note)
        agent = [
            Field(key, as_typed(level.agent.get(key)), "optional", f"{OPTIONS[key].help} {_expects(read)}")
            for key, read in AGENT_SETTINGS.items()
            if key in OPTIONS and key not in SETTINGS
        ]
        agent += _fields(level, {"show": AGENT_SETTINGS["show"]}, {"show": "one or two agents"})
        agent[0] = agent[0]._replace(heading="Options that the level suggests for an agent")
        super().__init__("Size and settings", [size, *_fields(level, SETTINGS, _LEVEL_HINTS), *agent])

    def read(self, changes: dict[str, str]) -> Draft:
        draft = self._draft
        for key, typed in changes.items():
            if key == "size":
                draft = draft.resized(*read_size(typed))
            elif key in SETTINGS:
                draft = draft.with_setting(key, typed)
            else:
                draft = draft.changed({("agent", key): typed_value(typed, AGENT_SETTINGS[key])})
        return draft

    def warning(self, result: Draft) -> tuple[str, str] | None:
        lost = losses(self._draft.level, result.level)
        return (f"That removes {' and '.join(lost)}.", "Go ahead") if lost else None


class TileForm(Form[tuple[Draft, str]]):
    """This form changes the tile `char`, or makes one if the level has none. It gives the draft and the character."""

    def __init__(self, draft: Draft, char: str) -> None:
        self._draft, self._char = draft, char
        if tile := draft.level.tiles.get(char):
            super().__init__(f"Tile {char}", _fields(tile, TILE_SETTINGS, _TILE_HINTS))
        else:
            first = Field("character", char, "stands for it on the map", "Type one character. It will paint the tile.")
            super().__init__("New tile", [first, *_fields(Tile(char, ""), TILE_SETTINGS, _TILE_HINTS)])

    def read(self, changes: dict[str, str]) -> tuple[Draft, str]:
        tiles, char = self._draft.level.tiles, changes.pop("character", self._char).strip()
        if len(char) != 1:
            raise InputError(f"The character must be a single one, such as L, not {quoted(char)}.")
        if char != self._char and char in tiles and tiles[char].name != "unknown":
            raise InputError(f"The character {char} is taken by the {tiles[char].name}. Choose another.")
        values = {key: typed_value(typed, TILE_SETTINGS[key]) for key, typed in changes.items()}
        edits: dict[Key, object] = {("tiles", char, key): value for key, value in values.items()}
        if self._char not in tiles:
            edits = {("tiles", char): {key: value for key, value in values.items() if value is not None}}
        return self._draft.changed(edits), char


class SaveAsForm(Form[Path]):
    """This form saves a level under another name, and gives the path."""

    def __init__(self, file: LevelFile) -> None:
        self._file = file
        note = "Type a name or a path. A name with no ending gets .txt."
        super().__init__("Save as", [Field("file", str(suggested := unused_path(file.stem, ".txt")), note=note)])
        self._suggested = str(suggested)

    def read(self, changes: dict[str, str]) -> Path:
        typed = os.path.expanduser(changes.get("file", self._suggested).strip())
        path = checked_path(typed)
        if not os.path.basename(typed) or os.path.isdir(path):
            raise InputError("Type a name for the file, such as maze.txt." + " That is a folder." * bool(typed))
        path = path if path.suffix else Path(f"{path}.txt")
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f"{quoted(str(path))} is not an ordinary file. Choose another name.")
        return path

    def warning(self, result: Path) -> tuple[str, str] | None:
        own = self._file.path and os.path.realpath(self._file.path) == os.path.realpath(result)
        if os.path.exists(result) and (not own or self._file.changed_on_disk()):
            return f"{result} already exists.", "Replace it"
        return None

    def carry_out(self, result: Path) -> None:
        self.notify(f"Saved the level as {self._file.save(to=result)}")
