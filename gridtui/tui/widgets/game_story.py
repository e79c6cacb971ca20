"""The lines under a game's board: what is held, what the last move did, and what the agent made of it."""

from gridtui.draw.canvas import Span
from gridtui.draw.look import Look
from gridtui.draw.story import tell_step
from gridtui.draw.terms import arrow
from gridtui.runtime.snapshot import Snapshot
from gridtui.session.frame import Frame, Player
from gridtui.text import count, number
from gridtui.tui.widgets.result_card import tell_score
from gridtui.world.level import Level


def tell_game(frame: Frame, player: Player, look: Look, *, values: bool) -> list[list[Span]]:
    """Gives the lines for a game that is going well. With `values`, the agent's values are on the board."""
    world, muted = frame.snapshot.world, look.style(look.palette.muted)
    facts = world.space.describe(world.space.configuration(player.state))
    if (maps := len(world.level.maps)) > 1:
        facts.append(f"map {player.phase + 1} of {maps}, {count(player.steps, 'step')} in all")
    lines: list[list[Span]] = [[(" · ".join(facts), look.style(look.palette.accent, bold=True))]] if facts else []
    if player.trail:
        chooser = "Best play" if player.showing_best else "You"
        lines.append(tell_step(world, world.phase_at(player.steps - 1), player.trail[-1], look, chooser=chooser))
    else:
        lines.append([("Watch the best route." if player.showing_best else how_to_move(world.level), look.style())])
    if player.showing_best and not frame.running:
        lines.append([(f"That was {tell_score(player.time, player.earned)}. Press enter for your turn.", muted)])
    elif not player.showing_best and (values or not player.result):
        lines.append([(_tell_agent(frame.snapshot, player, values=values), muted)])
    return [*lines, [("print: ", muted), (frame.printed, look.style())]] if frame.printed else lines


def how_to_move(level: Level) -> str:
    """Names the keys that move in a level."""
    keys = "← and →, or A and D" if level.moves == 2 else "the arrow keys or WASD"
    return f"Move with {keys}." + " Diagonals are 7, 9, 1 and 3." * (level.moves == 8) + " Stay with 5." * level.stay


def tell_fault(fault: str, look: Look) -> list[list[Span]]:
    """Gives the lines for a fault in a level's file or a user's rule."""
    alarm = look.palette.alarm
    first, *rest = fault.split("\n")
    return [
        [("!", look.chip(alarm)), (f" {first}", look.style(alarm, bold=True))],
        *([(line, look.style(alarm))] for line in rest),
    ]


def _tell_agent(snapshot: Snapshot, player: Player, *, values: bool) -> str:
    title, update = snapshot.algorithm.title, player.lesson and player.lesson[1]
    if not player.teaching or snapshot.algorithm.plans:
        return f"{title} is not learning from your moves."
    if not values or not update or update.state < 0 or update.action < 0:
        return f"{title} is learning from your moves." + " The numbers are its values." * values
    before, after, value = (
        number(update.before),
        number(update.after),
        f"its value for that {arrow(snapshot.world, update.action)}",
    )
    return (
        f"{title} kept {value} at {after}." if before == after else f"{title} moved {value} from {before} to {after}."
    )
