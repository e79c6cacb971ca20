"""`gridtui new`."""

from pathlib import Path

import click

from gridtui.cli.shared import Name, number_option
from gridtui.files import write_text
from gridtui.options import OPTIONS, SLIP, STEP_REWARD, draw_seed
from gridtui.text import path_argument, plain, shell_command
lazy from gridtui.world.generate import generate
lazy from gridtui.world.level import read_size


@click.command(epilog="\b\nExamples:\n  gridtui new mine.txt\n  gridtui new maze.txt --kind maze --size 15x31 --seed 7")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--kind", type=Name(["blank", "maze", "rooms", "lake"]), default="blank", help="What to draw. [blank]")
@click.option("--size", metavar="ROWSxCOLS", help="Such as 11x21.")
@number_option(OPTIONS["seed"])
@number_option(SLIP, default="[0; on a lake 0.2]")
@number_option(STEP_REWARD, default="[-1]")
def new(
    file: Path, kind: str, size: str | None, seed: int | None, slip: float | None, step_reward: float | None
) -> None:
    """Write a starter level that can be won. No file is overwritten."""
    text = generate(kind, read_size(size) if size else None, draw_seed() if seed is None else seed, slip, step_reward)
    write_text(file, text, overwrite=False)
    click.echo(f"Wrote {plain(str(file))}. Next: {shell_command(['gridtui', 'play', path_argument(file)])}")
