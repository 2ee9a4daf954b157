from typing import TypedDict

from termdeck.commands.handlers.transcripts import USUAL_HITS
from termdeck.commands.spanning.gathering import Gathering, Row, marked
from termdeck.machines.messages import Time


class _Found(TypedDict):
    id: str
    title: str
    folder: str
    session_name: str | None
    updated_at: Time


class _FoundHit(_Found):
    time: Time
    snippet: str
    subagent: str
    rewound: bool


async def transcript_list(gathering: Gathering) -> list[Row]:
    return await _latest(gathering, list[_Found], "updated_at", None)


async def transcript_search(gathering: Gathering) -> list[Row]:
    return await _latest(gathering, list[_FoundHit], "time", USUAL_HITS)


async def _latest(gathering: Gathering, shape: object, time: str, usual: int | None) -> list[Row]:
    rows = marked(await gathering.everywhere(shape))
    rows.sort(key=lambda row: row[time], reverse=True)
    return rows[: gathering.arguments.get("limit") or usual]
