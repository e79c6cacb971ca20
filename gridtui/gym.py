"""Any level as a Gymnasium environment: `gymnasium.make("gridtui.gym:gridtui/Level-v0", level="cliff")`."""

import os
import time
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from gymnasium.wrappers import TimeLimit
from rich.console import Console
from rich.control import Control
from rich.segment import SegmentLines

from gridtui.draw.canvas import Canvas
from gridtui.draw.look import Look
from gridtui.errors import InputError
from gridtui.text import quoted
from gridtui.world.build import build
from gridtui.world.format.legend import Legend
from gridtui.world.level import Level
from gridtui.world.library import load
from gridtui.world.mdp import MDP, Floats, is_terminal, outcomes
from gridtui.world.sampling import draw_start, sample_step
from gridtui.world.tiles import BARE_FLOOR
lazy from gridtui.pictures.raster import pixels
lazy from gridtui.pictures.stills import state_still

Info = dict[str, Any]

_LEVELS_OWN = 2**62
"""Stands for each level's own step limit in the registry, which has one entry for all levels."""


class LevelEnv(gymnasium.Env[int, int]):
    """This Gymnasium environment plays one level.

    An observation is `row * columns + column`, plus `rows * columns` times a bit for each item held. Where
    there are boxes or guards, that holds while they are as they began, and the other states follow with no gaps.
    An illegal action bumps; `info["action_mask"]` marks the legal ones. A map that changes counts steps
    from the last seeded reset. As is Gymnasium's way, the step limit is a wrapper that `gymnasium.make` adds.
    """

    metadata = {"render_modes": ["ansi", "rgb_array", "human"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        level: Level | str | os.PathLike[str] = "cliff",
        render_mode: str | None = None,
        rules: str | None = None,
        legend: str | Legend | None = None,
    ) -> None:
        self.level = level if isinstance(level, Level) else load(level, rules=rules, legend=legend)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"There is no render mode {quoted(render_mode)}. Use ansi, rgb_array or human.")
        self.render_mode, self._screen = render_mode, Console()
        self._rows_shown = 0
        self.world, self._env_rng = build(self.level), np.zeros(1, np.uint64)
        self._steps = 0
        self._terminal_state: int | None = None
        self.s = int(self._mdp.starts[0])
        self.observation_space = gymnasium.spaces.Discrete(len(self._mdp.live))  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(self.level.actions))  # type: ignore[assignment]
        self._tables: dict[int, dict[int, dict[int, list[tuple[float, int, float, bool]]]]] = {}

    @property
    def _phase(self) -> int:
        return self.world.phase_at(self._steps)

    @property
    def _mdp(self) -> MDP:
        return self.world.maps[self._phase]

    @property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """`P[state][action]` lists `(chance, next state, reward, terminated)`, for the map in force."""
        if self._phase not in self._tables:
            self._tables[self._phase] = {
                state: {action: self._transitions(state, action) for action in self._mdp.actions}
                for state in range(len(self._mdp.live))
            }
        return self._tables[self._phase]

    @cached_property
    def initial_state_distrib(self) -> Floats:
        return np.bincount(self._mdp.starts, minlength=len(self._mdp.live)) / len(self._mdp.starts)

    @property
    def is_stationary(self) -> bool:
        """Whether `P` holds for good, which it does not on a map that changes."""
        return len(self.world.maps) == 1

    def get_action_meanings(self) -> list[str]:
        """Gives the actions' names."""
        return list(self.level.actions)

    def _transitions(self, state: int, action: int) -> list[tuple[float, int, float, bool]]:
        if not self._mdp.live[state]:
            return [(1.0, state, 0.0, True)]
        return [
            (chance, to, reward, is_terminal(event)) for chance, to, reward, event in outcomes(self._mdp, state, action)
        ]

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        """Begins an episode, and gives its first observation and info."""
        super().reset(seed=seed)
        self._steps, self._terminal_state = self._steps if seed is None else 0, None
        self._env_rng[0] = self.np_random.integers(2**63)
        with np.errstate(over="ignore"):
            self.s = int(draw_start(self._mdp, self._env_rng))
        self._show()
        return self.s, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        """Takes an action, and gives the observation, reward, terminated, truncated (always False) and info."""
        if not 0 <= action < len(self.level.actions):
            raise gymnasium.error.InvalidAction(f"An action is from 0 to {len(self.level.actions) - 1}, not {action}.")
        if self.s == self._terminal_state:  # a terminal state is absorbing
            return self.s, 0.0, True, False, self._info()
        with np.errstate(over="ignore"):
            _, reward, self.s, event = sample_step(self._mdp, self.s, int(action), self._env_rng)
        self._steps, self._terminal_state = self._steps + 1, self.s if is_terminal(event) else None
        self._show(wait=True)
        return self.s, float(reward), is_terminal(event), False, self._info()

    def _info(self) -> Info:
        return {"action_mask": self._mdp.legal[self.s].astype(np.int8)}

    def render(self) -> Any:
        """Gives the map as text for "ansi", or as pixels for "rgb_array". For "human", each step has drawn itself."""
        if self.render_mode == "rgb_array":
            return pixels(self._picture(Look()))
        return self._text() if self.render_mode == "ansi" else None

    def _picture(self, look: Look, width: int = 80, height: int = 24) -> Canvas:
        return state_still(self.world, self._phase, self.s, look, width, height)

    def _show(self, *, wait: bool = False) -> None:
        """In a terminal, each picture takes the place of the last."""
        if self.render_mode != "human":
            return
        time.sleep(wait / self.metadata["render_fps"])
        if not self._screen.is_terminal:
            print(self._text())
            return
        picture = self._picture(Look(own_page=False), min(self._screen.width, 80), min(self._screen.height - 1, 24))
        self._screen.control(Control.move_to_column(0, -self._rows_shown))
        self._screen.print(SegmentLines(map(picture.line, range(picture.height)), new_lines=True), end="")
        self._rows_shown = picture.height

    def _text(self) -> str:
        board = self.world.board(self._phase, self.world.space.configuration(self.s))
        tiles = [self.level.floor if tile == BARE_FLOOR else tile.char for tile in board.ground.table.tiles]
        chars = [tiles[kind] for kind in board.at(np.arange(self.world.space.cells))]
        chars[self.world.space.cell(self.s)] = "@"
        width, columns = max(map(len, chars)), self.level.shape[1]
        rows = (chars[first : first + columns] for first in range(0, len(chars), columns))
        return "".join((" " * (width > 1)).join(char.ljust(width) for char in row) + "\n" for row in rows)


def with_level_limit(env: gymnasium.Env[int, int]) -> gymnasium.Env[int, int]:
    """Puts the level's `max_steps` in force, unless `make` was given a `max_episode_steps`."""
    if isinstance(env, TimeLimit) and env.spec and env.spec.max_episode_steps == _LEVELS_OWN:
        return TimeLimit(env.env, env.get_wrapper_attr("level").max_steps)
    return env


gymnasium.register(
    "gridtui/Level-v0",
    entry_point="gridtui.gym:LevelEnv",
    max_episode_steps=_LEVELS_OWN,
    additional_wrappers=(WrapperSpec("with_level_limit", "gridtui.gym:with_level_limit", {}),),
)
