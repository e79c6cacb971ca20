"""What the scripts that photograph the real app share."""

import os
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.draw.canvas import Canvas
from gridtui.draw.look import Look
from gridtui.session.config import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.world.level_file import LevelFile
from gridtui.world.library import find

IMAGES = Path(__file__).parents[1] / "docs/images"


class Camera:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def photograph(self):
        await self.pilot.pause(0.05)
        while not self.app.workspace.playing.is_settled:
            await self.pilot.pause(0.01)
        await self.pilot.pause(0.05)
        canvas = Canvas(*self.app.size, Look())
        for row, strip in enumerate(self.app.screen._compositor.render_strips()):
            canvas.write(0, row, [(segment.text, segment.style) for segment in strip])
        return canvas

    def do(self, command):
        self.app.workspace.playing.engine.do(command)


@asynccontextmanager
async def filming(level, size, *, manual=False):
    """Opens a level, paused, with Q-learning on seed 1 and with no scores."""
    with tempfile.TemporaryDirectory() as data:
        os.environ |= {"COLORTERM": "truecolor", "TERM": "xterm-256color", "GRIDTUI_DATA": data}
        os.environ.pop("NO_COLOR", None)
        config = SessionConfig([(ALGORITHMS["q-learning"], {"seed": 1})], paused=True, manual=manual)
        app = GridApp(LevelFile.open(find(level)), config)
        async with app.run_test(size=size) as pilot:
            yield Camera(app, pilot)
