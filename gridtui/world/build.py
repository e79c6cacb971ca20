"""`Level` to `World`."""

import math
from functools import lru_cache
from statistics import fmean

from gridtui.compiling import flag
from gridtui.world.board import Ground, TileTable
from gridtui.world.level import Level
from gridtui.world.mdp import FELL, make_mdp
from gridtui.world.mechanics.catalogue import MECHANICS
from gridtui.world.rows import RowMaker
from gridtui.world.search import can_be_listed, check_columns, list_states, reach_states
from gridtui.world.stepping import Stepper
from gridtui.world.world import World


@lru_cache(maxsize=2)
def build(level: Level) -> World:
    """Makes a level's world, by working out every state and where each move leads from it."""
    table = TileTable(level)
    mechanics = tuple(kind(table) for kind in MECHANICS if kind.is_in(level))
    grounds, listed = [Ground(table, phase) for phase in range(len(level.maps))], can_be_listed(level, mechanics)
    # Where only reachable states are numbered, a fall's starts are not evenly spaced, so each is a move of its own.
    falls = not listed and any(tile.effect == "restart" for tile in level.used)
    starts = math.lcm(*(len(each.starts) for each in grounds)) if falls else 1
    maker = RowMaker(table, starts, math.prod(each.branches for each in mechanics))
    check_columns(mechanics, maker)
    steppers = [Stepper(each, mechanics, starts) for each in grounds]
    space, phases = (list_states if listed else reach_states)(steppers, mechanics, maker)

    scatters = [each.starts - each.starts[0] if listed else each.starts[:1] * 0 for each in grounds]
    chancy = any(len(each) > 1 and (rows.event == FELL).any() for each, rows in zip(scatters, phases, strict=True))
    maps = tuple(
        make_mdp(
            maker.chances(),
            [tile.reward or level.step_reward for tile in table.tiles],
            true_rewards=[fmean(tile.true_reward) if tile.true_reward else None for tile in table.tiles],
            slippery=maker.is_slippery,
            chancy=chancy,
            starts=ground.starts,
            scatter=scatter,
            restricted=flag(level.blocked == "illegal"),
            **rows._asdict(),
        )
        for ground, scatter, rows in zip(grounds, scatters, phases, strict=True)
    )
    settings = level.gamma, level.max_steps, level.changes_at, level.agent
    return World(level.name, level.actions, space, maps, *settings, level, tuple(grounds), about=level.about)
