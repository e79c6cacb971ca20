"""What a board shows, whoever's it is: a learner's, the answer key's, the editor's or a bare map."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Step
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, WALKED, Bools, Floats, Ints, epsilon_greedy_chances, row_max, rows_of
from gridtui.world.tiles import BARE_FLOOR, Tile
from gridtui.world.world import World
lazy from gridtui.planning.solution import Solution

View = Literal["q", "value", "route", "visits"]


class Reading(NamedTuple):
    """A reading is the numbers of some cells: their scores by action, greedy actions and values."""

    q: Floats
    """NaN for an illegal action."""
    known: Bools
    best: Bools
    value: Floats
    """NaN for a cell that nothing is known about."""
    earned: Floats | None = None
    """The share of each value that comes from experience, where the rest is a hopeful first guess."""
    chances: bool = False
    """Whether the scores are chances."""
    only_chances: bool = False
    """Whether a cell's value is merely its largest chance."""


class Flash(NamedTuple):
    """A flash is an event, such as a fall, to show in the cell where it just happened."""

    cell: int
    event: int
    reward: float
    caught: bool = False


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene is all that a board shows. Its cells are numbered `row * columns + column`."""

    level: Level
    tiles: Sequence[Tile]
    grid: NDArray[np.uint16]
    """By row and column: the place in `tiles`."""
    read: Callable[[Ints], Reading] | None = None
    view: View = "value"
    truth: Scene | None = None
    """To mark errors against."""
    lossless: Callable[[Ints], Bools] | None = None
    """In a scene of true values: by cell and action, whether nothing is lost by taking it."""
    agent: int | None = None
    trail: Sequence[int] = ()
    updated: tuple[int, int] | None = None
    """A cell and an action."""
    flash: Flash | None = None
    glow: tuple[Ints, Floats] | None = None
    route: Mapping[int, tuple[int, int]] = field(default_factory=dict)
    """By cell: the action taken there, and the cell that it reaches."""
    route_color: str | None = None
    corrections: Mapping[int, int] = field(default_factory=dict)
    """By cell: the action that would have been better than the player's."""
    cursor: int | None = None
    seen: Mapping[int, float | None] | None = None
    """In fog: the only cells to show, with what they paid."""
    empty: str = ""
    """Stands in a cell that has no value."""
    configuration: int = 0
    arrows: bool = True
    """Whether the greedy actions are marked."""

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """The values at the two ends of the heat ramp."""
        if not self.read:
            return self.truth.scale if self.truth else None
        shared = self.truth and self.truth.scale
        reading = self.read(np.arange(0, 1 if shared else self.grid.size, self.grid.size // 4000 * 2 + 1))
        return (1 / reading.q.shape[1], 1.0) if reading.only_chances else shared or heat_scale(reading.value)

    def with_route(self, route: Route | None, world: World, phase: int) -> Scene:
        """Gives the scene with a route drawn on it. Where it crosses itself, this configuration's arrow shows."""
        legs, entered = route.legs[:20_000][::-1] if route else (), world.maps[phase].entered
        if len(world.space.parts) > 1:
            legs = tuple(sorted(legs, key=lambda leg: world.space.configuration(leg.state) == self.configuration))
        return replace(self, route={world.space.cell(s): (action, int(entered[s, move])) for s, action, move in legs})


def heat_scale(values: Floats) -> tuple[float, float] | None:
    """Gives the two ends of a heat ramp. The lowest few values are left out, lest one -100 wash out the rest."""
    values = np.sort(values[np.isfinite(values)])
    return (float(values[len(values) // 12]), float(values[-1])) if len(values) else None


def level_scene(level: Level) -> Scene:
    """Gives a level's first map as it was drawn, with no need to build its world."""
    return Scene(level, level.used, level.grids[0])


def map_scene(world: World, phase: int = 0, configuration: int = 0) -> Scene:
    """Gives the bare map, as it is in one configuration."""
    return Scene(world.level, *_tiles_and_grid(world, phase, configuration), configuration=configuration)


@lru_cache(maxsize=4)
def _tiles_and_grid(world: World, phase: int, configuration: int) -> tuple[list[Tile], NDArray[np.uint16]]:
    """Each box and guard becomes a tile of its own, which says what it now stands on and which way it faces."""
    board = world.board(phase, configuration)
    tiles, grid = list(board.ground.table.tiles), board.terrain(np.arange(world.space.cells))
    for mechanic, own in zip(world.space.mechanics, world.space.parts[configuration].tolist(), strict=True):
        for cell, piece in mechanic.standing(own):
            ground = tiles[grid[cell]]
            under = ground.under if ground.is_piece else None if ground == BARE_FLOOR else ground.char
            tiles.append(replace(piece, under=under))
            grid[cell] = len(tiles) - 1
    return tiles, grid.reshape(world.space.shape)


def solution_scene(solution: Solution, phase: int = 0, configuration: int = 0, view: View = "value") -> Scene:
    """Gives the map with a solution's values and arrows."""
    space = solution.world.space

    def read(cells: Ints) -> Reading:
        states = space.state(configuration, cells)
        q, live = rows_of(solution.state_q, states), solution.mdp.live[states] & (states >= 0)
        value = np.where(live, solution.state_values[states], np.nan)
        return Reading(q, ~np.isnan(q) & live[:, None], rows_of(solution.state_policy, states) & live[:, None], value)

    def lossless(cells: Ints) -> Bools:
        return np.asarray(rows_of(solution.state_loss, space.state(configuration, cells)) == 0)

    empty = "–" if space.pairs is None else ""  # among boxes and guards, many cells are merely out of reach
    return replace(
        map_scene(solution.world, phase, configuration), read=read, view=view, lossless=lossless, empty=empty
    )


def read_learner(snapshot: Snapshot, states: Ints, view: View, epsilon: float) -> Reading:
    """Gives an agent's numbers for some states. Nothing is known of state -1."""
    mdp = snapshot.mdp
    legal, q = rows_of(mdp.legal, states), rows_of(snapshot.q, states)
    known = snapshot.known(states) & legal & (states >= 0)[:, None]
    value, best = snapshot.greedy(states)
    # A cell with no room for every action's chance shows the largest. The critic's values have a view of their own.
    values = None if view == "q" and snapshot.algorithm.learns_chances and snapshot.world.drawn else snapshot.values
    if view == "visits":
        value = snapshot.visits[states].sum(axis=1).astype(np.float64)
    elif values is not None:
        value = values[states]
    elif epsilon:
        value = np.einsum("sa,sa->s", epsilon_greedy_chances(best, legal, epsilon), q)
    seen = row_max(known) & mdp.live[states]
    earned = None
    if view != "visits" and "alpha" in snapshot.options and snapshot.algorithm.scores_are_chances:
        earned = 1 - (1 - max(snapshot.options["alpha"], 0.2)) ** snapshot.visits[states].sum(axis=1)
    elif view != "visits" and "alpha" in snapshot.options:
        updates = row_max(np.where(best, rows_of(snapshot.visits, states), 0))
        share = 1 - (1 - max(snapshot.options["alpha"], 0.05)) ** updates
        earned = np.where(value > snapshot.initial_q, 1.0, share)
    chances = snapshot.algorithm.scores_are_chances
    kinds = chances, chances and values is None and view != "visits"
    numbers = np.where(legal, q, np.nan), known, best & seen[:, None], np.where(seen, value, np.nan)
    return Reading(*numbers, earned, *kinds)


def learner_scene(snapshot: Snapshot, view: View, configuration: int, epsilon: float = 0.0) -> Scene:
    """Gives the map with an agent's table. A cell is worth its Q-values when exploring with chance `epsilon`."""
    space = snapshot.world.space

    def read(cells: Ints) -> Reading:
        return read_learner(snapshot, space.state(configuration, cells), view, epsilon)

    update, glow, updated = snapshot.update, snapshot.glow, None
    if glow:
        here = space.configuration(glow[0]) == configuration
        glow = space.cell(glow[0][here]), glow[1][here]
    if update and space.configuration(update.state) == configuration:
        updated = space.cell(int(update.state)), int(update.action)
    return replace(
        map_scene(snapshot.world, snapshot.phase, configuration), read=read, view=view, updated=updated, glow=glow
    )


def slid_over(world: World, steps: int, step: Step) -> list[int]:
    """Lists the cells of ice that step number `steps` passed over."""
    phase, (_, columns) = world.phase_at(steps - 1), world.space.shape
    first, last = world.space.cell(int(step.state)), int(world.maps[phase].entered[step.state, step.move])
    down, right = last // columns - first // columns, last % columns - first % columns
    if (length := max(abs(down), abs(right))) < 2 or (down and right and abs(down) != abs(right)):
        return []
    ground, cells = world.grounds[phase], range(first, last, (last - first) // length)[1:]
    return [cell for cell in cells if ground.table.tiles[ground.grid[cell]].effect == "slide"]


def with_walker(scene: Scene, world: World, steps: int, state: int, trail: Sequence[Step], slid: float = 1) -> Scene:
    """Gives the scene with an agent or a player, its trail, and what befell it on step number `steps`.

    If that step was a slide, `slid` is the share of it that is done.
    """
    cells, flash = [world.space.cell(int(each.state)) for each in trail], None
    ice = slid_over(world, steps, trail[-1]) if trail else []
    if ice and slid < 1:
        done = int(slid * len(ice))
        return replace(scene, agent=ice[done], trail=cells + ice[:done])
    if trail and (step := trail[-1]).event not in (WALKED, BUMPED):
        phase = world.phase_at(steps - 1)
        caught = world.paid_by(phase, step.state, step.move).effect == "guard"
        entered = world.space.cell(int(step.next_state)) if caught else world.maps[phase].entered[step.state, step.move]
        flash = Flash(int(entered), step.event, float(step.reward), caught)
    return replace(scene, agent=world.space.cell(state), trail=cells + ice, flash=flash)
