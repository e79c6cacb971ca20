import csv
import json
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import pytest

import gridtui
from gridtui.cli.main import cli
from gridtui.world.bundled import bundled

from helpers import command, written


def test_solve_json():
    content = command("solve snakes-tiny --json").json
    assert (content["actions"], content["gamma"], content["start_value"]) == (["up", "right", "down", "left"], 0.8, 7)
    assert content["values"] == [[7, 10], [10, 0]]
    assert content["q"][0][0] == {"right": 7, "down": -2}
    assert content["policy"] == [[["right"], ["down"]], [["right"], None]]


def test_solve_says_what_has_no_value():
    done = command("solve", written("box.txt", "SG#."))
    assert "No way out, and so no value: [0,3]" in done.out
    assert command("solve box.txt --json").json["values"] == [[-1, 0, None, None]]
    assert (
        "Unbounded: a loop through [0,0] [0,1] pays"
        in command("solve", written("loop.txt", "tiles.P.reward = 3|---|SP#G")).out
    )
    assert command("solve teleports --gamma 1 --json").json["start_value"] is None


@pytest.mark.parametrize("line", ["cliff", "cliff --show q --ascii", "snakes-tiny --show matrices", "frozen-lake"])
def test_solve_prints(line, snapshot):
    assert command(f"solve {line}").out == snapshot


def test_train_prints(snapshot):
    assert command("train cliff --agent q-learning,sarsa --runs 100 --seed 1").out.rpartition(" in ")[0] == snapshot


def test_train_json_has_every_promised_key():
    results = command("train cliff --agent q-learning,sarsa --alpha 0.1,0.5 --runs 40 --seed 1 --json").json["results"]
    assert [(each["agent"], each["params"]["alpha"]) for each in results] == [
        (agent, alpha) for agent in ("q-learning", "sarsa") for alpha in (0.1, 0.5)
    ]
    last, same = results[-1], gridtui.train(gridtui.load("cliff"), "sarsa", alpha=0.5, runs=40, seed=1)
    assert (last["runs"], last["episodes"], last["final_return"], last["ci95"]) == (
        40,
        500,
        same.final_return,
        same.ci95,
    )
    assert last["steps"] == pytest.approx(40 * sum(last["mean_steps"]))
    assert last["mean_return"] == same.mean_return.tolist()
    assert None in last["greedy_return"] and last["seconds"] > 0
    assert last["q"][3][0]["up"] == same.q[3, 0, 0]


def test_a_drawn_seed_is_shown_and_repeats_the_run():
    first = command("train cliff --episodes 5 --json").json["results"][0]
    assert (
        command("train cliff --episodes 5 --json --seed", first["params"]["seed"]).json["results"][0]["q"] == first["q"]
    )


def test_until_stable_says_whether_it_got_there():
    assert "stable after" in command("train snakes-tiny --until-stable").out
    assert "not stable after 500" in command("train cliff --agent sarsa --until-stable").out


def test_the_trace_is_the_first_run():
    flags = "--agent sarsa --episodes 3 --max-steps 40 --alpha 0.1 --alpha-decay 1 --runs 2 --seed 1"
    result = command(f"train cliff-slippery {flags} --json --trace t.jsonl").json["results"][0]
    lines = [json.loads(line) for line in Path("t.jsonl").read_text().splitlines()]
    for line, following in pairwise(lines):
        assert line["q_after"] == line["q_before"] + 0.1 * (line["target"] - line["q_before"])
        if not line["truncated"]:
            assert (line["next_cell"], line["next_action"]) == (following["cell"], following["action"])
    last = lines[-1]
    assert (len(lines), last["episode"], last["truncated"], last["terminated"]) == (120, 3, True, False)
    assert last["next_action"] and any(line["moved"] != line["action"] for line in lines)
    assert result["q"][last["cell"][0]][last["cell"][1]][last["action"]] == last["q_after"]


def test_a_name_stays_text_in_csv_svg_and_reports():
    name = "=cmd|'$x$' <b>[/b]迷路"
    Path("odd.txt").write_text(f'name = "{name}\\u001b"\n---\nS.G', "utf-8")
    done = command("train odd.txt --episodes 4 --runs 2 --csv out.csv --plot out.svg")
    assert name in done.out and "\x1b" not in done.out
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8").splitlines()))
    assert [(row["level"], row["episode"]) for row in rows] == [("'" + name, str(n)) for n in (1, 2, 3, 4)]
    assert ElementTree.parse("out.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize(
    ("flags", "file", "start"),
    [("", "a.png", b"\x89PNG"), ("--agent q-learning,sarsa", "a.pdf", b"%PDF"), ("--alpha 0.1,0.5", "a.svg", b"<?xml")],
)
def test_plots(flags, file, start):
    assert command(f"train cliff --runs 3 --episodes 20 {flags} --plot {file}").status == 0
    assert Path(file).read_bytes().startswith(start)


