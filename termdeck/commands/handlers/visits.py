from termdeck.commands.context import Context
from termdeck.commands.handlers.machine_links import link_of
from termdeck.machines.machines import Machines


async def machine_visit(context: Context, id: str) -> None:
    await context.deck.part(Machines).receive(context, link_of(context), id)
