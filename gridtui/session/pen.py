"""The commands that draw a policy in a session."""

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.session.drawing import allowed, drawing_of, joined
from gridtui.session.modes import Race
from gridtui.session.session import Session
from gridtui.world.level import Cell


def start_drawing(session: Session) -> None:
    """Pause, and make sure that the agent in focus values a policy."""
    session.pause()
    if not session.mode.slot.run.algorithm.predicts:
        if isinstance(session.mode, Race):
            session.toggle_race()
        session.choose(ALGORITHMS["td"])


def draw_arrow(session: Session, cell: Cell, char: str | None) -> str | None:
    """Put an arrow or a dot in a cell of the policy. With None, it is whichever comes next."""
    start_drawing(session)
    run = session.mode.slot.run
    rows, choices = drawing_of(run), allowed(run.world, cell)
    char = char or choices[(choices.find(rows[cell[0]][cell[1]]) + 1) % len(choices)]
    if char not in choices:
        return "That move cannot be made from this cell."
    rows[cell[0]][cell[1]] = char
    return session.set_option("policy", joined(rows))
