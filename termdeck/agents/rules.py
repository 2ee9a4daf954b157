"""What a profile says of an agent's screen. Patterns see its rows, right-trimmed and joined."""

from collections.abc import Mapping
from typing import Literal

from termdeck.agents.conditions import NEEDS_A_TEST, Pattern, ScreenCondition
from termdeck.config.schema import ConfigError, required, setting
from termdeck.core.dataclass import dataclass
from termdeck.core.keys import normalise_key

Keys = tuple[str, ...]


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
    alt_enter: Pattern | None = setting(None, "Matches a box in which only Alt+Enter submits.")
    hidden_cursor: bool = setting(False, "The agent hides the cursor and draws its own.")

    def __post_init__(self) -> None:
        if "draft" not in self.pattern.groupindex:
            raise ConfigError("an input box's `pattern` needs a group `(?P<draft>...)`")


@dataclass(frozen=True, kw_only=True)
class StateRule(ScreenCondition):
    """A condition on the screen, and the state that it shows."""

    state: Literal["starting", "working", "idle", "error"] = required("The state that it shows.")
    retrying: bool = setting(False, "It waits to try a failed call again; `text` says why.")

    def __post_init__(self) -> None:
        if self.is_empty:
            raise ConfigError(f"the rule for `{self.state}` {NEEDS_A_TEST}")


@dataclass(frozen=True)
class CommandRules:
    """Its own commands, which begin with a slash."""

    listed: Pattern | None = setting(
        None, "Finds the `command` that Enter would pick from its list, and maybe an `alias`."
    )
    aliases: Mapping[str, tuple[str, ...]] = setting(
        {}, "Each command's other names, where the list does not show them."
    )
    refused: Pattern | None = setting(
        None, "Finds the `text` with which it refuses one; a group `unknown` if it has none such."
    )
    compact: tuple[str, ...] = setting((), "Those that compact the conversation, as `/compact`.")
    escape: str = setting(" ", "What goes before a prompt that it must not take for a command.")

    def __post_init__(self) -> None:
        for key, pattern, group in (
            ("listed", self.listed, "command"),
            ("refused", self.refused, "text"),
        ):
            if pattern and group not in pattern.groupindex:
                raise ConfigError(f"`commands.{key}` needs a group `(?P<{group}>...)`")
