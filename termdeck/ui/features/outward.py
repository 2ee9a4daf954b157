"""Tell the outer terminal what the deck needs, so that it is seen from outside.

The title says how many wait. OSC 7501 gives the most urgent state to a tool that reads it.
"""

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.signal import SignalKind
from termdeck.core.timers import Alarm
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import Changed
from termdeck.deck.session_events import Seen
from termdeck.inbox.signals import Signals
from termdeck.terminal import outer
from termdeck.terminal.effects import ProgramReport
from termdeck.ui import badges
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature

_NAME = "termdeck"
_GATHER_SECONDS = 0.1
_REPORTED = {
    badges.WAITING: "blocked",
    badges.FAILED: "error",
    badges.LIMITED: "error",
    badges.STALLED: "error",
    badges.INTERRUPTED: "error",
    badges.FINISHED: "done",
    badges.WORKING: "working",
}


def _status(deck: Deck) -> tuple[str, ProgramReport]:
    """Requests are counted as in the status line, since a plan's gate has no session."""
    pending = deck.part(Signals).pending_everywhere()
    asking = {signal.session for signal in pending}
    counts = badges.tally(one for one in deck.sessions.everywhere.values() if one.id not in asking)
    if waiting := counts.pop(badges.WAITING, 0) + len(pending):
        counts = {badges.WAITING: waiting, **counts}
    if not counts:
        return _NAME, ProgramReport("idle", app=_NAME)
    urgent = next(iter(counts))
    figure = f"{counts[urgent]} {urgent.word}"
    kind = ""
    if pending:
        approves = any(signal.kind is SignalKind.APPROVAL for signal in pending)
        kind = "permission" if approves else "question"
    title = _NAME if urgent is badges.WORKING else f"{urgent.shape} {figure} · {_NAME}"
    return title, ProgramReport(_REPORTED[urgent], kind, app=_NAME, message=figure)


class Outward:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._title = ""
        self._report: ProgramReport | None = None
        self._due = Alarm(self._tell)
        client.listen(Changed, self._tell_soon)
        client.listen(Reloaded, self._tell_soon)
        if "TMUX" in client.context.env:
            client.listen(Seen, self._tell_again)
        client.cleanup.callback(self._leave)
        self._tell()

    def _tell_soon(self, _event: object) -> None:
        self._due.within(_GATHER_SECONDS)

    def _tell_again(self, event: Seen) -> None:
        """tmux drops what a pane that is out of sight passes through it."""
        self._report = None
        self._tell_soon(event)

    def _tell(self) -> None:
        client = self._client
        title, report = _status(client.deck)
        self._set_title(title if client.deck.settings[TerminalSettings].outer_title else "")
        if report != self._report:
            self._report = report
            client.write(outer.status_report(report, client.context.env))

    def _set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            self._client.write(outer.title(title))

    def _leave(self) -> None:
        """`LEAVE` brings the old title back, but a terminal that keeps none needs ours cleared."""
        self._due.cancel()
        self._set_title("")
        self._client.write(outer.status_report(ProgramReport("clear"), self._client.context.env))


FEATURE = Feature(attached=Outward)
