"""How often the grader is wrong: on right programs in every shape, and on mutants of them.

python grader.py [MUTANTS_OF_EACH_PROGRAM]
"""

import ast
import difflib
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measuring import HERE, heading, row, scratch_folder

from gridtui.cores import usable_cores
from gridtui.usercode.grading.processes import grade_files

sys.path.append(str(HERE.parent / "tests"))

from corpus.behaviour import compare
from corpus.mutation import mutants
from corpus.programs import RIGHT, SHAPES, hand_in


def verdicts_on(programs):
    """Each is handed in as homework, every other one as a notebook."""
    files = [hand_in(each.source, Path(f"{n}.{'ipynb' if n % 2 else 'py'}")) for n, each in enumerate(programs)]
    verdicts = {}
    for algorithm in sorted({each.algorithm for each in programs}):
        these = [file for file, each in zip(files, programs, strict=True) if each.algorithm == algorithm]
        verdicts |= zip(these, grade_files(these, algorithm, 10), strict=True)
    return [verdicts[file] for file in files]


def change(mutant, original):
    """The line that the mutant has in place of the original's."""
    usual = ast.unparse(ast.parse(original.source)).splitlines()
    return " ".join(
        " ".join(line for line in difflib.ndiff(usual, mutant.source.splitlines()) if line[0] in "+-").split()
    )


if __name__ == "__main__":
    pairs = [(mutant, each) for each in RIGHT for mutant in mutants(each, int(sys.argv[1]) if sys.argv[1:] else 20)]
    with ProcessPoolExecutor(usable_cores()) as pool:
        kinds = list(pool.map(compare, *zip(*pairs, strict=True), chunksize=10))
    pairs, kinds = [(each, each) for each in RIGHT] + pairs, ["right"] * len(RIGHT) + kinds
    with scratch_folder():
        verdicts = verdicts_on([program for program, _ in pairs])
    total, passed, named = Counter(), Counter(), Counter()
    for (program, original), kind, verdict in zip(pairs, kinds, verdicts, strict=True):
        for key in (program.shape, kind), ("all", kind):
            total[key] += 1
            passed[key] += verdict.passed
            named[key] += bool(verdict.mistake)
        if verdict.passed != (kind in ("right", "same", "runs on")) or (kind == "runs on" and not verdict.remark):
            print(f"{kind}, {verdict.status}: {program.name}: {change(program, original)} {verdict.gist}")
    columns = {
        "right": "right programs",
        "differs": "mutants that differ",
        "breaks": "that break",
        "runs on": "that only run on",
        "same": "the same",
    }
    heading("passed", *columns.values(), "hints, for those that differ")
    for shape in *SHAPES, "all":
        row(shape, *(f"{passed[shape, kind]} of {total[shape, kind]}" for kind in columns), named[shape, "differs"])
