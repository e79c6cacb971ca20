import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import gridtui
from gridtui.draw.canvas import Canvas
from gridtui.draw.figures import save_figure
from gridtui.draw.look import Look
from gridtui.pictures.raster import pixels, save_gif
from gridtui.pictures.recording import record

from helpers import command, level_of, run_of, written

HOSTILE = "<script>alert(1)</script> & $x$"


def words(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def text_of(canvas):
    return "\n".join("".join(row) for row in canvas.chars)


def test_half_blocks_fill_their_half_exactly():
    canvas = Canvas(2, 1, look := Look())
    canvas.put(0, 0, "▀▄", look.style("#ff0000", "#0000ff"))
    assert (pixels(canvas, 4)[:, :, 0] == 255 * np.kron([[1, 0], [0, 1]], np.ones((4, 4)))).all()


def test_a_plot_of_a_solution_holds_its_values_and_arrows():
    assert command("solve --plot a.svg", written("row.txt", "S..G")).status == 0
    shown = words(Path("a.svg").read_text("utf-8"))
    assert [each for each in shown if each in ("-3", "-2", "-1")][:3] == ["-3", "-2", "-1"]
    assert shown.count("→") == 3


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF")])
def test_a_plot_is_in_the_format_of_its_name(name, start):
    assert command("solve cliff --json --show q --plot", name).json["start_value"] == -11
    assert Path(name).read_bytes().startswith(start)


def test_a_levels_words_stay_text_in_a_picture():
    command("solve --plot a.svg", written("odd.txt", f"name = '{HOSTILE}'|---|S.G"))
    assert " ".join(words(Path("a.svg").read_text("utf-8"))).startswith(HOSTILE)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("solve cliff --plot a.jpg", "must end in .png, .svg or .pdf"),
        ("solve cliff --plot nowhere/a.png", "no such folder"),
        ("record cliff a.mp4", "must end in .gif"),
        ("record cliff a.gif --agent q-learning,sarsa,dyna-q", "two"),
    ],
)
def test_a_picture_that_cannot_be_made_is_refused(line, message):
    output = command(line)
    assert output.status and message in output.err
    assert not list(Path().glob("a.*"))


def test_a_recording_repeats_from_its_seed():
    for name in "ab":
        assert "seed 3" in command(f"record {written('row.txt', 'S..G')} {name}.gif --seed 3 --episodes 5").out
    assert Path("a.gif").read_bytes() == Path("b.gif").read_bytes()
    with Image.open("a.gif") as film:
        assert film.n_frames > 5


def test_a_recording_tells_the_run_that_train_makes():
    run = run_of("cliff")
    film = list(record([run], ["Q-learning"], 60, Look()))
    result = gridtui.train("cliff", episodes=60, seed=1)
    assert (run.setup.scores == result.first_run.setup.scores).all()
    assert len({(each.canvas.width, each.canvas.height) for each in film}) == 1
    assert "Episode 1  Step 0" in text_of(film[0].canvas)
    steps, total = result.curve("steps").mean[-1], result.curve("return").mean[-1]
    assert f"Episode 60  Step {steps:.0f}  Return {total:.0f}" in text_of(film[-1].canvas)


def test_a_replay_stands_alone_and_keeps_words_as_text():
    replay = gridtui.replay(gridtui.train(level_of(f"name = '{HOSTILE}'|---|S..G"), episodes=5, seed=1))
    assert replay.html.count("<script>") == replay.html.count("</script>") == 1
    assert re.findall(r"https?://[^\"]*", replay.html) == ["http://www.w3.org/2000/svg"]
    replay.save("replay.html")
    assert Path("replay.html").read_text("utf-8") == replay.html


@pytest.fixture
def figure_of(monkeypatch):
    def figure_of(*arguments, **options):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        save_figure(gridtui.compare(*arguments, runs=20, episodes=200, seed=1, **options), Path("a.png"))
        return figures[0]

    return figure_of


def test_a_plot_labels_its_axes_its_smoothing_and_its_one_run(figure_of):
    curves, first, _ = figure_of("cliff", ["q-learning", "sarsa"]).axes
    assert (curves.get_xlabel(), curves.get_ylabel()) == ("episode", "return")
    assert curves.get_title() == "Return per episode, with 95% bands, both smoothed"
    assert first.get_xlabel() == "one run, the first of 20"
    assert first.title.get_color() == curves.lines[0].get_color()


def test_an_agent_has_one_colour_in_both_panels_of_a_sweep(figure_of):
    against, curves = figure_of("cliff", ["q-learning", "sarsa"], alpha=[0.1, 0.5]).axes
    colors = {each.get_label(): each.lines[0].get_color() for each in against.containers}
    assert len(set(colors.values())) == 2
    assert [each.get_color() for each in curves.lines[:4]] == [colors["Q-learning"]] * 2 + [colors["SARSA"]] * 2


def test_the_numbers_on_a_plotted_board_have_the_same_decimals(figure_of):
    heat = figure_of("cliff", ["q-learning"]).axes[2]
    numbers = [each.get_text() for each in heat.texts if each.get_text().startswith("-")]
    assert len(numbers) == 31
    assert {len(each.partition(".")[2]) for each in numbers} == {1}


def test_a_colour_that_is_in_one_frame_alone_is_kept():
    frames = [(Canvas(2, 1, Look()), 0.1) for _ in range(40)]
    frames[1][0].put(0, 0, " ", Look().style(None, "#ff5c74"))
    save_gif(frames, Path("a.gif"))
    with Image.open("a.gif") as film:
        film.seek(1)
        assert film.convert("RGB").getpixel((2, 2)) == pytest.approx((0xFF, 0x5C, 0x74), abs=4)
