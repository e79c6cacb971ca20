"""The watching screen shows no result of a game. The game's own screen has `result_card.py`."""

from gridtui.draw.canvas import Canvas
from gridtui.session.state import PlayState

ROWS = 7


def draw_score_card(canvas: Canvas, state: PlayState) -> None:
    """Draws nothing."""
