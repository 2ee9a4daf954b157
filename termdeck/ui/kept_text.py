"""Text that outlasts the view or the client that it came from. It is never stored."""

from pathlib import Path

from termdeck.deck.deck import Deck


class KeptText:
    def __init__(self, _deck: Deck) -> None:
        self.copied = ""
        """The last copy of any client that may type."""
        self.searches: list[str] = []
        """Copy mode's, oldest first."""
        self.pipe_command = ""
        """The last that a selection was piped to."""
        self.commit_messages: dict[Path, str] = {}
        """What has been typed but not committed, by workspace."""
        self.first_prompt = ""
        """From a new session's form that something else closed, such as a visit to the inbox."""
