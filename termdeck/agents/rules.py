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


@dataclass(frozen=True)
class Reply:
    """One way out of a dialog: an option, or else keys."""

    option: Pattern | None = setting(None, "Matches the label of the option to pick.")
    keys: Keys = setting(
        (), "The keys to press. They stop as soon as the dialog is gone.", check=check_keys
    )
    confirm: Pattern | None = setting(None, "A second dialog that follows, and takes Enter.")
    covers: str = setting("", "What `always` covers, when the option's label does not say.")


@dataclass(frozen=True)
class DialogRule:
    name: str = required("What `explain` calls it.")
    pattern: Pattern = required(
        "Matches it. Groups: `command`, `path` or `text`; `tool`, `detail`, `options`."
    )
    kind: Literal["approval", "question"] = setting("approval", "What it asks for.")
    tool: str = setting(
        "", "The tool that wants to run. A question with one grants, as approving does."
    )
    title: Pattern | None = setting(None, "The terminal's title must match this too.")
    heading: Pattern | None = setting(None, "Its text is incomplete if this is in it twice.")
    margin: Pattern | None = setting(None, "What to take off the start of its text's lines.")
    most_lines: int = setting(0, "Text this long may have been cut without a sign.", least=0)
    least_lines: int = setting(0, "A lower screen may cut it without a sign.", least=0)
    exact: bool = setting(True, "False when it does not show all that is asked for.")
    change: Pattern | None = setting(None, "Its last match's group `text` shows the edit.")
    option: Pattern | None = setting(
        None, "Matches one option: `label`, and maybe `key` and `mark`. The default is `❯ 1. Yes`."
    )
    move: Keys = setting(
        ("up", "down"), "The keys to the previous and the next option.", check=check_keys
    )
    approve: Reply | None = setting(None, "How to approve once.")
    always: Reply | None = setting(None, "How to approve always.")
    deny: Reply | None = setting(None, "How to deny, or to dismiss a question.")
    other: Pattern | None = setting(None, "Matches the label of the option that takes free text.")
    other_keys: Keys = setting(
        (),
        "Keys that ready that option's text field or, with no `other`, the dialog's own.",
        check=check_keys,
    )
    open: Keys = setting((), "Keys that open a dialog which is only announced.", check=check_keys)
    over_box: bool = setting(False, "It can be on screen together with the input box.")
    blocking: bool = setting(True, "False when the agent goes on working meanwhile.")

    def __post_init__(self) -> None:
        picks = any(reply and reply.option for reply in (self.approve, self.always, self.deny))
        if picks and "options" not in self.pattern.groupindex:
            raise ConfigError(f"the dialog `{self.name}` needs a group `(?P<options>...)`")
        if self.option and "label" not in self.option.groupindex:
            raise ConfigError(f"the `option` of `{self.name}` needs a group `(?P<label>...)`")
        if len(self.move) != 2:
            raise ConfigError(f"the `move` of `{self.name}` takes two keys")
