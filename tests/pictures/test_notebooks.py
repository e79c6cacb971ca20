"""Run in a real Jupyter kernel."""

from html.parser import HTMLParser

import nbformat
import pytest
from nbclient import NotebookClient

from helpers import ROOT

NAME = "<img src=x onerror=alert(1)> & $1 $2"
HEAD = "(state, action, reward, next_state, done, Q, alpha, gamma):"
MORE = [
    f"def endless{HEAD}\n    while True: reward += 1\n"
    "from gridtui.usercode.watchdog import Watchdog\nWatchdog.PATIENCE = 0.5\ngridtui.grade(endless)",
    "Watchdog.PATIENCE = 3\nclass Agent:\n    def __init__(self, n_states, n_actions, alpha, gamma):\n"
    "        self.Q, self.alpha, self.gamma = [[0] * n_actions for _ in range(n_states)], alpha, gamma\n"
    "    def learn(self, s, a, r, s2, done):\n        print(s)\n"
    "        self.Q[s][a] += self.alpha * (r + self.gamma * (not done) * max(self.Q[s2]) - self.Q[s][a])\n"
    "gridtui.grade(Agent)",
    f"def rude{HEAD}\n    raise ValueError('{NAME}')\ngridtui.grade(rude)",
    f"odd = gridtui.parse(\"name = '{NAME}'\\nabout = '</text><b>'\\n---\\nS.G\")\nodd",
    "gridtui.solve(odd)",
    "gridtui.train(odd, episodes=20)",
    "gridtui.replay(gridtui.train(odd, episodes=3))",
    "gridtui.solve(gridtui.from_table([[[(0.5, 0, -1, True), (0.5, 0, -1, False)]]], starts=[0]))",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.words = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.words += data.split()


@pytest.fixture(scope="module")
def shown():
    """What each cell of the example shows, and then each of `MORE`."""
    notebook = nbformat.read(ROOT / "examples/first_look.ipynb", 4)
    notebook.cells += map(nbformat.v4.new_code_cell, MORE)
    NotebookClient(notebook, timeout=300).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert {output.output_type for cell in cells for output in cell.outputs} == {"execute_result"}
    return [cell.outputs[0].data for cell in cells if cell.outputs]


def test_the_example_shows_a_board_values_a_chart_and_a_replay(shown):
    level, solution, result, replay = (Page(each["text/html"]) for each in shown[:4])
    assert "svg" in level.tags and level.words[0] == "Cliff"
    assert "Value at the start -11" in " ".join(solution.words)
    assert {"table", "svg"} <= result.tags and "Q-learning" in result.words
    assert replay.tags == {"iframe"}


def test_reprs_are_one_short_line(shown):
    assert all(len(each["text/plain"]) < 120 and "\n" not in each["text/plain"] for each in shown)


def test_a_levels_words_stay_text(shown):
    *pictures, replay = (Page(each["text/html"]) for each in shown[-5:-1])
    for page in pictures:
        assert not {"img", "b"} & page.tags
        assert NAME in " ".join(page.words)
    assert replay.tags == {"iframe"}


def test_verdicts_on_the_functions_and_classes_of_cells(shown):
    example, endless, agent, rude = (Page(each["text/html"]) for each in shown[-len(MORE) - 1 : -len(MORE) + 3])
    assert example.words[0] == "FAIL" and "Gamma is missing." in " ".join(example.words)
    assert endless.words[0] == "TIMEOUT" and "Line 2 of its cell" in " ".join(endless.words)
    assert agent.words[:2] == ["PASS", "Agent"]
    assert "img" not in rude.tags and f"ValueError: {NAME}" in " ".join(rude.words)


def test_a_solution_with_no_map_is_a_table(shown):
    page = Page(shown[-1]["text/html"])
    assert "table" in page.tags and page.words[-3:] == ["0", "-2", "-2"]
