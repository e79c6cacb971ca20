"""The level lines on the play screen's charts: what the optimal policy earns, and what else is worth comparing with."""

from gridtui.draw.chart import Mark
from gridtui.session.state import PlayState
from gridtui.text import reads_larger, setting


def optimal_marks(state: PlayState, *, by_steps: bool = False, phase: int | None = None) -> list[Mark]:
    """Gives the optimal policy's line, or one for each racer if they differ. `phase` keeps those for one map only."""
    sides = {state.yardstick(side): side for side in state.frame.sides}
    marks = [Mark("", 0.0)] * by_steps
    for yardstick, side in sides.items():
        found = state.optimum(side)
        if not found or not found.stats or phase not in (None, yardstick.phase):
            continue
        label = "optimal" + f" for γ {setting(yardstick.gamma)}:" * (yardstick.gamma < 1)
        label = f"map {yardstick.phase + 1} " * (len(yardstick.world.maps) > 1) + label
        total = found.stats.steps if by_steps else found.stats.total
        marks.append(Mark(label, total, side.color if len(sides) > 1 else None))
        best = state.patient(side)
        if not by_steps and best is not None and reads_larger(best, total):
            marks.append(Mark("if patient", best))
    return list(dict.fromkeys(marks))


def exploring_marks(state: PlayState) -> list[Mark]:
    """Gives a line for what the answer key's arrows earn for each agent, which goes on exploring."""
    returns = [(side, state.exploring_return(side)) for side in state.frame.sides if state.shows_key]
    # The curves of a race end in their initials.
    label = "{} exploring" if len({side.label[0].upper() for side, _ in returns}) > 1 else "if exploring"
    return [
        Mark(label.format(side.label[0].upper()), earns, side.color) for side, earns in returns if earns is not None
    ]
