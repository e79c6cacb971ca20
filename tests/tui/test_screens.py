"""Every screen as text, at two sizes. `pytest --snapshot-update` takes them again."""

import pytest

from driving import LARGE, SMALL, opened

SCREENS = {
    "start": ("cliff", 0, ""),
    "q-values": ("cliff", 500, "n n n"),
    "best value": ("cliff", 500, "v"),
    "arrows": ("cliff", 500, "v v"),
    "visits": ("cliff", 500, "v v v"),
    "q matrix": ("snakes", 500, "v v v v"),
    "r matrix": ("snakes", 0, "v v v v v"),
    "answer key": ("cliff", 500, "o"),
    "race": ("cliff", 500, "c"),
    "what if": ("cliff", 0, "p right"),
    "inspector": ("russell-norvig", 500, "i left"),
    "step back": ("key-and-door", 100, "b b"),
    "timeline": ("cliff", 500, "{"),
    "snakes": ("snakes", 500, ""),
    "agents": ("cliff", 0, "A"),
    "help": ("key-and-door", 0, "?"),
    "editor": ("rope-bridge", 0, "e down right # s"),
    "settings": ("cliff", 0, "e p"),
    "home": ("windy", 0, "L"),
}


async def show(ui, episodes, keys):
    racing = keys == "c"
    await ui.press(keys * racing)
    if episodes:
        await ui.learn(episodes)
    await ui.press(keys * (not racing))


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])
@pytest.mark.parametrize("name", SCREENS)
async def test_screen(name, size, snapshot):
    level, episodes, keys = SCREENS[name]
    async with opened(level, size=size) as ui:
        await show(ui, episodes, keys)
        assert ui.text == snapshot


@pytest.mark.parametrize("name", SCREENS)
async def test_ascii_and_no_colour(name, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    level, episodes, keys = SCREENS[name]
    async with opened(level, ascii=True) as ui:
        await show(ui, episodes, keys)
        assert ui.text.isascii()
        styles = {segment.style for strip in ui.app.screen._compositor.render_strips() for segment in strip}
        colors = [color.get_truecolor() for each in styles for color in (each.color, each.bgcolor) if color]
        assert all(red == green == blue for red, green, blue in colors)


async def test_a_resize_redraws_as_if_opened_at_that_size():
    async with opened("cliff", size=LARGE) as ui:
        expected = ui.text
        for size in (1, 1), (200, 60), LARGE:
            await ui.pilot.resize_terminal(*size)
            await ui.settle()
        assert ui.text == expected


@pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "120x40"])
async def test_every_change_reaches_the_terminal(size):
    """The other tests read the whole screen afresh, but a terminal is sent only the parts that are said to differ."""
    async with opened("cliff", size=size) as ui:
        terminal = [list(line.ljust(size[0])) for line in ui.lines]

        def display(screen, update):
            if hasattr(update, "spans"):
                for y, start, end in update.spans:
                    for x, strip in update.chops[y].items():
                        for column, char in enumerate(strip.text if strip else "", x):
                            terminal[y][column] = char if start <= column < end else terminal[y][column]
            elif update:
                terminal[:] = [list("".join(strip.text for strip in line)) for line in update.strips]

        ui.app._display = display
        for key in "nnoiivcpponcmfm":
            await ui.press(key)
            await ui.pilot.pause(0.05)
            sent = ["".join(row).rstrip() for row in terminal]
            assert sent == ui.lines, key
