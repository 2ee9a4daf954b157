"""Read from the screen what an agent makes of one of its own commands, such as `/clear`."""

import re
from collections import Counter
from collections.abc import Sequence

from termdeck.agents.view import view_of
from termdeck.deck.session import Session
from termdeck.prompts.pasting import slash_command

_AS_TEXT = "a space before it would make it plain text"


class SlashCommandRun:
    """Make it before the command is typed."""

    def __init__(self, session: Session, text: str) -> None:
        self._session, self._rules = session, session.profile.commands
        self._text, self._name = text.strip(), slash_command(text)
        self._rows_before = session.terminal.text_rows()
        self.compacts = self._name in self._rules.compact

    def awaits_list(self) -> bool:
        """Whether a list may yet appear, from which Enter would pick."""
        listed = self._rules.listed
        return bool(listed and self._text == self._name and not listed.search(self._screen()))

    def mistaken_for(self) -> str:
        """Why Enter must not be pressed: it would run another command from the agent's list."""
        rules = self._rules
        listed = rules.listed.search(self._screen()) if rules.listed else None
        if listed is None or self._text != self._name:
            return ""
        picked = listed["command"]
        aliases = (listed.groupdict().get("alias"), *rules.aliases.get(picked or "", ()))
        if self._name.removeprefix("/") in (picked, *aliases):
            return ""
        instead = f", and would run /{picked}" if picked else ""
        return f"the agent has no command {self._name}{instead}; {_AS_TEXT}"

    def refusal(self) -> str:
        """The agent's complaint, if it has one."""
        refused = self._refused()
        return f"the agent says `{' '.join(refused['text'].split())}`" if refused else ""

    def is_sentence(self) -> bool:
        """It was refused as unknown, and has more words, as `/api returns 500` does."""
        refused = self._refused()
        return bool(refused and refused.groupdict().get("unknown")) and self._text != self._name

    def output(self) -> str:
        return new_rows(self._session, self._rows_before)

    def _refused(self) -> re.Match[str] | None:
        rule = self._rules.refused
        return rule.search(self._screen()) if rule and self._name else None

    def _screen(self) -> str:
        return view_of(self._session.terminal).text


def new_rows(session: Session, before: Sequence[str]) -> str:
    """The text that has come onto its screen."""
    old, new = Counter(map(str.rstrip, before)), []
    for row in map(str.rstrip, session.terminal.text_rows()):
        old[row] -= 1
        if old[row] < 0 and any(map(str.isalnum, row)):
            new.append(row)
    return "\n".join(new)
