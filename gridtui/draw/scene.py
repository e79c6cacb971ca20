"""What a board shows, whoever's it is: a learner's, the answer key's, the editor's or a bare map."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridtui.agents.algorithm import Step
from gridtui.planning.route import Route
from gridtui.runtime.snapshot import Snapshot
from gridtui.world.build import layers
from gridtui.world.level import Level
from gridtui.world.mdp import BUMPED, MDP, WALKED, Bools, Floats, Ints
from gridtui.world.tiles import Tile

if TYPE_CHECKING:
    from gridtui.planning.solution import Solution

View = Literal["q", "value", "route", "visits"]


class Reading(NamedTuple):
    """The numbers of some cells."""

    q: Floats
    """NaN for an illegal action."""
    known: Bools
    best: Bools
    value: Floats
    """NaN for a cell that nothing is known about."""


class Flash(NamedTuple):
    cell: int
    event: int
    reward: float


@dataclass(frozen=True, eq=False)
class Scene:
    """Cells are numbered `row * columns + column`."""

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

    def with_route(self, route: Route | None, mdp: MDP) -> "Scene":
        legs = route.legs if route else ()
        return replace(
            self, route={s % mdp.cells: (action, int(mdp.entered[s, move])) for s, action, move in legs[:20_000]}
        )


def map_scene(level: Level, phase: int = 0, held: int = 0) -> Scene:
    tiles, grid = layers(level, phase)
    return Scene(level, tiles, grid[held].reshape(level.shape))


def solution_scene(solution: "Solution", phase: int = 0, held: int = 0, view: View = "value") -> Scene:
    mdp, first = solution.mdp, held * solution.mdp.cells

    def read(cells: Ints) -> Reading:
        states = cells + first
        q, value = solution.state_q[states], np.where(mdp.live[states], solution.state_values[states], np.nan)
        return Reading(q, ~np.isnan(q), solution.state_policy[states], value)

    def lossless(cells: Ints) -> Bools:
        return np.asarray(solution.state_loss[cells + first] == 0)

    return replace(map_scene(solution.level, phase, held), read=read, view=view, lossless=lossless, empty="–")


def learner_scene(snapshot: Snapshot, view: View, held: int, epsilon: float = 0.0) -> Scene:
    """A cell's value is what the table makes of a policy that explores with chance `epsilon`: at 0, its best Q."""
    mdp, first = snapshot.mdp, held * snapshot.mdp.cells

    def read(cells: Ints) -> Reading:
        states = cells + first
        legal, q = mdp.legal[states], snapshot.q[states]
        known = snapshot.known(states) & legal
        value, best = snapshot.greedy(states)
        if view == "visits":
            value = snapshot.visits[states].sum(axis=1).astype(np.float64)
        elif snapshot.values is not None:
            value = snapshot.values[states]
        elif epsilon:
            value = (1 - epsilon) * value + epsilon * q.mean(axis=1, where=legal)
        seen = known.any(axis=1) & mdp.live[states]
        return Reading(np.where(legal, q, np.nan), known, best & seen[:, None], np.where(seen, value, np.nan))

    update, glow = snapshot.update, snapshot.glow
    if glow:
        here = glow[0] // mdp.cells == held
        glow = glow[0][here] - first, glow[1][here]
    updated = (int(update.state) - first, int(update.action)) if update and update.state // mdp.cells == held else None
    return replace(map_scene(snapshot.level, snapshot.phase, held), read=read, view=view, updated=updated, glow=glow)


def with_walker(scene: Scene, mdp: MDP, state: int, trail: Sequence[Step]) -> Scene:
    """Put an agent or a player on the board, with where it has been and what has just befallen it."""
    step = trail[-1] if trail else None
    flash = None
    if step and step.event not in (WALKED, BUMPED):
        flash = Flash(int(mdp.entered[step.state, step.move]), step.event, float(step.reward))
    cells = [int(each.state) % mdp.cells for each in trail]
    return replace(scene, agent=state % mdp.cells, trail=cells, flash=flash)
