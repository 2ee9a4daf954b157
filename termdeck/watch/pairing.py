"""Tell which of a channel's offers the agent's own dialog is about. It has no clock or I/O."""

from collections.abc import Mapping

from termdeck.agents.channel import Offer
from termdeck.agents.view import squashed
from termdeck.core.dataclass import dataclass
from termdeck.watch import timing

_NAMED_BY = 40
"""A report names a request by this many characters of its text, at least."""


@dataclass(frozen=True)
class Pairing:
    """Which offer the agent's own dialog is about."""

    wait: object = None
    """Tells one dialog from the next. None while there is none."""
    offer: Offer | None = None
    answered: tuple[Offer, ...] = ()
    """Those that the user has answered in the pane."""
    look_again: float | None = None


def pair_offers(
    last: Pairing,
    arrivals: Mapping[Offer, tuple[float, int]],
    wait: object,
    said: str,
    releases: int,
    now: float,
) -> Pairing:
    """If the user answers in the pane, Claude Code never ends the hook. Only the dialog ends.

    `arrivals` has when each offer came, and the releases by then. `said` is the dialog's text.
    """
    if last.offer and wait == last.wait:
        return Pairing(wait, last.offer)
    answered = (last.offer,) if last.offer else ()
    shown = [offer for offer in arrivals if offer.in_pane and offer is not last.offer]
    if wait is not None:
        named = [
            one for one in shown if squashed(one.requests[0].text)[:_NAMED_BY] in squashed(said)
        ]
        return Pairing(wait, next(iter(named or shown), None), answered)
    # Some dialog has ended since these came, and none has followed that could be their own.
    passed = [offer for offer in shown if arrivals[offer][1] != releases]
    overdue = (offer for offer in passed if now - arrivals[offer][0] > timing.DIALOG_AFTER_HOOK)
    again = timing.DIALOG_AFTER_HOOK / 2 if passed else None
    return Pairing(answered=(*answered, *overdue), look_again=again)
