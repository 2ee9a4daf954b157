"""Tell a usage limit from other troubles, and find when it ends."""

import time

from termdeck.agents.headless.resets import reset_in
from termdeck.agents.headless.trouble import trouble_in
from termdeck.core.job import Trouble


def is_limit(message: str) -> bool:
    """An empty account or a failed login is none, since waiting does not end those."""
    return trouble_in(_unwrapped(message)) is Trouble.LIMIT


def limit_ends_at(message: str, zone: str) -> float | None:
    return reset_in(_unwrapped(message), time.time(), zone, margin=0) or None


def _unwrapped(message: str) -> str:
    """A pane may have broken it between any two words."""
    return " ".join(message.split())
