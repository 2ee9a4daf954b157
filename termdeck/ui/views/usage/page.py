"""The page itself, which reads the ledger again whenever that changes."""

from termdeck.turns.meter.totals import USUAL_DAYS, LedgerEntry, Today, all_entries, first_day
from termdeck.turns.usage import UsageMeter
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.ui.views.page import Page
from termdeck.ui.views.usage.charts import day_lines, share_lines, window_lines
from termdeck.ui.views.usage.remote import RemoteLedgers
from termdeck.ui.views.usage.sessions import session_lines


class UsagePage(Page):
    def __init__(self, client: Client) -> None:
        super().__init__(client, "Usage", self._sections, live=True)
        self._entries: list[LedgerEntry] = []
        self._read_for: object = None
        self._remote = RemoteLedgers(client)
        self.cleanup.callback(self._remote.close)
        client.spawn(client.deck.part(UsageMeter).refresh())

    def _sections(self, width: int) -> list[Line]:
        client = self.client
        if (state := (first_day(USUAL_DAYS), client.deck.part(Today).spent)) != self._read_for:
            self._read_for = state
            client.spawn(self._read(state[0]))
        entries = self._entries + self._remote.entries()
        sections = (
            self._remote.gap_lines(width),
            window_lines(client, width),
            day_lines(entries, width),
            session_lines(client, width),
            share_lines(entries, width),
        )
        return [line for lines in sections if lines for line in ([], *lines)][1:]

    async def _read(self, since: str) -> None:
        self._entries = await self.client.deck.store.run(all_entries, since)
        self.client.redraw()
