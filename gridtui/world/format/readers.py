"""Turning one TOML value into a setting, or saying what it should have been."""

from collections.abc import Callable
from typing import Any

from gridtui.errors import InputError
from gridtui.options import Option
from gridtui.text import plain

Reader = Callable[[Any], Any]
"""Turns a TOML value into a setting, or raises `Expected`."""


class Expected(Exception):
    """This error refuses a setting's value. It holds what would have been right, to follow the words 'Set it to'."""


def read_words(value: object) -> str:
    """Reads text, as one line."""
    if not isinstance(value, str):
        raise Expected("text in double quotes")
    return plain(value).strip()


def read_flag(value: object) -> bool:
    """Reads true or false."""
    if not isinstance(value, bool):
        raise Expected("true or false, without quotes")
    return value


def number_reader(option: Option, also: str = "") -> Reader:
    """Makes a reader of an option's values."""

    def read(value: object) -> Any:
        try:
            return option.check(value)
        except InputError:
            raise Expected(option.expects + also) from None

    return read


def choice_reader(*choices: str | int) -> Reader:
    """Makes a reader of one of some values."""

    def read(value: object) -> object:
        value = value.lower() if isinstance(value, str) else value
        if value not in choices:
            raise Expected(" or ".join(f'"{each}"' if isinstance(each, str) else str(each) for each in choices))
        return choices[choices.index(value)]

    return read


def as_list(value: object) -> list[Any]:
    """Gives a list, of which a lone value is the only item."""
    return value if isinstance(value, list) else [value]


def read_character(value: object) -> str:
    """Reads the character of a tile."""
    if not isinstance(value, str) or len(value) != 1 or not value.isprintable() or value == " ":
        raise Expected('one character in double quotes, such as "a"')
    return value
