"""A session as the app's own thread sees it. It needs no screen: it takes commands, and gives out states."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from gridtui.runtime.snapshot import Snapshot
from gridtui.session import analysis
from gridtui.session.analysis import Target
from gridtui.session.background import Post
from gridtui.session.engine import Engine
from gridtui.session.frame import AgentFrame, Frame
from gridtui.session.framing import frame_of
from gridtui.session.session import Session
from gridtui.session.state import Findings, PlayState


class Playing:
    """It holds the latest `PlayState`, asks for what that needs to know, and calls `show` with each new one."""

    def __init__(self, session: Session, post: Post, say: Callable[[str], object]) -> None:
        frame, self.findings = frame_of(session), Findings(post, self._answered, self.change)
        self.state = PlayState(frame, self.findings, _usual_view(frame), by_hand=frame.player is not None)
        self.show: Callable[[PlayState], object] = lambda state: None
        self.engine = Engine(session, post, self._take, say)

    @property
    def is_settled(self) -> bool:
        """Whether the screen would stay as it is if the agents did."""
        frame = self.state.frame
        calm = self.engine.is_idle and not frame.seeking and all(side.snapshot.scored for side in frame.sides)
        return calm and all(worker.is_current for worker in vars(self.findings).values())

    def change(self, **fields: Any) -> None:
        """Go on to a state that differs in these fields."""
        state = replace(self.state, **fields)
        cursor = (min(max(at, 0), size - 1) for at, size in zip(state.cursor, state.world.space.shape, strict=False))
        self.state = replace(state, cursor=tuple(cursor))
        if not self.state.by_hand:
            self._ask(self.state)
        self.show(self.state)

    def play_by_hand(self, on: bool) -> None:
        """Take over from the agent, or hand back to it."""
        if on != self.state.by_hand:
            self.state = replace(self.state, by_hand=on, panel=None)
            self.engine.do(lambda session: session.play_by_hand(on))

    def close(self, patience: float = 0) -> None:
        """Stop the threads, waiting up to that many seconds for commands that were already sent."""
        self.findings.what_if.cancel()
        self.engine.stop(patience)

    def _take(self, frame: Frame) -> None:
        if frame.sides is self.state.frame.sides:  # only the pace is new, and the boards are on their way
            self.state = replace(self.state, frame=frame)
            self.show(self.state)
            return
        same_mode = _usual_view(frame) == _usual_view(self.state.frame)
        self.change(frame=frame, view=self.state.view if same_mode else _usual_view(frame))

    def _answered(self) -> None:
        frame = self.state.frame
        if not frame.running or (frame.speed or 100) < 20:  # else a frame is on its way
            self.show(self.state)

    def _ask(self, state: PlayState) -> None:
        frame, snapshot, sides, findings = state.frame, state.frame.snapshot, state.frame.sides, self.findings
        moment = [(side.key, side.snapshot.steps, side.snapshot.update, side.given["max_steps"]) for side in sides]
        now = moment, snapshot.world, snapshot.phase, frame.running
        findings.routes.ask(now, partial(_for_each, sides, Snapshot.greedy_route), leisurely=frame.running)
        loops = any((route := state.route(side)) and route.outcome == "loop" and route.total > 0 for side in sides)
        learning = any(curve.history.episodes for curve in frame.curves)
        untold = (
            snapshot.mdp.varies or snapshot.world.has_true_reward or loops or not state.world.has_goal
        )  # by one route
        if state.shows_key or (untold and learning):
            findings.greedy.ask(now, partial(_for_each, sides, analysis.greedy_stats), leisurely=frame.running)
        else:
            findings.greedy.cancel()

        if state.panel == "options" or learning:
            wanted = [state.yardstick(side) for side in sides]
            findings.optima.ask(wanted, lambda: {each: each.optimum() for each in wanted})
            findings.patient.ask(wanted, lambda: {each: each.patient() for each in wanted})
        if state.shows_best_route:
            asked = [state.yardstick(side) for side in sides]
            findings.best_routes.ask(asked, lambda: {each: each.route() for each in asked})
        if state.shows_key or state.predicts or state.panel == "inspector":
            targets = [Target.of(side.snapshot) for side in sides]
            findings.truths.ask(targets, lambda: {target: analysis.truth(target) for target in targets})
            if state.shows_key and findings.truths.answer:  # apart, since this may have to wait for the compiler
                solved = list(findings.truths.answer)
                findings.exploring.ask(solved, lambda: {target: analysis.exploring_return(target) for target in solved})
        if state.panel == "options":
            question = snapshot.world, [(side.snapshot.algorithm, side.given) for side in sides]
            findings.what_if.ask(question, partial(analysis.what_if, sides, findings.what_if.give_way))
        else:
            findings.what_if.cancel()


def _for_each[Answer](sides: Sequence[AgentFrame], work: Callable[[Snapshot], Answer]) -> dict[object, Answer]:
    """An answer stands for a few frames, until the next is ready, but never for another agent or level."""
    return {(side.key, side.snapshot.world): work(side.snapshot) for side in sides}


def _usual_view(frame: Frame) -> str:
    """A race is about where each goes, prediction about what each cell is worth, and policy gradients about chances.

    A planner's sweeps are about V too. Its Q-values look one step further, so they would not match a sum done by hand.
    """
    if all(side.snapshot.algorithm.predicts for side in frame.sides):
        return "value"
    if len(frame.sides) == 1 and frame.snapshot.algorithm.plans and frame.snapshot.world.drawn:
        return "value"
    chances = any(side.snapshot.algorithm.learns_chances for side in frame.sides)
    return "route" if len(frame.sides) > 1 and frame.snapshot.world.drawn and not chances else "q"
