"""Fuzz the level parser, guided by coverage. Needs `pip install atheris`.

mkdir corpus && python scripts/fuzz_parser.py corpus levels -max_total_time=300 -max_len=700
"""

import sys

import atheris

with atheris.instrument_imports(include=["gridtui", "tomllib"]):
    from gridtui.errors import LevelError
    from gridtui.world.build import build
    from gridtui.world.format.parser import parse, parse_document
    from gridtui.world.format.writer import write


def one_input(data):
    """Any text is a message, or a level that can be built and that survives being written again."""
    try:
        document = parse_document(data.decode("utf-8", "ignore"))
    except LevelError as error:
        assert all(problem.line >= 1 and problem.column >= 1 for problem in error.problems)
        assert "\x1b" not in str(error)
        return
    level = document.level
    assert parse(write(level)) == level, "written afresh"
    assert parse(write(level, document.header)) == level, "written under its own settings"
    if len(level.items) < 6:
        build(level)


atheris.Setup(sys.argv, one_input)
atheris.Fuzz()
