"""What a command writes is never lost, and never destroys something else."""

import gc
import os
import signal
import subprocess
import tracemalloc
from pathlib import Path

import pytest

import gridtui
from gridtui.world.generate import generate

from helpers import GRIDTUI, Q_RULE, command, posix_only, written

TRAIN = "train cliff --episodes 3"


def in_a_shell(line):
    return subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *GRIDTUI], capture_output=True, text=True)


@pytest.mark.parametrize("flag", ["--csv", "--save", "--trace"])
def test_a_file_of_another_kind_is_replaced_only_by_force(flag):
    done = command(f"{TRAIN} {flag}", written("mine.txt", "S.G"))
    assert (done.status, Path("mine.txt").read_text(), "--force" in done.err) == (2, "S.G", True)
    assert command(f"{TRAIN} {flag} mine.txt --force").status == 0
    assert Path("mine.txt").read_bytes() != b"S.G"


@pytest.mark.parametrize("flags", ["--csv a.CSV", "--save a.run", "--save checkpoint", "--trace a.jsonl"])
def test_one_of_the_same_kind_is_replaced(flags):
    assert [command(f"{TRAIN} {flags}").status for _ in range(2)] == [0, 0]


@posix_only
def test_links_are_judged_by_where_they_lead():
    Path("loop.csv").symlink_to("loop.csv")
    Path("level.csv").symlink_to(written("mine.txt", "S.G"))
    assert "symbolic links" in command(f"{TRAIN} --csv loop.csv").err
    assert "--force" in command(f"{TRAIN} --csv level.csv").err


@posix_only
@pytest.mark.parametrize("fate", ["| true", ">&-", ">&- 2>&-", "> /dev/full"])
def test_files_are_written_whatever_happens_to_stdout(fate):
    done = in_a_shell(f"{TRAIN} --save r.run --csv c.csv {fate}")
    assert gridtui.load_run("r.run").episodes == len(Path("c.csv").read_text().splitlines()) - 1 == 3
    assert "Traceback" not in done.stderr


@posix_only
def test_a_closed_stdout_is_a_message():
    done = in_a_shell("solve cliff >&-")
    assert (done.returncode, done.stderr) == (2, "Cannot print, because the standard output is closed.\n")


@posix_only
@pytest.mark.parametrize("how", ["/dev/stdout >> log.txt", "/dev/fd/3 3>> log.txt"])
def test_a_stream_is_written_to_and_not_replaced(how):
    written("log.txt", "earlier|")
    assert in_a_shell(f"{TRAIN} --save /dev/null --csv {how}").returncode == 0
    assert Path("log.txt").read_text().startswith("earlier\nlevel,agent,")


@posix_only
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 143)])
def test_a_run_that_is_stopped_is_saved_as_far_as_it_got(sent, status):
    rule = written("r.py", Q_RULE.replace("return", "reward < -1 and print('fell'); return"))
    line = [*GRIDTUI, "train", "cliff", "--episodes", "10000000", "--agent", rule, "--seed", "1", "--save", "r.run"]
    process = subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    for _ in range(100):
        process.stderr.readline()
    os.kill(process.pid, getattr(signal, sent))
    assert b"as far as it got" in process.communicate(timeout=60)[1]
    resumed = gridtui.resume("r.run", rule, episodes=2)
    assert (process.returncode, resumed.steps) == (
        status,
        gridtui.train("cliff", seed=1, episodes=resumed.episodes).steps,
    )


def test_a_sweep_frees_each_table_without_the_garbage_collector(patient):
    line = f"train {written('big.txt', generate('blank', (100, 100)))} --episodes 1 --max-steps 5 --alpha"
    command(line, 1)
    gc.disable()
    tracemalloc.start()
    try:
        assert command(line, ",".join(str(n / 50) for n in range(1, 51))).status == 0
        assert tracemalloc.get_traced_memory()[1] < 50 * 640_000 / 2
    finally:
        tracemalloc.stop()
        gc.enable()
