"""The text pictures of a world with no map. They come from other people's code, so only their colours are trusted."""

import re

from gridtui.text import plain

MAX_PICTURES = 2_000_000
"""Characters, in all the pictures of a world together. A saved run's header has room for so many."""
COLOR = re.compile(r"\x1b\[([0-9;]{0,40})m")
"""The escape code that sets a colour or a weight, with its numbers."""
_OTHER_CODES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*\x07?|.)")


def cleaned(picture: str) -> str:
    """Gives a picture with no blank lines above or below it, and nothing that a terminal obeys but colours."""
    return "\n".join(map(_cleaned_line, picture.split("\n"))).strip("\n")


def _cleaned_line(line: str) -> str:
    parts = COLOR.split(line)
    parts[::2] = [plain(_OTHER_CODES.sub("", text).expandtabs()) for text in parts[::2]]
    parts[1::2] = [f"\x1b[{numbers}m" for numbers in parts[1::2]]
    return "".join(parts).rstrip()
