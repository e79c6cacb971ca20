"""The lines of words on the play screen: the status, the level's description, and the story of the last step."""

import textwrap

from gridtui.draw.canvas import Canvas, Span
from gridtui.draw.look import Look
from gridtui.draw.story import tell_step, tell_update
from gridtui.draw.terms import in_terms_of
from gridtui.quantity import Quantity
from gridtui.session.state import PlayState
from gridtui.text import number, setting

_SYMBOLS = {"alpha": "α", "epsilon": "ε", "gamma": "γ", "lambda": "λ"}
_UNSHOWN = {"theta", "alpha_decay", "epsilon_decay", "epsilon_min", "initial_q", "max_steps", "seed"}
_UNSHOWN |= {"explore", "policy", "in_place"}


def tell_about(state: PlayState, look: Look, width: int) -> list[list[Span]]:
    """Gives the level's description, in two lines at most."""
    about = textwrap.wrap(look.words(state.world.about), max(width, 10), max_lines=2, placeholder="…")
    return [[(line, look.style(look.palette.muted))] for line in about]


def draw_about(canvas: Canvas, state: PlayState) -> None:
    """Draw the level's description and, unless a lone board has them in its caption, the options."""
    look, room = canvas.look, canvas.width - 2
    lines = tell_about(state, look, room) or [[]]
    for y, line in enumerate(lines):
        canvas.write(1, y, line)
    options, last = tell_options(state, look), canvas.height - 1
    taken = canvas.measure(lines[last]) + 2 if 0 <= last < len(lines) else 0
    if (len(state.frame.sides) > 1 or state.shows_key) and taken + canvas.measure(options) <= room:
        canvas.write(canvas.width - 1 - canvas.measure(options), last, options)


def draw_sentence(canvas: Canvas, sentence: str) -> None:
    """Draw the sentence that says what is happening."""
    look = canvas.look
    canvas.write(1, 0, [(sentence, look.style(look.palette.accent, bold=True))])


def draw_status(canvas: Canvas, state: PlayState) -> None:
    """Draw the top line: the level, the agent, its progress and its speed."""
    look, frame = canvas.look, state.frame
    snapshot, palette = frame.snapshot, canvas.look.palette
    label, value = look.style(palette.muted, palette.panel), look.style(None, palette.panel, bold=True)
    episode, time = snapshot.episode, snapshot.time
    if snapshot.algorithm.plans:
        episode = time = snapshot.history.episodes
    unit, earns = snapshot.algorithm.unit.title(), number(Quantity(snapshot.earned, not snapshot.is_sampled))
    earns = earns if not snapshot.algorithm.plans or (snapshot.scored and snapshot.step) else "…"
    color = look.series(frame.side.color)
    middle: list[Span] = [(f" {snapshot.algorithm.title} ", look.style(color, palette.panel, bold=True))]
    for name, text, room in (unit, str(episode), 3), ("Step", str(time), 3), ("Return", earns, 5):
        middle += [(f" {name} ", label), (f"{text:<{room}} ", value)]

    speed = "full speed" if frame.speed is None else "auto" if frame.auto else f"{frame.speed:,}/s"
    arrows = "▶▶" if frame.auto and frame.is_blur else "▶"
    if frame.seeking:
        mode: Span = (" ▶▶ seeking ", look.style(palette.accent, palette.panel, bold=True))
    elif frame.running:
        mode = (
            f" {arrows} {'compiling' if frame.compiling else speed} ",
            look.style(palette.accent, palette.panel, bold=True),
        )
    else:
        mode = (" paused ", look.chip(palette.muted))
    canvas.fill(0, 0, canvas.width, 1, " ", label)
    room = canvas.width - canvas.measure([*middle, mode])
    name, level = state.world.title, state.world.drawn
    if level and level.rules and len(name) + 2 > room:
        name = f"{level.rules}: {level.name}"
    x = canvas.write(0, 0, [(f" {name} ", look.chip(palette.accent))], max(room, 0))
    x = canvas.write(x, 0, middle)
    canvas.write(max(canvas.width - canvas.measure([mode]), x), 0, [mode])


def tell_options(state: PlayState, look: Look) -> list[Span]:
    """Gives the main options, and then the seed."""
    snapshot = state.frame.snapshot
    own = [name for name in snapshot.options if name not in _UNSHOWN and name not in ("alpha", "epsilon", "gamma")]
    own = list(filter(state.applies, own))
    names = [name for name in ("alpha", "epsilon", "gamma", *own[:1]) if name in snapshot.options]
    facts = [f"{_SYMBOLS.get(name, name)} {setting(snapshot.options[name])}" for name in names]
    muted = look.style(look.palette.muted)
    return [("  ".join(facts), muted), (f"  seed {snapshot.options['seed']}", muted)]


def tell_story(state: PlayState, look: Look, width: int, *, about: bool = False) -> list[list[Span]]:
    """Gives the lines about the last step and its update or, if something is wrong, about that.

    `about` says that the level's description has no other place, so it goes here whenever formulas do not.
    """
    frame, snapshot = state.frame, state.frame.snapshot
    algorithm, muted = snapshot.algorithm, look.style(look.palette.muted)
    if fault := frame.fault or state.file_fault:
        wrapped = [part for line in fault.split("\n") for part in textwrap.wrap(line, max(width - 2, 10))]
        return [
            [("!", look.chip(look.palette.alarm)), (f" {line}", look.style(look.palette.alarm, bold=not index))]
            for index, line in enumerate(wrapped[:5])
        ]
    lines, step = [], snapshot.step
    lesson = (step, snapshot.update) if step and snapshot.update else None
    if state.is_telling:
        step, lesson = None if frame.is_blur else step, None
    if step and not algorithm.plans:
        phase = snapshot.world.phase_at(snapshot.steps - 1)
        lines.append(tell_step(snapshot.world, phase, step, look, how="explore" in snapshot.options))
    elif not lesson:
        lines.append(
            [(f"{algorithm.title}: ", look.style(bold=True)), (in_terms_of(state.world, algorithm.about), muted)]
        )
    if lesson:
        lines += tell_update(snapshot.world, algorithm, snapshot.options, *lesson, look)
        if algorithm.plans:
            earns = "earned in one episode" if snapshot.is_sampled else "earns"
            note = f"Arrows are greedy for V. Return is what following them {earns}."
            note = (
                note if snapshot.scored else "Arrows are greedy for V. Their return waits for the compiler, this once."
            )
            lines.append([(in_terms_of(state.world, note), muted)])
    if about and not lesson:
        lines += tell_about(state, look, width)
    if frame.printed:
        lines.append([("print: ", muted), (frame.printed, look.style())])
    return lines
