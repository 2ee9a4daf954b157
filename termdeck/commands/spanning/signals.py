from typing import TypedDict

from termdeck.commands.spanning.gathering import Gathering, Row, marked


class _Reported(TypedDict):
    id: str
    session: str


async def signals(gathering: Gathering) -> list[Row]:
    if gathering.only:
        return marked(await gathering.elsewhere(list[_Reported]))
    await gathering.name_the_silent()
    return list(await gathering.run_here(gathering.arguments))
