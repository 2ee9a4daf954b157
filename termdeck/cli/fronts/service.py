"""`service status` has a parser of its own, so that it exits 1 with `--json` too."""

import click

from termdeck.cli.call import Call
from termdeck.commands.declared.service import STATUS
from termdeck.commands.registry import Registry


def _status(json: bool) -> int:
    registry = Registry()
    call = Call(registry, registry[STATUS.name], {}, json)
    status = call.result()
    call.show(status)
    return 0 if status["running"] else 1


COMMAND = click.Command(
    "status",
    callback=_status,
    params=[click.Option(["--json"], is_flag=True, help="Print JSON.")],
    help=STATUS.help,
    short_help=STATUS.help,
)
