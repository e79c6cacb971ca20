"""The boards of the play screen, each under its caption."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple, cast

from textual import events
from textual.message import Message

from gridtui.draw.board import Placement, draw_board, most_detail
from gridtui.draw.canvas import Canvas, RenderCache, Span, compact
from gridtui.draw.layout import Detail, Layout, arrange
from gridtui.draw.look import Look
from gridtui.draw.matrix import draw_matrix, rewards
from gridtui.draw.panels import heat_legend, policy_name
from gridtui.draw.scene import Scene, View, learner_scene, map_scene, solution_scene, with_walker
from gridtui.draw.story import tell_greedy, tell_route
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.analysis import Truth, has_values
from gridtui.session.frame import AgentFrame
from gridtui.session.state import VIEWS, PlayState
from gridtui.text import count, number, setting
from gridtui.tui.widgets.sliding import SlidingPicture
from gridtui.tui.widgets.status import tell_options
from gridtui.world.level import Cell
lazy from gridtui.planning.solution import Solution

SWATCH = "██"
"""In a caption, this is drawn in the colour of a wrong arrow."""


class Arrangement(NamedTuple):
    """The boards stand in so many columns and rows, with cells of one size."""

    columns: int
    rows: int
    layout: Layout

    def height(self, shape: tuple[int, int]) -> int:
        """Gives the rows that the boards and their captions take, for a map of that shape."""
        return self.rows * (1 + self.layout.size(shape)[1])


def arrangement(state: PlayState, width: int, height: int) -> Arrangement:
    """Gives the arrangement that shows the most in that room."""
    sides = len(state.frame.sides)
    most = Detail.Q if state.view == "q" and not state.shows_key else Detail.VALUES
    boards = 1 if state.panel == "policy" else sides * (2 if state.shows_key else 1)
    columns, layout = arrange(state.level, boards, width, height, most)
    cramped = layout.detail < Detail.VALUES or layout.height < 2 or layout.width < 5
    if boards == 4 and cramped:  # the errors matter more than the answers
        boards = 2
        columns, layout = arrange(state.level, boards, width, height, most)
    return Arrangement(columns, boards // columns, layout)


class Stage(SlidingPicture):
    """The stage shows each agent's board and, with the answer key, the true values. A click chooses a cell."""

    @dataclass
    class CellClicked(Message):
        """This says that a cell was clicked, on the board of one side."""

        side: int
        cell: Cell

    subject: tuple[PlayState, Arrangement, range]
    """What to draw, how, and on which rows."""

    def __init__(self) -> None:
        super().__init__()
        self.placements: list[Placement] = []
        """Where each board was last drawn. A map that does not fit scrolls on from there."""
        self._boards = RenderCache()

    def draw(self, canvas: Canvas) -> None:
        state, arranged, rows = self.subject
        used = Canvas(canvas.width, len(rows), canvas.look)
        frame, snapshot = state.frame, state.frame.snapshot
        until_next_step = 0.8 / (frame.speed or math.inf) if frame.running else math.inf
        slid = self.slid(frame.side.key, snapshot.world, snapshot.steps, snapshot.trail, until_next_step)
        placements = _draw_boards(used, state, arranged, self.placements, self._boards, slid)
        self.placements = [each.moved(0, rows.start) for each in placements]
        canvas.paste(0, rows.start, used)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        for index, placement in enumerate(self.placements):
            if cell := placement.cell_at(event.x, event.y):
                self.post_message(self.CellClicked(index % len(self.subject[0].frame.sides), cell))


def _draw_boards(
    canvas: Canvas, state: PlayState, arranged: Arrangement, last: list[Placement], cache: RenderCache, slid: float
) -> list[Placement]:
    sides, extra = state.frame.sides, tell_options(state, canvas.look)
    matrices = state.view.endswith("matrix") and state.panel != "policy"
    columns, rows, layout = (len(sides), 1, None) if matrices else arranged
    width, height = (canvas.width - columns + 1) // columns, canvas.height // rows
    look = canvas.look
    boards = [
        (_learner(state, side, look, slid), _caption(state, side, look, arranged.layout, width)) for side in sides
    ]
    if state.panel == "policy":  # a map is drawn on, and only the truth is of interest
        boards = [_answer(state, state.frame.side, look)]
    elif columns * rows > len(sides):
        boards += [_answer(state, side, look) for side in sides]
    placements: list[Placement] = []
    for index, (scene, caption) in enumerate(boards):
        x, y = index % columns * (width + 1), index // columns * height
        part = Canvas(width, height - 1, canvas.look)
        start, end, scale = 1, width - 1, None
        if matrices:
            _draw_matrix(part, state, sides[index])
        else:
            roomy = layout if layout and layout.detail > Detail.PIXELS and layout.detail <= most_detail(scene) else None
            side, beside = sides[index % len(sides)], index - len(sides)
            # An answer scrolls with its learner.
            before = placements[beside] if beside >= 0 else last[index] if index < len(last) else None
            truth, is_answer = state.truth(side), beside >= 0 or state.panel == "policy"
            source = (before if beside >= 0 else None) if is_answer else (side.snapshot, state.shows_key, state.view)
            marks = scene.configuration, scene.cursor, scene.agent, scene.trail, scene.route, scene.route_color
            subject = (
                source,
                truth and truth.solution,
                side.snapshot.world,
                side.snapshot.phase,
                scene.arrows,
                marks,
                roomy,
            )
            part, (place, scale) = cache.drawn(index, subject, part, partial(_draw_board, scene, before, roomy))
            placements.append(place.moved(x, y + 1))
            if (used := place.layout.size(state.level.shape)[0]) >= min(76, width - 8):
                start, end = place.x + 1, min(place.x + used - 1, width - 1)
        canvas.paste(x, y + 1, part)
        start = max(min(start, width - 1 - canvas.measure(caption)), 1)
        done = canvas.write(x + start, y, caption, x + width)
        legend = heat_legend(scale, canvas.look)
        gap: Span = ("   ", canvas.look.style())
        for spans in ([*legend, gap, *extra], extra, extra[:1], legend) if len(boards) == 1 else (legend,):
            if spans and done + 2 + canvas.measure(spans) <= x + end:
                canvas.write(x + end - canvas.measure(spans), y, spans)
                break
    return placements


