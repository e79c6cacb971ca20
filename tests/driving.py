"""Driving the real app."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from gridtui.session.config import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.tui.widgets.picture import Picture
from gridtui.usercode.finding import find_algorithm
from gridtui.world.level_file import LevelFile
from gridtui.world.library import as_world, find

SMALL, LARGE = (80, 24), (120, 40)
PATIENCE = 60
"""Seconds. It only keeps a broken test from hanging."""


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def state(self):
        return self.playing.state

    @property
    def playing(self):
        return self.app.workspace.playing

    @property
    def snapshot(self):
        return self.state.frame.snapshot

    @property
    def lines(self):
        return [strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    @property
    def said(self):
        return " ".join(note.message for note in self.app._notifications)

    def send(self, key):
        """A key, without waiting for what it does."""
        key, character = (_character_to_key(key), key) if len(key) == 1 else (key, " " if key == "space" else None)
        self.app.post_message(events.Key(key, character))

    async def press(self, keys):
        for key in keys.split():
            self.send(key)
            await self.settle()

    async def settle(self):
        for _ in range(3):  # a key goes from the app to a widget, and what it causes comes back
            await self.pilot.pause(0)
        await self.until(self._is_settled)
        await self.pilot.pause(0)

    def _is_settled(self):
        workspace = self.app.workspace
        if any(
            picture.is_behind or getattr(picture, "is_sliding", False) for picture in self.app.screen.query(Picture)
        ):
            return False
        if not (getattr(self.app.screen, "is_settled", True) and self.app.next_level.is_current):
            return False
        if not workspace:
            return True
        playing, editing = workspace.playing, workspace.editing
        calm = not playing or playing.is_settled or (playing.engine.is_idle and playing.state.frame.running)
        return calm and (not editing or editing.solver.is_current)

    async def until(self, done):
        deadline = time.monotonic() + PATIENCE
        while not done():
            assert self.app._exception is None
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.002)

    async def sees(self, text):
        await self.until(lambda: text in self.text)

    async def until_paused(self):
        await self.until(lambda: not self.state.frame.running)
        await self.settle()

    async def learn(self, episodes):
        """Exactly that many more, which no key can ask for."""
        self.playing.engine.do(lambda session: session.advance(10**9, episodes=episodes))
        await self.settle()

    def place(self, cell):
        """Where a cell is on the screen."""
        widget = self.app.screen.query("Stage, EditorPage, GamePage, LessonPage").first()
        board = widget.placement if hasattr(widget, "placement") else widget.placements[0]
        board = board.moved(*widget.region.offset)
        return board.x + cell[1] * board.layout.width + 1, board.y + cell[0] * board.layout.height + 1

    async def click(self, cell):
        await self.pilot.click(offset=self.place(cell))
        await self.settle()


@asynccontextmanager
async def opened_table(world, agents="q-learning", *, size=SMALL, paused=True, ascii=False, **options):
    sides = [(find_algorithm(each), {"seed": 1} | options) for each in agents.split(",")]
    async with driven(GridApp(as_world(world), SessionConfig(sides, paused=paused), ascii=ascii), size) as driver:
        yield driver


@asynccontextmanager
async def opened(
    level=None, agents="q-learning", *, size=SMALL, manual=False, paused=True, editing=False, ascii=False, **options
):
    algorithms = map(find_algorithm, agents.split(",")) if isinstance(agents, str) else [agents]
    config = SessionConfig([(each, {"seed": 1} | options) for each in algorithms], manual=manual, paused=paused)
    app = GridApp(level and LevelFile.open(find(level)), config, editing=editing, ascii=ascii)
    async with driven(app, size) as driver:
        yield driver


@asynccontextmanager
async def driven(app, size=SMALL):
    async with app.run_test(size=size) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
