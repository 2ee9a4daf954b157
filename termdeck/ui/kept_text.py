"""Text that outlasts the view or the client that it came from. It is never stored."""

from pathlib import Path

from termdeck.deck.deck import Deck
from termdeck.ui.copied_paths import CopiedPaths


class KeptText:
    def __init__(self, deck: Deck) -> None:
        self._deck, self._copied = deck, ""
        self.searches: list[str] = []
        """What has been searched for in copy mode, oldest first."""
        self.pipe_command = ""
        """The last command that a selection was piped to."""
        self.commit_messages: dict[Path, str] = {}
        """What has been typed but not committed, by workspace."""
        self.first_prompt = ""
        """The prompt of a new session's form, if something such as the inbox closed that form."""

    @property
    def copied(self) -> str:
        """The text that was last copied in any client that is not read-only."""
        return self._copied

    @copied.setter
    def copied(self, text: str) -> None:
        self._copied = text
        self._deck.part(CopiedPaths).note(text)
