"""What a release has offered stays: scripts, clients and config files depend on it.

`python -m tests.test_contract` adds to the list whatever is new. Nothing is ever taken off it.
"""

from pathlib import Path

import click

from termdeck.cli.fronts.ralph_sessions import SESSIONS
from termdeck.cli.manual import content
from termdeck.cli.parser import root
from termdeck.commands.registry import Registry
from termdeck.config.keymap import default_modes
from termdeck.config.themes import ROLES
from termdeck.server.http.routes.table import all_routes

FROZEN = Path(__file__).parent / "data" / "contract.txt"


def _command_line(context):
    command, path = context.command, context.command_path
    yield f"command {path}"
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    for param in command.params:
        # An argument is known to its callers only by its place.
        names = [f"#{arguments.index(param) + 1}"] if param in arguments else param.opts
        for name in () if getattr(param, "hidden", False) else names:
            yield f"command {path} {name}"
            yield from (
                f"command {path} {name} {one}" for one in getattr(param.type, "choices", ())
            )
    if isinstance(command, click.Group):
        for word in command.list_commands(context):
            inner = command.get_command(context, word)
            yield from _command_line(click.Context(inner, context, word))


def _routes():
    for route in all_routes(Registry()):
        yield (name := f"route {route.method} {route.path}")
        yield f"{name} status {route.status}"
        yield from (f"{name} takes {param.name}" for param in route.params)
        schema = route.schema or {}
        yield from (
            f"{name} gives {one}" for one in schema.get("items", schema).get("required", ())
        )


def _settings():
    for topic in content.settings():
        yield from (f"setting {topic.title} {key}" for key, _ in topic.entries)
    for mode in default_modes().values():
        yield from (f"setting [keys.{mode.name}] {one.action}" for one in mode.bindings)
    yield from (f"role {role}" for role in ROLES)


def _json_fields():
    for command in Registry().commands.values():
        if command.json:
            yield from (f"field {command.name} {column}" for column in command.columns)


def offered():
    top = click.Context(root(), info_name="termdeck")
    # ralph's parser takes any prompt, so its own subcommands hang from no group.
    ralph = click.Context(SESSIONS, info_name="termdeck ralph sessions")
    return {*_command_line(top), *_command_line(ralph), *_json_fields(), *_routes(), *_settings()}


def frozen():
    return set(FROZEN.read_text().splitlines())


def test_nothing_that_was_released_has_gone():
    assert len(frozen()) > 100
    assert sorted(frozen() - offered()) == []


if __name__ == "__main__":
    FROZEN.touch()
    FROZEN.write_text("".join(f"{line}\n" for line in sorted(frozen() | offered())))
