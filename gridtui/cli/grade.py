"""`gridtui grade`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import FILE, Name, Numbers, check_outputs, json_option, print_json
from gridtui.files import check_replaceable
from gridtui.options import Option
from gridtui.text import plain
from gridtui.usercode.grading.verdict import GRADED, Verdict
lazy from gridtui.cli.printer import Printer
lazy from gridtui.usercode.grading.processes import grade_files
lazy from gridtui.usercode.grading.submissions import find_submissions, marks_of, write_marks


@click.command(
    epilog="""\b
In a folder, each file or folder is one student's. Examples:
  gridtui grade my_rule.py --as q-learning
  gridtui grade submissions/ --as sarsa --csv marks.csv
"""
)
@click.argument("paths", nargs=-1, required=True, metavar="FILE_OR_FOLDER...", type=click.Path(readable=False))
@click.option(
    "--as",
    "algorithm",
    type=Name(GRADED, case_sensitive=False),
    default="q-learning",
    metavar="NAME",
    help=f"What each should be: {', '.join(GRADED)}. [q-learning]",
)
@click.option("--csv", type=FILE, help="Write a row for each submission.")
@click.option(
    "--time-limit",
    type=Numbers(Option("time limit", 0, 0.1, 3600, "")),
    default="10",
    help="Seconds of processor time for each file. [10]",
)
@json_option
def grade(paths: tuple[str, ...], algorithm: str, csv: Path | None, time_limit: float, as_json: bool) -> int:
    """Check .py and .ipynb files, and say what is wrong. This runs their code."""
    submissions = find_submissions(paths)
    files = [file for each in submissions for file in each.files]
    check_outputs([csv], map(Path, files))
    if csv:
        check_replaceable(csv, [".csv"], "delete it")
    with progress_bar("Grading") as progress:
        by_file = dict(zip(files, grade_files(files, algorithm, time_limit, progress), strict=True))
    marks = [mark for each in submissions for mark in marks_of(each, [by_file[f] for f in each.files], algorithm)]
    if csv:
        write_marks(marks, csv)
    verdicts = [mark.verdict for mark in marks]
    if as_json:
        print_json({"as": algorithm, "results": [{"student": student, **_json(each)} for student, each in marks]})
    elif len(verdicts) == 1:
        _explain(verdicts[0])
    else:
        _tabulate(verdicts, algorithm)
    return int(not all(verdicts))


def _json(verdict: Verdict) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(verdict).items() if name not in ("is_empty", "algorithm")}
    return fields | {"passed": verdict.passed}


def _explain(verdict: Verdict) -> None:
    word, _, rest = str(verdict).partition(" ")
    click.echo(f"{click.style(word, fg='green' if verdict.passed else 'red', bold=True)} {rest}")


def _tabulate(verdicts: list[Verdict], algorithm: str) -> None:
    rows = [[plain(each.file), each.status, each.gist] for each in verdicts]
    Printer().table([["file", "result", "why"], *rows], left=3)
    passed = sum(each.passed for each in verdicts)
    click.echo(f"{passed} of {len(verdicts)} pass as {algorithm}. Grade one file alone for its numbers.")
