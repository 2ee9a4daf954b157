"""What a profile says of an agent's screen. Patterns see its rows, right-trimmed and joined."""

import re
from dataclasses import dataclass
from typing import Literal

from termdeck.config.schema import ConfigError, required, setting
from termdeck.core.keys import normalise_key

Keys = tuple[str, ...]
Pattern = re.Pattern[str]


def check_keys(names: Keys) -> None:
    for name in names:
        normalise_key(name)


@dataclass(frozen=True)
class BoxRule:
    """The input box. It counts only while the cursor is in its draft."""

    pattern: Pattern = required("Matches the box, with what is typed as the group `draft`.")
    margin: Pattern | None = setting(None, "What to take off the start of the draft's lines.")
    placeholder: Pattern | None = setting(None, "What an empty box shows, unless that is dim.")
    edge: Pattern | None = setting(None, "Ends at the box's right edge, if text may lie beyond.")
    hidden_cursor: bool = setting(False, "The agent hides the cursor and draws its own.")

    def __post_init__(self) -> None:
        if "draft" not in self.pattern.groupindex:
            raise ConfigError("an input box's `pattern` needs a group `(?P<draft>...)`")


@dataclass(frozen=True)
class StateRule:
    state: Literal["starting", "working", "idle", "error"] = required("The state that it shows.")
    pattern: Pattern | None = setting(None, "Matches the screen. A group `text` says more.")
    title: Pattern | None = setting(None, "Matches the terminal's title.")

    def __post_init__(self) -> None:
        if not (self.pattern or self.title):
            raise ConfigError(f"the rule for `{self.state}` needs a `pattern` or a `title`")
