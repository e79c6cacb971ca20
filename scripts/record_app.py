"""Record the real app as docs/images/gridtui.gif. Needs the `dev` extra."""

import asyncio
import os
import tempfile
from functools import cache, partial
from pathlib import Path

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.session.session import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.world.level_file import LevelFile
from gridtui.world.library import find

COLUMNS, ROWS, WIDE, TALL = 120, 36, 9, 18
TARGET = Path(__file__).parents[1] / "docs/images/gridtui.gif"


@cache
def shape(char, bold):
    """A character as a mask. Blocks and braille are drawn to fill their cell, as terminals draw them."""
    mask = Image.new("L", (WIDE, TALL))
    pen, code = ImageDraw.Draw(mask), ord(char)
    if char == "▀":
        pen.rectangle((0, 0, WIDE, TALL // 2 - 1), 255)
    elif "▁" <= char <= "█":
        pen.rectangle((0, TALL - TALL * (code - ord("▀")) // 8, WIDE, TALL), 255)
    elif 0x2800 <= code <= 0x28FF:
        for bit, (column, row) in enumerate(zip([0, 0, 0, 1, 1, 1, 0, 1], [0, 1, 2, 0, 1, 2, 3, 3], strict=True)):
            x, y = 1 + column * WIDE // 2, 1 + row * TALL // 4
            if code >> bit & 1:
                pen.rectangle((x, y, x + 1, y + 1), 255)
    else:
        face = font_manager.FontProperties(family="DejaVu Sans Mono", weight="bold" if bold else "normal")
        pen.text((0, 0), char, 255, ImageFont.truetype(font_manager.findfont(face), 15))
    return mask


def photograph(app):
    image = Image.new("RGB", (COLUMNS * WIDE, ROWS * TALL))
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        characters = ((char, segment.style) for segment in strip for char in segment.text)
        for column, (char, style) in enumerate(characters):
            box = column * WIDE, row * TALL, (column + 1) * WIDE, (row + 1) * TALL
            image.paste(tuple(style.bgcolor.get_truecolor()), box)
            image.paste(tuple(style.color.get_truecolor()), box, shape(char, bool(style.bold)))
    return image


def sample_step(session, steps):
    """The film sets the pace, and not the clock."""
    session.advance(steps)
    session.pace.running, session.pace.full, session.pace.auto = True, steps > 1, None
    session.pace.hold(3600)


async def record():
    config = SessionConfig([(ALGORITHMS["q-learning"], {"seed": 1})], paused=True)
    app, film = GridApp(LevelFile.open(find("cliff")), config), []
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        playing = app.workspace.playing

        async def scene(frames, steps, milliseconds):
            for _ in range(frames):
                playing.engine.do(partial(sample_step, steps=steps))
                while not playing.is_settled:
                    await pilot.pause(0.01)
                await pilot.pause(0.05)
                film.append((photograph(app), milliseconds))

        await scene(16, 1, 220)
        await scene(24, 420, 110)
        await scene(14, 1, 220)
        await pilot.press("c")
        await scene(24, 520, 110)
        await scene(16, 1, 220)
        await pilot.press("c", "o")
        await scene(10, 1, 350)
    return film


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        os.environ |= {"COLORTERM": "truecolor", "TERM": "xterm-256color", "GRIDTUI_DATA": data}
        os.environ.pop("NO_COLOR", None)
        film = asyncio.run(record())
    film = film[40:] + film[:40]  # a viewer that shows only the first frame gets a learned board
    samples = Image.new("RGB", (COLUMNS * WIDE, 4 * ROWS * TALL))
    for index, (image, _) in enumerate(film[:: len(film) // 4 + 1]):
        samples.paste(image, (0, index * ROWS * TALL))
    palette = samples.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image, _ in film)
    first.save(TARGET, save_all=True, append_images=rest, duration=[time for _, time in film], loop=0)
