"""The `gridtui` command."""

import errno
import gc
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn

import click

import gridtui
from gridtui.cli import check, grade, learn, levels, new, play, record, solve, train, versus
from gridtui.cli.shared import HELP, ascii_option
from gridtui.errors import InputError
from gridtui.files import remove_drafts


@click.group(
    invoke_without_command=True,
    context_settings=HELP,
    commands=[
        learn.learn,
        play.play,
        versus.versus,
        play.edit,
        train.train,
        solve.solve,
        record.record,
        new.new,
        check.check,
        grade.grade,
        levels.levels,
        learn.lessons,
    ],
    epilog="""\b
Examples:
  gridtui                          lessons, levels and the editor
  gridtui learn                    the campaign, for a newcomer
  gridtui play levels/cliff.txt    watch an agent learn
  gridtui train cliff --agent q-learning,sarsa --runs 1000

\b
Shell completion (or zsh_source, fish_source):
  eval "$(_GRIDTUI_COMPLETE=bash_source gridtui)"
""",
)
@click.version_option(gridtui.__version__, prog_name="gridtui")
@ascii_option
@click.pass_context
def cli(context: click.Context, ascii: bool) -> None:
    """See reinforcement learning happen, in grid worlds made from ASCII maps."""
    if context.invoked_subcommand is None:
        play.browse(ascii)


def run(args: list[str] | None = None) -> int:
    """Runs a command, and gives its exit status."""
    try:
        status = cli.main(args, "gridtui", standalone_mode=False)
        sys.stdout.flush()
        return status or 0
    except click.ClickException as error:
        complaint: Callable[[], object] = error.show
    except InputError as error:
        complaint = partial(click.echo, error, err=True)
    except MemoryError:
        message = "There is not enough memory for that. Use a smaller map, or fewer episodes or jobs."
        complaint = partial(click.echo, message, err=True)
    except click.Abort, KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141
    except OSError as error:
        closed = error.errno == errno.EBADF and "Cannot print, because the standard output is closed"
        complaint = partial(click.echo, f"{closed or error.strerror or error}.", err=True)
    with suppress(OSError):
        complaint()
    return 2


def _open_closed_streams() -> None:
    """Else the next file to be opened would take the stream's number, and get what is printed."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            # Printing results to a closed stdout must still fail. Nobody is waiting for what goes to stderr.
            os.dup2(os.open(os.devnull, os.O_WRONLY if name == "stderr" else os.O_RDONLY), descriptor)
            setattr(sys, name, open(descriptor, "w" if descriptor else "r"))  # noqa: SIM115


def main() -> NoReturn:
    """Runs `gridtui` as a process: sets up its signals and streams, runs the command and exits."""
    # No job here is big enough for BLAS's threads, which would only take cores from ours.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TEXTUAL_FPS", "250")  # how soon a drawing is sent; the engine decides how often
    gc.set_threshold(100_000, 50, 100)  # importing makes many objects and no garbage
    _open_closed_streams()
    signals: list[int] = []

    def interrupt(number: int, _: object) -> NoReturn:
        signals.append(number)
        raise KeyboardInterrupt

    for name in "SIGTERM", "SIGHUP":  # like ctrl+c, these keep the work so far and leave no half-written file
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), interrupt)
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = run()
    except SystemExit as leaving:  # click's way out of completion and of a closed pipe
        status = leaving.code if isinstance(leaving.code, int) else 0
    for stream in sys.stdout, sys.stderr:
        with suppress(OSError):
            stream.flush()
    remove_drafts()
    # Every file is closed by now. A usual exit would wait for a compiler or a user's endless loop, or crash under it.
    os._exit(128 + signals[0] if signals else status)
