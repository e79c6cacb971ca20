"""Add a saved run of each new agent to tests/stored, so that every later version is held to opening it."""

import json
from pathlib import Path

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.saving import VERSION

STORED = Path(__file__).resolve().parents[1] / "tests" / "stored"
FOLDER = STORED / f"runs-{VERSION}"


def facts(run):
    return [run.steps, run.episodes, float((run.setup.values if run.algorithm.predicts else run.setup.scores).sum())]


expected = json.loads((FOLDER / "expected.json").read_text())
for name in sorted(ALGORITHMS.keys() - expected.keys()):
    steps, more = (3, 2) if ALGORITHMS[name].plans else (400, 500)
    run = gridtui.train(STORED / "level-1.txt", name, steps=steps, seed=1).first_run
    gridtui.save_run(run, FOLDER / f"{name}.run")
    saved = facts(run)
    run.advance(more)
    expected[name] = {"saved": saved, "more": more, "later": facts(run)}
lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(each)}" for name, each in expected.items())
(FOLDER / "expected.json").write_text(f"{{\n{lines}\n}}\n")
