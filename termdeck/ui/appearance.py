"""The theme, and the colours that programs are told about."""

from weakref import WeakSet

from termdeck.config.sections.general import General
from termdeck.config.settings import Settings
from termdeck.config.themes import Theme, load_theme
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.events import ClientDetached
from termdeck.deck.placement import Placed
from termdeck.deck.popups import Popups, PopupStarted
from termdeck.deck.session import Session
from termdeck.deck.session_events import Started
from termdeck.machines.colours import ColoursAfar, TypedAfar
from termdeck.machines.machines import Machines
from termdeck.terminal.colours import OuterColours


class Appearance:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.theme = self._checked = self._load(deck.settings)
        self._colours: OuterColours | None = None
        self._colours_afar: OuterColours | None = None
        self._opened_afar: WeakSet[Session] = WeakSet()
        deck.events.listen(ColoursAfar, self._heard_from_afar)
        deck.events.listen(ClientDetached, lambda _: self._defer_to_afar())
        deck.events.listen(Placed, self._placed)
        deck.events.listen(TypedAfar, lambda typed: self._tell_afar(typed.session))
        deck.settings_checks.append(self._load)
        deck.events.listen(Reloaded, self._reloaded)
        deck.events.listen(Started, lambda started: self._tell(started.session))
        deck.events.listen(PopupStarted, lambda started: self._tell(started.popup))

    def _load(self, settings: Settings) -> Theme:
        # This is the check of new settings. The theme takes effect only once they are accepted.
        self._checked = load_theme(self._deck.paths, settings[General].theme)
        return self._checked

    def _reloaded(self, _: Reloaded) -> None:
        self.theme = self._checked

    def report(self, colours: OuterColours) -> None:
        """Tell programs the colours of the client last typed in, also after it detaches."""
        self._deck.part(Machines).tell_colours(colours)
        self._tell_all(colours)

    def _tell_all(self, colours: OuterColours) -> None:
        self._colours = colours
        for session in (*self._deck.sessions, *self._deck.part(Popups)):
            session.terminal.colours = colours

    def _tell(self, session: Session) -> None:
        if self._colours:
            session.terminal.colours = self._colours
        if session in self._opened_afar:
            self._opened_afar.remove(session)
            self._tell_afar(session)

    # --- A user at another machine ---

    def _heard_from_afar(self, heard: ColoursAfar) -> None:
        self._colours_afar = heard.colours
        self._defer_to_afar()

    def _defer_to_afar(self) -> None:
        """Give every program the remote user's colours, unless a client is attached here.

        While one is, only the sessions that the remote user opens or types in get them.
        """
        if self._colours_afar and not self._deck.tabs.attached:
            self._tell_all(self._colours_afar)

    def _placed(self, placed: Placed) -> None:
        if placed.viewpoint.afar:
            self._opened_afar.add(placed.session)

    def _tell_afar(self, session: Session) -> None:
        if self._colours_afar:
            session.terminal.colours = self._colours_afar
