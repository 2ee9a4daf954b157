"""Tell the deck what a client shows: the panes' sizes, the focus, and what has been seen."""

from termdeck.deck.session import Seen, Session
from termdeck.terminal import outer
from termdeck.terminal.events import Focus
from termdeck.terminal.keyboard import encode_input
from termdeck.ui.client import Client
from termdeck.ui.root import Root

_ALL_MOTION = 1003


class Presence:
    def __init__(self, client: Client, root: Root) -> None:
        self._client, self._root = client, root
        self.in_front = True
        """The terminal's window has the focus."""
        self._focused: Session | None = None
        self._all_motion = False
        client.viewpoint.sizes_panes, client.viewpoint.looking = not client.context.read_only, False
        client.deck.tabs.attached.insert(0, client.viewpoint)

    def take_lead(self) -> bool:
        """Make this the client that sizes panes. Returns whether it was not already."""
        tabs, viewpoint = self._client.deck.tabs, self._client.viewpoint
        if tabs.viewpoint is viewpoint or self._client.context.read_only:
            return False
        tabs.attached.remove(viewpoint)
        tabs.attached.append(viewpoint)
        tabs.viewpoint = viewpoint
        tabs.changed()
        return True

    def update(self) -> None:
        """Call after each whole frame."""
        client = self._client
        if client.context.read_only:
            return
        self._size_panes()
        session = client.session if self.in_front else None
        looking = session in self._root.bare or session in self._root.covered
        client.viewpoint.looking = looking
        if session and looking and (session.unseen or session is not self._focused):
            client.deck.events.emit(Seen(session))
        self._move_focus(session)
        self.follow_mouse_mode()

    def follow_mouse_mode(self) -> None:
        """Every movement is reported only while a menu or the focused program wants that."""
        session = self._focused
        wanted = any(view.follows_mouse for view in self._client.views[-1:]) or (
            session is not None and session.terminal.screen.mouse_tracking == _ALL_MOTION
        )
        if wanted != self._all_motion:
            self._all_motion = wanted
            self._client.write(outer.all_motion(wanted))

    def leave(self) -> None:
        tabs, viewpoint = self._client.deck.tabs, self._client.viewpoint
        self._move_focus(None)
        tabs.attached.remove(viewpoint)
        viewpoint.area, viewpoint.looking = None, False
        others = [other for other in tabs.attached if other.sizes_panes]
        if tabs.viewpoint is viewpoint and others:
            tabs.viewpoint = others[-1]
        tabs.changed()

    def _size_panes(self) -> None:
        deck, viewpoint = self._client.deck, self._client.viewpoint
        later = deck.tabs.attached[deck.tabs.attached.index(viewpoint) + 1 :]
        taken = {
            pane for other in later if other.area for pane in deck.tabs.shown(other, other.area)
        }
        for session, inside in self._root.insides.items():
            if session.id not in taken and inside.width > 0 and inside.height > 0:
                deck.sessions.resize(session, inside.width, inside.height)

    def _move_focus(self, session: Session | None) -> None:
        if session is not self._focused:
            for one, gained in ((self._focused, False), (session, True)):
                if one:
                    self._client.deck.sessions.tell(
                        one, encode_input(Focus(gained), one.terminal.screen)
                    )
            self._focused = session