def _draw_board(
    scene: Scene, last: Placement | None, layout: Layout | None, canvas: Canvas
) -> tuple[Placement, tuple[float, float] | None]:
    """Gives where the board is, and the scale for its legend."""
    return draw_board(canvas, scene, last, layout), None if scene.view == "route" else scene.scale


def _held(state: PlayState, side: AgentFrame) -> int:
    return side.snapshot.world.space.configuration(state.frame.state_of(side))


def _cursor(state: PlayState) -> int | None:
    return state.cursor[0] * state.level.shape[1] + state.cursor[1] if state.panel in ("inspector", "policy") else None


def _view(state: PlayState) -> View:
    return cast(
        View, "value" if state.view.endswith("matrix") or (state.shows_key and state.view == "route") else state.view
    )


def _truth(state: PlayState, side: AgentFrame) -> Truth | None:
    """What the learner's board is marked against, if anything."""
    return state.truth(side) if state.shows_key and state.view != "visits" else None


def _true_scene(side: AgentFrame, truth: Truth, held: int) -> Scene:
    return _solution_scene(truth.solution, side.snapshot.phase, held, predicts=side.snapshot.algorithm.predicts)


@lru_cache(maxsize=2)  # a scene keeps its scale, which takes a while to find
def _solution_scene(solution: Solution, phase: int, held: int, *, predicts: bool) -> Scene:
    """No arrow of a policy that is given can be wrong, and the random policy has none."""
    scene = solution_scene(solution, phase, held)
    return replace(scene, lossless=None, arrows=solution.name != "random") if predicts else scene


def _learner(state: PlayState, side: AgentFrame, look: Look, slid: float) -> Scene:
    frame, snapshot, held = state.frame, side.snapshot, _held(state, side)
    world, racing = snapshot.world, len(frame.sides) > 1
    route, truth = state.route(side), _truth(state, side)
    view: View = "value" if truth and snapshot.algorithm.learns_chances and has_values(snapshot) else _view(state)
    scene = learner_scene(snapshot, view, held, truth.solution.epsilon if truth else 0.0)
    if truth:
        scene = replace(scene, truth=_true_scene(side, truth, held))
    if state.shows_best_route:
        scene = scene.with_route(state.best_route(side), world, snapshot.phase)
    elif route and not snapshot.algorithm.predicts and state.view == "route" and not truth:
        scene = replace(scene, route_color=look.series(side.color))
        scene = scene.with_route(
            route if route.outcome not in ("unknown", "tie") or not racing else None, world, snapshot.phase
        )
    if not snapshot.algorithm.plans:
        scene = with_walker(scene, world, snapshot.steps, frame.state_of(side), snapshot.trail, slid)

    return replace(scene, cursor=_cursor(state))


def _caption(state: PlayState, side: AgentFrame, look: Look, layout: Layout, width: int) -> list[Span]:
    """Facts that do not fit are left out whole, and on both sides of a race, so that like stands beside like."""
    captions = [_title_and_facts(state, each, look, layout, width) for each in state.frame.sides]
    title, facts = next(caption for caption, each in zip(captions, state.frame.sides, strict=True) if each is side)
    kept = max(len(own) for _, own in captions)
    while kept > 1 and any(
        len(name) + len("  ".join(filter(None, own[:kept]))) + 2 > width for (name, _), own in captions
    ):
        kept -= 1
    before, swatch, after = (" " + "  ".join(filter(None, facts[:kept]))).partition(SWATCH)
    muted = look.style(look.palette.muted)
    return [title, (before, muted), (swatch, look.style(look.palette.alarm)), (after, muted)]


