"""What a tab is called until the user names it: its project, and what it was opened for.

That is settled when the tab opens, so that the eye and the hand can learn where it is.
"""

import os
import re
from typing import NamedTuple

from termdeck.core.erasure import Erasure
from termdeck.core.secrets import masked
from termdeck.core.session import SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.deck.tabs import Tab

_TOPIC_WORDS = 2
_TOPIC_LENGTH = 32
_PROMPT_READ = 400
_FILLER = frozenset(
    """a about add all an and any are be can could do each every find fix for from how i if in into
    is it its let make me my need now of on or our out please s should so some that the this to up
    us want we what when why will with would you""".split()
)


class TabName(NamedTuple):
    project: str
    """Empty when the user has named the tab."""
    topic: str
    """Empty for a project's first tab."""

    @property
    def text(self) -> str:
        return "/".join(filter(None, self))


class TabNames:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        deck.events.listen(Erasure, self._erase)

    def of(self, tab: Tab, project: str = "") -> TabName:
        """`project` is the only one that the client shows, if there is such a one."""
        if tab.name:
            return TabName("", tab.name)
        deck, home = self._deck, self._deck.tabs.home(tab)
        if known := deck.part(Projects).anywhere(project or home):
            place = known.name
        else:
            place = one_line(os.path.basename(self._first(tab).record.cwd)) or "/"
        return TabName(place, tab.topic or "")

    def settle(self, prompt: str = "") -> None:
        """Give each new tab its topic. `prompt` is the first prompt of the session that opens."""
        tabs = self._deck.tabs
        for tab in [one for one in tabs if one.topic is None]:
            founder, home = self._first(tab), tabs.home(tab)
            taken = {one.topic for one in tabs if tabs.home(one) == home and not one.name}
            topics = [] if founder.record.named else ["", _gist(prompt or founder.record.task)]
            tab.topic = next((one for one in topics if one not in taken), founder.name)
            tab.quotes = founder.id if tab.topic and tab.topic in topics else ""
            tabs.changed()

    def follow_rename(self, record: SessionRecord, before: str) -> None:
        """A tab that is called after a session, or holds nothing else, takes its new name."""
        tab = self._deck.tabs.holding(record.id)
        if tab and (tab.topic == before or tab.root == record.id):
            self._call_after(tab, record)

    def _erase(self, erasure: Erasure) -> None:
        for tab in self._deck.tabs:
            if tab.quotes == erasure.session:
                self._call_after(tab, self._first(tab).record)

    def _first(self, tab: Tab) -> Session:
        return self._deck.sessions.everywhere[tab.panes[0]]

    def _call_after(self, tab: Tab, record: SessionRecord) -> None:
        tab.topic, tab.quotes = record.name, ""
        self._deck.tabs.changed()


def _gist(prompt: str) -> str:
    words = re.findall(r"\w+", masked(prompt[:_PROMPT_READ]).lower())
    keywords = [word for word in words if word not in _FILLER] or words
    return one_line("-".join(keywords[:_TOPIC_WORDS]), _TOPIC_LENGTH)
