"""`gridtui learn` and `gridtui lessons`."""

from itertools import groupby

import click

from gridtui.cli.play import need_terminal
from gridtui.cli.shared import ascii_option, json_option, print_json
lazy from gridtui.lessons.campaign import campaign, find_lesson
lazy from gridtui.lessons.reading import read_lesson
lazy from gridtui.session.store import Store
lazy from gridtui.tui.app import GridApp
lazy from gridtui.world.library import need_map


@click.command(epilog="\b\nExamples:\n  gridtui learn\n  gridtui learn 4\n  gridtui learn my-lesson.txt")
@click.argument("lesson", required=False)
@ascii_option
def learn(lesson: str | None, ascii: bool) -> int:
    """Play the campaign, or one lesson by its name, number or path."""
    need_map(lesson)
    chosen = read_lesson(find_lesson(lesson)) if lesson else None
    need_terminal()
    return GridApp(learning=chosen or True, ascii=ascii).run_to_exit()


@click.command(epilog="\b\nExample:\n  gridtui lessons")
@json_option
def lessons(as_json: bool) -> None:
    """List the campaign's lessons, with your stars."""
    stars = Store().lesson_stars()
    if as_json:
        listing = [
            {"name": each.name, "title": each.title, "chapter": each.chapter, "kind": each.kind}
            | {"stars": stars.get(each.name, 0)}
            for each in campaign()
        ]
        print_json({"lessons": listing})
        return
    width = max(len(each.name) for each in campaign())
    for chapter, numbered in groupby(enumerate(campaign(), 1), lambda each: each[1].chapter):
        click.secho(chapter, bold=True)
        for number, each in numbered:
            click.echo(f"{number:>4}  {each.name:<{width}}  {'*' * stars.get(each.name, 0):<3}  {each.title}")
