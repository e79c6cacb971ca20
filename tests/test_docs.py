"""The docs' commands and examples run, and their tables are complete."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.options import OPTIONS
from gridtui.tui.keys import common, editing, game, home, playing
from gridtui.world.format.settings import SETTINGS, TILE_SETTINGS
from gridtui.world.tiles import BUILT_IN

from corpus.programs import hand_in
from helpers import Q_RULE, ROOT, command, written

PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def read(name):
    return PAGES[name].read_text("utf-8")


def run_command(line):
    quicker = re.sub(r"--runs \d{3,}", "--runs 20", line)  # the findings have tests of their own
    words = shlex.split(quicker, comments=True)[1:]
    done = command("", *words)
    if not words or words[0] in ("play", "edit", "versus", "learn"):  # they read their input, then look for a terminal
        assert "needs a terminal" in done.err, line
    else:
        assert (done.status, done.err) == (0, ""), line


@pytest.mark.parametrize("name", [name for name in PAGES if re.search(r"^gridtui|^```python", read(name), re.M)])
def test_a_page_runs(name):
    if name == "grading.md":
        written("my_rule.py", Q_RULE)
        hand_in(Q_RULE, Path("submissions/first/homework.ipynb"))
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", read(name), re.M | re.S):
        if language == "text":
            Path("mine.txt").write_text(block, "utf-8")
            assert command("check mine.txt").status == 0
        elif language == "python":
            path = Path("my_agent.py" if "def act(" in block else "my_rule.py")
            path.write_text(block, "utf-8")
            subprocess.run([sys.executable, path], check=True)
        for line in re.findall(r"^gridtui(?: .*)?$", block, re.M):
            run_command(line)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for target, heading in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", read(name)):
        path = PAGES[name].parent / target
        assert path.exists(), target
        assert not heading or f"# {heading.replace('-', ' ')}\n" in path.read_text("utf-8").lower()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("agents.md", [*ALGORITHMS, *OPTIONS.keys() - {"episodes"}]),
        ("levels.md", [*SETTINGS, *TILE_SETTINGS, *BUILT_IN]),
        (
            "by-hand.md",
            [key.key_display for key in (*game.MOVING, *game.GAME, *game.VERSUS, *home.HOME) if key.tooltip],
        ),
        ("editor.md", [key.key_display for key in editing.EDITING if key.show]),
        (
            "playing.md",
            [key.key_display for key in (*playing.WATCHING, *playing.PLAYING, *common.EVERYWHERE) if key.tooltip],
        ),
    ],
)
def test_the_tables_are_complete(name, words):
    assert [word for word in words if f"`{word}`" not in read(name)] == []
