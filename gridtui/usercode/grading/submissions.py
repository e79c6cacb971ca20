"""Finding a class's submissions in its folders, and writing their marks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gridtui.errors import InputError
from gridtui.files import as_text, writing_csv
from gridtui.text import plain
from gridtui.usercode.grading.verdict import Verdict
from gridtui.usercode.loading.source import SUFFIXES, split_spec
from gridtui.usercode.shapes.names import algorithm_named


class Submission(NamedTuple):
    """A submission is what one student handed in: a file, or a folder of them."""

    student: str
    place: str
    files: list[str]


class Mark(NamedTuple):
    """A mark is one row of the results."""

    student: str
    verdict: Verdict


def find_submissions(paths: Iterable[str]) -> list[Submission]:
    """Lists the submissions. Each file that is named is one, and so is each file or folder inside a named folder."""
    found = []
    for path in paths:
        if not os.path.isdir(path):
            found.append(Submission(split_spec(path)[0].stem, path, [path]))
            continue
        inside = [
            Submission(each.name if os.path.isdir(each) else each.stem, str(each), list(_code_in(each)))
            for each in _entries(Path(path))
        ]
        if not any(each.files for each in inside):
            raise InputError(f"There is no .py or .ipynb file in {plain(path)}, or it cannot be read.")
        found += [each for each in inside if each.files or os.path.isdir(each.place)]
    return found


def _entries(folder: Path) -> list[Path]:
    """It leaves out what tools leave behind: hidden files, checkpoints, caches and virtual environments."""
    try:
        entries = [each for each in folder.iterdir() if not each.name.startswith((".", "__pycache__", "__MACOSX"))]
    except OSError:
        return []
    return sorted(each for each in entries if not os.path.exists(each / "pyvenv.cfg"))


def _code_in(path: Path, depth: int = 0) -> Iterator[str]:
    if not os.path.isdir(path):
        yield from [str(path)] if path.suffix.lower() in SUFFIXES else []
    elif not (depth and path.is_symlink()):  # a link may lead round in a circle
        for each in _entries(path):
            yield from _code_in(each, depth + 1)


def marks_of(submission: Submission, verdicts: Sequence[Verdict], algorithm: str) -> list[Mark]:
    """Gives a submission's row, from its files' verdicts. There are several only if several files are attempts."""

    def is_for_another(verdict: Verdict) -> bool:
        named = algorithm_named(verdict.name) or algorithm_named(Path(verdict.file).stem)
        return named not in (algorithm, None) and not verdict.passed

    nothing = Verdict("error", "It has no .py or .ipynb file.", file=submission.place, algorithm=algorithm)
    attempts = [each for each in verdicts if not each.is_empty]
    attempts = [each for each in attempts if not is_for_another(each)] or attempts
    return [Mark(submission.student, each) for each in attempts or verdicts[:1] or [nothing]]


def write_marks(marks: Iterable[Mark], path: Path) -> None:
    """Writes a CSV file with a row for each mark."""
    with writing_csv(path) as table:
        table.writerow(["student", "file", "graded", "as", "status", "passed", "mistake", "message", "remark"])
        for student, each in marks:
            message = each.message + (f" {'; '.join(each.numbers)}" if each.numbers else "")
            cells = [student, each.file, each.name, each.algorithm, each.status, str(int(each.passed))]
            cells += [each.mistake or "", message, each.remark or ""]
            table.writerow([as_text(plain(cell)) for cell in cells])
