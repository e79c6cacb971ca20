"""A level that is opened with a legend keeps it while the app runs."""

import shlex
from pathlib import Path

from gridtui.session.config import SessionConfig
from gridtui.tui.app import GridApp
from gridtui.usercode.finding import find_algorithm
from gridtui.world.format.legend import read_legend
from gridtui.world.level_file import LevelFile

from driving import driven
from helpers import command, written


async def test_the_legend_is_in_the_copied_command_and_is_used_on_reloading():
    file = LevelFile.open(Path(written("maze.txt", "P,0,2")), None, read_legend(",=coin,P=start,0=floor,2=goal"))
    async with driven(GridApp(file, SessionConfig([(find_algorithm("sarsa"), {"seed": 1})], paused=True))) as ui:
        await ui.press("y")
        words = shlex.split(ui.app.clipboard)
        assert words[words.index("--legend") + 1] == "comma=coin,P=start,0=floor,2=goal"
        assert command("train --episodes 1", *words[2:]).status == 0
        written("maze.txt", "P00,2")
        await ui.until(lambda: ui.state.level.maps[0] == (tuple("S..$G"),))
