import json

from termdeck.cli.call import CommandCall
from termdeck.core.control import reach_server
from termdeck.core.errors import TermdeckError


def events(call: CommandCall) -> None:
    while call.arguments["follow"]:
        _follow(call)
        reach_server(call.paths, start=False).close()  # A restart is followed; a stop is not.
    if call.json:
        call.show(call.result())
    else:
        print("".join(json.dumps(event) + "\n" for event in call.result()), end="")


def _follow(call: CommandCall) -> None:
    """Returns when the server that it was following has gone."""
    heard = False

    def show(line: str) -> None:
        nonlocal heard
        heard = True
        print(line, flush=True)

    try:
        call.run("events", call.arguments, show)
    except TermdeckError:
        if not heard:
            raise
