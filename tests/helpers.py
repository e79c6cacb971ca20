"""What many tests need."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import strategies as st

import gridtui
from gridtui.agents.algorithm import NO_ACTION, Step
from gridtui.cli.main import run
from gridtui.runtime.run import Run
from gridtui.usercode.finding import find_algorithm
from gridtui.world.build import build

ROOT = Path(__file__).parents[1]
GRIDTUI = [sys.executable, "-m", "gridtui"]
UP, RIGHT, DOWN, LEFT = range(4)
TAXI, LAKE, CLIFF = "Taxi-v4", "FrozenLake-v1", "CliffWalking-v1"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a pseudo-terminal")

# Every feature of the level language that changes what the loop does.
EVERYTHING = """\
gamma = 0.9
moves = 8
stay = true
blocked = "illegal"
slip = 0.1
gusts = true
step_reward = [-2, 0]
max_steps = 30
changes_at = [150]
[tiles.J]
effect = "jump"
to = "a"
---
S.K#a.
.^$D.G
SCJ#XH
---
S.K#a.
#^$D.G
SCJ.XH
"""

MOVING = (
    "tiles.I.effect = 'slide'|tiles.B.effect = 'box'|tiles.P = {effect = 'plate', opens = 'D'}|"
    "tiles.O = {effect = 'target', finish = 10}|tiles.E = {effect = 'guard', walks = 'up'}|"
    "tiles.R = {effect = 'guard', walks = 'random'}|tiles.Z = {effect = 'guard', walks = 'chase'}|---|"
)
"""The settings for a level with tiles that move. Its rows follow."""

Q_RULE = """\
def q_learning(state, action, reward, next_state, value, params):
    ahead = 0 if next_state is None else np.max(value[next_state])
    value[state, action] += params["alpha"] * (reward + params["gamma"] * ahead - value[state, action])
    return value
"""


def level_of(text):
    """A bundled level's name, or a level's text with | for a line end."""
    return gridtui.load(text) if text[0].islower() and "=" not in text else gridtui.parse(text.replace("|", "\n"))


def world_of(text):
    return build(level_of(text))


def run_of(level, agent="q-learning", **options):
    return Run(world_of(level), find_algorithm(agent), {"seed": 1} | {k.rstrip("_"): v for k, v in options.items()})


def step_of(state, action, reward, next_state, next_action=NO_ACTION, *, time=0, terminated=False, truncated=False):
    return Step(state, action, float(reward), next_state, next_action, terminated, truncated, time)


def table(run):
    """What a run learns."""
    return run.setup.values if run.algorithm.predicts else run.setup.scores


def written(name, text):
    Path(name).write_text(text.replace("|", "\n"), "utf-8")
    return name


class Output(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not strict JSON"))


def command(line, *more):
    """Run `gridtui LINE MORE...` in this process."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True) for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        status = run([*line.split(), *map(str, more)])
    return Output(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


@st.composite
def level_texts(draw, gammas=(0.5, 0.9)):
    """Small playable levels that mix the whole language."""
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(3, 5))
    cells = draw(st.lists(st.sampled_from("......##SGTCHX^v<>DJEW"), min_size=rows * columns, max_size=rows * columns))
    for place, char in zip(
        draw(st.permutations(range(len(cells)))), "Sa" + draw(st.sampled_from(["", "K", "$", "K$"])), strict=False
    ):
        cells[place] = char
    choices = {
        "gamma": gammas,
        "step_reward": (-1, 0, -0.04, [-3, 1]),
        "bump_reward": (-1, -5, 0),
        "moves": (4, 8),
        "stay": (False, True),
        "blocked": ("bump", "illegal"),
        "slip": (0, 0, 0.2, 1),
        "slip_to": ("sides", "others", "stay"),
        "gusts": (False, True),
        "start": ("marked", "anywhere"),
    }
    settings = [f"{key} = {json.dumps(draw(st.sampled_from(values)))}" for key, values in choices.items()]
    when = draw(st.sampled_from(["enter", "leave"]))
    tiles = [
        f'tiles.J = {{effect = "jump", to = "a", reward = -2, when = "{when}"}}',
        'tiles.E = {effect = "end", reward = [1, 3], when = "leave"}',
        "tiles.W = {wind = [-2, 1], slip = 0.5}",
        "tiles.X = {}",
    ]
    drawn = ["".join(cells[first : first + columns]) for first in range(0, len(cells), columns)]
    return "\n".join([*settings, *tiles, "---", *drawn]) + "\n"
