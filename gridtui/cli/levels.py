"""`gridtui levels`."""

import textwrap
lazy import shutil

import click

from gridtui.cli.shared import json_option, print_json
from gridtui.world.bundled import bundled
lazy from gridtui.session.store import Store
lazy from gridtui.world.library import load


@click.command(epilog="\b\nExample:\n  gridtui levels")
@json_option
def levels(as_json: bool) -> None:
    """List the bundled levels."""
    found = {name: load(path) for name, path in bundled().items()}
    if as_json:
        stars = {fingerprint: score.stars for fingerprint, score in Store().scores().items()}
        listing = [
            {
                "name": name,
                "title": level.name,
                "about": level.about,
                "rows": level.shape[0],
                "columns": level.shape[1],
                "rules": level.rules,
                "agent": level.agent,
                "group": level.group,
                "difficulty": level.difficulty,
                "stars": stars.get(level.fingerprint, 0),
            }
            for name, level in found.items()
        ]
        print_json({"levels": listing})
        return
    width, room = max(map(len, found)), shutil.get_terminal_size((1000, 24)).columns
    for name, level in found.items():
        about = textwrap.wrap(
            level.about + (f" ({level.rules} rules)" if level.rules else ""), max(room - width - 10, 20)
        )
        size = "{}x{}".format(*level.shape)
        click.echo(f"{click.style(name.ljust(width), bold=True)}  {size:>5}  " + ("\n" + " " * (width + 9)).join(about))
