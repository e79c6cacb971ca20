"""`gridtui versus`."""

import click

from gridtui.cli.play import need_terminal
from gridtui.cli.shared import ascii_option, number_option
from gridtui.options import SEED, draw_seed
lazy from gridtui.tui.app import GridApp


@click.command(
    epilog="\b\nOne seed is one map, so friends can compare. Examples:\n  gridtui versus\n  gridtui versus --seed 7"
)
@number_option(SEED, default="[drawn, and shown]")
@ascii_option
def versus(seed: int | None, ascii: bool) -> int:
    """Race a learner to the best route on a map in fog."""
    need_terminal()
    return GridApp(ascii=ascii, versus=draw_seed() if seed is None else seed).run_to_exit()
