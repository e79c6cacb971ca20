"""A label about a learner's own table uses that table's letter, which need not be Q."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import gridtui
from gridtui.agents.algorithm import NO_ACTION, Update
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.cli.report import print_results
from gridtui.compiling import jitable
from gridtui.draw.canvas import Canvas
from gridtui.draw.comparison import chart_of
from gridtui.draw.figures import save_figure
from gridtui.draw.look import Look
from gridtui.draw.panels import draw_compass, draw_inspector
from gridtui.experiments.export import write_trace
from gridtui.runtime.run import Run

from helpers import world_of

H_LEARNER = replace(ALGORITHMS["q-learning"], name="h", title="Learner", score_name="H")
ROOM = "S..|..G"


def trained(*agents, **options):
    return gridtui.compare(world_of(ROOM), agents, steps=40, seed=1, **options)


def figure_of(results):
    save_figure(results, Path("figure.svg"), "value")
    return Path("figure.svg").read_text("utf-8")


def test_the_printed_report_names_the_table(capsys):
    print_results(trained(H_LEARNER), "value", ascii=False)
    text = capsys.readouterr().out
    assert "best H at the start" in text and "Best H at the start" in text and "Q" not in text


def test_a_chart_of_two_kinds_of_table_names_both():
    assert chart_of(trained("sarsa"), "value")[0] == "Best Q at the start"
    assert chart_of(trained("sarsa", H_LEARNER), "value")[0] == "Best H or Q at the start"


def test_a_figure_names_the_table():
    figure = figure_of(trained(H_LEARNER))
    for label in "H for each cell and action, one run", "H", "Best H", "Best H at the start":
        assert f"<!-- {label} -->" in figure
    assert "Best H at the start against alpha" in figure_of(trained(H_LEARNER, alpha=[0.1, 0.5]))


def test_a_heat_map_of_a_learners_own_state_values_says_so():
    figure = figure_of(trained(replace(H_LEARNER, values=lambda memory: memory.q[:, 0])))
    assert "<!-- State values -->" in figure and "<!-- Best H -->" not in figure


def test_values_that_would_go_out_of_date_are_refused():
    with pytest.raises(gridtui.InputError, match="must be arrays of its memory"):
        trained(replace(H_LEARNER, values=lambda memory: memory.q.mean(axis=1)))


def test_the_panels_name_the_table_but_the_truth_is_still_q():
    snapshot = Run(world_of(ROOM), H_LEARNER, {"seed": 1}).snapshot()
    compass, inspector = Canvas(30, 7, Look()), Canvas(70, 7, Look())
    draw_compass(compass, snapshot, 0)
    draw_inspector(inspector, snapshot, 0, None)
    assert "".join(compass.chars[0]).startswith("H at [0,0]")
    assert "H  true Q" in "".join(inspector.chars[0])


def test_a_trace_names_no_action_for_an_update_of_a_state_value():
    @jitable
    def learn(agent, step):
        return Update(step.state, NO_ACTION, 0.0, 0.0, agent.alpha, 0.0, 0.0, 1, 0, 0.0, False)

    write_trace(Run(world_of(ROOM), replace(H_LEARNER, rule=learn), {"seed": 1}), 1, "a.jsonl")
    assert json.loads(Path("a.jsonl").read_text())["updated"] == [0, 0, None]
