"""Colours and glyphs, for a dark or light terminal with many colours, few or none.

No meaning rests on hue alone: the heat ramp runs from dark to light, and every mark has a shape.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from rich.color import Color
from rich.style import Style

ARROWS = {
    "up": "↑", "right": "→", "down": "↓", "left": "←",
    "up-right": "↗", "down-right": "↘", "down-left": "↙", "up-left": "↖", "stay": "○",
}  # fmt: skip
RAMP_STEPS = 32

# One character for one, so that nothing moves. A user's own letters are left alone.
TO_ASCII = str.maketrans(
    dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+")
    | dict.fromkeys(map(chr, range(0x2580, 0x25A0)), " ")
    | dict.fromkeys("─━╌┄═–—╴╶╸╺", "-")
    | dict.fromkeys("│┃║▏▕", "|")
    | dict(zip("↑→↓←↗↘↙↖○↕↔⇡⇢⇣⇠★☆▼▲●•·✗✓×…▶◀", r"^>v</\/\o++^>v<*.V^oo.xvx.><", strict=True))
    | dict(zip("‖█▒░≤≥√±⏎⭘▊▎≈◎⇄", "|##:<>v~<o||~o=", strict=True))
    | {"🔎": "> "}
)
_SPELT_OUT = str.maketrans(
    {
        "α": "alpha",
        "γ": "gamma",
        "ε": "epsilon",
        "λ": "lambda",
        "π": "pi",
        "Σ": "sum",
        "√": "sqrt",
        "±": "+-",
        "≤": "<=",
        "≥": ">=",
    }
)


class Palette(NamedTuple):
    """A palette is the colours of one theme, each named for what it marks."""

    page: str
    panel: str
    floor: str
    wall: str
    text: str
    muted: str
    faint: str
    accent: str
    agent: str
    goal: str
    hazard: str
    alarm: str
    route: str
    glow: str
    prize: str
    key: str
    box: str
    ice: str
    series: tuple[str, ...]
    ramp: tuple[str, ...]


DARK = Palette(
    page="#0f1117", panel="#1b1f2b", floor="#232734", wall="#565d70",
    text="#e8eaf0", muted="#9aa2b5", faint="#566078", accent="#7cc4ff", agent="#ffffff",
    goal="#f5c542", hazard="#6b1f33", alarm="#ff5c74", route="#ff9d4d", glow="#f08cff",
    prize="#8fe06a", key="#4fd8d0", box="#b9825a", ice="#b4e4ff",
    series=("#ffa657", "#6cb6ff", "#e58fdc", "#7ee0b0", "#ff8f8f", "#b5a2ff"),
    ramp=("#2b2659", "#2e4283", "#256693", "#1d8a90", "#45ae8a", "#9bd58f"),
)  # fmt: skip
LIGHT = Palette(
    page="#fbfbfd", panel="#e9ecf3", floor="#eceef3", wall="#7b8396",
    text="#1c2030", muted="#565e73", faint="#a3aabb", accent="#0b63b8", agent="#1c2030",
    goal="#f2b91f", hazard="#8f2742", alarm="#d81e45", route="#ee7414", glow="#d445e8",
    prize="#3f9e2f", key="#0f9c9c", box="#a8703f", ice="#5fb4ee",
    series=("#c85a00", "#0b6bcb", "#b03ca3", "#12875a", "#b3343f", "#6a4fd0"),
    ramp=("#8f86d6", "#8ea9e6", "#86c8e2", "#93dfcd", "#b9efbe", "#dffad0"),
)  # fmt: skip
# A smooth ramp collapses on a terminal with 256 colours, so these are picked from its own.
DARK_256 = DARK._replace(
    page="#121212", panel="#262626", floor="#303030", wall="#6c6c6c",
    text="#eeeeee", muted="#a8a8a8", faint="#6c6c6c", hazard="#870000",
    ramp=("#00005f", "#000087", "#005f87", "#005faf", "#0087af", "#00afaf", "#5fd7af", "#87d7af", "#afffaf"),
)  # fmt: skip
LIGHT_256 = LIGHT._replace(
    page="#ffffff", panel="#e4e4e4", floor="#e4e4e4", wall="#808080",
    text="#1c1c1c", muted="#585858", faint="#a8a8a8", agent="#1c1c1c", hazard="#870000",
    ramp=("#8787d7", "#87afff", "#87d7ff", "#afd7ff", "#87ffd7", "#afffd7", "#d7ffaf", "#d7ffd7"),
)  # fmt: skip


@dataclass(frozen=True)
class Look:
    """A look is what a terminal can show, and the styles and wording that suit it."""

    dark: bool = True
    colors: Literal["many", "256", "none"] = "many"
    ascii: bool = False
    own_page: bool = True
    """False when printing, where the terminal's own background and text colour show through."""

    @cached_property
    def palette(self) -> Palette:
        return ((LIGHT, DARK), (LIGHT_256, DARK_256))[self.colors == "256"][self.dark]

    @cached_property
    def ramp(self) -> tuple[str, ...]:
        """The heat map's colours, from the darkest for the lowest value to the lightest for the highest."""
        stops = self.palette.ramp
        places = [step * (len(stops) - 1) / RAMP_STEPS for step in range(RAMP_STEPS)]
        if self.colors == "256":
            return tuple(stops[step * len(stops) // RAMP_STEPS] for step in range(RAMP_STEPS))
        return tuple(blend(stops[int(place)], stops[int(place) + 1], place % 1) for place in places)

    @cached_property
    def colorless(self) -> bool:
        return self.colors == "none"

    @cached_property
    def blocks(self) -> bool:
        """Whether half blocks can stand in for pixels."""
        return not self.ascii and not self.colorless

    def style(self, ink: str | None = None, paper: str | None = None, *, bold: bool = False) -> Style:
        """Gives the style of `ink` on `paper`, by default the page's. It has no colour if the look has none."""
        if self.colorless:
            return _style(None, None, bold, False)
        if not self.own_page:
            return _style(
                None if ink == self.palette.text else ink, None if paper == self.palette.page else paper, bold, False
            )
        return _style(ink or self.palette.text, paper or self.palette.page, bold, False)

    def series(self, index: int) -> str:
        """Gives the colour of a curve, and of its agent."""
        return self.palette.series[index % len(self.palette.series)]

    def chip(self, paper: str) -> Style:
        """Gives the style of bold text on a patch of colour, or in reverse if there is no colour."""
        return _style(None, None, True, True) if self.colorless else _style(ink_on(paper), paper, True, False)

    def words(self, text: str) -> str:
        """Gives the text with its Greek letters and mathematical signs spelt out, if the look is ASCII."""
        return text.translate(_SPELT_OUT) if self.ascii else text


@lru_cache(maxsize=8192)
def _style(ink: str | None, paper: str | None, bold: bool, reverse: bool) -> Style:
    return Style(color=ink, bgcolor=paper, bold=bold, reverse=reverse or None)


@lru_cache(maxsize=4096)
def blend(one: str, other: str, share: float) -> str:
    """Gives the colour that lies `share` of the way from one colour to the other."""
    pairs = zip(Color.parse(one).get_truecolor(), Color.parse(other).get_truecolor(), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


@lru_cache(maxsize=4096)
def ink_on(paper: str) -> str:
    """Gives the colour of text, near black or white, that can be read on a background."""
    red, green, blue = Color.parse(paper).get_truecolor()
    return "#0c0c0c" if 0.25 * red + 0.65 * green + 0.1 * blue > 128 else "#ffffff"
