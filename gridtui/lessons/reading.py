"""A lesson's file to a `Lesson`. Every fault gets its place, cause and fix."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from gridtui.errors import InputError, LevelError, Problem
from gridtui.lessons import moves
from gridtui.lessons.lesson import MAX_EPISODES, MEASURES, Choice, Lesson, Requirement
from gridtui.options import AGENTS, LARGEST_REWARD, OPTIONS, Option
from gridtui.options import Choice as Words
from gridtui.text import quoted
from gridtui.world.bundled import FOLDER
from gridtui.world.format.parser import parse_document
from gridtui.world.format.readers import Expected, Reader, as_list, choice_reader, number_reader, read_flag, read_words
from gridtui.world.format.sections import split_sections
from gridtui.world.format.settings import Header
from gridtui.world.level import Level
from gridtui.world.library import read_text

CAMPAIGN = FOLDER / "lessons"
MAX_SHAPE = 30, 60

_amount = number_reader(Option("amount", 0, -LARGEST_REWARD, LARGEST_REWARD, ""))
_share = number_reader(Option("share", 0, 0, 1, ""))


def _count(most: int) -> Reader:
    return number_reader(Option("count", 1, 1, most, "", whole=True))


def _prose(most: int) -> Reader:
    """Longer text would leave no room for the board on a small screen."""

    def read(value: object) -> str:
        if not 1 <= len(text := read_words(value)) <= most:
            raise Expected(f"text of 1 to {most} characters")
        return text

    return read


def _list_of(read: Reader, most: int, what: str, least: int = 1) -> Reader:
    def read_all(value: object) -> tuple[Any, ...]:
        if not least <= len(items := as_list(value)) <= most:
            raise Expected(f"a list of {least} to {most} {what}")
        return tuple(map(read, items))

    return read_all


def _moves(value: object) -> str:
    if not isinstance(value, str) or len(value) > 3 * moves.MAX_MOVES or not moves.PATTERN.fullmatch(value):
        raise Expected(f'up to {moves.MAX_MOVES:,} moves, such as "RRUL" for right, right, up, left')
    return value


def _table(example: str) -> Callable[[object], dict[str, Any]]:
    def read(value: object) -> dict[str, Any]:
        if not isinstance(value, dict) or not value:
            raise Expected(f"a table such as {example}")
        return value

    return read


def _cell(value: object) -> tuple[int, ...]:
    if not isinstance(value, list) or len(value) != 2 or not all(type(each) is int for each in value):
        raise Expected("a list of cells, each as [row, column], such as [[0, 2], [1, 3]]")
    return tuple(value)


_COMMON: dict[str, Reader] = {
    "kind": choice_reader("walk", "algorithm", "predict", "tune", "design"),
    "chapter": _prose(30),
    "text": _prose(300),
    "goal": _prose(140),
    "closing": _prose(300),
    "hints": _list_of(_prose(145), 3, "hints", least=0),
    "shows": _list_of(choice_reader("values", "q", "arrows", "visits", "chart"), 5, "things to show", least=0),
}
_NEEDED = "kind", "text", "goal", "closing", "solution"
_ONE_STEP = "q-learning", "sarsa", "expected-sarsa"
"""The agents whose update is one line of arithmetic."""


def read_lesson(path: Path) -> Lesson:
    """Reads a lesson's file. Raises `InputError` if it cannot, and its subclass `LevelError` if it has problems."""
    text = read_text(path)
    level = parse_document(text, name=path.stem, source=str(path)).level
    problems: list[Problem] = []
    header = Header(split_sections(text, problems)[0], problems)
    values = _Section(header, level).read()
    if problems:
        raise LevelError(str(path), problems)
    # A teacher's lesson must not share its stars with another file that happens to have the same name.
    name = short_name(path) if path.resolve().parent == CAMPAIGN else f"{path.stem} {level.fingerprint}"
    lesson = Lesson(name, level, requirement=_requirement(values), **values)
    for key, cause, fix in _contradictions(lesson):
        header.fault(("lesson", key), cause, fix)
    if problems:
        raise LevelError(str(path), problems)
    return lesson


def is_lesson(path: Path) -> bool:
    """Says whether a file has a [lesson] section."""
    try:
        return any(re.match(r"\s*(\[\s*lesson\s*\]|lesson\s*[.=])", line) for line in read_text(path).splitlines())
    except InputError:
        return False


