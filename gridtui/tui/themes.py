"""Textual's own widgets, in the colours of the boards."""

import os
from functools import cache
from typing import Any

from rich.segment import Segment
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from gridtui.draw.canvas import in_ascii
from gridtui.draw.look import Look

_look = cache(Look)  # a look keeps the styles that it has made


class AsciiFilter(LineFilter):
    """This filter is for `--ascii`. It covers Textual's own widgets, borders and scroll bars."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return in_ascii(segments)


def look_of(app: App[Any]) -> Look:
    """Gives the look for an app's theme and terminal. Sixteen colours cannot carry a heat map, and count as none."""
    ascii = any(isinstance(each, AsciiFilter) for each in app.get_line_filters())
    if os.environ.get("NO_COLOR") or app.console.color_system not in ("truecolor", "256"):
        return _look(app.theme != "light", "none", ascii)
    return _look(app.theme != "light", "many" if app.console.color_system == "truecolor" else "256", ascii)


def theme_for(look: Look) -> Theme:
    """Makes the theme that matches a look."""
    palette = look.palette
    return Theme(
        name="dark" if look.dark else "light",
        dark=look.dark,
        primary=palette.accent,
        accent=palette.route,
        success=palette.accent,
        error=palette.alarm,
        foreground=palette.text,
        background=palette.page,
        surface=palette.panel,
        panel=palette.panel,
        variables={
            "block-cursor-foreground": palette.page,
            "scrollbar": palette.faint,
            "scrollbar-background": palette.page,
        },
    )
