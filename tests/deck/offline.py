import os

from termdeck.commands.context import Context
from termdeck.commands.dispatch import bound_handler
from termdeck.commands.registry import Registry


def run_here(termdeck, command, env=None, /, **arguments):
    """Run a command that needs no server, as the command line would, but in this process."""
    context = Context(termdeck.paths, str(termdeck.folder), os.environ | (env or {}))
    return bound_handler(Registry()[command], context, arguments)()
