"""Each account's usage windows. An account is an agent's home folder, which holds one login."""

import os
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass  # noqa: TID251 (ours has no `order`)

from termdeck.core.gauges import UsageWindow, latest_windows
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed
from termdeck.store.documents import load_document, save_document

_DOCUMENT = "usage windows"


@dataclass(frozen=True, order=True)
class Account:
    agent: str
    folder: str


class Gauges:
    """`turns/meter/` tells it what the agents say. It gives no window that has been reset since."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._windows: dict[Account, tuple[UsageWindow, ...]] = {}
        self._accounts: dict[str, Account] = {}
        """By session."""
        deck.events.listen(Closed, lambda closed: self._accounts.pop(closed.session.id, None))
        self._loading = deck.events.spawn(self._load())

    def account(self, session: Session) -> Account | None:
        account = self._accounts.get(session.id)
        return account if account and account.agent == session.profile.log_format else None

    def windows(self, session: Session) -> list[UsageWindow]:
        """Those of its account, whichever session was told of them."""
        return self._current(account) if (account := self.account(session)) else []

    def accounts(self) -> dict[Account, list[UsageWindow]]:
        """Those that have a window."""
        return {one: found for one in sorted(self._windows) if (found := self._current(one))}

    def name(self, account: Account) -> str:
        """`claude`, or `claude work` for `~/.claude-work`."""
        folder = os.path.basename(account.folder).lstrip(".")
        own = folder.removeprefix(account.agent).lstrip("-_.")
        twins = (one for one in self.accounts() if one != account and one.agent == account.agent)
        if any(os.path.basename(one.folder).lstrip(".") == folder for one in twins):
            own = os.path.basename(os.path.dirname(account.folder))
        return f"{account.agent} {own}".strip()

    async def note(self, session_id: str, account: Account, told: Iterable[UsageWindow]) -> None:
        await self._loading
        is_new = (
            session_id in self._deck.sessions.open and self._accounts.get(session_id) != account
        )
        if is_new:
            self._accounts[session_id] = account
        known = self._windows.get(account, ())
        if (windows := latest_windows([*known, *told])) != known:
            self._windows[account] = windows
            stored = [
                asdict(one) | {"windows": list(map(asdict, kept))}
                for one, kept in self._windows.items()
                if self._current(one)
            ]
            self._deck.store.later(save_document, _DOCUMENT, stored)
        if windows != known or (windows and is_new):
            self._deck.events.emit(Changed(sessions=()))

    def _current(self, account: Account) -> list[UsageWindow]:
        return [one for one in self._windows.get(account, ()) if one.holds_until > time.time()]

    async def _load(self) -> None:
        for one in await self._deck.store.run(load_document, _DOCUMENT) or ():
            windows = tuple(UsageWindow(**window) for window in one["windows"])
            self._windows[Account(one["agent"], one["folder"])] = windows
        if self._windows:
            self._deck.events.emit(Changed(sessions=()))