def test_saving_and_loading():
    command("train cliff --agent sarsa --episodes 30 --epsilon-decay 0.99 --seed 5 --save a.run")
    resumed, whole = (
        command(f"train cliff {flags} --json").json["results"][0] | {"seconds": 0}
        for flags in ("--load a.run --episodes 20", "--agent sarsa --episodes 50 --epsilon-decay 0.99 --seed 5")
    )
    assert resumed == whole
    for name in "train", "play":
        assert "another level, Cliff" in command(f"{name} windy --load a.run").err


@pytest.mark.parametrize(
    ("text", "place", "cause"),
    [
        ("S.?G", "1:3", "Unknown tile"),
        ("...G", "1:1", "no start"),
        ("S#G", "1:3", "out of reach"),
        ("S.G|.D.", "2:2", "no key"),
        ("tiles.P.reward = 3|---|SP.G", "3:2", "without bound"),
        ("tiles.P.reward = 1|---|SP.G", "3:2", "cancel"),
        ("max_steps = 3|---|S....G", "3:6", "best chance"),
        ("rules = 'frozenlake'|---|" + "H" * 12 + "|S" + "F" * 10 + "G|" + "H" * 12, "4:12", "best chance"),
        ("gamma = 0.5|step_reward = 1|---|S..G", "4:4", "never goes to a goal"),
    ],
)
def test_check_finds(text, place, cause):
    done = command("check", written("bad.txt", text))
    assert done.status == 1
    assert any(line.startswith(f"bad.txt:{place}: ") and cause in line for line in done.out.splitlines())
    assert "Fix: " in done.out


def test_check_reports_all_at_once_and_the_facts_of_a_sound_level():
    bad, good = command("check --json", written("bad.txt", "SD?#G"), "frozen-lake").json["results"]
    assert [each["column"] for each in bad["problems"]] == [2, 3, 5]
    assert good["success"] == pytest.approx(0.7442, abs=5e-5)
    assert command("check cliff").out.splitlines() == [
        "cliff: OK.",
        "  The optimal policy at gamma 1 earns -11 in 11 steps.",
        "  It reaches a goal 100% of the time.",
    ]


def test_new_writes_the_slip_and_the_step_reward_into_the_level():
    assert command("new a.txt --kind lake --slip 0.1 --step-reward -50").status == 0
    level = gridtui.load("a.txt")
    assert (level.slip, level.step_reward) == (0.1, (-50,))
    assert command("check a.txt").status == 0 and gridtui.solve(level).stats.wins > 0.99  # no hole is a cheaper way out
    command(level.about.replace("Made by: gridtui", "") + " b.txt")
    assert Path("b.txt").read_text() == Path("a.txt").read_text()
    assert "from 0 to 1" in command("new c.txt --slip 2").err


def test_every_bundled_level_is_listed_and_sound():
    assert [each["name"] for each in command("levels --json").json["levels"]] == list(bundled())
    assert command("check", *bundled()).status == 0


@pytest.mark.parametrize("kind", ["blank", "maze", "rooms", "lake"])
def test_new_levels_are_seeded_and_can_be_won(kind):
    sizes = ["1x2", "2x2", "1x9", "8x1", "4x7", "12x12", "15x20"]
    for seed, size in enumerate(sizes * 2):
        command(f"new {seed}.txt --kind {kind} --size {size} --seed {seed}")
    assert command("check", *Path().iterdir()).status == 0
    command(f"new again.txt --kind {kind} --size 15x20 --seed 6")
    assert Path("again.txt").read_text() == Path("6.txt").read_text()


def test_new_never_overwrites():
    assert command("new", written("mine.txt", "precious")).status == 2
    assert Path("mine.txt").read_text() == "precious"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play cliff", "needs a terminal"),
        ("", "needs a terminal"),
        ("play bad.txt", "bad.txt:1:2: Unknown tile '?'.\n  Fix:"),
        ("play cliff --agent sarsa,q-learning,dyna-q", "two sides"),
        ("solve .", "no level file"),
        ("solve cliff --policy optimum", "Did you mean 'optimal'"),
        ("solve cliff --map 2", "no such map"),
        ("trian cliff", "train"),
        ("train cliff --alhpa 1", "--alpha"),
        ("train cliff --alpha nan", "from 0 to 1"),
        ("train cliff --alpha 0,05", "comma inside a number"),
        ("train cliff --runs 1e99", "whole number"),
        ("train cliff --agent qlearning", "Did you mean 'q-learning'"),
        ("train cliff --plot a.gif", ".png, .svg or .pdf"),
        ("train cliff --csv nowhere/a.csv", "no such folder"),
        ("train bad.txt --csv bad.txt", "would overwrite"),
        ("train cliff --load bad.txt", "not a run"),
        ("train cliff --runs 2 --save a.run", "one run"),
        ("train cliff --agent value-iteration --trace a.jsonl", "takes no steps"),
        ("new a.txt --size 5000x5", "1000x1000"),
    ],
)
def test_bad_input_is_explained(line, message):
    written("bad.txt", "S?G")
    done = command(line)
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize("name", ["", *cli.commands])
def test_every_help_has_an_example(name):
    assert f"  gridtui {name}" in command(f"{name} --help").out.partition("Example")[2]
