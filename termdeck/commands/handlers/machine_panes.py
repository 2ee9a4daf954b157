from dataclasses import asdict

from termdeck.commands.context import Context
from termdeck.deck.foreground import current_folder, why_busy
from termdeck.deck.foreground_names import ForegroundNames
from termdeck.deck.session import Foreground


async def machine_foreground(context: Context, id: str, program: list[str]) -> dict[str, object]:
    deck, session = context.deck, context.deck.sessions.find(id)
    if program:
        names = ForegroundNames(deck)
        runs = names.is_known(session, program) or await names.find(session, program)
        return asdict(Foreground(runs=runs))
    return asdict(Foreground(await current_folder(deck, session), await why_busy(deck, session)))
