"""What a profile says of an agent's dialogs: how to read each one, and how to answer it."""

from typing import Literal

from termdeck.agents.conditions import NEEDS_A_TEST, Pattern, ScreenCondition
from termdeck.agents.rules import Keys, check_keys
from termdeck.config.schema import ConfigError, required, setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class DialogReply:
    """One way to answer a dialog: an option to pick, or else keys to press."""

    option: Pattern | None = setting(None, "Matches the label of the option to pick.")
    keys: Keys = setting(
        (), "The keys to press. They stop as soon as the dialog is gone.", check=check_keys
    )
    confirm: Pattern | None = setting(None, "A second dialog that follows, and takes Enter.")
    covers: str = setting("", "What `always` covers, when the option's label does not say.")


@dataclass(frozen=True, kw_only=True)
class DialogRule(ScreenCondition):
    """A condition on the screen, and how to read and answer the dialog that it shows."""

    name: str = required("What `explain` calls it.")
    pattern: Pattern | None = setting(
        None,
        "Matches it. Groups: `command`, `path` or `text`; `tool`, `server`, `subagent`, `detail`, "
        "`options`; a form's `field`, `optional` and `value`; among several, `place` and `count`, "
        "and the `variant` that tells two with one text apart. "
        "With no pattern, its text is the `last_lines`.",
    )
    kind: Literal["approval", "question"] = setting("approval", "What it asks for.")
    tool: str = setting(
        "", "The tool that wants to run. A question with one grants, as approving does."
    )
    heading: Pattern | None = setting(None, "Its text is incomplete if this is in it twice.")
    margin: Pattern | None = setting(None, "What to take off the start of its text's lines.")
    most_lines: int = setting(0, "Text this long may have been cut without a sign.", least=0)
    least_lines: int = setting(0, "A lower screen may cut it without a sign.", least=0)
    exact: bool = setting(True, "False when it does not show all that is asked for.")
    withheld: Pattern | None = setting(None, "What it shows in place of a text that is too long.")
    plan: Literal["none", "call", "reply"] = setting(
        "none", "For a proposed plan: whether the log has it in a tool call or in the last reply."
    )
    change: Pattern | None = setting(None, "Its last match's group `text` shows the edit.")
    option: Pattern | None = setting(
        None,
        "Matches one option: `label`, and maybe `key`, `mark` and `ticked`. "
        "The default is `❯ 1. Yes`.",
    )
    values: tuple[str, ...] = setting((), "Options that take turns in the group `value`.")
    pick: Keys = setting(("enter",), "The keys that take the highlighted option.", check=check_keys)
    move: Keys = setting(
        ("up", "down"), "The keys to the previous and the next option.", check=check_keys
    )
    approve: DialogReply | None = setting(None, "How to approve once.")
    always: DialogReply | None = setting(None, "How to approve always.")
    deny: DialogReply | None = setting(None, "How to deny, or to dismiss a question.")
    submit: DialogReply | None = setting(
        None, "How to go on after ticking options, or with no answer."
    )
    other: Pattern | None = setting(
        None, "Matches the label of the option that takes free text, or a denial's reason."
    )
    other_keys: Keys = setting(
        (),
        "Keys that ready that option's text field or, with no `other`, the dialog's own.",
        check=check_keys,
    )
    words_submit: bool = setting(False, "Enter after free text submits the ticked options too.")
    folded: Pattern | None = setting(None, "Shows that it has scrolled some options out of sight.")
    unfold: Keys = setting((), "Keys that bring those into sight.", check=check_keys)
    open: Keys = setting((), "Keys that open a dialog which is only announced.", check=check_keys)
    peek: bool = setting(False, "It has to be opened even to be read.")
    close: Keys = setting((), "Keys that put it away again, unanswered.", check=check_keys)
    confirms: bool = setting(
        False, "It only confirms an answer, so termdeck approves it after one."
    )
    at_cursor: bool = setting(
        False,
        "It is a question in scrolling output. Its `pattern` sees the screen up to the cursor, "
        "with that question on one line. Only the log can make it complete.",
    )
    over_box: bool = setting(False, "It can be on screen together with the input box.")
    blocking: bool = setting(True, "False when the agent goes on working meanwhile.")
    call: str = setting("", "The tool that asks such a question, if the turn may end at once.")

    def __post_init__(self) -> None:
        if self.is_empty:
            raise ConfigError(f"the dialog `{self.name}` {NEEDS_A_TEST}")
        if not (self.pattern or self.last_lines):
            raise ConfigError(
                f"the dialog `{self.name}` needs a `pattern`, or `last_lines` to say where it is"
            )
        replies = (self.approve, self.always, self.deny, self.submit)
        picks = any(reply and reply.option for reply in replies)
        if picks and self.pattern and "options" not in self.pattern.groupindex:
            raise ConfigError(f"the dialog `{self.name}` needs a group `(?P<options>...)`")
        if self.option and "label" not in self.option.groupindex:
            raise ConfigError(f"the `option` of `{self.name}` needs a group `(?P<label>...)`")
        if len(self.move) != 2:
            raise ConfigError(f"the `move` of `{self.name}` takes two keys")
