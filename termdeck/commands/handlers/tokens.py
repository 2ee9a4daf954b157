from termdeck.commands.context import Context
from termdeck.commands.tell_server import tell_server
from termdeck.core.tokens import token


def server_token(context: Context, read_only: bool, rotate: bool) -> str:
    found = token(context.paths, read_only, rotate)
    if rotate:
        tell_server(context.paths, "server take-tokens")
    return found
