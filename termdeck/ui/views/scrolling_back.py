"""What scrolling back opens. A full-screen agent has no scrollback, so it is its transcript."""

from termdeck.deck.session import Session
from termdeck.ui.client import Client
from termdeck.ui.view import View
from termdeck.ui.views.scrollback import Scrollback


def scroll_back(client: Client, session: Session) -> None:
    """By key. In an agent's transcript, the key goes on to its screen, to select there."""
    shown = client.pane_views.get(session.id)
    size = (session.record.columns, session.record.lines)
    if isinstance(shown, Scrollback):
        shown.by_mouse = False
    elif shown:
        client.open_in_pane(session, Scrollback(client, session, size))
    else:
        client.open_in_pane(session, past_of(client, session, size, by_mouse=False))


def past_of(client: Client, session: Session, size: tuple[int, int], by_mouse: bool) -> View:
    if not session.past_is_transcript:
        return Scrollback(client, session, size, by_mouse)
    if session.machine:
        from termdeck.ui.visits.visit import visit_in_pane

        return visit_in_pane(client, session, "scroll-transcript", by_mouse=by_mouse)
    from termdeck.ui.views.scrolled_transcript import ScrolledTranscript

    return ScrolledTranscript(client, session.record, by_mouse)
