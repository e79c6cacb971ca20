"""`gridtui grade`."""

from dataclasses import asdict
from typing import Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import Name, Numbers, json_option, print_json
from gridtui.options import Option
from gridtui.text import number, plain
from gridtui.usercode.grading.verdict import GRADED, Verdict


@click.command(
    epilog="\b\nExamples:\n  gridtui grade my_rule.py --as q-learning\n  gridtui grade handed-in/*.py --as sarsa --json"
)
@click.argument("files", nargs=-1, required=True, metavar="FILE.py...", type=click.Path(readable=False))
@click.option(
    "--as",
    "algorithm",
    type=Name(GRADED, case_sensitive=False),
    required=True,
    help="The algorithm that each should be.",
)
@click.option(
    "--time-limit",
    type=Numbers(Option("time limit", 0, 0.1, 3600, "")),
    default="10",
    help="Seconds for each file. [10]",
)
@json_option
def grade(files: tuple[str, ...], algorithm: str, time_limit: float, as_json: bool) -> int:
    """Check update rules, and say what is wrong. This runs the files' code."""
    from gridtui.usercode.grading.processes import grade

    verdicts = []
    with progress_bar("Grading") as progress:
        for verdict in grade(files, algorithm, time_limit):
            verdicts.append(verdict)
            progress(len(verdicts) / len(files))
    passed = sum(verdict.status == "pass" for verdict in verdicts)
    if as_json:
        print_json(
            {"as": algorithm, "results": [asdict(each) | {"passed": each.status == "pass"} for each in verdicts]}
        )
    elif len(verdicts) == 1:
        _explain(verdicts[0], algorithm)
    else:
        from gridtui.cli.printer import Printer

        rows = [[plain(each.file), each.status, _gist(each)] for each in verdicts]
        Printer().table([["file", "result", "why"], *rows], left=3)
        click.echo(f"{passed} of {len(verdicts)} pass as {algorithm}. Grade one file alone for its numbers.")
    return int(passed < len(verdicts))


def _gist(verdict: Verdict) -> str:
    if verdict.status == "pass":
        return "It draws its own next action." if verdict.remark else ""
    return plain(verdict.mistake or verdict.message.partition("\n")[0] or "An update is wrong, in no familiar way.")


def _explain(verdict: Verdict, algorithm: str) -> None:
    passed = verdict.status == "pass"
    word = click.style(verdict.status.upper(), fg="green" if passed else "red", bold=True)
    click.echo(f"{word}  {plain(verdict.file)} is {'' if passed else 'not yet '}a right {algorithm} rule.")
    paragraphs = [verdict.message, verdict.update and _wrong_update(verdict.update)]
    paragraphs += [verdict.mistake and f"Likely mistake: {verdict.mistake}", verdict.remark]
    for paragraph in filter(None, paragraphs):
        click.echo(f"\n{paragraph}")


def _wrong_update(update: dict[str, Any]) -> str:
    def show(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(show, value))}]"
        return "None" if value is None else number(value, 6)

    def named(*names: str) -> str:
        return ", ".join(f"{name} = {show(update[name])}" for name in names)

    entry, expected = f"value[{update['state']}, {update['action']}]", update["expected"]
    lines = [
        "The first wrong update:",
        named("state", "action", "reward", "next_state", "next_action"),
        named("alpha", "gamma", "epsilon"),
    ]
    lines.append(f"{entry} was {show(update['before'])}")
    if update["next_values"]:
        lines.append(f"value[{update['next_state']}] was {show(update['next_values'])}")
    lines.append(f"expected {entry} = {'one of ' * isinstance(expected, list)}{show(expected)}")
    if update["actual"] is not None:
        lines.append(f"actual   {entry} = {show(update['actual'])}")
    lines += [f"value{show(stray)} changed, and should not have" for stray in update["also_changed"]]
    return "\n  ".join(lines)
