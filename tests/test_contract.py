"""What a release has offered stays: scripts, clients and config files depend on it.

`python -m tests.test_contract` adds to the list whatever is new. Nothing is ever taken off it.
The command reference takes its JSON fields from the list, so run `make docs` afterwards.
"""

import os
import subprocess
import sys
from pathlib import Path

import click
import pytest

from termdeck.cli.fronts.ralph_sessions import SESSIONS
from termdeck.cli.manual import settings
from termdeck.cli.parser import root
from termdeck.commands.registry import Registry
from termdeck.config.keymap import default_modes
from termdeck.config.schema import written_name
from termdeck.config.themes import ROLES
from termdeck.server.http.routes.table import all_routes
from tests.contract_tour import Tour

FROZEN = Path(__file__).parent / "data" / "contract.txt"
_ADDING = "ADD_TO_CONTRACT"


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
    for table in settings.tables():
        yield from (f"setting {table.title} {written_name(one)}" for one in table.fields)
    for mode in default_modes().values():
        yield from (f"setting [keys.{mode.name}] {one.action}" for one in mode.bindings)
    yield from (f"role {role}" for role in ROLES)


def declared():
    top = click.Context(root(), info_name="termdeck")
    # ralph's parser takes any prompt, so its own subcommands hang from no group.
    ralph = click.Context(SESSIONS, info_name="termdeck ralph sessions")
    return {*_command_line(top), *_command_line(ralph), *_routes(), *_settings()}


def frozen():
    return set(FROZEN.read_text().splitlines())


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_nothing_that_was_released_has_gone(termdeck, new_machine, monkeypatch):
    monkeypatch.chdir(termdeck.folder)
    tour = Tour(termdeck)
    try:
        tour.take(new_machine("lab"))
    finally:
        tour.api.close()
    with_json = {one.name for one in Registry().commands.values() if one.json and not one.hidden}
    assert with_json - tour.asked == set(), "add it to tests/contract_tour.py"
    offered = declared() | tour.seen
    if os.environ.get(_ADDING):
        FROZEN.write_text("".join(f"{line}\n" for line in sorted(frozen() | offered)))
    assert len(frozen()) > 100
    assert sorted(frozen() - offered) == []


if __name__ == "__main__":
    command = [sys.executable, "-m", "pytest", "-q", __file__]
    sys.exit(subprocess.call(command, env=os.environ | {_ADDING: "1"}))
