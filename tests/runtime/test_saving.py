import io
import json
import random
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import gridtui
from gridtui.agents.catalogue import ALGORITHMS
from gridtui.runtime.run import Run

from helpers import ROOT, posix_only, run_of, table

STORED = ROOT / "tests/stored"


def saved(agent="dyna-q"):
    run = run_of("cliff", agent)
    run.advance(50)
    gridtui.save_run(run, "a.run")
    return run


def rewrite(member, change):
    with zipfile.ZipFile("a.run") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members[member] = change(members[member])
    with zipfile.ZipFile("a.run", "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def as_npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


SAMPLES = [(path.stem, version) for version in (1, 2) for path in sorted(STORED.glob(f"runs-{version}/*.run"))]


@pytest.mark.parametrize(
    ("agent", "version"), [*(each for each in SAMPLES if each[0] in ALGORITHMS), *((each, 3) for each in ALGORITHMS)]
)
def test_a_stored_run_opens_whole_and_goes_on_as_it_did(agent, version):
    expected = json.loads((STORED / f"runs-{version}/expected.json").read_text())[agent]
    run = gridtui.load_run(STORED / f"runs-{version}/{agent}.run", gridtui.load(STORED / "level-1.txt"))
    assert [run.steps, run.episodes, table(run).sum()] == pytest.approx(expected["saved"], rel=1e-12)
    run.advance(expected["more"])
    if "later" in expected:
        assert [run.steps, run.episodes, table(run).sum()] == pytest.approx(expected["later"], rel=1e-12)


def stored_array(path, name):
    with zipfile.ZipFile(path) as archive:
        return np.load(io.BytesIO(archive.read(f"{name}.npy")))


@pytest.mark.parametrize("agent", ["dyna-q", "dyna-q-plus", "prioritized-sweeping"])
def test_a_version_1_model_becomes_one_that_has_seen_each_outcome_once(agent):
    run = gridtui.load_run(path := STORED / f"runs-1/{agent}.run")
    model = run.setup.state.memory.model
    assert (model.counts.sum(axis=2) == stored_array(path, "memory.model.known")).all()
    for name in "reward", "next_state", "terminated":
        assert (
            getattr(model, name)[..., 0] == stored_array(path, f"memory.model.{name}".replace("terminated", "ended"))
        ).all()
    gridtui.save_run(gridtui.resume(run, steps=2000).first_run, "later.run")
    assert gridtui.load_run("later.run").setup.state.memory.model.counts.max() > 1


@pytest.mark.parametrize("agent", ["dyna-q", "dyna-q-plus", "prioritized-sweeping"])
def test_with_no_chance_a_version_1_model_goes_on_bit_for_bit(agent, patient):
    resumed = gridtui.resume(STORED / f"runs-1/maze-{agent}.run", steps=500)
    assert (table(resumed.first_run) == table(gridtui.train(resumed.level, agent, steps=900, seed=1).first_run)).all()


@pytest.mark.parametrize("agent", ["value-iteration", "policy-iteration"])
def test_a_version_1_planner_goes_on_from_its_values(agent):
    resumed = gridtui.load_run(STORED / f"runs-1/{agent}.run")
    fresh = Run(resumed.world, resumed.algorithm, resumed.setup.options)
    resumed.advance(1)
    fresh.advance(3)
    assert (resumed.snapshot().values == fresh.snapshot().values).all() and (table(resumed) == table(fresh)).all()


@pytest.mark.parametrize("value", [np.inf, np.nan, 1e308])
@pytest.mark.parametrize("member", ["history.npy", "every_episode.npy"])
def test_an_impossible_history_is_refused(member, value):
    gridtui.save_run(gridtui.train("cliff", episodes=3).first_run, "a.run")
    rewrite(member, lambda _: as_npy(np.full((2, 3), value)))
    with pytest.raises(gridtui.InputError, match="damaged"):
        gridtui.load_run("a.run")


def test_a_damaged_file_is_refused_or_reads_the_same():
    run, whole, rng = saved(), Path("a.run").read_bytes(), random.Random(1)
    for attempt in range(400):
        damaged = bytearray(whole[: rng.randrange(1, len(whole))] if attempt % 8 == 0 else whole)
        damaged[rng.randrange(len(damaged))] ^= 1 << rng.randrange(8)
        Path("a.run").write_bytes(damaged)
        try:
            assert (gridtui.load_run("a.run").setup.block == run.setup.block).all()
        except gridtui.InputError as error:
            assert "a.run" in str(error)


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("memory.model.next_state.npy", np.full((40, 4, 1), 10**6, np.int32)),
        ("memory.q.npy", np.full((40, 4), np.nan)),
        ("memory.q.npy", np.array([print])),
    ],
    ids=["index out of range", "NaN", "pickle"],
)
def test_what_the_loop_could_not_have_made_is_refused(member, content):
    saved()
    rewrite(member, lambda _: as_npy(content))
    with pytest.raises(gridtui.InputError, match="damaged"):
        gridtui.load_run("a.run")


def test_a_newer_format_asks_for_an_upgrade():
    saved()
    rewrite("header.json", lambda header: json.dumps(json.loads(header) | {"version": 99}))
    with pytest.raises(gridtui.InputError, match="newer gridtui"):
        gridtui.load_run("a.run")


@posix_only
@pytest.mark.parametrize(
    ("accident", "message"),
    [
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", ""),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))", "Cannot write a.run: File too large."),
    ],
    ids=["killed", "disk full"],
)
def test_a_save_that_fails_leaves_the_old_file_whole(accident, message):
    saved()
    before = Path("a.run").read_bytes()
    script = f"import os, resource; from gridtui.cli.main import main; {accident}; main()"
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, "train", "cliff", "--episodes", "1", "--save", "a.run"],
        capture_output=True,
        text=True,
    )
    assert done.returncode != 0
    assert done.stderr.strip() == message
    assert Path("a.run").read_bytes() == before


@posix_only
def test_a_save_that_is_terminated_leaves_no_temporary_file():
    script = "import os; from gridtui.cli.main import main; os.fsync = lambda _: os.kill(os.getpid(), 15); main()"
    done = subprocess.run([sys.executable, "-c", script, "train", "cliff", "--episodes", "1", "--save", "a.run"])
    assert (done.returncode, list(Path().iterdir())) == (143, [])
