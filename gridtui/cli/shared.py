"""Arguments and flags that several commands have."""

import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from gridtui.errors import InputError
from gridtui.files import is_stream
from gridtui.options import OPTIONS, OVERRIDES, POLICY, Choice, Option
from gridtui.text import plain, quoted, setting, suggest
from gridtui.world.bundled import bundled
from gridtui.world.format.legend import Legend, read_legend
from gridtui.world.format.presets import PRESETS, SUFFIXES
lazy from gridtui.agents.catalogue import ALGORITHMS
lazy from gridtui.usercode.finding import find_algorithm
lazy from gridtui.world.format.policy_file import read_policy
lazy from gridtui.world.level import Level
lazy from gridtui.world.library import ambiguity, as_world, environment_id, find, load
lazy from gridtui.world.world import World

HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 100}

FILE = click.Path(path_type=Path, readable=False)
PLOTS = ".png", ".svg", ".pdf"
_VARYING_DEFAULTS = {
    "gamma": "the level's", "max_steps": "the level's", "seed": "drawn, and shown", "known": "10; with no chance, 1",
    "tile": "1; linear-sarsa 2", "tilings": "1; linear-sarsa 4", "policy_alpha": "0.1; reinforce fits it to the level",
    "clip": "fitted to the level",
}  # fmt: skip


class Numbers(click.ParamType[Any]):
    """This parameter type reads one value of an option or, where it can be swept, a comma list."""

    def __init__(self, option: Option, *, several: bool = False) -> None:
        self.option, self.several = option, several
        self.name = ("NAME" if isinstance(option, Choice) else "N" if option.whole else "X") + (
            "[,...]" if several else ""
        )

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        """Reads what was typed, or fails with a message that says how to put it right."""
        try:
            if not self.several:
                return self.option.read(str(value))
            parts = str(value).split(",")
            if self.option is POLICY:
                return list(map(read_policy, [value] if os.path.isfile(value) else parts))
            # 0,5 is how half the world writes a half, and 1,000 is a thousand.
            if len(parts) > 1 and any(len(part) > 1 and part[0] == "0" and part.isdigit() for part in parts):
                raise InputError(f"{quoted(value)} has a comma inside a number. Commas separate values to sweep.")
            return [self.option.read(part) for part in parts]
        except InputError as error:
            hint = " Write decimals with a point." * ("," in str(value) and not isinstance(self.option, Choice))
            self.fail(f"{error}{hint}", param, ctx)


class Name(click.Choice[str]):
    """A name is a choice among fixed words that suggests the near one when it is misspelt."""

    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        """Gives the message for an unknown name, with the near name or else all of them."""
        return f"There is no {quoted(value)}. {suggest(str(value), self.choices)}"


