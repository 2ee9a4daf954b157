from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible


def layout_show(call: CommandCall) -> None:
    print(visible(call.result()["text"]), end="")


def layout_up(call: CommandCall) -> None:
    if can_ask():
        _offer_accepting(call)
    call.show(call.result()["summary"])


def _offer_accepting(call: CommandCall) -> None:
    chosen = call.arguments
    shown = call.run("layout show", chosen)
    if not shown["accepted"]:
        print(f"{one_line(shown['file'], 500)} came with the repository. It would start:\n")
        print(visible(shown["text"]))
        if not agreed("Accept it, until it changes?"):
            raise TermdeckError("nothing was started; answer y to accept the layout")
        call.run("layout accept", chosen | {"code": shown["code"]})
