import re
from typing import ClassVar, Literal, get_args

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass

Occasion = Literal[
    "approval", "question", "completed", "failed", "plan-ready", "review-done", "stalled", "exited"
]


def _addresses(urls: tuple[str, ...]) -> None:
    for number, url in enumerate(urls, 1):
        if not re.match(r"\s*\w+://", url):  # The URL is a secret, so it is never quoted.
            raise ValueError(f"number {number} does not start like `tgram://` or `jsons://`")


@dataclass(frozen=True)
class NotificationSettings:
    """How you hear of a session that you are not looking at."""

    TABLE: ClassVar = "notifications"

    bell: bool = setting(True, "Ring the terminal's bell.")
    desktop: bool = setting(True, "Show a notice on the desktop of each attached terminal.")
    urls: tuple[str, ...] = setting(
        (), "Apprise URLs to notify: Telegram, Slack, a webhook, mail.", check=_addresses
    )
    signals: tuple[Occasion, ...] = setting(
        get_args(Occasion),
        "The kinds of signal that you are notified of. The end of an agent's turn "
        "counts as `completed`.",
    )
    send_text: bool = setting(
        True,
        "Send the command or question to the `urls`, and not only the name of the "
        "session that waits.",
    )


SECTION = NotificationSettings
