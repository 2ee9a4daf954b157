"""Find where else termdeck holds the words of the conversations that are to be forgotten.

Signals, prompts and checkpoints name their session and their time, but no conversation. So this
works out during which stretches of which sessions each conversation was held.
"""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing

from termdeck.core.conversation import Conversation
from termdeck.core.erasure import Erasure
from termdeck.core.paths import Paths
from termdeck.store.conversation_history import Switches, load_switches
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.quotes import Quotes
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.origins import Origins

_LEAD_SECONDS = 2.0
"""A prompt is sent a little before the agent logs it, or shows which conversation it is in."""


def quotes_of(
    wanted: Mapping[str, Conversation | None], index: Transcripts, origins: Origins, paths: Paths
) -> Quotes:
    """`wanted` has None for an id whose transcript is empty, or was forgotten before."""
    history: dict[str, Switches] = {}
    if paths.database.exists():
        with closing(open_database(paths.database, MIGRATIONS)) as database:
            history = load_switches(database)
    for record in origins.records:  # An earlier release noted only a session's last conversations.
        noted = history.setdefault(record.id, [])
        known = {conversation for conversation, _ in noted}
        for conversation in {record.conversation, record.used_conversation} & wanted.keys() - known:
            noted += [(conversation or "", 0)]
    erasures = [
        erasure
        for session, switches in history.items()
        for erasure in _stretches(session, switches, wanted)
    ]
    # A program's output has its session's id.
    erasures += (
        Erasure(id) for id, found in wanted.items() if id in history or (found and found.plain)
    )
    held = {id for switches in history.values() for id, _ in switches}
    prompts = [
        entry.text
        for id in wanted
        if id in held and (turn := index.next_turn(id, -1))
        for entry in index.entries(id, turn.position, turn.position + 1)
    ]
    return Quotes(list(wanted), erasures, prompts)


def _stretches(
    session: str, switches: Switches, wanted: Mapping[str, Conversation | None]
) -> Iterator[Erasure]:
    for place, (id, noticed_at) in enumerate(switches):
        if id not in wanted:
            continue
        until = next((at for _, at in switches[place + 1 :] if at), math.inf)
        before, before_at = switches[place - 1] if place else ("", 0.0)
        if not before or not noticed_at:
            since = before_at if noticed_at else 0
        elif (found := wanted[id]) and found.started_at > before_at:
            since = min(noticed_at, found.started_at) - _LEAD_SECONDS
        else:
            since = noticed_at - _LEAD_SECONDS
        yield Erasure(session, since, until)
