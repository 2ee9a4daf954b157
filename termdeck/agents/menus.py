"""Read a menu that no rule knows, once a program has said that it waits for an answer.

Nothing is known of what its options do. So they are offered as they stand, and to the user alone.
"""

import re
from dataclasses import replace

from termdeck.agents.dialog_rules import DialogReply, DialogRule
from termdeck.agents.dialogs import Dialog, read_dialog
from termdeck.agents.profile import Profile
from termdeck.agents.view import ScreenView

_TEXT = r"(?m)^(?P<text>(?:(?!\s*[─▔╭]{3}).*\n){1,20}?)"
_FOOTER = r"\n*+(?:.+\n){0,3}+\s*\Z"


def _rule(options: str, option: str) -> DialogRule:
    return DialogRule(
        name="menu",
        pattern=re.compile(f"{_TEXT}{options}{_FOOTER}"),
        kind="question",
        tool="menu",
        exact=False,
        margin=re.compile("[ │┃]*"),
        option=re.compile(option, re.MULTILINE),
    )


_NUMBERED = _rule(
    r"(?P<options>[ │┃]*+(?:[❯›>] )? *+1\. .*\n(?:.+\n){1,30}+)",
    r"^[ │┃]*+(?P<mark>[❯›>] )? *+\d+\. (?P<label>.+)",
)
# With no numbers, the options are a paragraph of lines that all begin in one column.
_PLAIN = _rule(
    r"\n(?P<options>(?P<indent> *)[❯› ] \S.*\n(?:(?P=indent)[❯› ] \S.*\n){1,30}+)(?=\n|\Z)",
    r"^ *+(?P<mark>[❯›] )?(?P<label>.+)",
)


def find_menu(profile: Profile, view: ScreenView) -> Dialog | None:
    for rule in (_NUMBERED, _PLAIN):
        if rule.pattern and (match := rule.pattern.search(view.text)):
            cancels = re.search(r"(?i)\besc\b", view.text[match.start("options") :])
            deny = DialogReply(keys=("esc",)) if cancels else None
            dialog = read_dialog(profile, replace(rule, deny=deny), match, view)
            if sum(option.selected for option in dialog.options) == 1:
                # On a larger screen, a rule of the profile may know it after all.
                return replace(dialog, cramped=True, guessed=True)
    return None
