"""The right programs, and how homework is dressed when it is handed in."""

import json
import tomllib
from pathlib import Path
from typing import NamedTuple

SHAPES = ("update", "class", "loop", "planner", "choice")


class Program(NamedTuple):
    name: str
    shape: str
    algorithm: str
    source: str
    usage: dict[str, str]
    """The lines of Python that use it."""


RIGHT = [
    Program(f"{shape}-{name}", shape, entry.pop("as"), entry.pop("source"), entry)
    for shape in SHAPES
    for name, entry in tomllib.loads((Path(__file__).parent / "right" / f"{shape}.toml").read_text("utf-8")).items()
]

_BEFORE = """\
!pip install gymnasium
%matplotlib inline
from google.colab import drive
import os
import gymnasium as gym
import matplotlib.pyplot as plt
drive.mount('/content/drive')
os.chdir('/content/drive/MyDrive')
env = gym.make('FrozenLake-v1', render_mode='human')
"""
_AFTER = """\
for episode in range(10**9):
    env.reset()
    while not env.step(env.action_space.sample())[2]:
        print(episode)
plt.plot(range(episode))
plt.show()
"""


def hand_in(source, path):
    """Writes a program as a script or a notebook, between cells that set up Colab, train and plot."""
    cells = _BEFORE, source, _AFTER
    notebook = {"cells": [{"cell_type": "code", "source": each.splitlines(keepends=True)} for each in cells]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook) if path.suffix == ".ipynb" else "\n".join(cells), "utf-8")
    return str(path)
