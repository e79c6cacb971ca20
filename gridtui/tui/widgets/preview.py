"""The right side of the home screen: a few words and a picture for whatever is highlighted."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from gridtui.draw.board import draw_board
from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.layout import Detail, fit
from gridtui.draw.panels import tile_legend
from gridtui.draw.prose import at_most, wrap
from gridtui.draw.scene import Scene, level_scene
from gridtui.session.level_list import LevelEntry
from gridtui.session.store import Score
from gridtui.text import count, number, plain
from gridtui.world.format.parser import parse_document


def draw_level(canvas: Canvas, entry: LevelEntry, score: Score | None) -> None:
    """Draw a level's description, map and tiles or, if it cannot be read, why not."""
    look, level, width = canvas.look, entry.level, canvas.width - 2
    if not level:
        alarm = look.style(look.palette.alarm)
        _write(canvas, 0, [line for text in entry.trouble.split("\n") for line in wrap([(text, alarm)], width, look)])
        return
    facts = [plain(entry.path.name), "{} x {}".format(*level.shape), f"{level.rules} rules" if level.rules else ""]
    note = [(" · ".join(filter(None, facts)), look.style(look.palette.muted))]
    best = f"Your best is {number(score.best)}." if score and score.stars else ""
    legend = [
        at_most(1, line, width, look)[0]
        for tile, line in zip(level.used, tile_legend(level, look), strict=False)
        if tile.describe() and tile.char != "#"
    ]
    _draw(canvas, level.name, note, level.about, best, level_scene(level), legend[: canvas.height // 5])


def draw_campaign(canvas: Canvas, progress: tuple[int, int, int], next_lesson: str) -> None:
    """Draw what the campaign is, and how far the player has got: lessons done, lessons in all, and stars."""
    look, (done, total, stars) = canvas.look, progress
    length = min(total, canvas.width - 2, 48)
    filled = done * length // total if total else 0
    accent, faint = look.style(look.palette.accent, bold=True), look.style(look.palette.faint)
    bar = [("█" * filled, accent), ("░" * (length - filled), faint)]
    tally = [(f"{done} of {count(total, 'lesson')} done, {count(stars, 'star')}", look.style(look.palette.muted))]
    about = (
        "New to this? Start here. Walk a maze, walk it blind, and then see how a machine learns to. "
        "Each lesson has one idea, and something to do."
    )
    call = f"Next: {next_lesson}" if next_lesson else ""
    scene = replace(_picture("S..#.|.#...|...HG"), agent=2, trail=(0, 1))
    _draw(canvas, "Learn by playing", [], about, call, scene, [bar, tally] if total else [])


def draw_versus(canvas: Canvas) -> None:
    """Draw what the contest against the learner is."""
    about = (
        "A fresh map, hidden in fog. You and a learning agent each search it alone. "
        "Who walks the best route in fewer episodes?"
    )
    scene = replace(
        _picture("S...G|.#...|.H..."), agent=7, seen=dict.fromkeys([0, 1, 2, 5, 6, 7, 10, 11]), trail=(0, 1, 2)
    )
    _draw(canvas, "You against the learner", [], about, "Share a seed, and a friend plays the same map.", scene)


def draw_editor(canvas: Canvas) -> None:
    """Draw what the editor is."""
    about = "Paint walls, pits, keys and goals. The best route is worked out as you draw, and one key tests the level."
    scene = replace(_picture("S.#.K|..#..|.D..G"), cursor=8)
    _draw(canvas, "Draw a level", [], about, "", scene)


@cache
def _picture(rows: str) -> Scene:
    return level_scene(parse_document(rows.replace("|", "\n"), name="picture").level)


def _draw(
    canvas: Canvas, title: str, note: list[Span], about: str, call: str, scene: Scene, below: Sequence[list[Span]] = ()
) -> None:
    look, width = canvas.look, min(canvas.width - 2, 100)
    above = [
        *at_most(1, [(title, look.style(bold=True))], width, look),
        *at_most(1, note, width, look),
        *at_most(5, [(about, look.style())], width, look),
        *at_most(2, [(call, look.style(look.palette.accent, bold=True))], width, look),
    ]
    _write(canvas, 0, above)
    board = Canvas(canvas.width, canvas.height - len(above) - len(below), look)
    layout = fit(scene.level, scene.level.shape, board.width - 1, board.height - 1, Detail.VALUES, blocks=look.blocks)
    draw_board(board, scene, layout=layout)  # with room for the outer gutter
    canvas.paste(0, len(above), board)
    _write(canvas, canvas.height - len(below), below)


def _write(canvas: Canvas, top: int, lines: Sequence[list[Span]]) -> None:
    for y, line in enumerate(lines, top):
        canvas.write(1, y, line)
