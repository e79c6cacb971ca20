"""`gridtui check`."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import click

from gridtui.cli.progress import progress_bar
from gridtui.cli.shared import (
    find_level,
    json_option,
    legend_option,
    level_argument,
    override_options,
    print_json,
    rules_option,
)
from gridtui.cli.yardstick import could_earn, true_beside_wanted
from gridtui.errors import InputError
from gridtui.quantity import with_estimates
from gridtui.text import count, number, percent, plain, reads_larger, setting
from gridtui.world.format.legend import Legend
lazy from gridtui.lessons.campaign import find_lesson, lesson_paths
lazy from gridtui.lessons.proof import check_lesson
lazy from gridtui.lessons.reading import is_lesson
lazy from gridtui.planning.check import MapFacts, Report
lazy from gridtui.planning.check import check as check_level
lazy from gridtui.world.build import build
lazy from gridtui.world.level import Level


@click.command(epilog="\b\nExample:\n  gridtui check cliff frozen-lake")
@level_argument("levels", nargs=-1, required=True, metavar="LEVEL...")
@override_options()
@rules_option
@legend_option
@json_option
def check(levels: tuple[str, ...], rules: str | None, legend: Legend, as_json: bool, **overrides: float | None) -> int:
    """Find all that is wrong with levels or lessons. Exits 1 if anything is."""
    status, listing = 0, []
    for name in levels:
        try:
            with progress_bar("Checking"):
                report = _check(name, rules, legend, overrides)
        except InputError as error:
            click.echo(error, err=True)
            status = 2
            continue
        status = max(status, int(bool(report.problems)))
        listing.append(_as_json(name, report))
        if not as_json:
            _print(name, report)
    if as_json:
        print_json({"results": listing})
    return status


def _check(name: str, rules: str | None, legend: Legend, overrides: dict[str, float | None]) -> Report:
    try:
        path = find_level(name)
    except InputError:
        if name not in lesson_paths() and not name.isdigit():
            raise
        path = find_lesson(name)
    if not is_lesson(path):
        return check_level(path, rules, legend, **overrides)
    problems = check_lesson(path)
    return Report(None, problems, remarks=[] if problems else ["The lesson starts unsolved, and its solution wins."])


def _as_json(name: str, report: Report) -> dict[str, Any]:
    maps = [with_estimates(vars(facts)) for facts in report.facts]
    content: dict[str, Any] = {"file": name, "ok": not report.problems, "rules": report.level and report.level.rules}
    first = maps[0] if maps else with_estimates(vars(MapFacts()))
    content |= {"problems": [asdict(problem) for problem in report.problems], "remarks": report.remarks}
    return content | {**first, "maps": maps}


def _print(name: str, report: Report) -> None:
    preset = f" ({report.level.rules} rules)" if report.level and report.level.rules else ""
    for problem in report.problems:
        click.echo(problem.describe(name))
    if report.problems:
        click.echo(f"{plain(name)}{preset}: {count(len(report.problems), 'problem')}.")
    elif not report.facts:
        click.echo(f"{plain(name)}: OK.")
    for phase, facts in enumerate(report.facts, 1):
        assert report.level
        click.echo(f"{plain(name)}{preset}{f', map {phase}' * (len(report.facts) > 1)}: OK.")
        for sentence in _sentences(facts, report.level, phase - 1):
            click.echo(f"  {sentence}")
    for remark in report.remarks:
        click.echo(f"  {plain(remark)}")


def _sentences(facts: MapFacts, level: Level, phase: int) -> Iterator[str]:
    """One for each policy that is worth describing."""
    policy, limit = f"optimal policy at gamma {setting(level.gamma)}", count(level.max_steps, "step")
    average = " on average" * (varies := build(level).maps[phase].varies)
    if facts.optimal_return is None:
        yield f"There is no {policy}."
    elif facts.route_length is None:
        yield f"The {policy} never ends. It earns {number(facts.optimal_return)} in {limit}{average}."
    else:
        average = average or " on average" * (round(facts.route_length, 6) % 1 > 0)  # tied routes can differ in length
        yield f"The {policy} earns {number(facts.optimal_return)} in {count(facts.route_length, 'step')}{average}."
        if facts.optimal_success is not None:
            yield f"It reaches a goal {percent(facts.optimal_success)} of the time."
    if facts.true_return is not None:
        yield true_beside_wanted(facts.true_return, facts.wanted_return)
    if facts.optimal_return is not None and level.gamma < 1:
        yield "What it earns is the sum of its rewards, with no discount. `gridtui solve` gives discounted values."
    if facts.best_return is not None:
        yield from could_earn(facts.best_return, facts.optimal_return, level.gamma, varies=varies)
    if facts.success is not None and reads_larger(facts.success, facts.optimal_success):
        yield f"A player who cared only for reaching a goal could do so {percent(facts.success)} of the time."
