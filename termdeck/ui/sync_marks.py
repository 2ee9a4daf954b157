"""How the screen shows that what is typed goes to several panes."""

from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab
from termdeck.ui.client import Client
from termdeck.ui.text.spans import Line
from termdeck.watch.synchronized import SynchronizedInput

_MARK: Line = [("match", " SYNC ")]


def tab_sync_mark(client: Client, tab: Tab) -> Line:
    return [*_MARK, ("text", " ")] if tab in client.deck.part(SynchronizedInput).tabs else []


def with_sync_mark(client: Client, session: Session, remark: Line) -> Line:
    """A border's remark, after a mark that says whether its pane takes part."""
    synchronized = client.deck.part(SynchronizedInput)
    if not synchronized.is_on(session):
        return remark
    left_out = synchronized.leaves_out(session) or session.id in client.pane_views
    mark: Line = [("warning", "sync paused")] if left_out else _MARK
    return [*mark, ("text", " "), *remark] if remark else mark
