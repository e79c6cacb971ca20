"""What a board shows, whoever's it is: a learner's, the answer key's, the editor's or a bare map."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Step
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, WALKED, Bools, Floats, Ints, epsilon_greedy_chances
from gridtui.world.tiles import Tile
from gridtui.world.world import World

if TYPE_CHECKING:
    from gridtui.planning.solution import Solution

View = Literal["q", "value", "route", "visits"]


class Reading(NamedTuple):
    """A reading is the numbers of some cells: their scores by action, greedy actions and values."""

    q: Floats
    """NaN for an illegal action."""
    known: Bools
    best: Bools
    value: Floats
    """NaN for a cell that nothing is known about."""


class Flash(NamedTuple):
    """A flash is an event, such as a fall, to show in the cell where it just happened."""

    cell: int
    event: int
    reward: float


@dataclass(frozen=True, eq=False)
class Scene:
    """A scene is all that a board shows. Its cells are numbered `row * columns + column`."""

    level: Level
    tiles: Sequence[Tile]
    grid: NDArray[np.uint16]
    """By row and column: the place in `tiles`."""
    read: Callable[[Ints], Reading] | None = None
    view: View = "value"
    truth: "Scene | None" = None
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
    empty: str = "·"
    """Stands in a cell that has no value."""

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """The values at the two ends of the heat ramp. The lowest few are left out, lest one -100 wash out the rest."""
        if self.truth and self.truth.scale:
            return self.truth.scale
        if not self.read:
            return None
        values = self.read(np.arange(0, self.grid.size, self.grid.size // 4000 * 2 + 1)).value
        values = np.sort(values[np.isfinite(values)])
        return (float(values[len(values) // 12]), float(values[-1])) if len(values) else None

    def with_route(self, route: Route | None, world: World, phase: int) -> "Scene":
        """Gives the scene with a route drawn on it."""
        legs, entered = route.legs[:20_000] if route else (), world.maps[phase].entered
        return replace(self, route={world.space.cell(s): (action, int(entered[s, move])) for s, action, move in legs})


def level_scene(level: Level) -> Scene:
    """Gives a level's first map as it was drawn, with no need to build its world."""
    return Scene(level, level.used, level.grids[0])


def map_scene(world: World, phase: int = 0, configuration: int = 0) -> Scene:
    """Gives the bare map, as it is in one configuration."""
    return Scene(world.level, world.grounds[phase].table.tiles, _terrain(world, phase, configuration))


@lru_cache(maxsize=4)
def _terrain(world: World, phase: int, configuration: int) -> NDArray[np.uint16]:
    return world.board(phase, configuration).at(np.arange(world.space.cells)).reshape(world.space.shape)


def solution_scene(solution: "Solution", phase: int = 0, configuration: int = 0, view: View = "value") -> Scene:
    """Gives the map with a solution's values and arrows."""
    space = solution.world.space

    def read(cells: Ints) -> Reading:
        states = space.state(configuration, cells)
        q, value = solution.state_q[states], np.where(solution.mdp.live[states], solution.state_values[states], np.nan)
        return Reading(q, ~np.isnan(q), solution.state_policy[states], value)

    def lossless(cells: Ints) -> Bools:
        return np.asarray(solution.state_loss[space.state(configuration, cells)] == 0)

    return replace(map_scene(solution.world, phase, configuration), read=read, view=view, lossless=lossless, empty="–")


def learner_scene(snapshot: Snapshot, view: View, configuration: int, epsilon: float = 0.0) -> Scene:
    """Gives the map with an agent's table. A cell is worth its Q-values when exploring with chance `epsilon`."""
    mdp, space = snapshot.mdp, snapshot.world.space

    def read(cells: Ints) -> Reading:
        states = space.state(configuration, cells)
        legal, q = mdp.legal[states], snapshot.q[states]
        known = snapshot.known(states) & legal
        value, best = snapshot.greedy(states)
        if view == "visits":
            value = snapshot.visits[states].sum(axis=1).astype(np.float64)
        elif snapshot.values is not None:
            value = snapshot.values[states]
        elif epsilon:
            value = (epsilon_greedy_chances(best, legal, epsilon) * q).sum(axis=1)
        seen = known.any(axis=1) & mdp.live[states]
        return Reading(np.where(legal, q, np.nan), known, best & seen[:, None], np.where(seen, value, np.nan))

    update, glow, updated = snapshot.update, snapshot.glow, None
    if glow:
        here = space.configuration(glow[0]) == configuration
        glow = space.cell(glow[0][here]), glow[1][here]
    if update and space.configuration(update.state) == configuration:
        updated = space.cell(int(update.state)), int(update.action)
    return replace(
        map_scene(snapshot.world, snapshot.phase, configuration), read=read, view=view, updated=updated, glow=glow
    )


def with_walker(scene: Scene, world: World, steps: int, state: int, trail: Sequence[Step]) -> Scene:
    """Gives the scene with an agent or a player, its trail, and what befell it on step number `steps`."""
    flash = None
    if trail and (step := trail[-1]).event not in (WALKED, BUMPED):
        entered = world.maps[world.phase_at(steps - 1)].entered[step.state, step.move]
        flash = Flash(int(entered), step.event, float(step.reward))
    cells = [world.space.cell(int(each.state)) for each in trail]
    return replace(scene, agent=world.space.cell(state), trail=cells, flash=flash)
