"""Wait until the new agent has shown that it can do the work, or that it cannot."""

from collections.abc import Callable

from termdeck.config.sections.prompts import PromptSettings
from termdeck.core.session import HandedFrom, State
from termdeck.core.text import one_line
from termdeck.core.timers import move_on_after
from termdeck.deck.deck import Deck
from termdeck.deck.events import Changed
from termdeck.deck.session import Session
from termdeck.deck.session_events import ScreenChanged
from termdeck.prompts.keyboard import await_quiet, is_ready

_PROOF_SECONDS = 10.0
"""A failed login or a spent limit shows within this time, and before any word of the model's."""


async def await_readiness(deck: Deck, successor: Session, link: HandedFrom) -> str:
    """Returns why the work will not move, or "". A question at its start is left to the user."""
    settings, is_prompted = deck.settings[PromptSettings], bool(successor.profile.prompt)

    async def wait(condition: Callable[[], object], seconds: float | None = None) -> None:
        async with move_on_after(seconds):
            await deck.events.until(
                lambda: _obstacle(deck, successor, link) or condition(), Changed, ScreenChanged
            )

    def has_answered() -> bool:
        return bool(successor.facts.activity or successor.unseen)

    def is_at_work() -> bool:
        return has_answered() or successor.state is State.WORKING

    while not _obstacle(deck, successor, link):
        await wait(lambda: is_at_work() or is_ready(successor))
        if is_prompted:
            # It may look idle before it takes up its first prompt, or shows a dialog.
            await wait(lambda: is_at_work() or not is_ready(successor), _PROOF_SECONDS)
        if is_prompted and is_at_work():
            first = deck.sessions.open.get(link.session)
            # Two agents must not work in one folder for longer than need be.
            if not (first and first.state is State.WORKING and not first.limit):
                await wait(lambda: has_answered() or successor.facts.requests, _PROOF_SECONDS)
            await wait(lambda: False, settings.settle_seconds)
            break
        await wait(lambda: False, settings.settle_seconds)
        if successor.state is State.UNKNOWN:  # No rule tells whether it is still starting.
            await await_quiet(successor, settings.still_seconds, _PROOF_SECONDS)
        if is_ready(successor):
            break
    return _obstacle(deck, successor, link)


def _obstacle(deck: Deck, successor: Session, link: HandedFrom) -> str:
    name, source = successor.profile.name, deck.sessions.records.get(link.session)
    if successor.state is State.EXITED or successor.record.launches > 1:
        said = one_line(" ".join(successor.terminal.text_rows()), 10_000)[-200:]
        ended = f"{name} ended before it was ready" + (f" ({said})" if said else "")
        return successor.record.failure or ended
    if successor.limit or (successor.state is State.ERROR and successor.trouble):
        return f"{name} failed at once ({successor.trouble})"
    limit = source.limit if source else None
    if source is None or (link.unattended and (limit is None or limit.told_at)):
        return f"{link.agent} is no longer waiting for its limit"
    return ""
