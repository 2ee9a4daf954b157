"""Put a search to every other machine. Each answers in its own time, and none is waited for."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from termdeck.core.conversation import Conversation, Details, EntryKind
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.machines import Machines
from termdeck.machines.messages import Count, Time
from termdeck.machines.questions import ask_for_rows
from termdeck.machines.replica import Replica
from termdeck.transcripts.index import Hit, Query
from termdeck.ui.client import Client
from termdeck.ui.views.transcripts.results import FoundTranscript, SearchRequest
from termdeck.workspace.projects.checkouts import prints_of

_PAUSE_SECONDS = 0.15
"""A search that has begun there cannot be stopped, so it waits for a pause in the typing."""


@dataclass(frozen=True)
class _FoundRow:
    id: str
    agent: str = ""
    title: str = ""
    folder: str = ""
    model: str = ""
    updated_at: Time = 0
    turns: Count = 0
    position: Count | None = None
    kind: str = ""
    time: Time = 0
    snippet: str = ""
    subagent: str = ""
    rewound: bool = False


class RemoteSearches:
    def __init__(self, client: Client, answered: Callable[[], object]) -> None:
        self._client, self._answered = client, answered
        self._replicas = {} if client.context.alone else client.deck.part(Machines).replicas
        self.found: dict[str, list[FoundTranscript]] = {}
        self.asking: dict[str, asyncio.Task[None]] = {}
        self.silent: dict[str, str] = {}
        """Those that have not answered, each with its error; that is empty for a bad link."""
        self._question: SearchRequest | None = None

    def ask(self, question: SearchRequest) -> None:
        """What they have found stays only if this asks for more of the same."""
        before, self._question = self._question, question
        self.stop()
        self.silent = {}
        if not (before and question.is_like(before)):
            self.found = {}
        for name, replica in self._replicas.items():
            if question.machine in (None, name):
                self._begin(replica, question)

    def follow_links(self) -> None:
        """Give up on a link that has gone bad, and ask again over one that is back."""
        for name, replica in self._replicas.items():
            refusal = replica.link.refusal
            if refusal and name in self.asking:
                self.asking.pop(name).cancel()
                self.silent[name] = ""
                self._answered()
            elif not refusal and self._question and self.silent.get(name) == "":
                self._begin(replica, self._question)

    def stop(self) -> None:
        while self.asking:
            self.asking.popitem()[1].cancel()

    def _begin(self, replica: Replica, question: SearchRequest) -> None:
        if replica.link.refusal:
            self.silent[replica.name] = ""
        else:
            self.silent.pop(replica.name, None)
            self.asking[replica.name] = self._client.deck.events.spawn(self._ask(replica, question))

    async def _ask(self, replica: Replica, question: SearchRequest) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        name, where = replica.name, question.where
        words = [question.typed] if Query.parse(question.typed).terms else None
        project, checkout = question.project, None
        try:
            if project and not question.machine:
                project, checkout = ".", await asyncio.to_thread(prints_of, Path(project))
            rows = await ask_for_rows(
                replica.link,
                "transcript search" if words else "transcript list",
                _FoundRow,
                question.limit,
                checkout,
                words=words,
                limit=question.limit,
                project=project or None,
                agent=where.agent or None,
                since=_spelled(where.since),
                until=_spelled(where.until),
            )
            self.found[name] = [_found(name, row) for row in rows]
        except TermdeckError as error:
            self.silent[name] = "" if replica.link.refusal else _cause(error)
        del self.asking[name]
        self._answered()


def _cause(error: TermdeckError) -> str:
    """Without its cure, which is for the command line."""
    return one_line(str(error).partition(";")[0], 200)


def _spelled(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(max(0, moment), UTC).isoformat()


def _found(machine: str, row: _FoundRow) -> FoundTranscript:
    title, folder = one_line(row.title or row.id, 300), one_line(row.folder, 1000)
    details = Details(title, f"{machine}:{folder}", one_line(row.model, 100))
    conversation = Conversation(
        row.id, one_line(row.agent, 30), details, 0, row.updated_at, row.turns, range(0)
    )
    if row.position is None:
        return FoundTranscript(conversation, None, machine)
    kind = next((one for one in EntryKind if one == row.kind), EntryKind.NOTICE)
    snippet, subagent = one_line(row.snippet, 1000), one_line(row.subagent, 100)
    hit = Hit(conversation, row.position, kind, row.time, snippet, subagent, row.rewound)
    return FoundTranscript(conversation, hit, machine)
