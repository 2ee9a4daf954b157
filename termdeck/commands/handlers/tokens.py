from contextlib import suppress

from termdeck.commands.context import Context
from termdeck.core.control import NoServer, call_server, reach_server
from termdeck.core.tokens import token


def server_token(context: Context, read_only: bool, rotate: bool) -> str:
    found = token(context.paths, read_only, rotate)
    if rotate:
        with suppress(NoServer):
            call_server(reach_server(context.paths, start=False), "server take-tokens", {})
    return found
