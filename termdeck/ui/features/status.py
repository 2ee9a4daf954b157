"""The status line's own segments: who is doing what, the time, and where the focus is."""

import re
import socket
import time
from functools import cache

from termdeck.config.sections.status import StatusSettings
from termdeck.core.text import one_line
from termdeck.deck.facts import Attention
from termdeck.inbox.signals import Signals
from termdeck.ui import session_spans as who
from termdeck.ui.badges import FINISHED, INTERRUPTED, WAITING, tally
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature, StatusFigure
from termdeck.ui.keynames import chord, hint_line
from termdeck.ui.text.spans import Line, clip

_SHOWS_SECONDS = re.compile(r"%[-_0^#EO]*[STXcrs+]")
_NAME_CELLS = 32


def _agents(client: Client) -> list[StatusFigure]:
    """Count requests, and not waiting sessions, since a plan's gate has no session."""
    sessions = list(client.deck.sessions.everywhere.values())
    unposted = sum(
        one.attention is Attention.WAITING and not one.facts.requests for one in sessions
    )
    pending = client.deck.part(Signals).pending_everywhere()
    counts = tally(sessions) | {WAITING: len(pending) + unposted}
    figures = []
    for state in sorted(filter(counts.get, counts), reverse=True):
        line: Line = [(state.role, f"{counts[state]} {state.word}")]
        cut_off = state is INTERRUPTED and any(one.was_cut_off for one in sessions)
        if cut_off and (key := chord(client.keymap, "go-on")):
            line += [("text", " "), *hint_line((key, "go on"))]
        short = [(state.role, f"{state.shape}{counts[state]}")]
        figures.append(StatusFigure(line, short, vital=state.urgency > FINISHED.urgency))
    return figures


def _clock(client: Client) -> list[StatusFigure]:
    pattern, now = client.deck.settings[StatusSettings].clock, time.time()
    step = 1 if _SHOWS_SECONDS.search(pattern) else 60
    client.tick(step - now % step)
    return _figure([("text", one_line(time.strftime(pattern, time.localtime(now))))])


@cache
def _host_name() -> str:
    return one_line(socket.gethostname().partition(".")[0])


def _figure(line: Line) -> list[StatusFigure]:
    return [StatusFigure(clip(line, _NAME_CELLS))] if any(text for _, text in line) else []


FEATURE = Feature(
    segments={
        "agents": _agents,
        "clock": _clock,
        "host": lambda _: _figure([("muted", _host_name())]),
        "branch": lambda client: _figure(who.branch(client.session) if client.session else []),
        "project": lambda client: _figure(who.project(client.session) if client.session else []),
    }
)
