"""A file's text to its settings and its maps."""

import re

from gridtui.errors import Problem
from gridtui.world.format.pasted import pasted_rows
from gridtui.world.format.rows import Line

MAX_MAPS = 100
MAX_FILE_LINES = 200_000

_FENCE = re.compile(r"""(```).*|(?:\w+\s*=\s*)?("{3}|'{3})\\?""")
"""The first line of a Markdown code block, or of a Python string of several lines."""


def split_sections(text: str, problems: list[Problem]) -> list[list[Line]]:
    """Gives the lines of the settings, which may be empty, and then of each map."""
    lines = re.split(
        r"\r*\n|\r", text.lstrip("\ufeff").replace("\xa0", " ").replace("\u202f", " "), maxsplit=MAX_FILE_LINES
    )
    typed_at = [index for index, content in enumerate(lines) if content.strip()]
    fence = _FENCE.fullmatch(lines[typed_at[0]].strip()) if len(typed_at) > 2 else None
    if fence and lines[typed_at[-1]].strip() == (fence[1] or fence[2]):
        lines[typed_at[0]] = lines[typed_at[-1]] = ""  # pasted from a page, fence and all
    sections: list[list[Line]] = [[]]
    for line, content in enumerate(lines, 1):
        if content.strip(" \t,;") == "---":
            sections.append([])
        else:
            sections[-1].append((line, content))
    if len(lines) > MAX_FILE_LINES:
        problems.append(
            Problem(len(lines), 1, f"The file is past the limit of {MAX_FILE_LINES:,} lines.", "Shorten it.")
        )
    filled = [section for section in sections if any(content.strip() for _, content in section)]
    if len(filled) > MAX_MAPS + 1:
        problems.append(Problem(filled[-1][0][0], 1, f"The file is past the limit of {MAX_MAPS} maps.", "Use fewer."))
    if len(filled) > 1:
        return filled
    if not filled:
        return [[], []]
    typed = [(line, content) for line, content in filled[0] if content.strip()]
    if not any(re.match(r"\s*(\[\w|[a-z_]{2,}\s*=)", content) for _, content in typed) or pasted_rows(typed):
        return [[], filled[0]]
    if len(sections) == 1:
        line = next((line for line, content in typed if not re.match(r"\s*(\[|# |\w+\s*=)", content)), typed[-1][0])
        problems.append(Problem(line, 1, "Nothing separates the settings from a map.", "Put a line --- above the map."))
    return [filled[0], []]
