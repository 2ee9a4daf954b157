from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class InboxSettings:
    """How requests are answered in the inbox, the sidebar and previews."""

    TABLE: ClassVar = "inbox"

    settle_seconds: float = setting(
        0.4,
        "For this long after a request appears, termdeck ignores a key that would "
        "answer it, since you probably meant that key for something else.",
        least=0,
        most=10,
    )


SECTION = InboxSettings
