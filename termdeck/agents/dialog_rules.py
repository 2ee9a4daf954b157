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
        (), "The keys to press. termdeck stops as soon as the dialog is gone.", check=check_keys
    )
    confirm: Pattern | None = setting(
        None, "Matches a second dialog that follows, which termdeck confirms with Enter."
    )
    covers: str = setting("", "What `always` covers, when the option's label does not say.")


@dataclass(frozen=True, kw_only=True)
class DialogRule(ScreenCondition):
    """A condition on the screen, and how to read and answer the dialog that it shows."""

    name: str = required("The dialog's name in `termdeck explain`.")
    pattern: Pattern | None = setting(
        None,
        "Matches the dialog. The group `command`, `path` or `text` is what it asks "
        "about, and `options` holds its options. `tool`, `server`, `subagent` and "
        "`detail` say more about the request. A form has `field`, `optional` and "
        "`value`. In a series of dialogs, `place` and `count` number this one, and "
        "`variant` tells two with the same text apart. With no pattern, the dialog's "
        "text is its `last_lines`.",
    )
    kind: Literal["approval", "question"] = setting("approval", "What the dialog asks for.")
    tool: str = setting(
        "",
        "The tool that wants to run. If a question has a tool, answering it counts as an approval.",
    )
    heading: Pattern | None = setting(
        None,
        "Matches the dialog's heading. If the heading appears twice, termdeck treats "
        "the text as incomplete.",
    )
    margin: Pattern | None = setting(
        None, "Matches what to remove from the start of each line of the text."
    )
    most_lines: int = setting(
        0,
        "The agent may silently cut a text of this many lines, so termdeck treats one "
        "as incomplete.",
        least=0,
    )
    least_lines: int = setting(
        0, "On a screen with fewer lines than this, the agent may silently cut the dialog.", least=0
    )
    exact: bool = setting(
        True, "Set this to false if the dialog does not show all that it asks for."
    )
    withheld: Pattern | None = setting(
        None, "Matches what the dialog shows in place of a text that is too long."
    )
    plan: Literal["none", "call", "reply"] = setting(
        "none",
        "If the dialog proposes a plan, whether the log has that plan in a tool call or"
        " in the last reply.",
    )
    change: Pattern | None = setting(
        None,
        "Matches an edit on the screen. The group `text` of the last match is shown as the change.",
    )
    option: Pattern | None = setting(
        None,
        "Matches one option, with the group `label` and optionally `key`, `mark` and "
        "`ticked`. The default matches options like `❯ 1. Yes`.",
    )
    values: tuple[str, ...] = setting(
        (), "The options of a field that shows only one at a time, in the group `value`."
    )
    pick: Keys = setting(
        ("enter",), "The keys that choose the highlighted option.", check=check_keys
    )
    move: Keys = setting(
        ("up", "down"),
        "The two keys that move to the previous and to the next option.",
        check=check_keys,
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
        "Keys that open the text field of that option or, with no `other`, of the dialog itself.",
        check=check_keys,
    )
    words_submit: bool = setting(False, "Enter after free text submits the ticked options too.")
    folded: Pattern | None = setting(
        None, "Matches the dialog if some options are scrolled out of sight."
    )
    unfold: Keys = setting((), "Keys that bring those options into sight.", check=check_keys)
    open: Keys = setting(
        (), "Keys that open the dialog, if the agent only announces it.", check=check_keys
    )
    peek: bool = setting(False, "termdeck has to open the dialog to read it.")
    close: Keys = setting((), "Keys that close it again without answering.", check=check_keys)
    confirms: bool = setting(
        False,
        "The dialog only confirms an earlier answer, so termdeck approves it right after one.",
    )
    at_cursor: bool = setting(
        False,
        "The dialog is a question in scrolling output. Its `pattern` sees the screen up"
        " to the cursor, with the question joined into one line. Its text counts as "
        "complete only if the log confirms it.",
    )
    over_box: bool = setting(False, "The dialog can be on the screen together with the input box.")
    blocking: bool = setting(
        True, "Set this to false if the agent keeps working while the dialog is open."
    )
    call: str = setting(
        "",
        "The tool that asks this question, if the turn may end before it is answered. "
        "termdeck then finds the question in the log.",
    )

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
