"""The play screen as a whole: the status line, where everything goes, and the story of the last step."""

import textwrap

from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.layout import Detail
from gridtui.draw.look import Look
from gridtui.draw.story import tell_step, tell_update
from gridtui.quantity import Quantity
from gridtui.session.state import PlayState
from gridtui.text import number, setting
from gridtui.tui.widgets.gauges import draw_gauges, rows_needed
from gridtui.tui.widgets.stage import Arrangement, arrangement, draw_stage

_SYMBOLS = {"alpha": "α", "epsilon": "ε", "gamma": "γ", "lambda": "λ"}
_UNSHOWN = ("theta", "alpha_decay", "epsilon_decay", "initial_q", "max_steps", "seed")


def draw_page(canvas: Canvas, state: PlayState) -> None:
    """All but the footer, which the canvas leaves out."""
    look, width, roomy = canvas.look, canvas.width, canvas.height >= 29
    _draw_status(canvas, state)
    options, top = _options(state, look), 1 + roomy + (canvas.height >= 36)

    story, panel = _story(state, look, width - 2), rows_needed(state)
    state.story_rows = max(state.story_rows, min(len(story), 4))
    told = max(state.story_rows, len(story)) + roomy
    if panel and not roomy and not (state.frame.fault or state.file_fault):
        told = 1 if state.frame.player and not state.panel else 0
    for y, line in enumerate(story[: told - roomy], canvas.height - told + roomy):
        canvas.write(1, y, line)

    height, shape = canvas.height - top - told, state.level.shape
    least = max(panel or 0, 8 if roomy else 6) if height > 11 or panel else 0
    stacked = arrangement(state, width, height - least)
    side_width = min(max(width * 3 // 10, 28), 56)
    beside = arrangement(state, width - side_width - 2, height)
    upright = least > 0 and not panel and _is_better(beside, stacked, width)
    matrix = state.view.endswith("matrix")
    if upright:
        stage = Canvas(width - side_width - 2, height if matrix else min(beside.height(shape), height), look)
        gauges, at = Canvas(side_width, height, look), (width - side_width - 1, top)
    else:
        used = height - least if matrix else min(stacked.height(shape), height - least)
        below = min(height - used - (height - used > 10), 22)
        stage, gauges, at = Canvas(width, used, look), Canvas(width - 2, below, look), (1, top + height - below)
        top += (height - used - below) // 2
    draw_stage(stage, state, beside if upright else stacked, top, options)
    draw_gauges(gauges, state, upright=upright)
    canvas.paste(0, top, stage)
    canvas.paste(*at, gauges)
    if roomy:
        end = width - 1
        if len(state.placements) > 1:  # a lone board has the options in its caption
            canvas.write(end - canvas.measure(options), 1, options)
            end -= canvas.measure(options) + 2
        canvas.write(1, 1, [(state.level.about, look.style(look.palette.muted))], end)


def _is_better(beside: Arrangement, stacked: Arrangement, width: int) -> bool:
    """Whether the boards gain enough from having the gauges beside them, and not below."""
    if stacked.layout.detail == beside.layout.detail == Detail.PIXELS:
        return width >= 110
    if beside.columns * beside.rows < stacked.columns * stacked.rows:
        return False
    if stacked.columns > beside.columns and stacked.layout.gap:
        return False
    areas = [each.layout.width * each.layout.height for each in (beside, stacked)]
    return (beside.layout.rank, areas[0]) > (stacked.layout.rank, 1.4 * areas[1])


def _draw_status(canvas: Canvas, state: PlayState) -> None:
    look, frame = canvas.look, state.frame
    snapshot, player, palette = frame.snapshot, frame.player, canvas.look.palette
    label, value = look.style(palette.muted, palette.panel), look.style(None, palette.panel, bold=True)
    episode, time, earned = (
        (player.episode, player.time, player.earned) if player else (snapshot.episode, snapshot.time, snapshot.earned)
    )
    if not player and snapshot.algorithm.plans:
        episode = time = snapshot.history.episodes
    unit = "Episode" if player else snapshot.algorithm.unit.title()
    earns = number(earned if player else Quantity(earned, not snapshot.is_sampled))
    earns = earns if player or (snapshot.scored and (episode or unit == "Episode")) else "…"
    color = look.series(frame.side.color)
    middle: list[Span] = [(f" {snapshot.algorithm.title} ", look.style(color, palette.panel, bold=True))]
    for name, text, room in (unit, str(episode), 3), ("Step", str(time), 3), ("Return", earns, 5):
        middle += [(f" {name} ", label), (f"{text:<{room}} ", value)]

    speed = "full speed" if frame.speed is None else f"{frame.speed:,}/s"
    if player:
        mode: Span = (" by hand ", look.chip(palette.goal))
    elif frame.running:
        mode = (
            f" ▶ {'compiling' if frame.compiling else speed} ",
            look.style(palette.accent, palette.panel, bold=True),
        )
    else:
        mode = (" paused ", look.chip(palette.muted))
    canvas.fill(0, 0, canvas.width, 1, " ", label)
    room = canvas.width - canvas.measure([*middle, mode])
    level = state.level
    name = level.title if len(level.title) + 2 <= room or not level.rules else f"{level.rules}: {level.name}"
    x = canvas.write(0, 0, [(f" {name} ", look.chip(palette.accent))], max(room, 0))
    x = canvas.write(x, 0, middle)
    canvas.write(max(canvas.width - canvas.measure([mode]), x), 0, [mode])


def _options(state: PlayState, look: Look) -> list[Span]:
    snapshot = state.frame.snapshot
    own = [name for name in snapshot.options if name not in _UNSHOWN and name not in ("alpha", "epsilon", "gamma")]
    names = [name for name in ("alpha", "epsilon", "gamma", *own[:1]) if name in snapshot.options]
    facts = [f"{_SYMBOLS.get(name, name)} {setting(snapshot.options[name])}" for name in names]
    muted = look.style(look.palette.muted)
    return [("  ".join(facts), muted), (f"  seed {snapshot.options['seed']}", muted)]


def _story(state: PlayState, look: Look, width: int) -> list[list[Span]]:
    frame, snapshot = state.frame, state.frame.snapshot
    level, player, algorithm, muted = snapshot.level, frame.player, snapshot.algorithm, look.style(look.palette.muted)
    if fault := frame.fault or state.file_fault:
        wrapped = [part for line in fault.split("\n") for part in textwrap.wrap(line, max(width - 2, 10))]
        return [
            [("!", look.chip(look.palette.alarm)), (f" {line}", look.style(look.palette.alarm, bold=not index))]
            for index, line in enumerate(wrapped[:5])
        ]
    lines, step = [], snapshot.step
    lesson = (step, snapshot.update) if step and snapshot.update else None
    if player:
        step, lesson = player.trail[-1] if player.trail else None, player.lesson if state.shows_values else None
    if step and (player or not algorithm.plans):
        chooser = "" if not player else "The optimal policy" if player.showing_best else "You"
        phase = snapshot.world.phase_at((player or snapshot).steps - 1)
        how = not player and "epsilon" in snapshot.options
        lines.append(tell_step(snapshot.world, phase, step, look, chooser=chooser, how=how))
    elif player and not player.showing_best:
        others = ", the keypad" * (level.moves == 8) + ", or stay with ." * level.stay
        lines.append([(f"Move with the arrow keys{others}", look.style())])
    elif not lesson and not player:
        lines.append([(f"{algorithm.title}: ", look.style(bold=True)), (algorithm.about, muted)])
    if lesson:
        lines += tell_update(snapshot.world, algorithm, snapshot.options, *lesson, look)
        if algorithm.plans:
            earns = "earned in one episode" if snapshot.is_sampled else "earns"
            lines.append([(f"Arrows are greedy for V. Return is what following them {earns}.", muted)])
    elif player and not player.showing_best:
        learns = player.teaching and not algorithm.plans
        lines.append([(f"{algorithm.title} is {'' if learns else 'not '}learning from your moves.", muted)])
    if frame.printed:
        lines.append([("print: ", muted), (frame.printed, look.style())])
    return lines
