"""What another machine's composer asks of this one."""

import asyncio
from itertools import accumulate

from termdeck.commands.context import Context
from termdeck.commands.handlers.machine_links import link_of
from termdeck.machines.remote_queue import serve_queue
from termdeck.machines.uploads import receive_file
from termdeck.prompts.images import named_images
from termdeck.prompts.mentioned import files_to_mention
from termdeck.prompts.queue import PromptQueue

_HISTORY_CHARACTERS = 600_000


async def machine_receive(context: Context, name: str, size: int) -> str:
    link = link_of(context)
    return await receive_file(context.paths, name, size, link.inputs, link.send)


async def machine_queue(context: Context, id: str) -> None:
    link, session = link_of(context), context.deck.sessions.find(id)
    await serve_queue(context.deck, session.id, link.inputs, link.send)


async def machine_mentions(context: Context, session: str, query: str | None) -> list[str]:
    folder = context.deck.sessions.find(session).folder
    return await asyncio.to_thread(files_to_mention, folder, query or "")


async def machine_images(context: Context, session: str, text: str) -> tuple[str, list[str]]:
    return await asyncio.to_thread(named_images, text, context.deck.sessions.find(session).folder)


async def machine_history(context: Context) -> list[str]:
    texts = context.deck.part(PromptQueue).history()
    sizes = accumulate(map(len, texts))
    return [text for text, size in zip(texts, sizes, strict=True) if size <= _HISTORY_CHARACTERS]