def _complete_level(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    folder, slash, _ = typed.rpartition("/")
    files = [
        folder + slash + path.name + "/" * path.is_dir()
        for path in Path(folder + slash).glob("*")
        if path.is_dir() or path.suffix in SUFFIXES
    ]
    return [CompletionItem(name) for name in (*bundled(), *sorted(files)) if name.startswith(typed)]


def _complete_agent(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    before, comma, last = typed.rpartition(",")
    return [before + comma + name for name in (*ALGORITHMS, *map(str, Path().glob("*.py"))) if name.startswith(last)]


def level_argument[Command: Callable[..., Any]](name: str = "level", **settings: Any) -> Callable[[Command], Command]:
    """Gives a decorator that adds a LEVEL argument, which the shell completes with bundled levels and files."""
    return click.argument(name, shell_complete=_complete_level, **settings)


def find_level(name: str) -> Path:
    """Gives the file that a LEVEL argument stands for. If another may have been meant, stderr is told."""
    if remark := ambiguity(name):
        click.echo(remark, err=True)
    return find(name)


def level_file(name: str) -> Path | None:
    """As `find_level`, in a command that also takes `gym:ID`, which has no file."""
    return find_level(name) if environment_id(name) is None else None


def open_world(name: str, path: Path | None, rules: str | None, legend: Legend) -> Level | World:
    """Opens a LEVEL argument, given its `level_file`."""
    if path:
        return load(path, rules=rules, legend=legend)
    if rules or legend:
        raise InputError(f"--rules and --legend say how to read a map, and {plain(name)} has none. Leave them out.")
    return as_world(name)


def number_option[Command: Callable[..., Any]](
    option: Option, *, several: bool = False, default: str = ""
) -> Callable[[Command], Command]:
    """Gives a decorator that adds an option's flag. `default` is only text for the help."""
    if isinstance(option.default, bool):
        flags = f"{option.flag}/--no-{option.flag[2:]}"
        return click.option(flags, option.name, default=None, callback=_as_list, help=option.help)
    return click.option(
        option.flag, option.name, type=Numbers(option, several=several), help=f"{option.help} {default}".strip()
    )


def _as_list(context: click.Context, parameter: click.Parameter, value: bool | None) -> list[bool] | None:
    return None if value is None else [value]


def override_options[Command: Callable[..., Any]](*, several: bool = False) -> Callable[[Command], Command]:
    """Gives a decorator that adds `--slip` and `--step-reward`."""

    def add(command: Command) -> Command:
        for option in reversed(OVERRIDES.values()):
            command = number_option(option, several=several, default="[the level's]")(command)
        return command

    return add


def agent_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Adds `--agent` to a command, and a flag for each option. Those that are not given come through as None."""
    for option in reversed(OPTIONS.values()):
        if option.name != "episodes":
            default = _VARYING_DEFAULTS.get(option.name, setting(option.default))
            command = number_option(option, several=True, default=f"[{default}]")(command)
    help = "An agent's name or FILE.py[:function]; several with commas. An unknown name lists them. [q-learning]"
    return click.option("--agent", metavar="A[,B]", shell_complete=_complete_agent, help=help)(command)


class AgentCommand(click.Command):
    """This command also has a flag for each option that a user's own agent defines."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        """Lists the usual parameters, and any that `parse_args` has found."""
        return [*super().get_params(ctx), *ctx.meta.get("own flags", [])]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Looks into the agents only if a flag is unknown, since that runs their code."""
        try:
            return super().parse_args(ctx, list(args))
        except click.NoSuchOption:
            typed = [part for each in args for part in each.split("=", 1)]
            agents = next((value for flag, value in pairwise(typed) if flag == "--agent"), None)
            taken = {flag for each in self.params for flag in each.opts} | {each.name for each in self.params}
            with redirect_stdout(sys.stderr):  # a user's file may print
                options = {each.name: each for name in split_agents(agents) for each in find_algorithm(name).options}
            ctx.meta["own flags"] = [
                click.Option([each.flag, each.name], type=Numbers(each, several=True), help=each.help)
                for each in options.values()
                if not taken & {each.flag, each.name}
            ]
            return super().parse_args(ctx, args)


def split_agents(agents: str | None) -> list[str]:
    """Splits `--agent` at its commas, unless the whole of it names a file."""
    names = [name.strip() for name in (agents or "").split(",") if name.strip()]
    return [agents] if agents and len(names) > 1 and os.path.isfile(agents) else names


def _read_legend(context: click.Context, parameter: click.Parameter, typed: tuple[str, ...]) -> Legend:
    return read_legend(",".join(typed))


legend_option = click.option(
    "--legend",
    metavar="CELL=NAME[,...]",
    multiple=True,
    callback=_read_legend,
    help='Say which tile each character is, such as "1=wall,0=floor,P=start,2=goal".',
)
rules_option = click.option(
    "--rules", type=Name(list(PRESETS), case_sensitive=False), help="Read the map as another tool would."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
ascii_option = click.option("--ascii", is_flag=True, help="Draw with ASCII characters only.")


def print_json(content: object) -> None:
    """Prints one line of strict JSON, in which NaN is not allowed."""
    sys.stdout.write(json.dumps(content, allow_nan=False) + "\n")


def check_plot(plot: Path | None) -> None:
    """Refuses, before the work, a plot that could not be made."""
    if plot and plot.suffix.lower() not in PLOTS:
        raise InputError("A plot's name must end in .png, .svg or .pdf.")
    if plot and not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib. Install it with: pip install matplotlib")


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """Refuses, before a long job and not after it, to write where writing would fail or destroy an input."""
    taken = set(map(os.path.realpath, inputs))
    for path in filter(None, outputs):
        name, target = plain(str(path)), Path(os.path.realpath(path))
        try:
            stream = is_stream(path)
        except OSError as error:
            raise InputError(f"Cannot write {name}: {error.strerror}.") from error
        if path.is_dir() or not (stream or target.parent.is_dir()):
            raise InputError(
                f"Cannot write {name}: {'it is a folder' if path.is_dir() else 'there is no such folder'}."
            )
        if stream:
            continue
        if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise InputError(f"Cannot write {name}: it is read-only, or its folder is.")
        if str(target) in taken:
            raise InputError(f"Writing {name} would overwrite a file that this command also uses. Choose another name.")
        taken.add(str(target))
