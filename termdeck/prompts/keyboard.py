"""Type into an agent's input box, and see what comes of it."""

import time
from collections.abc import Sequence

from termdeck.agents.input_box import read_input_box
from termdeck.agents.verdict import shows_menu
from termdeck.agents.view import view_of
from termdeck.core.session import State
from termdeck.core.timers import holds_within
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.terminal.events import Paste
from termdeck.terminal.keyboard import key_named


def box_text(session: Session) -> str | None:
    """What its input box holds; None when none is to be seen."""
    return read_input_box(session.profile, session.terminal) if session.program else None


def is_at_rest(session: Session) -> bool:
    """An agent that shows no known prompt never looks idle, so there `unknown` has to do."""
    if session.state is State.UNKNOWN and not (session.profile.box or session.knows_prompt):
        return session.program is not None
    return session.state in (State.IDLE, State.ERROR)


def is_ready(session: Session) -> bool:
    """Whether a prompt can be typed now."""
    return is_at_rest(session) and not has_menu(session)


def has_menu(session: Session) -> bool:
    """Where a rule knows the input box, a menu hides it, and so already shows in the state."""
    profile = session.profile
    return not profile.box and shows_menu(profile, view_of(session.terminal))


def paste(deck: Deck, session: Session, *pieces: str) -> None:
    deck.sessions.deliver(session, (Paste(piece.encode(errors="replace")) for piece in pieces))


def submit_key(session: Session) -> str:
    pattern = session.profile.box and session.profile.box.alt_enter
    return "alt+enter" if pattern and pattern.search(view_of(session.terminal).text) else "enter"


def can_paste(session: Session, text: str) -> bool:
    """Without bracketed paste, a line break would be Enter."""
    return session.terminal.screen.bracketed_paste or "\n" not in text


def press(deck: Deck, session: Session, keys: Sequence[str]) -> None:
    deck.sessions.deliver(session, map(key_named, keys))


async def await_quiet(session: Session, seconds: float, patience: float) -> None:
    """Wait until the session has printed nothing for so many seconds."""
    await holds_within(patience, lambda: time.monotonic() - session.last_output >= seconds)
