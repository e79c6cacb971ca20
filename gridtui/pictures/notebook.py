"""Levels, solutions and results as HTML, for Jupyter. It needs no library, and fetches nothing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from os import PathLike

from gridtui.draw.canvas import Canvas
from gridtui.draw.chart import draw_chart
from gridtui.draw.comparison import chart_of
from gridtui.draw.look import Look
from gridtui.errors import InputError
from gridtui.experiments.moments import mean_and_ci95
from gridtui.experiments.result import FINAL, Result
from gridtui.files import check_replaceable, checked_path, write_text
from gridtui.pictures import svg
from gridtui.pictures.recording import Still, record
from gridtui.pictures.stills import level_still, solution_still
from gridtui.planning.solution import Solution
from gridtui.runtime.run import Run
from gridtui.runtime.saving import checked_run
from gridtui.text import count, interval, number
from gridtui.world.level import Level
from gridtui.world.mdp import Floats

LOOK = Look(dark=False)
"""Most notebooks are white."""
MOST_ROWS = 20


def as_html(thing: object) -> str:
    """Gives a level as a board, a solution as a board or a table, and a result as a table and a chart."""
    if isinstance(thing, Level):
        return svg.as_svg(level_still(thing, LOOK), f"The map of {thing.name}")
    if isinstance(thing, Solution):
        if not thing.world.drawn:
            return _solution_table(thing)
        return svg.as_svg(solution_still(thing, LOOK), f"The values and best actions of {thing.world.name}")
    assert isinstance(thing, Result)
    return _result(thing)


def _table(caption: str, rows: Sequence[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(cell)}</th>" for cell in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows[1:])
    # Without those classes, Jupyter would take what stands between two dollar signs for mathematics.
    opening = '<table class="tex2jax_ignore mathjax_ignore" style="table-layout:auto">'
    return f"{opening}<caption>{escape(caption)}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _solution_table(solution: Solution) -> str:
    states, value = len(solution.state_values), solution.start_value
    rows = [["state", "value", *(f"Q of {action}" for action in solution.actions)]]
    for state in range(min(states, MOST_ROWS)):
        rows.append([str(state), *map(number, [solution.state_values[state], *solution.state_q[state]])])
    caption = f"{solution.world.name}, {solution.name} policy."
    caption += f" Value at the start: {'none' if value is None else number(value, 6)}."
    return _table(caption + f" The first {MOST_ROWS} of {states:,} states." * (states > MOST_ROWS), rows)


def _result(result: Result) -> str:
    def mean(values: Floats) -> str:
        figure, ci95 = mean_and_ci95(values)
        return "none" if figure is None else interval(figure, ci95)

    def about(name: str) -> str:
        return "about " * (name in result.estimates)

    if result.final_errors is not None:
        measure, error = "error", result.curve("error")
        columns = {"RMS error at the end": interval(error.mean[-1], error.ci95[-1])}
    else:
        alike = result.world.pays_alike
        measure, columns = "reward" if len(result.marks) else "steps" if alike else "return", {}
    if not result.frozen.algorithm.predicts or not columns:
        last = count(min(int(result.run_episodes.max()), FINAL), result.unit)
        columns[f"return of the last {last}"] = about("final_return") + mean(result.final_returns)
        columns["greedy policy"] = about("greedy_return") + mean(result.greedy_within_limit)
        columns["optimal policy"] = "none" if result.optimal_return is None else number(result.optimal_return)
    caption = f"{result.world.name}: {count(result.runs, 'run')}{', with 95% intervals' * (result.runs > 1)}"
    table = _table(caption, [["agent", *columns], [result.label, *columns.values()]])
    chart, (title, series, marks) = Canvas(96, 14, LOOK), chart_of([result], measure)
    waiting = "Not every run finished an episode."
    draw_chart(chart, title, series, marks, waiting=waiting, log=False, falling=measure in ("steps", "error"))
    return f"<div>{table}{svg.as_svg(chart, title)}</div>"


_PLAYER = """\
<!doctype html><meta charset="utf-8"><title>Replay</title>
<body style="margin:0;background:{page}">{picture}
<div style="display:flex;gap:8px;padding:4px 8px;max-width:{width}px">
<button style="width:5em">Play</button>
<input type="range" aria-label="Moment" max="{last}" value="{last}" style="flex:1">
</div>
<script>
const {{rows, frames, seconds}} = {film};
const [picture, button, slider] = ["svg g", "button", "input"].map(name => document.querySelector(name));
let timer = null;
const show = () => picture.innerHTML = frames[slider.value].map(row => rows[row]).join("");
const stop = () => {{ clearTimeout(timer); timer = null; button.textContent = "Play"; }};
const play = () => {{
  show();
  if (slider.value === slider.max) return stop();
  timer = setTimeout(() => {{ slider.value++; play(); }}, 1000 * seconds[slider.value]);
}};
slider.oninput = () => {{ stop(); show(); }};
button.onclick = () => {{
  if (timer) return stop();
  if (slider.value === slider.max) slider.value = 0;
  button.textContent = "Pause";
  play();
}};
</script>
"""


@dataclass(frozen=True, repr=False)
class Replay:
    """A replay is a run with a slider, as a page that stands alone. A notebook shows it."""

    html: str
    label: str
    size: tuple[int, int]
    """In pixels."""

    def __repr__(self) -> str:
        return f"<Replay: {self.label}>"

    def _repr_html_(self) -> str:
        # In a frame of its own, it cannot disturb the notebook or another replay.
        style = f"border:0;width:100%;max-width:{self.size[0]}px;height:{self.size[1]}px"
        page = self.html.replace("&", "&amp;").replace('"', "&quot;")  # all that an attribute needs, and far shorter
        return f'<iframe title="{escape(self.label)}" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the page. A file whose name does not end in .html is replaced only with `force`."""
        if not force:
            check_replaceable(checked_path(path), (".html", ".htm"), "pass force=True")
        write_text(checked_path(path), self.html)


def replay(run: Result | Run) -> Replay:
    """Repeats a run, or a result's first run, from its seed, and gives it with a slider."""
    title = run.label if isinstance(run, Result) else checked_run(run).algorithm.title
    done = run.first_run if isinstance(run, Result) else run
    if not done.episodes:
        raise InputError("The run has not finished an episode, so there is nothing to replay.")
    fresh = Run(done.world, done.algorithm, done.setup.options)
    film = list(record([fresh], [title], done.episodes, LOOK))
    fresh.advance(done.steps - fresh.steps)
    if not (fresh.setup.scores == done.setup.scores).all():
        raise InputError(
            "This run cannot be repeated from its seed, because something was changed in the middle of it."
        )
    return _player(film, f"{title} on {done.world.name}")


def _player(film: Sequence[Still], label: str) -> Replay:
    rows: dict[str, int] = {}  # most rows are the same in many pictures
    frames = [[rows.setdefault(svg.row(canvas, y), len(rows)) for y in range(canvas.height)] for canvas, _ in film]
    content = json.dumps(
        {"rows": list(rows), "frames": frames, "seconds": [each.seconds for each in film]}, ensure_ascii=False
    )
    last = film[-1].canvas
    width = last.width * svg.WIDTH
    page = _PLAYER.format(
        page=LOOK.palette.page, picture=svg.as_svg(last, label), width=width - 16, last=len(film) - 1, film=content
    )
    return Replay(page, label, (width, last.height * svg.HEIGHT + 44))
