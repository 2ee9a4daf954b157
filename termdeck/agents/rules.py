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
    """How to find the agent's input box. A match counts only if the cursor is in its `draft`."""

    pattern: Pattern = required("Matches the box, with what is typed as the group `draft`.")
    margin: Pattern | None = setting(
        None, "Matches what to remove from the start of each line of the draft."
    )
    placeholder: Pattern | None = setting(
        None, "Matches the hint that an empty box shows. You need this only if the hint is not dim."
    )
    edge: Pattern | None = setting(
        None, "Matches up to the box's right edge, if other text may be to the right of it."
    )
    alt_enter: Pattern | None = setting(None, "Matches a box in which only Alt+Enter submits.")
    hidden_cursor: bool = setting(False, "The agent hides the cursor and draws its own.")

    def __post_init__(self) -> None:
        if "draft" not in self.pattern.groupindex:
            raise ConfigError("an input box's `pattern` needs a group `(?P<draft>...)`")


@dataclass(frozen=True, kw_only=True)
class StateRule(ScreenCondition):
    """A condition on the screen, and the state that it shows."""

    state: Literal["starting", "working", "idle", "error"] = required("The state that it shows.")
    retrying: bool = setting(
        False, "The agent is waiting to retry a failed call. The group `text` is the reason."
    )

    def __post_init__(self) -> None:
        if self.is_empty:
            raise ConfigError(f"the rule for `{self.state}` {NEEDS_A_TEST}")


@dataclass(frozen=True)
class CommandRules:
    """How to recognise the agent's own commands, which begin with a slash."""

    listed: Pattern | None = setting(
        None,
        "Matches the agent's list of commands. The group `command` is the one that "
        "Enter would pick, and `alias` is another name for it.",
    )
    aliases: Mapping[str, tuple[str, ...]] = setting(
        {}, "Each command's other names, where the list does not show them."
    )
    refused: Pattern | None = setting(
        None,
        "Matches the agent's refusal of a command. The group `text` is its message, and"
        " the group `unknown` matches if there is no such command.",
    )
    compact: tuple[str, ...] = setting(
        (), "The commands that compact the conversation, such as `/compact`."
    )
    escape: str = setting(
        " ", "What termdeck types before a prompt that the agent must not take for a command."
    )

    def __post_init__(self) -> None:
        for key, pattern, group in (
            ("listed", self.listed, "command"),
            ("refused", self.refused, "text"),
        ):
            if pattern and group not in pattern.groupindex:
                raise ConfigError(f"`commands.{key}` needs a group `(?P<{group}>...)`")
