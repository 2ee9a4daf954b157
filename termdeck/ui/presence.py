"""Tell the deck what a client shows: the panes' sizes, the focus, and what has been seen."""

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.deck.events import Changed
from termdeck.deck.onlookers import Onlookers
from termdeck.deck.session import Session
from termdeck.deck.sizing import Sizing
from termdeck.terminal import outer
from termdeck.ui.client import Client
from termdeck.ui.focus_reports import FocusReports
from termdeck.ui.root import Root

_ALL_MOTION = 1003


class Presence:
    def __init__(self, client: Client, root: Root, size: tuple[int, int]) -> None:
        self._client, self._root = client, root
        self._sizing = client.deck.part(Sizing)
        self._onlookers = client.deck.part(Onlookers)
        self._reports = client.deck.part(FocusReports)
        self._in_front = True
        self._focused: Session | None = None
        """The session that had the focus in the last whole frame."""
        self._all_motion, self._has_mouse = False, True
        client.viewpoint.sizes_panes, client.viewpoint.looking = not client.context.read_only, False
        client.deck.tabs.attached.insert(0, client.viewpoint)
        self.resized(size)
        # A report that waited for the next frame would arrive after the keys that follow the move.
        client.listen(Changed, lambda _: self._report_focus())
        self._report_focus()

    def set_in_front(self, in_front: bool) -> None:
        """The terminal's window has gained or lost the focus."""
        self._in_front = in_front
        self._report_focus()

    def take_lead(self) -> bool:
        """Make this the client that was used last. Returns whether it was not already."""
        tabs, viewpoint = self._client.deck.tabs, self._client.viewpoint
        if self._client.context.read_only:
            return False
        self._sizing.used(viewpoint)
        if tabs.viewpoint is viewpoint:
            return False
        tabs.attached.remove(viewpoint)
        tabs.attached.append(viewpoint)
        tabs.viewpoint = viewpoint
        tabs.changed()
        return True

    def resized(self, size: tuple[int, int]) -> None:
        self._client.viewpoint.screen = size
        self._sizing.look(self._client.viewpoint)

    def update(self) -> None:
        """Call after each whole frame."""
        client, root = self._client, self._root
        focused = client.popup or client.session
        is_shown = focused in root.bare or focused in root.covered
        self._onlookers.show(self, focused if is_shown else None, (*root.bare, *root.covered))
        if not client.context.read_only:
            self._size_and_see_panes()
        self.follow_mouse_mode()

    def _size_and_see_panes(self) -> None:
        client = self._client
        for shown, inside in self._root.insides.items():
            self._sizing.fit(client.viewpoint, shown, inside)
        session = self._in_focus()
        looking = not client.popup and (session in self._root.bare or session in self._root.covered)
        client.viewpoint.looking = looking
        if session and looking and (session.unseen or session is not self._focused):
            client.deck.sessions.see(session)
        self._focused = session

    def follow_mouse_mode(self) -> None:
        """Every movement is reported only while a menu or the focused program wants that."""
        session, has_mouse = self._focused, self._client.deck.settings[TerminalSettings].mouse
        if has_mouse != self._has_mouse:
            self._has_mouse, self._all_motion = has_mouse, False
            self._client.write(outer.mouse(has_mouse))
        if not has_mouse:
            return
        wanted = any(view.follows_mouse for view in self._client.views[-1:]) or (
            session is not None and session.terminal.screen.mouse_tracking == _ALL_MOTION
        )
        if wanted != self._all_motion:
            self._all_motion = wanted
            self._client.write(outer.all_motion(wanted))

    def leave(self) -> None:
        tabs, viewpoint = self._client.deck.tabs, self._client.viewpoint
        self._reports.move(viewpoint, None)
        self._onlookers.show(self)
        tabs.attached.remove(viewpoint)
        viewpoint.area, viewpoint.looking = None, False
        others = [other for other in tabs.attached if other.sizes_panes]
        if tabs.viewpoint is viewpoint and others:
            tabs.viewpoint = others[-1]
        self._sizing.left(viewpoint)
        tabs.changed()

    def _in_focus(self) -> Session | None:
        return (self._client.popup or self._client.session) if self._in_front else None

    def _report_focus(self) -> None:
        if not self._client.context.read_only:
            self._reports.move(self._client.viewpoint, self._in_focus())
