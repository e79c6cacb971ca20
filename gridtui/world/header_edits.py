"""Changing the TOML above a map, with the author's comments and layout left alone."""

import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from gridtui.world.format.readers import Expected, Reader

Key = tuple[str, ...]
"""The way to a setting, such as ("slip",) or ("tiles", "L", "reward")."""
Changes = Mapping[Key, object]
"""New values. None removes a setting."""


def changed_header(header: str, changes: Changes) -> str:
    """Gives the header with those changes."""
    for key, value in changes.items():
        header = _changed(header + "\n", key, value).strip("\n")
    return header


def _changed(header: str, key: Key, value: object) -> str:
    wanted = tomllib.loads(header)
    _put(wanted, key, value)
    with suppress(TOMLKitError, ValueError):
        _put(document := tomlkit.parse(header), key, value)
        if tomllib.loads(text := tomlkit.dumps(document)) == wanted:
            return text
    # tomlkit can misplace a key among dotted keys and scattered sections. Then only the layout is given up.
    return "".join(f"{comment}\n" for comment in _comments(header)) + tomlkit.dumps(wanted)


def _put(table: MutableMapping[str, Any], key: Key, value: object) -> None:
    name, rest = key[0], key[1:]
    if rest and name in table:
        _put(table[name], rest, value)
    elif value is not None:
        for inner in reversed(rest):
            value = {inner: value}
        table[name] = value
    elif name in table:
        del table[name]


def _comments(header: str) -> list[str]:
    """A # begins a comment if cutting its line there changes nothing."""
    lines, meaning, comments = header.split("\n"), tomllib.loads(header), []
    for index, line in enumerate(lines):
        for at in (at for at, char in enumerate(line) if char == "#"):
            with suppress(tomllib.TOMLDecodeError):
                if tomllib.loads("\n".join([*lines[:index], line[:at], *lines[index + 1 :]])) == meaning:
                    comments.append(line[at:])
                    break
    return comments


def typed_value(typed: str, read: Reader) -> object:
    """Gives the value that a person meant for a setting. Text needs no quotes, and nothing at all gives None."""
    if not (typed := typed.strip()):
        return None
    with suppress(Expected):
        read(typed)
        return typed
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
    except ValueError, RecursionError:
        return typed
    return typed if isinstance(value, dict) else value


def toml_value(value: object) -> object:
    """Gives a value of a level or a tile as an author would write it, such as 5 for the reward (5.0,)."""
    if isinstance(value, tuple):
        return toml_value(value[0]) if len(value) == 1 else list(map(toml_value, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


def as_typed(value: object) -> str:
    """Writes a value so that `typed_value` reads it back."""
    if value is None or value == ():
        return ""
    return value if isinstance(value, str) else str(toml_value(value)).lower()
