"""Find the options that make a reading program write a file or start another program."""

from collections.abc import Iterable

from termdeck.agents.guard.workspace import NotOrdinary


def refuse_options(arguments: Iterable[str], forbidden: str) -> None:
    """A long option may be abbreviated, and a short one may stand among others."""
    for word in arguments:
        name = word.partition("=")[0]
        for option in forbidden.split():
            if name.startswith("--"):
                found = name != "--" and option.startswith(name)
            else:
                found = len(option) == 2 and word.startswith("-") and option[1] in word
            if found:
                raise NotOrdinary(f"`{option}` does more than read")
