"""Copying a session into a frame."""

from dataclasses import replace

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.history import History
from gridtui.session.frame import AgentFrame, Frame, Learning
from gridtui.session.game import Game
from gridtui.session.labels import labels_of
from gridtui.session.modes import Mode, Race
from gridtui.session.session import Session
from gridtui.session.slot import AgentSlot
from gridtui.usercode.finding import distinct_titles


def frame_of(session: Session) -> Frame:
    """Gives a copy of all that there is to draw."""
    mode, pace = session.mode, session.pace
    player = mode.player() if isinstance(mode, Game) else None
    sides = [_side(mode, slot) for slot in mode.shown]
    if player:
        seen = replace(sides[0].snapshot, update=player.lesson and player.lesson[1], phase=player.phase)
        sides[0] = sides[0]._replace(snapshot=seen)
    guests = {slot.name: slot.run.algorithm for slot in session.everyone if slot.name not in ALGORITHMS}
    return Frame(
        sides=tuple(sides),
        focus=mode.focus,
        curves=tuple(_learning(mode, slot) for slot in mode.slots),
        player=player,
        running=pace.running,
        speed=session.speed,
        auto=bool(pace.auto),
        topic=session.director.topic if pace.auto else None,
        seeking=session.is_seeking,
        compiling=session.compiling,
        fault=session.fault,
        printed=session.printed,
        guests=tuple(guests.values()),
    )


def label_of(mode: Mode, slot: AgentSlot) -> str:
    """Gives an agent's title, with whatever sets it apart from its rival."""
    runs = [each.run for each in mode.slots]
    labels = labels_of(runs) if isinstance(mode, Race) else distinct_titles([run.algorithm for run in runs])
    return labels[mode.slots.index(slot)]


def _learning(mode: Mode, slot: AgentSlot) -> Learning:
    history = slot.timeline.furthest.history if slot.run.scored else History()
    return Learning(label_of(mode, slot), slot.color, history, slot.run.algorithm.unit, slot.run.episodes)


def _side(mode: Mode, slot: AgentSlot) -> AgentFrame:
    state = slot.run.snapshot(), dict(slot.run.setup.options), slot.sample, slot.beliefs
    return AgentFrame(slot.key, label_of(mode, slot), slot.color, *state, slot.timeline.untouched, slot.loaded)
