from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.prompts import read_text_argument


def compare_start(call: CommandCall) -> None:
    read_text_argument(call)
    call.show(call.result())
