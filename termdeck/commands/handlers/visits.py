from dataclasses import asdict

from termdeck.commands.context import Context
from termdeck.commands.handlers.machine_links import link_of
from termdeck.machines.machines import Machines
from termdeck.turns.transcripts.library import Library

_ENTRIES = 12
_CHARACTERS = 2000


async def machine_visit(context: Context, id: str) -> None:
    await context.deck.part(Machines).receive(context, link_of(context), id)


async def transcript_excerpt(
    context: Context, conversation: str, position: int | None
) -> list[dict[str, object]]:
    library = context.deck.part(Library)
    if (found := await library.read(lambda index: index.conversation(conversation))) is None:
        return []
    start = found.positions.stop - _ENTRIES if position is None else position - 1
    entries = await library.read(lambda index: index.entries(found.id, start, start + _ENTRIES))
    return [asdict(entry.shortened(_CHARACTERS)) for entry in entries]
