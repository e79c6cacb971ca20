"""Record the real app as docs/images/gridtui.gif. Needs the `plot` extra."""

import asyncio
import os
import tempfile
from functools import partial
from pathlib import Path

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.canvas import Canvas
from gridtui.draw.look import Look
from gridtui.pictures.raster import save_gif
from gridtui.session.session import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.world.level_file import LevelFile
from gridtui.world.library import find

COLUMNS, ROWS = 120, 36
TARGET = Path(__file__).parents[1] / "docs/images/gridtui.gif"


def photograph(app):
    canvas = Canvas(COLUMNS, ROWS, Look())
    for row, strip in enumerate(app.screen._compositor.render_strips()):
        canvas.write(0, row, [(segment.text, segment.style) for segment in strip])
    return canvas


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
                film.append((photograph(app), milliseconds / 1000))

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
    # A viewer that shows only the first frame gets a learned board.
    save_gif(film[40:] + film[:40], TARGET, width=9)