def short_name(path: Path) -> str:
    """Gives a file's name without the number that puts it in order."""
    return re.sub(r"^\d+-", "", path.stem)


def place_of(path: Path, key: str) -> tuple[int, int]:
    """Gives the line and column of a key in a lesson's file."""
    return Header(split_sections(read_text(path), [])[0], []).locate(("lesson", key))


def _requirement(values: dict[str, Any]) -> Requirement:
    return Requirement(**{key: values.pop(key) for key in Requirement._fields if key in values})


class _Section:
    """This reads the [lesson] section, whose keys depend on its kind."""

    def __init__(self, header: Header, level: Level) -> None:
        self._header, self._level = header, level
        tiles = _list_of(self._tile, 10, "tiles")
        self._bounds = {"at_least": _amount, "at_most": _amount}
        self._requirement = {"reach": tiles, "avoid": tiles, "chance": _share, **self._bounds}
        self._settings = {name: number_reader(option) for name, option in OPTIONS.items() if name != "seed"}
        self._settings |= {"slip": _share, "step_reward": _amount, "episodes": _count(MAX_EPISODES)}
        self._settings |= dict.fromkeys(level.tiles, _amount)

    def read(self) -> dict[str, Any]:
        header, table = self._header, self._header.lesson
        if not table:
            header.fault((), "This level has no lesson.", 'Add a line [lesson] above the ---, and then kind = "walk".')
            return {}
        first = header.read({key: table[key] for key in ("kind", "ask") if key in table}, self._first(), "lesson")
        needed, own = self._keys_of(first.get("kind", ""), first.get("ask", ""))
        for key in (key for key in (*_NEEDED, *needed) if key not in table):
            header.fault(("lesson",), f"The lesson has no {key}.", f"Add a line that begins {key} =")
        if not own:
            return {}
        values = header.read(table, _COMMON | own, "lesson")
        if "choices" in values:
            values["choices"] = tuple(map(self._choice, values["choices"]))
        if "dials" in values:
            numbers = {name: read for name, read in self._settings.items() if not isinstance(OPTIONS.get(name), Words)}
            rungs = {name: _list_of(read, 30, "values to try", least=2) for name, read in numbers.items()}
            values["dials"] = header.read(values["dials"], rungs, "lesson", "dials")
        if "place" in values:
            counts = dict.fromkeys(self._level.tiles, _count(20))
            values["place"] = header.read(values["place"], counts, "lesson", "place")
        if isinstance(values.get("solution"), dict):
            cells = dict.fromkeys(values.get("place", ()), _list_of(_cell, 20, "cells"))
            readers = cells or {name: self._settings[name] for name in values.get("dials", ())}
            values["solution"] = header.read(values["solution"], readers, "lesson", "solution") if readers else {}
        return values

    def _first(self) -> dict[str, Reader]:
        return {"kind": _COMMON["kind"], "ask": choice_reader("moves", "action", "update")}

    def _keys_of(self, kind: str, ask: str) -> tuple[tuple[str, ...], dict[str, Reader]]:
        """The keys that such a lesson must have, and the readers of all that it may have."""
        judged = {"agent": choice_reader(*AGENTS), "runs": _count(1000), "measure": choice_reader(*MEASURES)}
        taught = {"ask": self._first()["ask"], "agent": choice_reader(*_ONE_STEP), "warm_up": self._warm_up}
        within = {"within": number_reader(Option("within", 0, 0, LARGEST_REWARD, ""))}
        match kind, ask:
            case "walk", _:
                return (), {"fog": read_flag, "par": _count(moves.MAX_MOVES), "at_least": _amount, "solution": _walk}
            case "algorithm", "moves":
                return (), taught | self._requirement | {"fog": read_flag, "solution": _moves}
            case "algorithm", "action":
                return ("warm_up",), taught | {"solution": _moves}
            case "algorithm", "update":
                return ("script",), taught | within | {"script": _moves, "solution": _list_of(_amount, 20, "numbers")}
            case "algorithm", _:
                return ("ask",), {}
            case "predict", _:
                choices = _list_of(_table('{label = "The goal", reach = "G"}'), 4, "choices", least=2)
                solution = read_words if "choices" in self._header.lesson else _amount
                return (), judged | within | {"fog": read_flag, "choices": choices, "solution": solution}
            case "tune", _:
                own = {"dials": _table("{gamma = [0.5, 0.9]}"), "solution": _table("{gamma = 0.9}")}
                return ("dials",), judged | self._requirement | own
            case "design", _:
                own = {"place": _table('{"$" = 2}'), "solution": _table('{"$" = [[0, 2], [1, 3]]}')}
                return ("place",), judged | self._requirement | own
        return (), {}

    def _choice(self, table: dict[str, Any]) -> Choice:
        readers = {"label": _prose(60), "agent": choice_reader(*AGENTS)} | self._requirement | self._settings
        if "label" not in table:
            self._header.fault(("lesson", "choices"), "A choice has no label.", 'Give it one: {label = "The goal"}.')
        values = self._header.read(table, readers, "lesson", "choices")
        return Choice(values.pop("label", ""), _requirement(values), values.pop("agent", None), values)

    def _tile(self, value: object) -> str:
        if not isinstance(value, str) or value not in self._level.tiles:
            raise Expected("""a tile's character, or a list of them, such as ["G", "$"]""")
        return value

    def _warm_up(self, value: object) -> str | int:
        try:
            return _moves(value) if isinstance(value, str) else int(_count(MAX_EPISODES)(value))
        except Expected:
            raise Expected(f'a number of episodes up to {MAX_EPISODES:,}, or moves such as "RRUL"') from None


