"""Build the command line from the declarations. Only the command that is asked for is built."""

import json
import os
from collections.abc import Iterator, Sequence
from copy import copy
from functools import partial
from inspect import cleandoc
from typing import Any, cast

import click

from termdeck import __version__
from termdeck.cli import overview
from termdeck.cli.bad_usage import complaint
from termdeck.cli.invoking import absolute, invoke
from termdeck.commands.declaration import Command, Param
from termdeck.commands.registry import Registry
from termdeck.commands.routing import CWD, ON, is_numbered, works_in_folder
from termdeck.core.discovery import resolve
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths

_TYPES: dict[str, Any] = {"int": int, "float": float}
_FREE_TEXT = ("command", "text", "words", "value")
_FILE_OPTIONS = (
    (("-C", "--config-file"), "Read more settings, which override config.toml."),
    (("--user-config-file",), "Read more settings, which override -C too."),
    (("--project-config-file",), "Read this project's settings from a file."),
)


class _Group(click.Group):
    def __init__(self, registry: Registry, word: str = "", **settings: Any) -> None:
        super().__init__(
            word or "termdeck", help=registry.groups.get(word, overview.ABOUT), **settings
        )
        self._registry, self._prefix = registry, f"{word} " if word else ""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (name for name, one in self._registry.commands.items() if not one.hidden)
        inside = (name[len(self._prefix) :] for name in names if name.startswith(self._prefix))
        return sorted({name.split()[0] for name in inside})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = self._prefix + cmd_name
        if name in self._registry.groups:
            return _Group(self._registry, name)
        if name in self._registry.commands:
            return _command(self._registry, self._registry.commands[name])
        if ctx.resilient_parsing or cmd_name.startswith("-"):
            return None
        raise self._registry.unknown(name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        words, registry = self.list_commands(ctx), self._registry
        width = max(map(len, words))
        for title, listed in [("Commands", words)] if self._prefix else overview.sections(words):
            names = {word: self._prefix + word for word in listed}
            with formatter.section(title):
                formatter.write_dl(
                    [
                        (
                            word.ljust(width),
                            overview.gist(registry.groups.get(name) or registry[name].help),
                        )
                        for word, name in names.items()
                    ]
                )

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        click.Command.format_options(self, ctx, formatter)


def _completions(param: Param, context: click.Context, _option: Any, begun: str) -> list[Any]:
    from termdeck.cli.completion import completions

    command = " ".join(context.command_path.split()[1:])
    return completions(param, command, begun, context.params.get(ON) or "")


def _number_or_name(word: str) -> int | str:
    """Such as `3`, or `lab/3`."""
    return word if "/" in word else int(click.INT(word) or 0)


class MachineOption(click.Option):
    """Nearly every command has it, so the manual describes it only once."""


def _machine_options(command: Command) -> Iterator[click.Parameter]:
    about, machines = "Run the command on that machine.", partial(_completions, Param(ON, ""))
    yield MachineOption([f"--{ON}"], metavar="MACHINE", help=about, shell_complete=machines)
    if all(param.name != CWD for param in command.params):
        required = {param.name: "/" for param in command.params if param.required}
        about = "With --on, the folder there. The default is its checkout of this project."
        is_idle = not works_in_folder(command, required)
        yield MachineOption([f"--{CWD}"], metavar="DIR", help=about, hidden=is_idle)


def _parameter(param: Param) -> click.Parameter:
    kind = _number_or_name if is_numbered(param) else _TYPES.get(param.kind, str)
    complete = partial(_completions, param)
    if param.choices:
        kind = click.Choice(param.choices, case_sensitive=False)
    if param.positional:
        count = -1 if param.many else 1
        return click.Argument(
            [param.name], param.required, type=kind, nargs=count, shell_complete=complete
        )
    spelled = ["--" + param.name.replace("_", "-")]
    if param.kind == "flag":
        return click.Option(spelled, is_flag=True, help=param.help)
    choices = f" One of: {', '.join(param.choices)}." if param.choices else ""
    return click.Option(
        spelled,
        type=kind,
        metavar=param.metavar,
        required=param.required,
        multiple=param.many,
        shell_complete=complete,
        help=param.help + choices + (" It may be repeated." if param.many else ""),
    )


def _command(registry: Registry, command: Command) -> click.Command:
    if command.own_parser:
        built = copy(cast(click.Command, resolve(f"termdeck.cli.fronts.{command.module}:COMMAND")))
        built.help = f"{cleandoc(built.help or '')}\n\n{_examples(command)}"
        return built
    params = [_parameter(param) for param in command.params]
    if not (command.local or command.needs == "terminal"):
        params += _machine_options(command)
    if command.json:
        params.append(click.Option(["--json"], is_flag=True, help="Print JSON."))
    own = {param.name for param in command.params}
    params += [one for one in _layer_options(hidden=True) if one.name not in own]
    described = [f"{one.name.upper()}: {one.help}" for one in command.params if one.positional]
    return click.Command(
        command.name.split()[-1],
        callback=partial(_invoke, registry, command),
        params=params,
        help="\n\n".join([command.help, *described, _examples(command)]),
        short_help=command.help,
    )


def _examples(command: Command) -> str:
    """A paragraph of help. Click does not wrap one that begins with a backspace."""
    lines = [f"  termdeck {line}" for line in command.examples]
    return "\n".join(["\b", "Examples:" if lines[1:] else "Example:", *lines]) if lines else ""


def _invoke(registry: Registry, command: Command, /, **arguments: Any) -> int:
    return invoke(registry, command, arguments, click.get_current_context().meta)


def _layer_options(hidden: bool) -> list[click.Parameter]:
    """`-C`, `--set` and the like. They set variables, which the server and new programs get."""

    def name_file(context: click.Context, option: Any, path: str | None) -> None:
        if path is not None:
            variable = f"TERMDECK_{option.name.upper()}"  # As `core.overrides` names them.
            context.meta[option.name] = os.environ[variable] = absolute(path)
            if not (os.path.exists(os.environ[variable]) or context.resilient_parsing):
                raise TermdeckError(f"there is no file {path}; check {option.opts[-1]}")

    def assign(context: click.Context, _option: Any, given: Sequence[str]) -> None:
        if given:
            from termdeck.core import overrides

            context.meta["set"] = given
            earlier = json.loads(os.environ.get(overrides.ASSIGNMENTS) or "[]")
            os.environ[overrides.ASSIGNMENTS] = json.dumps([*earlier, *given])

    make = partial(click.Option, hidden=hidden, expose_value=False)
    paths = partial(_completions, Param("file", "", "path"))
    keys = partial(_completions, Param("set", ""))
    files = (
        make(names, metavar="FILE", help=about, callback=name_file, shell_complete=paths)
        for names, about in _FILE_OPTIONS
    )
    about = "Override one setting. It may be repeated."
    return [
        *files,
        make(
            ["--set"],
            metavar="KEY=VALUE",
            multiple=True,
            help=about,
            callback=assign,
            shell_complete=keys,
        ),
    ]


@click.pass_context
def _attach_if_alone(context: click.Context) -> int:
    if context.invoked_subcommand:
        return 0
    from termdeck.cli.attach import attach

    return attach(Paths(), read_only=False)


def root() -> click.Command:
    group = _Group(
        Registry(),
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        params=_layer_options(hidden=False),
        callback=_attach_if_alone,
        invoke_without_command=True,
    )
    return click.version_option(__version__, "-V", "--version", message="termdeck %(version)s")(
        group
    )


def _dashes(error: click.UsageError) -> str:
    """A hint to use `--`, where an unknown option may have been meant as text or a command."""
    params = error.ctx.command.params if error.ctx else []
    free = any(isinstance(one, click.Argument) and one.name in _FREE_TEXT for one in params)
    unheard_of = isinstance(error, click.NoSuchOption) and not error.possibilities
    return "put `--` before words that begin with a dash, or " if free and unheard_of else ""


def run(words: Sequence[str]) -> int:
    if words and words[0] == "help":
        words = [*words[1:], "--help"]
    try:
        return int(root().main(list(words), "termdeck", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 2
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "termdeck"
        raise UsageError(f"{complaint(error)}{_dashes(error)}see `{where} --help`") from error
    except click.Abort:
        raise KeyboardInterrupt from None
