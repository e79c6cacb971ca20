"""Leaving a session to itself, on a clock that takes no time."""

import queue
from types import SimpleNamespace
from typing import NamedTuple

from gridtui.draw.layout import Detail
from gridtui.session import director
from gridtui.session.frame import Frame
from gridtui.session.framing import frame_of
from gridtui.session.narration import narrate
from gridtui.session.playing import Playing


class Scene(NamedTuple):
    began: float
    frame: Frame

    @property
    def topic(self):
        return self.frame.topic


def left_alone(session, monkeypatch, until="route", limit=90):
    """Gives the first frame of each topic, up to `until`. A slice of work is taken to last 10 ms."""
    clock, scenes = SimpleNamespace(now=session.director._last_look), []
    monkeypatch.setattr(director, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    start = clock.now
    for slot in session.mode.shown:
        slot.run.compile()
    while not scenes or scenes[-1].topic != until:
        assert clock.now - start < limit
        session.pace.hold(0)
        session.tick()
        if session.director.topic != (scenes[-1].topic if scenes else None):
            scenes.append(Scene(clock.now - start, frame_of(session)))
        clock.now += max(session.wait(), 0.01)
    return scenes


def sentence(session, frame=None, detail=Detail.Q, **seen):
    """What is said of a frame, once everything about it has been worked out."""
    posted = queue.SimpleQueue()
    playing = Playing(session, posted.put, print)
    playing.change(frame=frame or frame_of(session), **seen)
    while not playing.is_settled:
        posted.get(timeout=60)()
    return narrate(playing.state, detail)
