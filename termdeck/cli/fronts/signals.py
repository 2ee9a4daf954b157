from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.commands.routing import HERE, ON
from termdeck.core.errors import TermdeckError
from termdeck.core.machine import qualified
from termdeck.core.text import one_line


def deny(call: CommandCall) -> None:
    """At a terminal, ask first if this denial would make the agent reject other requests too."""
    word = call.arguments["request"].removeprefix(f"{call.machine}/")
    id = qualified(call.machine, word) if call.machine else word
    waiting = call.run("signals", {"pending": True, ON: call.machine or HERE}) if can_ask() else []
    named = (
        one
        for one in waiting
        if id == one["id"] or word == one["name"] or one["session"].startswith(id)
    )
    if (signal := next(named, None)) and signal["also_denies"]:
        for one in waiting:
            if one is signal or one["id"] in signal["also_denies"]:
                print(f"{one['id']}  {one_line(one['text'])}")
        if not agreed(f"{one_line(signal['name'])} rejects these together. Deny them all?"):
            raise TermdeckError("nothing was sent; answer the others first")
        call.arguments["request"] = signal["id"]
    call.show(call.result())
