from typing import TypedDict

from termdeck.commands.spanning.gathering import Gathering, Row, marked


class _Listed(TypedDict):
    id: str
    name: str
    closed: bool


async def ls(gathering: Gathering) -> list[Row]:
    """The open ones are mirrored, so a machine is asked only for more than that."""
    if not (gathering.only or gathering.arguments.get("all")):
        await gathering.name_the_silent()
        return list(await gathering.run_here(gathering.arguments))
    told = marked(await gathering.elsewhere(list[_Listed]))
    known = [] if gathering.only else await gathering.run_here(gathering.arguments)
    ids = {row["id"] for row in known}
    return [*known, *(row | {"stale": False} for row in told if row["id"] not in ids)]
