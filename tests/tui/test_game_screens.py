"""The home screen and the games as text. `pytest --snapshot-update` takes them again."""

import pytest

from gridtui.draw.look import Look
from gridtui.draw.prose import at_most, wrap

from driving import LARGE, SMALL, opened

SCREENS = {
    "home": (None, ""),
    "a level at home": ("windy", "L"),
    "game": ("key-and-door", "m down down"),
    "win": ("cliff", "m w w" + " d" * 9 + " s s"),
    "failure": ("cliff-deadly", "m d"),
    "fog": ("cliff", "m f up right down"),
    "versus": (None, "v 7 enter w d d w enter w w w"),
    "verdict": (None, "v 7 enter w d d d d w w d w d d s d"),
}


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, size, snapshot):
    level, keys = SCREENS[name]
    async with opened(level, size=size) as ui:
        await ui.press(keys)
        assert ui.text == snapshot
        assert "…" not in ui.text


@pytest.mark.parametrize("name", SCREENS)
async def test_ascii_and_no_colour(name, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    level, keys = SCREENS[name]
    async with opened(level, ascii=True) as ui:
        await ui.press(keys)
        assert ui.text.isascii()
        styles = {segment.style for strip in ui.app.screen._compositor.render_strips() for segment in strip}
        colors = [color.get_truecolor() for each in styles for color in (each.color, each.bgcolor) if color]
        assert all(red == green == blue for red, green, blue in colors)


def test_words_are_kept_whole():
    def text(lines):
        return ["".join(word for word, _ in line).rstrip() for line in lines]

    look = Look()
    spans = [("one two three", look.style())]
    assert text(wrap(spans, 7, look)) == ["one two", "three"]
    assert text(at_most(1, spans, 7, look)) == ["one…"]
    assert text(wrap([("迷路迷路", look.style())], 5, look)) == ["迷路", "迷路"]
