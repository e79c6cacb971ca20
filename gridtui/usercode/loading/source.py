"""The statements of a Python file or a notebook."""

import ast
import json
import linecache
import re
import textwrap
import warnings
from pathlib import Path
from typing import NamedTuple

from gridtui.text import plain
from gridtui.usercode.faults import RuleError, fault_at

SUFFIXES = (".py", ".ipynb")
LARGEST = 200 * 2**20

_FOR_THE_SHELL = re.compile(r"\s*(?:[!%?]|\w+\s*=\s*[!%]|(?:pip3?|conda|apt|apt-get|cd|ls) |[\w.]+\?+\s*$)")
_NOT_PYTHON = re.compile(r"\s*%%(?!time|capture|prun|writefile|file)")


class Source(NamedTuple):
    """A source is the top-level statements of a file, each with the name of the file or the cell that it is in."""

    statements: list[tuple[str, ast.stmt]]
    unreadable: list[RuleError]
    """The syntax errors of a notebook's cells that define something. The other cells still count."""


def split_spec(spec: str) -> tuple[Path, str]:
    """Splits `FILE[:name]` into the file and the name of a function or class, which may be empty."""
    named = re.fullmatch(r"(.*\.(?:py|ipynb)):(\w*)", spec, re.IGNORECASE | re.DOTALL)
    return (Path(named[1]), named[2]) if named else (Path(spec), "")


def names_code(spec: str) -> bool:
    """Says whether an agent's name is that of a file of code."""
    return split_spec(spec)[0].suffix.lower() in SUFFIXES


def read_source(path: Path) -> Source:
    """Reads a file. Lines that are meant for a notebook's shell are passed over."""
    name = plain(str(path))
    try:
        if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST):
            raise RuleError(f"{name} is not a file of code.")
        data = path.read_bytes()
    except OSError as error:
        raise RuleError(f"Cannot read {name}: {error.strerror}.") from error
    text = data.decode(json.detect_encoding(data), "replace")
    if path.suffix.lower() != ".ipynb" and not re.match(r'\s*\{\s*"(cells|nbformat|metadata)"', text):
        return Source(_statements(str(path), text), [])
    source = Source([], [])
    for number, cell in enumerate(_cells(name, text), 1):
        try:
            source.statements.extend([] if _NOT_PYTHON.match(cell) else _statements(f"{path}, cell {number}", cell))
        except RuleError as error:
            source.unreadable.extend([error] if re.search(r"^\s*(def|class) ", cell, re.MULTILINE) else [])
    return source


def _cells(name: str, text: str) -> list[str]:
    try:
        cells = json.loads(text)["cells"]
        return ["".join(cell["source"]) if cell["cell_type"] == "code" else "" for cell in cells]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise RuleError(f"{name} is damaged, or is not a notebook. Save it again from Jupyter or Colab.") from error


def _statements(file: str, text: str) -> list[tuple[str, ast.stmt]]:
    text = re.sub(r"\r\n?", "\n", text).replace("\xa0", " ")  # a web page's spaces come along with pasted code
    lines = textwrap.dedent(re.sub("[\ufeff\u200b\x1a]", "", text)).split("\n")
    linecache.cache[file] = len(text), None, [line + "\n" for line in lines], file
    while True:
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse("\n".join(lines), file)
            return [(file, each) for statement in tree.body for each in _unguarded(statement)]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = getattr(error, "lineno", None) or 1
            if not _pass_over(lines, line - 1):
                raise fault_at(file, line, f"{type(error).__name__}: {getattr(error, 'msg', error)}") from error


def _pass_over(lines: list[str], index: int) -> bool:
    """Only a line that Python has refused is taken for the shell's, since `% 2` may go on from the line above."""
    if index >= len(lines) or not _FOR_THE_SHELL.match(line := lines[index]):
        return False
    lines[index] = line[: len(line) - len(line.lstrip())] + "pass"
    while line.endswith("\\") and index + 1 < len(lines):
        index += 1
        line, lines[index] = lines[index], ""
    return True


def _unguarded(statement: ast.stmt) -> list[ast.stmt]:
    """The settings that a function reads are often under `if __name__ == "__main__"`."""
    if isinstance(statement, ast.If) and "__name__ == '__main__'" in ast.unparse(statement.test):
        return statement.body
    return [statement]
