from click.shell_completion import shell_complete

from termdeck.cli.call import CommandCall
from termdeck.cli.parser import root


def completion(call: CommandCall) -> int:
    instruction = f"{call.arguments['shell']}_source"
    return shell_complete(root(), {}, "termdeck", "_TERMDECK_COMPLETE", instruction)
