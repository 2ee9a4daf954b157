"""The theme, and the colours that programs are told about."""

from termdeck.config.sections.general import General
from termdeck.config.settings import Settings
from termdeck.config.themes import Theme, load_theme
from termdeck.deck.deck import Deck, Reloaded
from termdeck.deck.popups import Popups, PopupStarted
from termdeck.deck.session import Session, Started
from termdeck.terminal.colours import OuterColours


class Appearance:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self.theme = self._checked = self._load(deck.settings)
        self._colours: OuterColours | None = None
        deck.settings_checks.append(self._load)
        deck.events.listen(Reloaded, self._reloaded)
        deck.events.listen(Started, lambda started: self._tell(started.session))
        deck.events.listen(PopupStarted, lambda started: self._tell(started.popup))

    def _load(self, settings: Settings) -> Theme:
        self._checked = load_theme(self._deck.paths, settings[General].theme)
        return self._checked

    def _reloaded(self, _: Reloaded) -> None:
        self.theme = self._checked

    def report(self, colours: OuterColours) -> None:
        """Tell programs the colours of the client last typed in, also after it detaches."""
        self._colours = colours
        for session in (*self._deck.sessions, *self._deck.part(Popups)):
            session.terminal.colours = colours

    def _tell(self, session: Session) -> None:
        if self._colours:
            session.terminal.colours = self._colours