def _title_and_facts(
    state: PlayState, side: AgentFrame, look: Look, layout: Layout, width: int
) -> tuple[Span, list[str]]:
    frame, snapshot, held = state.frame, side.snapshot, _held(state, side)
    level, racing, bold = snapshot.level, len(frame.sides) > 1, look.style(bold=True)
    route, stats, marked = state.route(side), state.greedy_stats(side), _truth(state, side) is not None
    facts, record, brief = [], [], width < 70
    shown = ""
    if marked and has_values(snapshot) and not state.view.endswith("matrix"):
        shown = "errors" if layout.detail >= Detail.VALUES else "values"  # small cells have only their colour
    if racing:
        color, recent = look.series(side.color), snapshot.history.recent()
        title = f" {side.label} ", look.chip(color) if side is frame.side else look.style(color, bold=True)
        facts += [shown] * bool(shown)
        if not (state.shows_key or snapshot.algorithm.plans or snapshot.algorithm.predicts):
            record = [f"falls {compact(snapshot.falls, 5)}" if snapshot.falls else ""]
            record += [f"last {compact(recent[0], 3)}: {number(recent[1], 3)}"] if recent else []
        # They take the same steps, so one can be many episodes ahead, and the charts run as far as that one.
        counts = [each.snapshot.episode for each in frame.sides]
        if max(counts) > 1.5 * min(counts) + 10 and not any(each.snapshot.algorithm.plans for each in frame.sides):
            record.append(f"episode {compact(snapshot.episode, 5)}")
    else:
        title = f"{shown.capitalize() or _view_name(state, snapshot, layout)} ", bold
    if state.shows_best_route:
        facts.append("orange: the optimal route")
    elif snapshot.algorithm.predicts:
        policy = setting(snapshot.options["policy"])
        facts.append(
            f"{policy} policy" if policy in ("random", "optimal") else policy.replace("as given", "your policy")
        )
    elif marked and stats:
        averaged = snapshot.mdp.varies or not route or route.outcome in ("unknown", "tie")
        facts.append(tell_greedy(stats, averaged=averaged, brief=brief))
    elif route:
        facts.append(
            tell_route(
                snapshot.world,
                route,
                stats,
                snapshot.mdp,
                int(snapshot.options["max_steps"]),
                brief=brief and (racing or width < 60),
            )
        )
    if marked and not (state.shows_best_route or snapshot.algorithm.predicts):
        if layout.detail == Detail.PIXELS:  # it comes first, or it would seldom fit
            facts.insert(racing, f"{SWATCH if look.blocks and not look.colorless else 'x'} wrong arrow")
        elif not racing:
            facts.append("✗ wrong arrow")
    facts += snapshot.world.space.describe(held)
    if len(level.maps) > 1:
        facts.append(f"map {snapshot.phase + 1} of {len(level.maps)}, {count(snapshot.steps, 'step')} in all")
    return title, facts + record


def _view_name(state: PlayState, snapshot: Snapshot, layout: Layout) -> str:
    """What the cells show, which is less than every Q-value where they are small."""
    letter = snapshot.algorithm.score_name
    if state.view == "value" or (state.view == "q" and layout.detail < Detail.Q):
        if snapshot.values is not None and not (state.view == "q" and snapshot.algorithm.learns_chances):
            return "State values"
        if snapshot.algorithm.scores_are_chances:
            return "Largest chance"
        return VIEWS["value"] if state.view == "value" else f"Best {letter}-values"
    if state.view == "r-matrix" and snapshot.mdp.chancy:
        return "R matrix (means)"
    if state.view == "q" and snapshot.algorithm.scores_are_chances:
        return "Chances"
    return VIEWS[state.view].replace("Q", letter)


def _answer(state: PlayState, side: AgentFrame, look: Look) -> tuple[Scene, list[Span]]:
    snapshot, truth, held = side.snapshot, state.truth(side), _held(state, side)
    title: Span = ("True values", look.style(look.palette.accent, bold=True))
    if not truth:
        return map_scene(snapshot.world, snapshot.phase, held), [
            title,
            (f"  {state.findings.truths.error or 'solving…'}", look.style(look.palette.muted)),
        ]
    solution = truth.solution
    policy = f"none: {solution.why_no_value}" if solution.why_no_value else policy_name(solution)
    policy += "" if solution.start_value is None else f"  V(start) {number(solution.start_value)}"
    return replace(_true_scene(side, truth, held), cursor=_cursor(state)), [
        title,
        (f"  {policy}", look.style(look.palette.muted)),
    ]


def _draw_matrix(canvas: Canvas, state: PlayState, side: AgentFrame) -> None:
    snapshot, cursor = side.snapshot, _cursor(state)
    here = state.frame.state_of(side)
    here = here if cursor is None else snapshot.world.space.state(_held(state, side), cursor)
    if state.view == "r-matrix":
        draw_matrix(canvas, snapshot.world, snapshot.mdp, rewards(snapshot.mdp), here)
    else:
        updated = (snapshot.update.state, snapshot.update.action) if snapshot.update else None
        draw_matrix(
            canvas,
            snapshot.world,
            snapshot.mdp,
            lambda states: (snapshot.q[states], snapshot.known(states)),
            here,
            updated,
            snapshot.algorithm.tie,
        )
