from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class InboxSettings:
    """Answering on the screen: in the inbox, the sidebar and previews."""

    TABLE: ClassVar = "inbox"

    settle_seconds: float = setting(
        0.4,
        "An answer is ignored for this long after its question appears, since the key was meant "
        "for something else.",
        least=0,
        most=10,
    )


SECTION = InboxSettings
