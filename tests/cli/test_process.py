"""What only a real process shows: signals, terminals, pipes, imports and the compile cache."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from gridtui.agents.catalogue import ALGORITHMS
from gridtui.code_cache import folder_for, is_whole, toolchain
from gridtui.session.precompiler import Precompiler

from helpers import GRIDTUI, posix_only, run_of, world_of, written

TRAIN = [*GRIDTUI, "train", "cliff", "--runs", "20", "--seed", "1", "--json"]


def started(args, **how):
    return subprocess.Popen(args, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | how)


def final_return(process):
    out, err = process.communicate(timeout=120)
    assert (process.returncode, err) == (0, b"")
    return json.loads(out)["results"][0]["final_return"]


@contextmanager
def in_a_terminal(*args):
    """Gives the process, and functions to type and to wait for text. The terminal must be left as it was found."""
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    before, shown = termios.tcgetattr(theirs), bytearray()
    process = started([*GRIDTUI, *args], stdin=theirs, stdout=theirs, stderr=theirs, env=os.environ | {"COLUMNS": "80"})

    def wait_for(text):
        while text not in shown:
            assert select.select([ours], [], [], 60)[0], bytes(shown[-2000:])
            shown.extend(os.read(ours, 65536))

    try:
        yield process, lambda keys: os.write(ours, keys), wait_for
        wait_for(b"\x1b[?1049l")  # back to the usual screen
        wait_for(b"\x1b[?25h")  # with a cursor
        process.wait(60)
        assert termios.tcgetattr(theirs) == before
        assert b"Traceback" not in shown
    finally:
        process.kill()
        for end in ours, theirs:
            os.close(end)


@posix_only
@pytest.mark.parametrize(("how", "status"), [(b"q", 0), (b"\x03", 0), ("SIGTERM", 143)])
def test_leaving_restores_the_terminal_even_in_mid_compile(how, status, monkeypatch):
    monkeypatch.setenv("GRIDTUI_CACHE", "cold")
    with in_a_terminal("play", "levels/cliff.txt") as (process, press, wait_for):
        wait_for(b"Episode")
        press(b"t")
        wait_for(b"compiling")
        press(how) if isinstance(how, bytes) else process.send_signal(getattr(signal, how))
    assert process.returncode == status


@posix_only
def test_bytes_that_are_not_utf_8_are_ignored():
    with in_a_terminal("play", "cliff", "--paused", "--seed", "7") as (process, press, wait_for):
        wait_for(b"Episode")
        press(b"\xe9" + b"\x1b[M \x84%" + b"y")
        wait_for(b"clipboard")
        press(b"q")
        wait_for(b"\x1b[?1049l")
        wait_for(b"--seed 7\r\n")  # the command is printed again on the usual screen
    assert process.returncode == 0


@posix_only
def test_a_crash_of_the_input_thread_is_no_success():
    script = "import textual._xterm_parser as p; p.XTermParser.tick = lambda _: 1 / 0; import gridtui.__main__"
    import pty

    ours, theirs = pty.openpty()
    process = started([sys.executable, "-c", script], stdin=theirs, stdout=theirs, stderr=theirs)
    while process.poll() is None:
        if select.select([ours], [], [], 0.1)[0]:
            os.read(ours, 65536)
    assert process.returncode == 1


def test_the_compilers_settings_and_the_processor_are_in_the_cache_key(monkeypatch):
    keys = {toolchain()}
    monkeypatch.setenv("NUMBA_OPT", "0")
    keys.add(toolchain())
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_name", lambda: "another")
    assert len(keys | {toolchain()}) == 3


@posix_only
def test_closing_the_window_ends_the_app_and_rescues_the_edits():
    import pty

    ours, theirs = pty.openpty()
    process = started([*GRIDTUI, "edit", "cliff"], stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    for sign, key in (b"Brush", b"$"), (b"unsaved", b"e+++++"), (b"Episode", b""):
        shown = b""
        while sign not in shown:
            shown += os.read(ours, 65536)
        os.write(ours, key)
    os.close(ours)
    for _ in range(200):  # a shell passes the signal on, so it comes more than once
        process.send_signal(signal.SIGHUP)
        time.sleep(0.0005)
    assert process.wait(60) == 129
    assert len(list(Path().glob("cliff-unsaved*"))) == 1
    assert "\n$....." in Path("cliff-unsaved.txt").read_text()


@posix_only
def test_ctrl_c_stops_a_long_job_and_reports_the_runs_that_finished():
    rule = "import sys|new = [1]|def rule(s, a, r, n, value, params):|    if new: print(new.pop(), file=sys.stderr)"
    process = started(
        [*GRIDTUI, "train", "snakes-tiny", "--runs", "1000000", "--json", "--agent", written("r.py", rule)]
    )
    for _ in range(20):
        process.stderr.readline()
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["interrupted"]) == (130, True)
    assert f"{json.loads(out)['results'][0]['runs']} runs had finished".encode() in err


def test_two_copies_share_a_cold_cache_and_a_damaged_one_is_made_again(monkeypatch):
    monkeypatch.setenv("GRIDTUI_CACHE", "cold")
    one, other = map(final_return, [started(TRAIN), started(TRAIN)])
    assert one == other == final_return(started(TRAIN))
    files = list(Path("cold").rglob("*.nbc"))
    for file in files:
        file.write_bytes(file.read_bytes()[:2000] + bytes(5000) + file.read_bytes()[7000:])
    assert files
    assert final_return(started(TRAIN)) == one


def test_compiling_deletes_only_our_own_folders_that_have_long_been_unused(monkeypatch):
    monkeypatch.setenv("GRIDTUI_CACHE", "cache")
    files = {"a" * 24: "f.nbi", "b" * 24: "f.nbi", "c" * 24: "thesis.txt", "notes": "f.nbi"}
    for name, file in files.items():
        Path("cache", name, "inner").mkdir(parents=True)
        Path("cache", name, "inner", file).touch()
        if name != "b" * 24:
            os.utime(Path("cache", name), (0, 0))
    final_return(started(TRAIN))
    assert files.keys() - set(os.listdir("cache")) == {"a" * 24}


def test_what_is_compiled_ahead_of_need_is_what_a_run_asks_for(monkeypatch):
    monkeypatch.setenv("GRIDTUI_CACHE", "cache")
    written("numpy.py", "raise SystemExit")  # a student's own file must not be imported
    world, precompiler = world_of("frozen-lake"), Precompiler()
    wanted = run_of("frozen-lake").setup.kernel()
    folder = folder_for([part for part in wanted._made_of if callable(part)], wanted._variant)
    precompiler.prepare_for(world)
    process = precompiler._process
    while not is_whole(folder):
        assert process.poll() is None
        time.sleep(0.05)
    assert sys.platform == "win32" or os.getpriority(os.PRIO_PROCESS, process.pid) == 19
    process.stdin.close()  # as happens however the app ends
    assert process.wait(60) == 0
    assert len(os.listdir("cache")) < len(ALGORITHMS)
    precompiler.stop()

    made = sorted(folder.rglob("*"))
    Path("numpy.py").unlink()
    final_return(started([*GRIDTUI, "train", "frozen-lake", "--runs", "20", "--json"]))
    assert sorted(folder.rglob("*")) == made  # other argument types would have added a file


def test_it_runs_with_nowhere_to_cache(monkeypatch):
    usual = final_return(started(TRAIN))
    monkeypatch.setenv("GRIDTUI_CACHE", written("a-file", "") + "/cache")
    assert final_return(started(TRAIN)) == usual


@posix_only
@pytest.mark.parametrize("line", ["levels", "solve cliff", "solve cliff --json", "train cliff --episodes 2"])
def test_a_closed_pipe_is_no_error_message(line):
    reader, writer = os.pipe()
    os.close(reader)
    process = started([*GRIDTUI, *line.split()], stdout=writer)
    os.close(writer)
    assert process.communicate(timeout=60)[1] == b""


@pytest.mark.parametrize(
    ("line", "spared"),
    [
        ("--help", "numba textual scipy"),
        ("levels", "numba textual scipy"),
        ("solve cliff", "numba textual"),
        ("check cliff", "numba"),
    ],
)
def test_quick_commands_import_nothing_slow(line, spared):
    script = "import sys; from gridtui.cli.main import run; assert not run(sys.argv[1:]); print(*sys.modules)"
    out = subprocess.check_output(
        [sys.executable, "-c", script, *line.split()], text=True, encoding="utf-8", errors="replace"
    )
    assert not set(spared.split()) & set(out.splitlines()[-1].split())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("pl", "play"), ("play windy-k", "windy-king"), ("train cliff --agent sarsa,dou", "sarsa,double-q")],
)
def test_shell_completion(typed, offered):
    asking = {
        "_GRIDTUI_COMPLETE": "bash_complete",
        "COMP_WORDS": f"gridtui {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert subprocess.check_output(GRIDTUI, env=os.environ | asking, text=True).split() == [f"plain,{offered}"]