def _walk(value: object) -> str:
    return "optimal" if value == "optimal" else _moves(value)


def _contradictions(lesson: Lesson) -> Iterator[tuple[str, str, str]]:
    """Yields the key, cause and fix of each setting that is well formed but does not fit the others."""
    level, rivals = lesson.level, [each for each in lesson.choices if not each.requirement]
    if level.shape[0] > MAX_SHAPE[0] or level.shape[1] > MAX_SHAPE[1]:
        yield "kind", "A lesson's map is past the limit of {} x {} cells.".format(*MAX_SHAPE), "Make it smaller."
    if level.agent.get("episodes", 0) > MAX_EPISODES:
        yield "kind", f"A lesson is past the limit of {MAX_EPISODES:,} episodes.", "Lower episodes under [agent]."
    if lesson.kind in ("walk", "algorithm") and (level.moves == 8 or level.stay):
        yield "kind", "This kind of lesson is played with the four arrow keys.", "Leave out moves = 8 and stay."
    for key in "script", "warm_up", "solution":
        text = getattr(lesson, key)
        walked = isinstance(text, str) and lesson.kind != "predict" and moves.PATTERN.fullmatch(text)
        if walked and any(move.direction not in level.actions for move in moves.read_moves(text)):
            yield key, "The level has only the moves right and left.", "Use only R and L."
    if lesson.ask == "update" and lesson.script.count("?") != len(lesson.solution):
        cause = f"The script has {lesson.script.count('?')} of ?, but the solution has {len(lesson.solution)} numbers."
        yield "script", cause, 'Put a ? after each move to ask about, as in "RR?R?", and give a number for each.'
    if lesson.kind in ("tune", "design") and not lesson.requirement:
        yield "kind", "Nothing says when the lesson is won.", 'Add reach = "G", or avoid, at_least or at_most.'
    agents = [each.agent or lesson.agent for each in rivals] or [lesson.agent]
    if not MEASURES[lesson.measure].optimal and not all(agents):
        yield "measure", f"Only a learner has the measure {lesson.measure}.", 'Add agent = "q-learning".'
    for name, values in lesson.dials.items():
        if name in OPTIONS and name not in ("gamma", "max_steps") and not lesson.agent:
            yield "dials", f"{name} matters only to a learner.", 'Add agent = "q-learning".'
        if lesson.solution.get(name, values[0]) not in values:
            yield "solution", f"The dial {name} cannot be set to {lesson.solution[name]}.", "Add that to its values."
    if len(lesson.dials) > 3:
        yield "dials", "There is room for only three dials.", "Leave some out."
    if 0 < len(rivals) < len(lesson.choices) or any(
        each.requirement and (each.agent or each.settings) for each in lesson.choices
    ):
        fix = "Give every choice reach, avoid, at_least or at_most; or else give them only agents and settings."
        yield "choices", "The choices mix outcomes with rivals.", fix
    if lesson.choices and lesson.solution not in [each.label for each in lesson.choices]:
        yield "solution", f"No choice has the label {quoted(lesson.solution)}.", "Copy the label of the right one."
